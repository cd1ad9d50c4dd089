"""A hash of an experiment's settings that is the same in every process.

Your own functions and classes count by what they do: their code, constants, defaults, closures
and the globals that they name. So editing one under the same name changes the hash. Functions of
cgplib, Python and installed packages count by name, which keeps the hash of the library's own
settings the same in every version of Python.
"""

from __future__ import annotations

import dataclasses
import hashlib
import site
import sys
import sysconfig
import uuid
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from cgplib.engine.users_code import names_in

_CORE = ("cgplib", "numpy", "numba")
_INSTALLED = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


def fingerprint(value: object) -> str:
    digest = hashlib.sha256()
    for part in _parts(value, (), {}):
        data = part.encode() if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8, "little"))
        digest.update(data)
    return digest.hexdigest()[:24]


def _parts(value: Any, within: tuple[int, ...], met: dict[Any, int]) -> Iterator[str | bytes]:
    """Flatten a value, given the objects around it and the functions and classes met so far."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | complex | str | bytes):
        yield repr(value)
    elif id(value) in within:
        yield f"cycle {within.index(id(value))}"
    elif type(value) is np.ndarray and not value.dtype.hasobject:
        yield f"array {value.dtype.str} {value.shape}"
        yield value.tobytes()
    elif isinstance(value, FunctionType | type) and value in met:
        yield f"again {met[value]}"
    else:
        if isinstance(value, FunctionType | type):
            met[value] = len(met)
        kind, contents = _open(value)
        if _is_own(type(value)):  # A subclass may hold more than its base.
            contents += [type(value), getattr(value, "__dict__", None)]
        yield f"{kind} {len(contents)}"
        for item in contents:
            yield from _parts(item, (*within, id(value)), met)


def _open(value: Any) -> tuple[str, list[Any]]:
    """What kind of thing a value is, and everything inside it that can affect a result."""
    if isinstance(value, tuple | list):
        return "sequence", list(value)
    if isinstance(value, dict):
        return "dict", list(value.items())
    if isinstance(value, set | frozenset):
        return "set", sorted(map(fingerprint, value))
    if isinstance(value, ModuleType):
        return "module", [value.__name__, _version(value.__name__)]
    if isinstance(value, type):
        return "class", [value.__qualname__, *_class_contents(value)]
    if isinstance(value, CodeType):
        signature = value.co_varnames[: value.co_argcount + value.co_kwonlyargcount]
        return "code", [value.co_code, value.co_consts, value.co_names, signature]
    if isinstance(value, FunctionType):
        return "function", _function_contents(value)
    if isinstance(value, property):
        return "property", [value.fget]
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return "dataclass", [type(value), fields]
    if str(type(value).__module__).startswith("numba.") and hasattr(value, "py_func"):
        return "compiled", [value.py_func, value.targetoptions.get("fastmath")]
    if type(value).__module__ in ("builtins", "functools") and not hasattr(value, "args"):
        for inner in ("__wrapped__", "func"):  # staticmethod, cache, cached_property and the like
            if hasattr(value, inner):
                return "decorated", [getattr(value, inner)]
    try:
        recipe = value.__reduce_ex__(4)  # What pickle would save.
    except TypeError:
        return "opaque", [uuid.uuid4().hex]  # Unknown contents never match anything.
    if isinstance(recipe, str):
        return "global", [getattr(value, "__module__", None), recipe]
    return "object", [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _function_contents(function: FunctionType) -> list[Any]:
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    bound = [closure, function.__defaults__, function.__kwdefaults__]
    module = function.__globals__.get("__name__", "")
    if _is_library(module):
        return [module.partition(".")[0], _version(module), function.__qualname__, *bound]
    names = sorted(names_in(function.__code__))
    named = _named(function.__globals__, names, (module,))
    return [function.__code__, *bound, named, vars(function)]


def _named(scope: dict[str, Any], names: list[str], seen: tuple[str, ...]) -> dict[str, Any]:
    """The values of `names` in a scope, following `helpers.function` into the user's modules."""
    found = {name: scope[name] for name in names if name in scope}
    for name, value in found.items():
        inner = value.__name__ if isinstance(value, ModuleType) else None
        if inner and inner not in seen and not _is_library(inner):
            found[name] = _named(vars(value), names, (*seen, inner))
    return found


def _class_contents(kind: type) -> list[Any]:
    if _is_library(kind.__module__):
        return [_version(kind.__module__)]
    members = {
        name: member
        for name, member in vars(kind).items()
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
    }
    return [members, kind.__bases__]


def _is_own(kind: type) -> bool:
    module = kind.__module__  # Cython's own types name a module that has no file, or none at all.
    return isinstance(module, str) and not module.startswith("_cython") and not _is_library(module)


def _is_library(module: str) -> bool:
    package = module.partition(".")[0]
    if package in _CORE or package in sys.builtin_module_names:
        return True
    path = getattr(sys.modules.get(package), "__file__", None) or ""
    return package != "__main__" and _is_installed(path)


@cache
def _is_installed(path: str) -> bool:
    return any(map(Path(path).is_relative_to, _INSTALLED))


def _version(module: str) -> str | None:
    """An installed package's version. The core's own sources are keyed apart from the settings."""
    package = module.partition(".")[0]
    if package in _CORE:
        return None
    return str(getattr(sys.modules.get(package), "__version__", None))
