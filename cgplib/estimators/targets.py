"""What a model's scores are meant to match: numbers, or the log-odds of a class."""

import numpy as np
from scipy.special import expit, logit

EXACT = 1e-24  # a mean squared error this small, in a target of variance 1, is rounding
NEARLY_EXACT = 1e-20  # rounded constants, or larger numbers that cancel, may leave this much


class Numbers:
    """Least squares, on a target that has been standardised."""

    ridge = 0.0
    steps = 2  # of Newton's method: the second only mends the rounding errors of the first

    def __init__(self, y: np.ndarray) -> None:
        self.centre, self.scale = (float(value[0]) for value in centre_and_scale(y[None]))
        self.given, self.y = y, (y - self.centre) / self.scale
        self.floor = max(EXACT, (4 * np.spacing(abs(self.centre)) / self.scale) ** 2)
        # Among a few distinct values, an exact fit may be an accident.
        self.can_prove_a_law = len(np.unique(y)) >= 20

    def deviance(self, scores: np.ndarray) -> float:
        """Minus twice the log-likelihood, give or take a constant."""
        return len(self.y) * np.log(self.noise(scores))

    def noise(self, scores: np.ndarray) -> float:
        residual = self.y - scores
        return max(residual @ residual / len(residual), self.floor)

    def is_exact(self, scores: np.ndarray) -> bool:
        return self.noise(scores) <= self.floor

    def linearised(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Row weights and weighted residuals: the least-squares problem of the next step."""
        return np.ones(len(scores)), self.y - scores


class Odds:
    """Logistic regression, on a target of True and False."""

    ridge = 0.3  # without it, the weights would grow for ever once the classes are apart
    steps = 25
    scale, can_prove_a_law = 1.0, False

    def __init__(self, y: np.ndarray, share: float) -> None:
        """`share` is that of True in the whole table, of which y may be an uneven sample."""
        self.given, self.y = y, y.astype(np.float64)
        self.centre = float(logit(share) - logit(y.mean()))

    def deviance(self, scores: np.ndarray) -> float:
        return 2 * float(np.sum(np.logaddexp(0, scores) - self.y * scores))

    def noise(self, scores: np.ndarray) -> float:
        return 1.0

    def is_exact(self, scores: np.ndarray) -> bool:
        return False

    def linearised(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chance = expit(scores)
        weights = np.sqrt(np.maximum(chance * (1 - chance), 1e-3))
        return weights, (self.y - chance) / weights


Target = Numbers | Odds


def has_one_sign(y: np.ndarray) -> bool:
    return bool(y.min() > 0 or y.max() < 0)


def relative_weights(y: np.ndarray) -> np.ndarray:
    """What turns errors into shares of y. Where y crosses 0, errors cannot shrink all the way."""
    return 1 / (abs(y) + (0 if has_one_sign(y) else 0.05 * abs(y).mean()))


def centre_and_scale(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation of each row, even of 1e200s. A constant row's scale is 1."""
    shifted = values - values[:, :1]
    reach = np.abs(shifted).max(axis=1, keepdims=True)
    shifted /= np.where(reach > 0, reach, 1)
    centre = values[:, 0] + shifted.mean(axis=1) * reach[:, 0]
    scale = shifted.std(axis=1) * reach[:, 0]
    return centre, np.where(scale > 0, scale, 1)
