"""The estimators against gplearn and Operon, at equal CPU time. See docs/estimators.md.

python benchmarks/estimators.py [--tables FOLDER] [--seeds N]
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import cgplib as cgp

OPERON_PACE: dict[tuple, float] = {}  # evaluations a second, by the shape of the data
Fitted = tuple[Any, float, float]  # a model, its size in instructions, and the CPU seconds it took


def data_sets(seed: int, tables: Path | None) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """A target of whole numbers is a class."""
    yield "diabetes", *datasets.load_diabetes(return_X_y=True, scaled=False)
    yield "Friedman 1", *datasets.make_friedman1(1000, noise=1, random_state=seed)
    yield "Friedman 2", *datasets.make_friedman2(1000, noise=40, random_state=seed)
    yield "Friedman 3", *datasets.make_friedman3(1000, noise=0.03, random_state=seed)
    yield "linear", *datasets.make_regression(500, 30, noise=50, random_state=seed)
    yield "sparse", *datasets.make_sparse_uncorrelated(500, random_state=seed)
    for path in sorted(tables.glob("*.csv")) if tables else []:
        table = pd.read_csv(path)
        if len(table.select_dtypes("number").dropna(axis=1).columns) == len(table.columns):
            yield path.stem, table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1].to_numpy(float)
    yield "breast cancer", *datasets.load_breast_cancer(return_X_y=True)
    X, side = datasets.make_hastie_10_2(2000, random_state=seed)
    yield "Hastie", X, (side > 0).astype(int)


def timed(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    began = time.process_time()
    model.fit(X, y)
    return time.process_time() - began


def ours(X: np.ndarray, y: np.ndarray, seed: int) -> Fitted:
    model = (cgp.CGPRegressor if y.dtype == float else cgp.CGPClassifier)(random_state=seed)
    used = timed(model, X, y)
    return model, model.program_.size, used


def linear(X: np.ndarray, y: np.ndarray, seed: int, seconds: float) -> Fitted:
    model = LinearRegression() if y.dtype == float else LogisticRegression()
    return model, 2 * X.shape[1], timed(model, X, y)


def gplearn(X: np.ndarray, y: np.ndarray, seed: int, seconds: float) -> Fitted:
    """It has no time limit, so it goes a generation at a time, and finishes the last one."""
    from gplearn.genetic import SymbolicClassifier, SymbolicRegressor

    settings = {
        "function_set": ("add", "sub", "mul", "div", "sin", "log", "sqrt"),  # it has no exp
        "population_size": 500,
        "generations": 0,
        "warm_start": True,
        "random_state": seed,
    }
    regression = y.dtype == float
    model = (
        SymbolicRegressor(metric="mse", **settings)
        if regression
        else SymbolicClassifier(**settings)
    )
    used = 0.0
    while used < seconds:
        used += timed(model.set_params(generations=model.generations + 1), X, y)
    return model, sum(callable(node) for node in model._program.program), used


def operon(X: np.ndarray, y: np.ndarray, seed: int, seconds: float) -> Fitted | None:
    """Its own limit is on the wall clock, so uncounted trials find how many evaluations fit."""
    from pyoperon.sklearn import SymbolicRegressor

    if y.dtype != float:
        return None
    start = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,sin,exp,log,sqrt,constant,variable",
        generations=10**6,
        random_state=seed,
        population_size=200,
        optimizer_iterations=5,  # Levenberg-Marquardt on its constants, which is off by default
    )
    for trial in count():
        evaluations = OPERON_PACE.get(X.shape, 50_000) * seconds
        model = clone(start).set_params(max_evaluations=int(evaluations))
        used = timed(model, X, y)
        if used >= 0.9 * seconds and (used <= 1.4 * seconds or trial >= 3) or trial >= 8:
            break
        OPERON_PACE[X.shape] = evaluations / seconds * (1.1 * seconds / used) ** 0.8
    # Each variable carries a weight, which is one more instruction.
    return model, sum(not node.IsConstant for node in model.model_.Nodes), used


def compare(name: str, X: np.ndarray, y: np.ndarray, seed: int, peers: dict) -> Iterator[tuple]:
    X, X_test, y, y_test = train_test_split(X, y, random_state=seed)
    model, size, seconds = ours(X, y, seed)
    yield name, "cgplib", model.score(X_test, y_test), size, seconds
    # The peers do better on standardised data, and are not charged for it in time or size.
    X, X_test = map(StandardScaler().fit(X).transform, (X, X_test))
    if y.dtype == float:
        y, y_test = (y - y.mean()) / y.std(), (y_test - y.mean()) / y.std()
    for method, fit in peers.items():
        if fitted := fit(X, y, seed, seconds):
            model, size, used = fitted
            usable = np.isfinite(model.predict(X_test)).all()
            yield name, method, model.score(X_test, y_test) if usable else -np.inf, size, used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=Path, help="CSVs of numbers, with the target last")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    peers: dict[str, Callable] = {"linear": linear}
    for package, fit in {"gplearn": gplearn, "pyoperon": operon}.items():
        if find_spec(package):
            peers[package] = fit
        else:
            print(f"{package} is not installed, and is left out", file=sys.stderr)
    ours(*datasets.make_friedman1(random_state=0), seed=0)  # compiles
    with threadpool_limits(1):
        rows = [
            row
            for seed in range(options.seeds)
            for data in data_sets(seed, options.tables)
            for row in compare(*data, seed, peers)
        ]
    results = pd.DataFrame(rows, columns=["data", "method", "score", "size", "seconds"])
    summary = results.groupby(["data", "method"], sort=False).agg(
        score=("score", "median"),
        worst=("score", "min"),
        size=("size", "median"),
        seconds=("seconds", "mean"),
    )
    print("Test R², or accuracy for classes\n" + summary.round(4).to_string())


if __name__ == "__main__":
    main()
