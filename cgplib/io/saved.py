"""Runs and programs as versioned JSON. Loading builds known kinds of object, and runs no code."""

from __future__ import annotations

import base64
import dataclasses
import hashlib
import json
import math
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from cgplib import checks
from cgplib.functions import FUNCTIONS, Function, primitive
from cgplib.io.saved_code import NO_VALUE, SAMPLES, arguments_of, name_of, own_parts, sample_of
from cgplib.io.saved_kinds import checked, is_known, known_kinds, made
from cgplib.program import Interface, Program
from cgplib.representations import Genotype
from cgplib.search.run import Run

FORMAT, VERSION = "cgplib", 1
PLAIN = "biufMmS"  # the kinds of array whose bytes say all: numbers, and dates or bytes as labels


def _checksum(document: dict) -> str:
    contents = {key: value for key, value in document.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()[:16]


def to_json(thing: Run | Program) -> str:
    interface = thing.genotype.interface if isinstance(thing, Run) else thing.interface
    content = thing if isinstance(thing, Run) else dataclasses.replace(thing, genotype=None)
    document = {"format": FORMAT, "version": VERSION}
    document |= {"interface": _fields(interface), "content": _encode(content)}
    for key, (holder, digest) in SAMPLES.items():
        if isinstance(thing, Run) and list(own_parts(getattr(thing, holder))):
            first, again = digest(thing), digest(thing)
            if first == again:  # or it draws from a generator of its own: only its name can tell
                document[key] = first
    return json.dumps(document | {"checksum": _checksum(document)}, indent=1) + "\n"


def _fields(value: Any) -> dict[str, Any]:
    """Everything in a file shares one interface, which is written once."""
    names = (field.name for field in dataclasses.fields(value) if field.init)
    return {name: _encode(getattr(value, name)) for name in names if name != "interface"}


def _encode(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return {"type": "float", "value": repr(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, tuple | list):
        return [_encode(item) for item in value]
    if isinstance(value, np.ndarray):
        if value.dtype.kind not in PLAIN:
            return {"type": "labels", "values": _encode(value.tolist())}
        data = base64.b64encode(zlib.compress(value.tobytes(), 1)).decode()
        return {"type": "array", "dtype": value.dtype.str, "shape": value.shape, "data": data}
    if isinstance(value, Genotype):
        genes, representation = " ".join(map(str, value.genes.tolist())), value.representation
        return {"type": "Genotype", "representation": _encode(representation), "genes": genes}
    if isinstance(value, Function):
        if value.built_in:
            return {"type": "function", "name": value.name}
        own = {"type": "own", "name": value.name, "arguments": value.arity}
        return own | {"kind": value.kind, "sample": sample_of(value)}
    if is_known(value):
        return {"type": type(value).__name__.strip("_"), **_fields(value)}
    return {"type": "own", "name": name_of(value), "arguments": arguments_of(value)}


class Refusal(ValueError):
    """The file is sound, but cannot be loaded as asked."""


_DAMAGE = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
    *(RecursionError, zlib.error),
)


def load(path: str | Path, functions: Iterable | Mapping[str, Any] = ()) -> Any:
    """The Run or Program in a file. Go on with `evolve(run.problem, start=run)`.

    No code is ever saved, so give in `functions` each primitive, operator or fitness function of
    your own that the run used: a list, or a dictionary by the names under which they were saved.
    """
    if isinstance(functions, Mapping):
        given = [(name, own) for name, held in functions.items() for own in own_parts(held)]
    else:
        listed = list(functions) if isinstance(functions, Iterable) else functions
        given = [(name_of(own), own) for own in own_parts(listed)]
    data = Path(path).read_bytes()
    try:
        document = json.loads(data)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise Refusal("this is not a run or program saved by cgplib")
        if document["version"] != VERSION:
            raise Refusal(f"it is in format version {document['version']!r}, not {VERSION}")
        if document["checksum"] != _checksum(document):
            raise ValueError("its checksum does not match")
        thing = checked(_Reader(given, document["interface"]).decode(document["content"]))
        for key, (holder, digest) in SAMPLES.items():
            if key in document and document[key] != digest(thing):
                names = " or ".join(repr(name_of(own)) for own in own_parts(getattr(thing, holder)))
                raise Refusal(
                    f"your operator {names} no longer makes the offspring it made when saved"
                )
        return thing
    except Refusal as error:
        raise ValueError(f"{path}: {error}") from None
    except _DAMAGE as error:
        raise ValueError(f"{path}: the file is damaged, or is not a saved run: {error}") from None


class _Reader:
    def __init__(self, given: list[tuple[str, Any]], interface: dict) -> None:
        self.given, self.kinds = given, known_kinds()
        self.primitives: list[Any] = []
        self.interface = made(Interface, {key: self.decode(v) for key, v in interface.items()})

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(self.decode, value))
        if not isinstance(value, dict):
            return value
        kind, fields = value["type"], {k: self.decode(v) for k, v in value.items() if k != "type"}
        match kind:
            case "float":
                return float(fields["value"])
            case "labels":
                if not all(isinstance(label, str | Real) for label in fields["values"]):
                    raise ValueError("labels must be text or numbers")
                return np.array(fields["values"])
            case "array":
                return _array(**fields)
            case "function":
                checks.one_of("function", fields["name"], FUNCTIONS)
                return FUNCTIONS[fields["name"]]
            case "own":
                return (self._primitive if "kind" in fields else self._own)(**fields)
            case "Genotype":
                genes = np.array(fields["genes"].split(), np.int64)
                return fields["representation"].genotype(self.interface, genes)
        if kind not in self.kinds:
            raise Refusal(f"it holds a {kind!r}, which this version of cgplib does not know")
        if "interface" in self.kinds[kind].__dataclass_fields__:  # type: ignore[attr-defined]
            fields["interface"] = self.interface
        return made(self.kinds[kind], fields)

    def _named(self, name: str) -> list[Any]:
        found = [own for given_name, own in self.given if given_name == name]
        if not found:
            raise Refusal(f"it needs your own {name!r}; give that in load(path, functions=[...])")
        return found

    def _primitive(self, name: str, kind: str, sample: tuple, arguments: int = 0) -> Function:
        for own in self._named(name):
            with suppress(Exception):  # something else of the same name
                function = own if isinstance(own, Function) else primitive(own, kind, name)
                now = np.array(sample_of(function))
                same = np.isclose(now, sample, rtol=1e-12, atol=0)
                if not arguments:  # the earliest files hold some number where a primitive raises
                    same |= now == NO_VALUE
                if same.all():
                    self.primitives.append(own)
                    return function
        raise Refusal(f"your function {name!r} no longer gives the values it gave when saved")

    def _own(self, name: str, arguments: int | None = None) -> Any:
        found = list({id(own): own for own in self._named(name)}.values())
        if len(found) > 1:
            found = [own for own in found if not any(own is each for each in self.primitives)]
            found = [own for own in found if arguments in (None, arguments_of(own))]
        if len(found) != 1:
            raise Refusal(f"several of your functions are named {name!r}; give only the run's own")
        return found[0]


def _array(dtype: str, shape: tuple[int, ...], data: str) -> np.ndarray:
    if np.dtype(dtype).kind not in PLAIN:
        raise ValueError(f"an array must hold numbers, not {dtype!r}")
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = zlib.decompressobj().decompress(base64.b64decode(data), size + 1)
    if np.dtype(dtype) == bool and raw.strip(b"\0\1"):
        raise ValueError("an array of bits must hold only 0 and 1")
    return np.frombuffer(raw, dtype).reshape(shape).copy()
