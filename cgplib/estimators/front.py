"""The front of size against error, and the choice of one formula from it."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from cgplib.estimators.algebra import summands
from cgplib.estimators.bounds import WIDEST
from cgplib.estimators.model import CONSTANT_PRICE, INSTRUCTION_PRICE, count
from cgplib.estimators.table import Compiled, Table
from cgplib.estimators.targets import NEARLY_EXACT, Target, centre_and_scale, relative_weights
from cgplib.terms import Term

CLOSE = 0.03  # a formula that leaves less of the variance than this may be a law
WILD_PRICE = 4 * INSTRUCTION_PRICE


def front(
    stagewise: Term, others: Iterable[Term], table: Table, target: Target, max_size: int
) -> pd.DataFrame:
    """A row for each formula that no smaller one equals, and for the chosen one.

    That is the one of least cost, though only a close or closer fit can displace the stagewise sum.
    """
    terms = dict.fromkeys([stagewise, *others])
    found = pd.DataFrame([_measured(term, table, target) for term in terms])
    found = found[(found.safe & (found["size"] <= max_size)) | (found.index == 0)]
    eligible = (found.share < max(CLOSE, found.share[0])) | (found.index == 0)
    found = found.assign(chosen=found.index == found.cost[eligible].idxmin())
    found = found.sort_values(["size", "chosen", "share"], ascending=[True, False, True])
    found = found.drop_duplicates("size")
    better = found.share < found.share.cummin().shift(fill_value=np.inf)
    return found.loc[better | found.chosen, ["size", "error", "chosen", "term"]]


def _measured(term: Term, table: Table, target: Target) -> dict:
    compiled, (size, constants), y = Compiled(table, [term]), count([term]), target.given
    (values,), rows = compiled.values(compiled.constants), len(y)
    share = max(target.noise((values - target.centre) / target.scale), NEARLY_EXACT)
    deviance = rows * (np.log(share) + 2 * np.log(target.scale))
    if share < CLOSE and y.any():  # errors may grow with y
        weights = relative_weights(y)
        relative = max(np.mean(((values - y) * weights) ** 2), NEARLY_EXACT)
        deviance = min(deviance, rows * np.log(relative) - 2 * np.log(weights).sum())
    price = INSTRUCTION_PRICE * size + CONSTANT_PRICE * constants
    price += WILD_PRICE * (share > NEARLY_EXACT and _has_a_wild_term(term, table))
    return {
        "term": term,
        "size": size,
        "error": target.scale * np.sqrt(np.mean(((values - y) / target.scale) ** 2)),
        "share": share,
        "cost": deviance + price * rows / max(rows - constants, 1),
        "safe": 2 * constants <= rows and _is_bounded(term, table, share, target),
    }


def _has_a_wild_term(term: Term, table: Table) -> bool:
    """Whether it is a sum with a term that explodes beside the rows, and may serve only a few."""
    if len(terms := summands([term])) < 2:
        return False
    compiled = Compiled(table, terms)
    values, bounds = compiled.values(compiled.constants), compiled.bounds(compiled.constants)
    return bool(np.any(np.ptp(bounds, axis=1) > WIDEST * centre_and_scale(values)[1]))


def _is_bounded(term: Term, table: Table, share: float, target: Target) -> bool:
    """An exact formula may have poles. A close one may have them beside the rows."""
    if share < CLOSE:
        table = replace(table, bounds=np.column_stack([table.X.min(axis=0), table.X.max(axis=0)]))
    compiled = Compiled(table.only(np.arange(1)), [term])
    width = np.ptp(compiled.bounds(compiled.constants)) / target.scale
    return share <= NEARLY_EXACT or width < (np.inf if share < CLOSE else WIDEST)
