"""A notebook's parameters. papermill accepts a misspelt one in silence; these checks do not."""

from __future__ import annotations

import ast
from typing import Any

from cgplib import checks


def assignments(source: str) -> dict[str, Any]:
    """The `name = literal` lines of a cell."""
    found = {}
    for statement in ast.parse(source).body:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ):
                try:
                    found[name] = ast.literal_eval(value)
                except ValueError:
                    raise ValueError(f"the parameter {name} must be set to a literal") from None
    return found


def check_injected(cells: list[str]) -> None:
    """Refuse a parameter that papermill injected but the cell before it does not declare."""
    for declared, injected in zip(cells, cells[1:], strict=False):
        if injected.startswith("# Parameters\n"):
            try:
                known, given = assignments(declared), assignments(injected)
            except (SyntaxError, ValueError):
                return  # Not papermill's pair of cells after all.
            for name in given if known else ():
                checks.one_of("parameter", name, known)
