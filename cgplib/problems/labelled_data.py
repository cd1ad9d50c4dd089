"""Classification. The error is the number of training rows put in the wrong class."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files
from typing import Any

import numpy as np

from cgplib import checks
from cgplib.accelerators import Shortcuts
from cgplib.engine import Kernel, State, kernel, record
from cgplib.engine.spans import aligned, view
from cgplib.problems.base import Problem, column_names
from cgplib.problems.scoring import by_case, row_scorer
from cgplib.problems.symbolic_regression import ARITHMETIC, real_interface
from cgplib.program import Interface, Program
from cgplib.program.machine import as_columns, output

FOLDS = 4


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Problem):
    """With two classes, one output: below 0 means the first. With more, the largest output wins."""

    name: str
    interface: Interface
    X: np.ndarray
    y: np.ndarray  # positions in `classes`
    classes: np.ndarray
    X_test: np.ndarray | None = None  # held out: no score depends on these
    y_test: np.ndarray | None = None

    default_evaluations = 100_000

    def __post_init__(self) -> None:
        self.check_kind("real")
        inputs, classes = len(self.interface.inputs), max(2, len(self.interface.outputs))
        rows = len(checks.seal(self, "X", float, None, inputs))
        positions = checks.seal(self, "y", np.int64, rows)
        if np.shape(self.classes) != (classes,) or not np.isin(positions, range(classes)).all():
            raise ValueError(f"y must hold positions in a list of {classes} classes")
        if self.X_test is not None:
            checks.seal(
                self, "y_test", np.int64, len(checks.seal(self, "X_test", float, None, inputs))
            )

    @cached_property
    def _columns(self) -> tuple[np.ndarray, np.ndarray]:
        return as_columns(self.X), as_columns(self.y[:, None])[0]

    def scorer(self, capacity: int, shortcuts: Shortcuts) -> Kernel:
        inputs, labels = self._columns
        machine = self.interface.machine(capacity, inputs)
        task = State(
            machine=machine,
            labels=labels,
            rows=len(self.y),
            highest=aligned(1, labels.shape[1], float)[0],
            chosen=aligned(1, labels.shape[1], np.int64)[0],
            so_far=record(wrong=0),
        )
        return row_scorer(machine, _wrong_classes, task, shortcuts)

    def case_scorer(self, capacity: int) -> Kernel:
        machine = self.interface.machine(capacity, self._columns[0])
        return by_case(machine, _wrong_rows, len(self.y), labels=self.y.copy())

    def verify(self, program: Program) -> tuple[float, bool]:
        wrong = (_choose(self.interpret(program, self.X)) != self.y).sum()
        return float(wrong), bool(wrong == 0)

    def predict(self, program: Program, X: Any) -> np.ndarray:
        return self.classes[_choose(program(X))]

    def test_accuracy(self, program: Program) -> float:
        if self.X_test is None:
            raise ValueError(f"{self.name} has no held-out rows")
        return float(np.mean(self.predict(program, self.X_test) == self.y_test))


def _choose(outputs: np.ndarray) -> np.ndarray:
    return (
        (outputs[:, 0] >= 0).astype(np.int64) if outputs.shape[1] == 1 else outputs.argmax(axis=1)
    )


@kernel
def _wrong_classes(task: State, block: int) -> tuple[float, bool]:
    highest, chosen, labels = task.highest, task.chosen, task.labels[block]
    first, outputs = output(task.machine, 0, np.float64), task.machine.listing.outputs
    for row in range(len(first)):
        highest[row], chosen[row] = first[row], (outputs == 1) & (first[row] >= 0)
    for k in range(1, outputs):
        values = output(task.machine, k, np.float64)
        for row in range(len(values)):
            chosen[row] = k if values[row] > highest[row] else chosen[row]
            highest[row] = max(highest[row], values[row])
    wrong = task.so_far.wrong if block else 0
    for row in range(min(len(labels), task.rows - block * len(labels))):
        wrong += chosen[row] != labels[row]
    task.so_far.wrong = wrong
    return float(wrong), wrong == 0


@kernel
def _wrong_rows(task: State) -> None:
    outputs = view(task.outputs, np.float64, *task.outputs.shape)
    for row, label in enumerate(task.labels):
        chosen = int(len(outputs) == 1 and outputs[0, row] >= 0)
        for k in range(1, len(outputs)):
            chosen = k if outputs[k, row] > outputs[chosen, row] else chosen
        task.errors[row] = chosen != label


def classification(
    X: Any,
    y: Any,
    functions: Iterable = ARITHMETIC,
    *,
    constants: Iterable[float] = (),
    fallback: float = 1.0,
    input_names: Iterable[str] | None = None,
    name: str = "classification",
) -> Classification:
    """`y` holds a label for each row of X: numbers or text."""
    inputs, labels = checks.table("X", X).copy(), checks.complete("y", y)
    labels = labels.ravel() if labels.shape[1:] == (1,) else labels
    if labels.ndim != 1:
        raise ValueError(f"y must hold one label for each row, not shape {labels.shape}")
    checks.same_rows(X=inputs, y=labels)
    if labels.dtype.kind == "f":
        checks.table("y", labels)
    try:
        if labels.dtype.kind in "OU" and any(x != x for x in np.asarray(y, object).flat):
            raise TypeError  # NumPy would make a class of NaN
        classes, positions = np.unique(labels, return_inverse=True)
    except TypeError:
        raise ValueError("y has missing labels (NaN or None), or mixes text with numbers") from None
    if len(classes) < 2:
        raise ValueError(f"y holds a single class, {classes[0]}: there is nothing to tell apart")
    outputs = ("score",) if len(classes) == 2 else tuple(map(str, classes))
    names = column_names(X, input_names, inputs.shape[1], "x")
    interface = real_interface(functions, names, outputs, constants, fallback)
    return Classification(name, interface, inputs, positions.astype(np.int64), classes)


def heart_data() -> tuple[np.ndarray, np.ndarray, np.ndarray, list[str]]:
    """Cleveland heart disease: features, diagnosis, each row's fold, and the features' names.

    Missing values are replaced by their column's mean before the split, as in the paper.
    """
    lines = files("cgplib.problems").joinpath("heart.csv").read_text("utf-8").splitlines()
    header, *rows = (line for line in lines if not line.startswith("#"))
    table = np.genfromtxt(rows, delimiter=",")
    table = np.where(np.isnan(table), np.nanmean(table, axis=0), table)
    diagnosis, folds = table[:, -1].astype(np.int64), np.empty(len(table), np.int64)
    # Dealing the rows out one class after the other keeps the classes in proportion.
    folds[np.argsort(diagnosis, kind="stable")] = np.arange(len(table)) % FOLDS
    return table[:, :-1], diagnosis, folds, header.split(",")[:-1]


def heart(
    fold: int = 0,
    functions: Iterable = (*ARITHMETIC, "sin", "cos", "exp", "log"),
    *,
    standardised: bool = False,
    **options: Any,
) -> Classification:
    """Trains on three quarters of the Cleveland data, and holds out `fold`, from 0 to 3."""
    checks.whole_number("fold", fold, 0, FOLDS - 1)
    X, y, folds, names = heart_data()
    train = folds != fold
    if standardised:
        X = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
    options = {"input_names": names, "name": f"heart disease, fold {fold}", **options}
    problem = classification(X[train], y[train], functions, **options)
    return replace(problem, X_test=X[~train], y_test=y[~train])
