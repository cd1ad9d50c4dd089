"""A program as a Python module that needs only NumPy."""

from __future__ import annotations

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

import numpy as np

from cgplib.io.steps import Steps, comments, gate_template, is_own

_FINITE = '''

def finite(values):
    """A step whose result is not finite, such as a division by 0, gives a fixed number."""
    return np.where(np.isfinite(values), values, {fallback!r})
'''
_EACH = '''

def each(function):
    """Apply a function of single numbers to whole columns."""
    return np.vectorize(lambda *row: function(*map(np.float64, row)), otypes=[float])
'''
_PROGRAM = '''

@np.errstate(all="ignore")
def program(rows):
    """From (rows, inputs) to (rows, outputs). A DataFrame's columns are taken by name."""
    named = [column for column in getattr(rows, "columns", ()) if isinstance(column, str)]
    if named and named != INPUTS:
        rows = rows[INPUTS]
    table = np.asarray(rows, float)
    table = table.reshape(-1, len(INPUTS)) if table.ndim == 1 else table
    if table.shape[1:] != (len(INPUTS),) or not {valid}.all():
        raise ValueError(f"each row must hold {{len(INPUTS)}} {values}")
    x = table.T{cast}
{body}
    return np.column_stack([np.broadcast_to(y, len(table)) for y in outputs]){result}
'''
_KINDS = {
    "real": {"valid": "np.isfinite(table)", "values": "finite numbers", "cast": "", "result": ""},
    "boolean": {
        "valid": "np.isin(table, (0, 1))",
        "values": "bits",
        "cast": ".astype(bool)",
        "result": ".astype(int)",
    },
}


def to_python(program: Any, notes: Iterable[str] = ()) -> str:
    """The source of a module whose function `program` is called just as a Program is."""
    steps = Steps(program)
    steps.need("a NumPy function", "real", "boolean")
    interface, real = steps.interface, steps.kind == "real"
    helpers, templates = [_FINITE.format(fallback=float(interface.fallback))] * real, {}
    for k, function in enumerate(steps.functions):
        if not real:
            templates[function] = gate_template(function)
        elif is_own(function):
            source = "\n".join(_definition(function.meaning, function.name, f"own{k}", ()))
            helpers += [_EACH] * (_EACH not in helpers)
            helpers.append(f"\n\n{source}\n\n\nown{k} = each(own{k}())\n")
            operands = ", ".join(f"{{{n}}}" for n in range(function.arity))
            templates[function] = f"finite(own{k}({operands}))"
        else:
            with_numpy = re.sub(r"(\w+\()", r"np.\1", function.template)
            templates[function] = f"finite({with_numpy})"
    names = {slot: f"x[{slot}]" for slot in range(len(interface.inputs))}
    names |= {slot: repr(float(n)) if real else "np.False_" for slot, n in steps.numbers.items()}
    body: list[str] = []
    for slot, function, operands_read in steps.steps:
        names[slot] = f"n{len(body) + 1}"
        value = templates[function].format(*(names[k] for k in operands_read))
        body.append(f"    {names[slot]} = {value}")
    body.append(f"    outputs = [{', '.join(names[slot] for slot in steps.outputs)}]")
    top = ['"""A program evolved with cgplib."""', "", "import numpy as np", ""]
    top += comments("#", notes)
    top += [f"INPUTS = {list(map(str, interface.inputs))!r}"]
    top += [f"OUTPUTS = {list(map(str, interface.outputs))!r}", ""]
    main = _PROGRAM.format(body="\n".join(body), **_KINDS[steps.kind])
    return "\n".join(top) + "".join(helpers) + main


def _definition(function: Callable, title: str, name: str, within: tuple) -> list[str]:
    """Lines that define `name()`, which gives the function, with all that it uses kept inside."""
    function = getattr(function, "py_func", function)
    node = _source(function, title)
    seen = inspect.getclosurevars(function)
    scope = {**function.__globals__, **seen.nonlocals}
    parts = list(ast.walk(node))
    lines = []
    used = {part.id for part in parts if isinstance(part, ast.Name)}
    for word in sorted(used.intersection(scope).difference(function.__code__.co_varnames)):
        value = getattr(scope[word], "py_func", scope[word])
        if inspect.isfunction(value) and value not in (function, *within):
            lines += _definition(value, title, word, (function, *within))
            lines.append(f"{word} = {word}()")
        elif not inspect.isfunction(value):
            members = {part.attr for part in parts if isinstance(part, ast.Attribute)}
            lines += _binding(word, value, members, title)
    lines += [*ast.unparse(node).splitlines(), f"return {node.name}"]
    return [f"def {name}():", *(f"    {line}" for line in lines)]


def _source(function: Callable, title: str) -> ast.FunctionDef:
    """The function's definition, without decorators and annotations."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, SyntaxError):
        tree = ast.parse("")
    kind = ast.Lambda if function.__name__ == "<lambda>" else ast.FunctionDef
    found: list[Any] = [node for node in ast.walk(tree) if isinstance(node, kind)]
    if not found or (kind is ast.Lambda and len(found) > 1):
        raise ValueError(
            f"the source of the function {title} cannot be found; "
            "define it with def, in a file or a notebook cell"
        )
    node: Any = ast.parse("def function(): pass").body[0]
    node.name = getattr(found[0], "name", node.name)
    node.args = ast.arguments([], [], None, [], [], None, [])
    node.args.args = [ast.arg(name) for name in inspect.signature(function).parameters]
    node.args.defaults = [ast.Constant(value) for value in function.__defaults__ or ()]
    node.body = [ast.Return(found[0].body)] if kind is ast.Lambda else found[0].body
    return node


def _binding(name: str, value: Any, members: set[str], title: str) -> list[str]:
    """Lines that give a name the value that it has where the user's function was defined."""
    if isinstance(value, ModuleType) and value.__name__ == "math":
        fields = (f"{k}={_from_math(k)}" for k in sorted(members) if hasattr(value, k))
        return [f"{name} = __import__('types').SimpleNamespace({', '.join(fields)})"]
    if isinstance(value, ModuleType):
        return [f"import {value.__name__} as {name}"]
    if getattr(value, "__module__", None) == "math":
        return [f"{name} = {_from_math(value.__name__)}"]
    if getattr(np, getattr(value, "__name__", ""), np) is value:
        return [f"from numpy import {value.__name__} as {name}"]
    if isinstance(value, int | float | tuple | np.generic | np.ndarray):
        text = re.sub(r"\b(inf|nan)\b", r"float('\1')", repr(np.asarray(value).tolist()))
        return [f"{name} = np.array({text})" if np.ndim(value) else f"{name} = {text}"]
    raise ValueError(f"the function {title} uses {name}, which cannot be written out")


def _from_math(name: str) -> str:
    """Compiled, math.log(0) gives infinity as NumPy's does. Python's own would raise an error."""
    return f"np.{name}" if hasattr(np, name) else f"__import__('math').{name}"
