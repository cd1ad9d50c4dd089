"""A notebook's parameters. papermill accepts a misspelt one in silence; these checks do not."""

from __future__ import annotations

import ast
import json
from pathlib import Path
from typing import Any

from cgplib import checks

OWN_PARAMETERS = ("out", "jobs", "scheduler", "recompute")  # These never change a result.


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


def declared(path: Path) -> dict[str, Any]:
    """The parameters of a notebook's file, or none if there is no such file."""
    cells = json.loads(path.read_bytes())["cells"] if path.is_file() else []
    tagged = (cell for cell in cells if "parameters" in cell["metadata"].get("tags", []))
    return assignments("\n".join("".join(cell["source"]) for cell in tagged))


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
