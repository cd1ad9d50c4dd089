"""A user's own primitive outside the engine: as logic, as source, or as a program to call."""

from __future__ import annotations

import ast
import inspect
import math
import re
import textwrap
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from cgplib.functions import Function
from cgplib.program import Interface, Program


def alone(function: Function, fallback: float) -> Program:
    """A program of this one function, to run it just as the engine does."""
    interface = Interface((function,), tuple(map(str, range(function.arity))), ("y",), (), fallback)
    links = [k % function.arity for k in range(interface.arity)]
    return Program(interface, np.array([[0, *links]]), np.array([function.arity]))


def gate_template(gate: Function) -> str:
    """A gate in terms of & | ^ ~. A user's own is worked out from its truth table."""
    return gate.template if gate.built_in else _logic(gate.truth_table(), 0)


def _logic(table: list[bool], operand: int) -> str:
    """Shannon's expansion: what the gate gives when this operand is 0, and when it is 1."""
    x = f"{{{operand}}}"
    low, high = table[: len(table) // 2], table[len(table) // 2 :]
    if len(set(table)) == 1:
        return f"({x} {'|' if table[0] else '&'} ~{x})"
    if low == high:
        return _logic(low, operand + 1)
    if all(a != b for a, b in zip(low, high, strict=True)) and len(set(low)) == 2:
        return f"({x} ^ {_logic(low, operand + 1)})"
    terms = [
        literal if all(half) else f"({literal} & {_logic(half, operand + 1)})"
        for literal, half in ((f"~{x}", low), (x, high))
        if any(half)
    ]
    return terms[0] if len(terms) == 1 else f"({terms[0]} | {terms[1]})"


def definition(function: Callable, title: str, name: str, within: tuple = ()) -> list[str]:
    """Lines that define `name()`, which gives the function, with all that it uses kept inside."""
    jitted, function = hasattr(function, "py_func"), getattr(function, "py_func", function)
    node = _source(function, title)
    seen = inspect.getclosurevars(function)
    scope = {**function.__globals__, **seen.nonlocals}
    lines = []
    used = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    for word in sorted(used.intersection(scope).difference(function.__code__.co_varnames)):
        value = getattr(scope[word], "py_func", scope[word])
        if inspect.isfunction(value) and value not in (function, *within):
            lines += definition(scope[word], title, word, (function, *within))
            lines.append(f"{word} = {word}()")
        elif jitted and (value is math or getattr(value, "__module__", None) == "math"):
            lines.append(f"{word} = {_never_raising(value, node)}")
        elif not inspect.isfunction(value):
            lines += _binding(word, value, title)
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


def _binding(name: str, value: Any, title: str) -> list[str]:
    """Lines that give a name the value that it has where the user's function was defined."""
    if isinstance(value, ModuleType):
        return [f"import {value.__name__} as {name}"]
    if getattr(value, "__module__", None) == "math":
        return [f"from math import {value.__name__} as {name}"]
    if getattr(np, getattr(value, "__name__", ""), np) is value:
        return [f"from numpy import {value.__name__} as {name}"]
    if isinstance(value, int | float | tuple | np.generic | np.ndarray):
        text = re.sub(r"\b(inf|nan)\b", r"float('\1')", repr(np.asarray(value).tolist()))
        return [f"{name} = np.array({text})" if np.ndim(value) else f"{name} = {text}"]
    raise ValueError(f"the function {title} uses {name}, which cannot be written out")


def _never_raising(value: Any, user: ast.AST) -> str:
    """`math`, or a function of it. In a jitted helper, math.log(0) is infinite as NumPy's is."""
    if value is math:
        used = {part.attr for part in ast.walk(user) if isinstance(part, ast.Attribute)}
        fields = (f"{name}={_from_math(name)}" for name in sorted(used) if hasattr(math, name))
        return f"__import__('types').SimpleNamespace({', '.join(fields)})"
    return _from_math(value.__name__)


def _from_math(name: str) -> str:
    whole = name in ("floor", "ceil", "trunc")  # NumPy's give floats, which cannot be indices
    return f"np.{name}" if hasattr(np, name) and not whole else f"__import__('math').{name}"
