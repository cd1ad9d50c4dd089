"""The two estimators."""

import math
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy.special import log_expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_regressor
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from cgplib import checks
from cgplib.budget import Budget
from cgplib.estimators.fitting import fit_program
from cgplib.functions import function_set
from cgplib.problems.base import column_names
from cgplib.program import Program

DEFAULT_FUNCTIONS = ("add", "sub", "mul", "div", "sin", "exp", "log", "sqrt")
FOR_LAWS = ("cos", "power")  # by default, a law may use these too
DEFAULT_EVALUATIONS = 400_000
MAX_CLASSES = 256


def _on_one_line(program: Program) -> str:
    return "; ".join(line for line in program.to_formula().splitlines() if line[0] != "#")


class _Estimator(BaseEstimator):
    def __init__(
        self,
        *,
        functions: Iterable | None = None,
        max_size: int = 80,
        max_evaluations: float | None = None,
        max_seconds: float | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.functions = functions
        self.max_size = max_size
        self.max_evaluations = max_evaluations
        self.max_seconds = max_seconds
        self.random_state = random_state
        self.verbose = verbose

    def _budget(self) -> Budget:
        evaluations, seconds = self.max_evaluations, self.max_seconds
        if evaluations is None:
            return Budget(seconds, math.inf if seconds else DEFAULT_EVALUATIONS)
        if isinstance(evaluations, float) and evaluations.is_integer():
            evaluations = int(evaluations)
        checks.whole_number("max_evaluations", evaluations, 0)
        return Budget(seconds, evaluations)

    def _validated(self, X: Any, y: Any, **options: Any) -> tuple[np.ndarray, np.ndarray]:
        checks.complete("X", X)
        checks.complete("y", y)
        return validate_data(self, X, y, dtype=np.float64, **options)

    def _fit(self, X: np.ndarray, ys: Iterable[np.ndarray], outputs: Iterable[str]) -> Self:
        self.__dict__.pop("program_", None)  # an earlier one would not fit the new columns
        checks.whole_number("max_size", self.max_size, 2)
        names = DEFAULT_FUNCTIONS if self.functions is None else self.functions
        budget, functions = self._budget(), function_set(names, "real")
        for_laws = (
            function_set(FOR_LAWS, "real") if self.functions is None and is_regressor(self) else ()
        )
        # For None, scikit-learn would draw from NumPy's global generator.
        state = None if self.random_state is None else check_random_state(self.random_state)
        rng = np.random.default_rng(state and state.randint(2**31))
        # Threads only slow such small matrices down, and overflow is just a bad candidate.
        with threadpool_limits(1, "blas"), np.errstate(all="ignore"):
            program, self.evaluations_, self.stop_reason_, front = fit_program(
                X, ys, functions, for_laws, self.max_size, budget, rng, self.verbose
            )
        inputs = column_names(None, getattr(self, "feature_names_in_", None), X.shape[1], "x")
        self.program_ = program.renamed(inputs, outputs)
        if front is not None:
            front["program"] = [each.renamed(inputs, outputs) for each in front.program]
            front.insert(3, "formula", [_on_one_line(each) for each in front.program])
            self.front_ = front.reset_index(drop=True)
        if self.stop_reason_ == "interrupted":  # or a grid search would score half a model
            raise KeyboardInterrupt
        return self

    def _rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "program_")
        checks.complete("X", X)
        return validate_data(self, X, reset=False, dtype=np.float64)


class CGPRegressor(RegressorMixin, _Estimator):
    """Symbolic regression: a weighted sum of evolved terms, or a short law if one fits better.

    Parameters
    ----------
    functions : what terms are made of: names, or functions of your own.
    max_size : the most instructions in the formula.
    max_evaluations, max_seconds : the search stops at either; with neither, at 400,000 evaluations.
    random_state : the same seed gives the same model, unless the clock stops the search.
    verbose : show a progress bar, in a terminal or notebook.

    Attributes
    ----------
    program_ : the model, as a Program on the raw columns. `predict` runs it.
    front_ : a DataFrame of the best formula of each size: its size, root mean squared error,
        whether it is the chosen one, formula and program. Only the regressor has one.
    evaluations_ : the candidate terms that were made.
    stop_reason_ : "solved", "max_evaluations", "max_seconds", "stalled" (the rows searched leave
        nothing to explain, or no column varies), or "interrupted": after Ctrl-C, `fit` keeps the
        best model so far and raises KeyboardInterrupt.
    """

    def fit(self, X: Any, y: Any) -> Self:
        name = column_names(y, None, 1, "y") if hasattr(y, "name") else ("y",)
        X, y = self._validated(X, y, y_numeric=True)
        return self._fit(X, [checks.table("y", y)[:, 0]], name)

    def predict(self, X: Any, index: int | None = None) -> np.ndarray:
        """By the chosen formula, or by that in row `index` of `front_`."""
        rows = self._rows(X)
        return (self.program_ if index is None else self._program_at(index))(rows)[:, 0]

    def choose(self, index: int) -> Self:
        """Make the formula in this row of `front_` the model."""
        self.program_ = self._program_at(index)
        self.front_["chosen"] = self.front_.index == index
        return self

    def _program_at(self, index: int) -> Program:
        check_is_fitted(self, "program_")
        checks.whole_number("index", index, 0, len(self.front_) - 1)
        return self.front_.program[index]


class CGPClassifier(ClassifierMixin, _Estimator):
    """Logistic regression on evolved terms. The parameters and attributes are CGPRegressor's.

    With two `classes_`, `program_` gives the log-odds of the second. With more, it gives each
    class's log-odds against the rest, and the largest wins; `max_size` holds for each.
    """

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._validated(X, y)
        check_classification_targets(y)
        classes, positions = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y holds one class, {classes[0]}: there is nothing to tell apart")
        if len(classes) > MAX_CLASSES:
            raise ValueError(f"y holds {len(classes):,} classes, and the limit is {MAX_CLASSES}")
        self.classes_ = classes
        if len(classes) == 2:
            return self._fit(X, [positions == 1], ["score"])
        return self._fit(X, (positions == k for k in range(len(classes))), map(str, classes))

    def decision_function(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        scores = self.program_(rows)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[(scores >= 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]

    def predict_proba(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        return softmax(log_expit(scores), axis=1)
