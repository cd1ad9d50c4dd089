"""The front of size against error, and the choice of one formula from it."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from cgplib.estimators.bounds import WIDEST
from cgplib.estimators.model import CONSTANT_PRICE, INSTRUCTION_PRICE, count
from cgplib.estimators.table import Compiled, Table
from cgplib.estimators.targets import EXACT, Numbers
from cgplib.terms import Term

CLOSE = 0.03  # a formula that leaves less of the variance than this may be a law


def front(
    stagewise: Term, others: Iterable[Term], table: Table, y: np.ndarray, max_size: int
) -> pd.DataFrame:
    """A row for each formula that no smaller one equals, and for the chosen one.

    That is the one of least cost, though only a close or closer fit can displace the stagewise sum.
    """
    target, rows = Numbers(y), list[dict]()
    for term in dict.fromkeys([stagewise, *others]):
        compiled, (size, constants) = Compiled(table, [term]), count([term])
        (values,) = compiled.values(compiled.constants)
        share = target.noise((values - target.centre) / target.scale)
        deviance = len(y) * (np.log(share) + 2 * np.log(target.scale))
        if share < CLOSE and (values / y > 0).all():  # errors may be in proportion to y
            relative = max(np.mean(np.log(values / y) ** 2), EXACT)
            deviance = min(deviance, len(y) * np.log(relative) + 2 * np.log(abs(y)).sum())
        price = INSTRUCTION_PRICE * size + CONSTANT_PRICE * constants
        cost = (
            deviance + price * len(y) / (len(y) - constants) if 2 * constants <= len(y) else np.inf
        )
        if rows and (size > max_size or cost == np.inf or not _is_safe(term, table, share, target)):
            continue
        eligible = not rows or share < max(CLOSE, rows[0]["share"])
        error = target.scale * np.sqrt(np.mean(((values - y) / target.scale) ** 2))
        rows.append(
            {
                "size": size,
                "error": error,
                "term": term,
                "share": share,
                "cost": cost if eligible else np.inf,
            }
        )
    found = pd.DataFrame(rows)
    found["chosen"] = found.index == found.cost.argmin()
    found = found.sort_values(["size", "share", "cost"], kind="stable")
    better = found.share < found.share.cummin().shift(fill_value=np.inf)
    twins = found["size"] == found["size"][found.chosen].item()
    return found.loc[(better & ~twins) | found.chosen, ["size", "error", "chosen", "term"]]


def _is_safe(term: Term, table: Table, share: float, target: Numbers) -> bool:
    """An exact formula may have poles. A close one may have them beside the rows."""
    if share <= target.floor:
        return True
    seen = np.column_stack([table.X.min(axis=0), table.X.max(axis=0)])
    compiled = Compiled(
        Table(table.X[:1], seen if share < CLOSE else table.bounds, table.functions), [term]
    )
    width = np.ptp(compiled.bounds(compiled.constants))
    return width < np.inf if share < CLOSE else width <= WIDEST * target.scale
