"""`cgplib solve` for data: the formula, and what to say of it."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from cgplib.estimators import CGPClassifier, CGPRegressor

WIDEST = 100  # characters of a formula in the table; the chosen one follows in full


def find_model(
    X: pd.DataFrame,
    y: np.ndarray,
    name: str,
    classify: bool,
    training: np.ndarray,
    held_out: np.ndarray,
    seconds: float | None,
    seed: int,
    functions: str | None,
) -> tuple[Any, list[str]]:
    estimator = CGPClassifier if classify else CGPRegressor
    model = estimator(random_state=seed, verbose=True, max_seconds=seconds, functions=functions)
    y = _labels(y) if classify else y
    try:
        model.fit(X.iloc[training], pd.Series(y[training], name=name))
    except KeyboardInterrupt:
        if not hasattr(model, "program_"):  # too early for there to be a best so far
            raise

    def score(rows: np.ndarray) -> str:
        return f"{model.score(X.iloc[rows], y[rows]):.4f}"

    measure, program = "accuracy" if classify else "R^2", model.program_
    notes = ["Interrupted: this is the best so far."] * (model.stop_reason_ == "interrupted")
    trained = f"{score(training)} on the training rows"
    if len(held_out):
        notes.append(f"Held-out {measure}: {score(held_out)} ({trained}).")
    else:
        notes.append(f"Too few rows to hold any out; {measure} is {trained}, which flatters it.")
    classes = list(map(str, model.classes_)) if classify else []
    if not classify:
        print(_front_table(model.front_), flush=True)
    elif len(classes) == 2:
        notes.append(f"{name!r} is {classes[0]!r} if the score is below 0, else {classes[1]!r}.")
    else:
        notes.append(f"{name!r} is the class whose output is largest.")
    return program, notes


def _front_table(front: pd.DataFrame) -> str:
    lines = ["", "The best formula of each size, and its root mean squared training error:"]
    lines.append("  size      error  formula (* is chosen)")
    for size, error, chosen, formula, _ in front.itertuples(index=False):
        shown = formula if len(formula) <= WIDEST else f"{formula[: WIDEST - 4]} ..."
        lines.append(f"{'*' if chosen else ' '} {size:4} {error:10.4g}  {shown}")
    return "\n".join(lines)


def _labels(y: np.ndarray) -> np.ndarray:
    return y if y.dtype == object else np.array([repr(v).removesuffix(".0") for v in y.tolist()])
