"""`cgplib solve`: from a user's file to a circuit or a formula."""

from __future__ import annotations

import math
import secrets
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cgplib import checks
from cgplib.io.exports import check_destination, export, save
from cgplib.io.formulas import to_formula
from cgplib.io.pla import listed_cubes
from cgplib.io.solve_circuit import find_circuit
from cgplib.io.source import FileError, Source
from cgplib.problems.circuits import TruthTable

if TYPE_CHECKING:
    from cgplib.io.cells import Cells

TASKS = ("circuit", "regression", "classification")
HELD_OUT = 0.25
FEWEST_TO_HOLD_OUT = 12  # rows
MAX_CLASSES = 100
CIRCUIT_FORMATS = {".v": "Verilog", ".blif": "BLIF"}


def solve(
    path: Path,
    target: Sequence[str] = (),
    seconds: float | None = None,
    seed: int | None = None,
    out: Path | None = None,
    task: str | None = None,
    functions: str | None = None,
    **options: Any,
) -> None:
    """The options say how to read the file, and are those of `Source`."""
    seed = secrets.randbelow(10**6) if seed is None else seed
    checks.whole_number("--seed", seed, 0, 2**32 - 1)
    if seconds is not None and not 0 < seconds < math.inf:
        raise ValueError(f"--seconds must be above 0, not {seconds}")
    if task is not None:
        checks.one_of("task", task, TASKS)
    if not path.is_file():
        cause = "this is a folder" if path.is_dir() else "there is no such file"
        raise FileError(path, None, cause)
    if out is not None:
        _check_out(out, path)

    source = Source(path, **options)
    table = _read(source, target, task)
    if not isinstance(table, TruthTable):
        if out is not None and (kind := CIRCUIT_FORMATS.get(out.suffix.lower())):
            raise ValueError(f"{kind} is for circuits, and {path} holds data; try .py")
        # Whoever uses the exported program needs to know how its inputs were prepared.
        _deliver(*_model(table, target, task, seconds, seed, functions), out, source.notes)
    else:
        _say(source.notes)
        _deliver(*find_circuit(table, seconds, seed, functions), out)


def _check_out(out: Path, source: Path) -> None:
    if out.exists() and out.samefile(source):
        raise ValueError(f"--out {out} is the input file; choose another name")
    check_destination(out)
    probe = out.resolve().with_name(f".{secrets.token_hex(8)}.partial")
    try:  # on Windows, tempfile would try name after name in a folder that refuses them all
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise OSError(f"cannot write {out}: {error.strerror}") from None


def _read(source: Source, target: Sequence[str], task: str | None) -> TruthTable | Cells:
    if source.kind != "table" and task in (None, "circuit"):
        return listed_cubes(source, target).problem()
    from cgplib.io.cells import read_cells  # a PLA starts sooner without these
    from cgplib.io.truth_tables import column_cubes, holds_bits

    cells = read_cells(source, target)
    if task != "circuit" and (task or not holds_bits(cells)):
        return cells
    if target:
        cells.named(target)  # a misspelt name needs no advice about the task
    try:
        return column_cubes(cells, target).problem()
    except FileError as error:
        advice = "" if task else "; if this is data, not a truth table, add --task classification"
        raise ValueError(f"{error}{advice}") from None


def _say(lines: Sequence[str]) -> None:
    for line in lines:
        print(line, flush=True)


def _model(
    cells: Cells,
    target: Sequence[str],
    task: str | None,
    seconds: float | None,
    seed: int,
    functions: str | None,
) -> tuple[Any, list[str]]:
    from cgplib.io.data import as_inputs, read_data  # slow to import, and needless for circuits
    from cgplib.io.solve_model import find_model

    name, *others = cells.named(target) or [list(cells.columns)[-1]]
    if others:
        raise cells.source.error("data takes one --target at a time")
    if not target:
        cells.notes.append(f"Took the last column, {name!r}, as target; --target chooses another.")
    frame = read_data(cells)
    if missing := int(frame[name].isna().sum()):
        cells.notes.append(f"Left out the rows in which {name!r} is missing ({missing:,}).")
        frame = frame[frame[name].notna()]
    y = frame.pop(name).to_numpy()
    classify = _classifies(cells, name, y, task)
    training, held_out = _split(y, classify, seed)
    X = as_inputs(cells, frame, training)
    cells.columns.clear()  # the text of a large file is worth its memory no longer
    rows = f"{len(training):,} rows to learn from and {len(held_out):,} held out"
    kind = "Classification" if classify else "Regression"
    _say([*cells.notes, f"{kind} of {name!r}: {rows}. Seed {seed}."])

    return find_model(X, y, name, classify, training, held_out, seconds, seed, functions)


def _classifies(cells: Cells, name: str, y: np.ndarray, task: str | None) -> bool:
    distinct, text = len(set(y.tolist())), y.dtype == object
    if distinct < 2:
        raise cells.source.error(f"{name!r} does not vary, so there is nothing to predict")
    if text and task == "regression":
        raise cells.source.error(f"regression needs numbers, but {name!r} holds {y[0]!r}")
    codes = not text and distinct <= min(10, len(y) / 5) and bool((y % 1 == 0).all())
    if codes and task is None:
        advice = "--task regression takes them as amounts"
        cells.notes.append(f"Took the {distinct} whole numbers in {name!r} as classes; {advice}.")
    classify = task == "classification" or (task is None and (text or codes))
    if classify and (distinct > MAX_CLASSES or (distinct > 0.75 * len(y) and len(y) > 3)):
        cause = f"{name!r} has {distinct:,} different values, such as {y[:1].tolist()[0]!r}"
        raise cells.source.error(f"{cause}: too many for classes; check --target")
    return classify


def _split(y: np.ndarray, classify: bool, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Training and held-out rows. Classes stay in proportion, and each is seen in training."""
    order = np.random.default_rng(seed).permutation(len(y))
    groups = [order[y[order] == label] for label in set(y.tolist())] if classify else [order]
    held = np.zeros(len(y), bool)
    for group in groups if len(y) >= FEWEST_TO_HOLD_OUT else []:
        held[group[: int(HELD_OUT * len(group))]] = True
    return np.flatnonzero(~held), np.flatnonzero(held)


def _deliver(result: Any, notes: list[str], out: Path | None, said: Sequence[str] = ()) -> None:
    """Write and print. If either fails, the other still happens."""
    try:
        if out is not None:
            export(result, out, [*said, *notes])
    except OSError as error:
        rescue = Path(tempfile.mkdtemp(prefix="cgplib-")) / "result.json"
        save(result, rescue)
        raise OSError(f"cannot write {out}: {error.strerror}; the result is in {rescue}") from None
    finally:
        _say(["", to_formula(result), *notes])
    _say([f"Wrote {out}."] * (out is not None))
