"""Error and success against cost, each within its 95% band."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from cgplib.experiments import statistics as stats
from cgplib.experiments.effects import ALPHA
from cgplib.experiments.saved import history_of

POINTS = 200


def timeline(run: Any, cost: str) -> tuple[np.ndarray, np.ndarray]:
    """The cost and the error at each improvement. A run's time is spread over its evaluations."""
    evaluations, errors = history_of(run.improvements).T
    share = evaluations / run.evaluations
    return evaluations if cost == "evaluations" else share * run.seconds, errors


def curve(runs: pd.DataFrame, cost: str, last: float) -> pd.DataFrame:
    """One method's, from when all its runs have an error until the first is capped, or `last`."""
    from scipy.stats import beta

    lines, count = [timeline(run, cost) for run in runs.itertuples()], len(runs)
    end = min(runs[cost][~runs.solved], default=last)
    x = np.geomspace(min(end, max(spent[0] for spent, _ in lines)), end, POINTS)
    errors = np.transpose(
        [np.append(math.inf, error)[spent.searchsorted(x, "right")] for spent, error in lines]
    )
    solved = np.sort(runs[cost][runs.solved]).searchsorted(x, "right")
    low, high = stats.median_limits(errors, errors)
    found = {cost: x, "error": stats.medians(errors), "error_low": low, "error_high": high}
    found["solved"] = solved / count  # Its interval is Clopper and Pearson's.
    found["solved_low"] = np.nan_to_num(beta.ppf(ALPHA / 2, solved, count - solved + 1), nan=0)
    found["solved_high"] = np.nan_to_num(beta.isf(ALPHA / 2, solved + 1, count - solved), nan=1)
    return pd.DataFrame(found)


def plot(curves: pd.DataFrame, cost: str, what: str) -> Any:
    """A panel for each problem, of "error" or "solved"."""
    from cgplib.display import plots

    problems, methods = curves.problem.unique(), curves.method.unique().tolist()
    figure, axes = plots.panels(problems, 2 if len(problems) == 4 else 3)
    lines, shade = {}, min(0.15, 0.4 / len(methods))
    for problem, ax in axes.items():
        here = curves[curves.problem == problem]
        if what == "solved" and here.solved.any():  # Leave out the long wait for a first solution.
            ended = ~here.method.duplicated(keep="last")
            here = here[ended | (here[cost] > here[cost][here.solved > 0].min() / 3)]
        for method, rows in here.groupby("method", sort=False):
            x, band = rows[cost], (rows[f"{what}_low"], rows[f"{what}_high"])
            look = plots.series_look(methods.index(method), markevery=[-1], linewidth=1.5)
            (lines[method],) = ax.step(x, rows[what], where="post", **look)
            ax.fill_between(x, *band, step="post", color=look["color"], alpha=shade, linewidth=0)
        ax.set_xlim(here[cost].min() / 1.2, here[cost].max() * 1.2)
        plots.log_scale(ax, "x")
        ax.set_title(problem, parse_math=False)
        if what == "solved":
            ax.set_ylim(-0.03, 1.03)
            ax.yaxis.set_major_formatter("{x:.0%}")
        else:
            _scale_errors(ax, here.error[np.isfinite(here.error)])
    figure.supylabel("Runs solved" if what == "solved" else "Median error", fontsize="medium")
    figure.supxlabel("CPU seconds" if cost == "seconds" else "Evaluations", fontsize="medium")
    columns = max(1, int(9 * figure.get_figwidth()) // (6 + max(map(len, methods))))
    blank = ["-"] * len(lines)  # Given directly, a name that starts with _ would be left out.
    legend = figure.legend(lines.values(), blank, loc="outside upper center", ncols=columns)
    for text, method in zip(legend.get_texts(), lines, strict=True):
        text.set(text=method, parse_math=False)
    figure.set_figheight(figure.get_figheight() + 0.3 * math.ceil(len(methods) / columns))
    return figure


def _scale_errors(ax: Any, medians: pd.Series) -> None:
    """Logarithmic for real errors that fall far, but linear near 0, which solutions reach."""
    top = medians.max()
    least = medians[medians > 1e-9 * top].min()  # Anything smaller is rounding.
    if medians.min() >= 0 and top > 5 * least and (medians % 0.5).any():
        ax.set_yscale("symlog", linthresh=10.0 ** math.floor(math.log10(least)), linscale=0.5)
        ax.set_ylim(medians.min() / 2, top * 2)
    elif top > medians.min():  # A band may be far wider than the medians' whole fall.
        margin = (top - medians.min()) / 10
        ax.set_ylim(medians.min() - margin, top + margin)
