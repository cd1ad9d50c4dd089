"""Ranks over many problems: Friedman's test, and Nemenyi's critical difference (Demšar, 2006)."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from cgplib.experiments.effects import ALPHA


class Ranks:
    """From a table with a row for each problem and a column for each method. Lower is better."""

    def __init__(self, scores: pd.DataFrame) -> None:
        from scipy.stats import permutation_test, studentized_range

        self.table = scores.dropna().rank(axis=1)
        problems, methods = self.table.shape
        if methods < 2 or not problems:
            raise ValueError("ranks need at least two methods, and a problem that all have run on")
        self.mean = self.table.mean().sort_values(kind="stable")
        spread = studentized_range.ppf(1 - ALPHA, methods, math.inf)
        self.critical_difference = spread * math.sqrt(methods * (methods + 1) / 12 / problems)

        lead = self.table.to_numpy().T - (methods + 1) / 2
        variance = (lead**2).sum() / (methods - 1) or 1  # Ties lower it, perhaps to 0.

        def friedman(*leads: np.ndarray, axis: int = -1) -> Any:
            return sum(each.sum(axis) ** 2 for each in leads) / variance

        self.statistic, self.p = float(friedman(*lead)), 1.0
        if problems > 1:  # Chi-squared misleads for few problems or methods; shuffling does not.
            options = {"alternative": "greater", "batch": 1000, "random_state": 0}
            self.p = permutation_test(lead, friedman, permutation_type="samples", **options).pvalue

    @property
    def groups(self) -> list[list[str]]:
        """The longest stretches of methods, from the best down, that are not shown to differ."""
        reach = self.critical_difference if self.p < ALPHA else math.inf
        by_last: dict[str, list[str]] = {}
        for rank in self.mean:
            group = self.mean.index[self.mean.between(rank, rank + reach)].tolist()
            by_last.setdefault(group[-1], group)
        return list(by_last.values())

    def plot(self, ax: Any = None) -> Any:
        """The critical-difference picture. A bar joins methods that are not shown to differ."""
        from cgplib.display.figures import new_axes
        from cgplib.display.style import BLUE, FAINT, INK

        count = len(self.mean)
        ax = ax or new_axes(7, 1.3 + 0.3 * count)
        ax.hlines(range(count), 1, self.mean, color=FAINT, linewidth=1, linestyle=":")
        ax.plot(self.mean, range(count), "o", color=INK, linestyle="", clip_on=False, zorder=3)
        bars = [self.mean[group] for group in self.groups if len(group) > 1]
        for k, ranks in enumerate(bars):
            y, rows = count + 0.5 * k, self.mean.index.get_indexer(ranks.index)
            ax.vlines(ranks, rows, y, color=FAINT, linewidth=1)
            ax.plot(ranks, [y] * len(ranks), "s-", color=BLUE, lw=4, markersize=4, clip_on=False)
        labels = [f"{name}  ({rank:.2f})" for name, rank in self.mean.items()]
        ax.set_yticks(range(count), labels, parse_math=False)
        ax.set_xticks(range(1, count + 1, 1 + count // 20))
        ax.set(xlim=(1, count), ylim=(count + 0.5 * len(bars), -0.7))
        ax.set_xlabel("Mean rank (1 is best). A bar joins methods not shown to differ.")
        ax.set_title(self._test(), fontsize="medium")
        return ax

    def _test(self) -> str:
        test = f"Friedman p = {self.p:.2g}, critical difference {self.critical_difference:.2f}"
        return f"{len(self.table)} problem{'s' * (len(self.table) > 1)}: {test}"

    def __repr__(self) -> str:
        ranks = "; ".join(f"{name} {rank:.2f}" for name, rank in self.mean.items())
        return f"Mean ranks: {ranks}. {self._test()}."
