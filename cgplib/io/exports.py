"""Writes a program to a file, in the format that its extension names."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cgplib import checks
from cgplib.display import to_dot, to_svg
from cgplib.io.blif import to_blif
from cgplib.io.formulas import to_formula, to_latex
from cgplib.io.python import to_python
from cgplib.io.saved import to_json
from cgplib.io.straight_line import as_program
from cgplib.io.verilog import to_verilog
from cgplib.problems.circuits import TruthTable
from cgplib.search.run import Run
from cgplib.writing import write_whole

EXTENSIONS = (".py", ".v", ".blif", ".tex", ".txt", ".dot", ".svg", ".json")


def check_destination(path: Path) -> None:
    checks.one_of("file extension", path.suffix.lower(), EXTENSIONS)
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise OSError(f"cannot write {path}: it is a folder or read-only")


def export(program: Any, path: str | Path, notes: Iterable[str] = ()) -> None:
    """Write a program, run or fitted estimator. `notes` become comments in the text formats."""
    path, thing, program = Path(path), program, as_program(program)
    check_destination(path)
    wrong = isinstance(thing, Run) and isinstance(thing.problem, TruthTable) and not thing.solved
    if wrong and path.suffix.lower() not in (".json", ".dot", ".svg"):
        raise ValueError(
            f"this circuit gets {thing.error:,.0f} output bits wrong; synthesize gives a correct "
            "one, and export(run.program, ...) writes this one all the same"
        )
    match path.suffix.lower():
        case ".py":
            text = to_python(program, notes)
        case ".v":
            text = to_verilog(program, notes, name=path.stem)
        case ".blif":
            text = to_blif(program, notes, name=path.stem)
        case ".tex":
            text = to_latex(program, notes)
        case ".txt":
            text = to_formula(program, notes)
        case ".json":
            text = to_json(thing if isinstance(thing, Run) else program)
        case picture:
            text = (to_dot if picture == ".dot" else to_svg)(program, inactive=False)
    _write(path, text)


def save(run: Any, path: str | Path) -> None:
    """Write a run, or just a program, as JSON that `load` reads."""
    _write(Path(path), to_json(run if isinstance(run, Run) else as_program(run)))


def _write(path: Path, text: str) -> None:
    write_whole(path.resolve(), text)  # resolved, so that a link stays a link
