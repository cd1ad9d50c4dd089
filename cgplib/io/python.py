"""A program as a Python module that needs only NumPy."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from cgplib.io.own_functions import definition, gate_template
from cgplib.io.straight_line import Steps, comments

_FINITE = '''

def finite(values):
    """A step whose result is not finite, such as a division by 0, gives a fixed number."""
    return np.where(np.isfinite(values), values, {fallback!r})
'''
_EACH = '''

def each(function):
    """Apply a function of single numbers to whole columns. Where it raises, it has no value."""

    def on_one_row(*row):
        try:
            return function(*map(np.float64, row))
        except Exception:
            return np.nan

    return np.vectorize(on_one_row, otypes=[float])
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
        elif not function.built_in:
            source = "\n".join(definition(function.meaning, function.name, f"own{k}"))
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
