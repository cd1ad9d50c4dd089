"""A notebook's parameters: reading them, and putting them right by the rules before any work."""

from __future__ import annotations

import ast
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from cgplib import checks
from cgplib.experiments.repeat import MAX_RUNS
from cgplib.papers import declaration, kinds

COMMON: dict[str, tuple[Any, kinds.Kind]] = {  # Every study's settings: the default, and the rule.
    "runs": (50, kinds.whole(1, MAX_RUNS)),
    "seed": (1, kinds.whole(0)),
    "recompute": (False, kinds.flag),
    "quick": (False, kinds.flag),
    "jobs": (None, kinds.optional(kinds.whole(1))),
    "scheduler": (None, kinds.optional(kinds.text)),
    "out": (None, kinds.optional(kinds.text)),
}
DEFAULTS = {name: default for name, (default, _) in COMMON.items()}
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
    plugin, settings = declaration.read(section).plugin, {}
    rules = {name: kind for name, (_, kind) in COMMON.items()} | dict(plugin.rules(section))
    for name, default in defaults.items():
        with _refusing("" if name in COMMON else f"{section}: "):
            settings[name] = rules.get(name, kinds.like(default))(name, given.get(name, default))
    with _refusing(f"{section}: "):
        plugin.check_together(section, settings)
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


def declared(notebook: bytes) -> dict[str, Any]:
    """The parameters in the contents of a notebook's file."""
    cells = json.loads(notebook)["cells"]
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
                    checks.one_of("parameter", name, known | DEFAULTS)
