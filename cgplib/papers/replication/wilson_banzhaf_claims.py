"""Wilson & Banzhaf's claims about their experiments, each with its estimate and its threshold.

These are part of the plan, and were fixed before the confirmatory study ran. Claim 1 is a
demonstration, which its notebook makes. On the hat most trials end on one of two plateaus, where
medians and ranks tie, so the variants are compared by their means.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from cgplib.experiments import effects
from cgplib.papers.claims import Comparison, Side
from cgplib.papers.replication.evidence import Claim, Evidence, register
from cgplib.papers.replication.setups import variants

CLAIMS: dict[str, Claim] = {}
claim = partial(register, CLAIMS)
Found = Iterator[Comparison]
VARIANTS = CGP, NEAR_CGP, DCG, LGP_2, LGP_1 = tuple(variants())
MORE_ACCURATE, MORE_ERROR = Side(0, 0.01), Side(0, 1)  # An error of 1 is 2% of a typical one.
ACCURACY = "The difference in mean test accuracy, where 0.01 matters"
ERROR = "The difference in mean error, where 1 matters"


def accuracy(data: Evidence, variant: str) -> np.ndarray:
    """A trial is a run on each fold, and its result is their mean test accuracy."""
    folds = [data.runs(("heart", fold, variant)).accuracy for fold in range(4)]
    return np.mean(folds, axis=0).round(12)


def error(data: Evidence, variant: str) -> np.ndarray:
    return data.runs(("hat", 0, variant)).error.to_numpy().round(9)


def _above(data: Evidence, result: Callable, pairs: Iterable[tuple[str, str]]) -> Found:
    """In each pair the first's result is higher. The paper's evidence is that notches part."""
    for first, second in pairs:
        a, b = result(data, first), result(data, second)
        remark = f"notches of 50 trials show it {effects.notches_apart(a, b):.0%} of the time"
        side = MORE_ACCURATE if result is accuracy else MORE_ERROR
        yield Comparison(f"{first} − {second}", effects.mean(a) - effects.mean(b), side, remark)


@claim(
    2,
    "Heart: DCG beats CGP",
    "On the heart data, DCG is more accurate than both forms of CGP.",
    ACCURACY,
)
def dcg_beats_cgp(data: Evidence) -> Found:
    return _above(data, accuracy, [(DCG, CGP), (DCG, NEAR_CGP)])


@claim(
    3,
    "Heart: DCG ties LGP-1",
    "On the heart data, DCG and one-input LGP do not differ.",
    "The gap in mean test accuracy, which the claim puts below 0.01",
)
def dcg_equals_lgp(data: Evidence) -> Found:
    a, b = accuracy(data, DCG), accuracy(data, LGP_1)
    overlap = 1 - effects.notches_apart(a, b) - effects.notches_apart(b, a)
    remark = f"notches of 50 trials overlap {overlap:.0%} of the time"
    gap = abs(effects.mean(a) - effects.mean(b))
    yield Comparison(f"{DCG} and {LGP_1}", gap, Side(0.01, 0, sameness=True), remark)


@claim(
    4,
    "Heart: LGP-2 is worst",
    "On the heart data, two-input LGP is the least accurate.",
    ACCURACY,
)
def lgp_is_worst(data: Evidence) -> Found:
    return _above(data, accuracy, [(other, LGP_2) for other in VARIANTS if other != LGP_2])


@claim(
    "5a",
    "Heart: limits hurt CGP",
    "On the heart data, restricting CGP's connections lowers its accuracy.",
    ACCURACY,
)
def restricted_cgp(data: Evidence) -> Found:
    return _above(data, accuracy, [(CGP, NEAR_CGP)])


@claim(
    "5b",
    "Heart: limits hurt LGP",
    "On the heart data, restricting LGP's connections lowers its accuracy (against claim 4).",
    ACCURACY,
)
def restricted_lgp(data: Evidence) -> Found:
    return _above(data, accuracy, [(LGP_2, LGP_1)])


@claim(6, "Hat: DCG is worst", "On the Mexican hat, DCG has the highest error.", ERROR)
def dcg_is_worst(data: Evidence) -> Found:
    return _above(data, error, [(DCG, other) for other in VARIANTS if other != DCG])


@claim(
    7,
    "Hat: LGP-2 varies most",
    "On the Mexican hat, two-input LGP varies most.",
    "Each other variant's standard deviation ÷ that of two-input LGP",
)
def lgp_varies_most(data: Evidence) -> Found:
    spread = {v: effects.typical(error(data, v), partial(np.std, axis=-1)) for v in VARIANTS}
    for other in VARIANTS:
        if other != LGP_2:
            yield Comparison(f"{other} ÷ {LGP_2}", spread[other] - spread[LGP_2])


@claim(
    8,
    "Hat: limited is best",
    "On the Mexican hat, both forms of CGP and one-input LGP have the lowest error.",
    ERROR,
)
def restricted_are_best(data: Evidence) -> Found:
    pairs = [(free, bound) for free in (DCG, LGP_2) for bound in (CGP, NEAR_CGP, LGP_1)]
    return _above(data, error, pairs)
