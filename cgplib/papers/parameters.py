"""A notebook's parameters: reading them, and putting them right by the rules before any work."""

from __future__ import annotations

import ast
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cgplib import checks
from cgplib.papers import rules

OWN_PARAMETERS = ("out", "jobs", "scheduler", "recompute")  # These never change a result.
QUICK_RUNS, QUICK_EVALUATIONS = 5, 20_000


class SettingError(ValueError):
    """A parameter that a notebook cannot take."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback, which would only point into the library."""
        return [f"{type(self).__name__}: {self}"]


@contextmanager
def _refusing(prefix: str = "") -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise SettingError(prefix + " ".join(str(error).split())) from None


def settled(section: str, defaults: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """A value for each of `defaults`: the one `given`, if any, in the form that the cells need."""
    settings = {}
    for name, default in defaults.items():
        with _refusing("" if name in rules.COMMON else f"{section}: "):
            settings[name] = rules.kind_of(section, name, default)(name, given.get(name, default))
    with _refusing(f"{section}: "):
        rules.check_together(section, settings)
    return settings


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
    """Refuse a misspelt parameter, which papermill itself injects all the same."""
    for declared, injected in zip(cells, cells[1:], strict=False):
        if injected.startswith("# Parameters\n"):
            try:
                known, given = assignments(declared), assignments(injected)
            except (SyntaxError, ValueError):
                return  # Not papermill's pair of cells after all.
            with _refusing():
                for name in given if known else ():
                    checks.one_of("parameter", name, known)
