"""Plots of many runs. Those that take `ax` draw on it, or on a new figure, and return the axes.

A sample is the table that `repeat` returns. Series differ in marker and dashes as well as in
colour, so that they survive greyscale. Hollow markers stand for published numbers.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter

from cgplib import checks
from cgplib.display.style import GREY, LINE_STYLES, MARKERS, PALETTE
from cgplib.experiments import statistics as stats
from cgplib.experiments.statistics import Sample

if TYPE_CHECKING:
    import pandas as pd

BANDS = (  # For the caption of `against_size`.
    f"Bands are 95% bootstrap intervals of the median, where there are {stats.FEWEST_RUNS} runs or "
    "more and few are capped."
)
STATISTICS = {
    "median": (stats.median, "Median evaluations"),
    "effort": (stats.effort, "Computational effort"),
}


def panels(keys: Iterable[Any], columns: int = 3, **options: Any) -> tuple[Figure, dict[Any, Axes]]:
    """A figure with a panel for each key. `options` go to `plt.subplots`."""
    keys = list(keys)
    columns = min(columns, len(keys))
    rows = -(-len(keys) // columns)
    size = (min(10, 5 * columns), 0.4 + 2.8 * rows)
    options = {"figsize": size, "layout": "constrained", **options}
    figure, grid = plt.subplots(rows, columns, squeeze=False, **options)
    for spare in grid.flat[len(keys) :]:
        spare.remove()
    return figure, dict(zip(keys, grid.flat, strict=False))


def success(
    samples: Mapping[str, Sample],
    ax: Axes | None = None,
    *,
    published: Mapping[str, float] | None = None,
    title: str = "",
) -> Axes:
    """The share of runs solved within so many evaluations. `published` holds medians by label.

    A curve that ends below 100% ends at the cap.
    """
    ax = _axes(ax)
    for k, (label, sample) in enumerate(samples.items()):
        used = stats.values(sample)
        times = np.sort(used[stats.values(sample, np.inf) < np.inf])
        shares = 100 * np.array([*range(len(times) + 1), len(times)]) / len(used)
        start = used.min() if np.ptp(used) else used.min() / 2  # A lone point would draw nothing.
        x = [start, *times, used.max()]
        ax.step(x, shares, where="post", label=label, **series_look(k, marker=""))
        if published and label in published:
            ax.plot(published[label], 50, **_hollow(k))
    if published:
        ax.plot([], [], label="published median", **_hollow(0, color=GREY))
    ax.set(xlabel="Evaluations", ylabel="Runs solved (%)", ylim=(-3, 103), title=title)
    log_scale(ax, "x")
    _legend(ax)
    return ax


def success_by_size(
    series: Mapping[str, Mapping[Any, Sample]],
    *,
    published: Mapping[str, Mapping[Any, float]] | None = None,
    title: str = "{}",
) -> Figure:
    """A panel of `success` for each size in `{label: {size: sample}}`, which fills in `title`."""

    def at(size: Any, table: Mapping[str, Mapping[Any, Any]]) -> dict[str, Any]:
        return {label: points[size] for label, points in table.items() if size in points}

    figure, axes = panels({size: 0 for points in series.values() for size in points}, sharey=True)
    for size, ax in axes.items():
        success(at(size, series), ax, published=at(size, published or {}), title=title.format(size))
        if not ax.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            ax.set_ylabel("")
    return figure


def distributions(
    samples: Mapping[str, Sample],
    ax: Axes | None = None,
    *,
    label: str = "Evaluations",
    log: bool = False,
    notch: bool = False,
    title: str = "",
) -> Axes:
    """A box plot of each sample, which may also be plain numbers, with every run as a dot.

    Capped runs are arrowheads. A notch spans the 95% bootstrap interval of the median.
    """
    ax = _axes(ax)
    for k, sample in enumerate(samples.values()):
        numbers, colour = stats.values(sample), series_look(k)["color"]
        ax.boxplot(
            numbers,
            positions=[k],
            widths=0.6,
            notch=notch,
            conf_intervals=[stats.interval(stats.bootstrap(numbers))] if notch else None,
            showfliers=False,
            medianprops={"color": "black", "linewidth": 2},
        )
        x = k + np.random.default_rng(0).uniform(-0.2, 0.2, len(numbers))
        capped = stats.values(sample, stats.NEVER) == stats.NEVER
        for marker, chosen in ((".", ~capped), ("^", capped)):
            ax.plot(x[chosen], numbers[chosen], marker, color=colour, alpha=0.6, markersize=6)
    crowded = len(samples) * max(map(len, samples)) > 10 * ax.bbox.width / ax.figure.dpi
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if crowded else {}
    ax.set_xticks(range(len(samples)), list(samples), **slant)
    ax.set(ylabel=label, title=title)
    if log:
        log_scale(ax, "y")
    return ax


def against_size(
    series: Mapping[str, Mapping[float, Sample]],
    ax: Axes | None = None,
    *,
    statistic: str = "median",
    published: Mapping[str, Mapping[float, float]] | None = None,
    xlabel: str = "Size",
    title: str = "",
) -> Axes:
    """The "median" or "effort" of each `{size: sample}`.

    A median has its 95% bootstrap interval, if there are runs enough and caps leave it known.
    An effort is a minimum, for which that would mislead.
    An arrow marks a value that caps leave as a bound, and points to where the truth lies.
    """
    checks.one_of("statistic", statistic, STATISTICS)
    estimate, ylabel = STATISTICS[statistic]
    ax = _axes(ax)
    for k, (label, points) in enumerate(series.items()):
        look, sizes = series_look(k), sorted(points)
        centres = [estimate(points[size]) for size in sizes]
        ax.plot(sizes, centres, label=label, **look)
        if statistic == "median":
            ends = np.transpose([median_interval(points[size]) for size in sizes])
            if len(sizes) > 1:
                ax.fill_between(sizes, *ends, color=look["color"], alpha=0.15, lw=0)
            else:
                ax.plot(sizes * 2, ends, "-", color=look["color"], alpha=0.15, lw=12)
        for size, centre in zip(sizes, centres, strict=True):
            _mark_bound(ax, size, centre, centre.bound)
        if published and label in published:
            theirs = dict(published[label])
            ax.plot(list(theirs), list(theirs.values()), **_hollow(k))
    if published:
        ax.plot([], [], label="published", **_hollow(0, color=GREY))
    marked = {size for label in series for size in (published or {}).get(label, {})}
    first, last = min(marked, default=np.inf), max(marked, default=np.inf)
    beyond = {size for points in series.values() for size in points if not first < size < last}
    ticks = sorted(marked | beyond)  # Published sizes are evenly spaced, and ours may not be.
    if len(ticks) > 2 and ticks[0] > 0 and not (np.log2(np.divide(ticks, ticks[0])) % 1).any():
        ax.set_xscale("log", base=2)  # The sizes double.
    ticks = ticks[:: -(-len(ticks) // 10)]
    ax.set_xticks(ticks, [f"{size:g}" for size in ticks])
    ax.set(xlabel=xlabel, ylabel=ylabel, title=title)
    log_scale(ax, "y")
    _legend(ax)
    return ax


def median_interval(sample: Sample) -> tuple[float, float]:
    """The 95% bootstrap interval of the median. NaN with too few runs, or too many capped."""
    if len(stats.values(sample)) >= stats.FEWEST_RUNS:
        least, most = stats.bootstrap_limits(sample)
        if (high := stats.interval(most)[1]) < np.inf:
            return stats.interval(least)[0], high
    return np.nan, np.nan


def against_published(scorecard: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each of our medians over the published one. A ring marks those that do not agree."""
    ax = ax or plt.subplots(figsize=(7, 6.5), layout="constrained")[1]
    both = scorecard[["published", "ours"]].to_numpy(float)
    span = np.array([both.min() / 2, both.max() * 2])
    ax.plot(span, span, "-", color=GREY, linewidth=1, marker="", label="equal")
    ax.fill_between(
        span, span / 2, span * 2, label="within a factor of 2", color=GREY, alpha=0.15, lw=0
    )
    for k, (problem, rows) in enumerate(scorecard.groupby("problem", sort=False)):
        ax.plot(rows.published, rows.ours, label=problem, **series_look(k, linestyle=""))
    differing = scorecard[scorecard.verdict == "differs"]
    ring = _hollow(0, color="black", markerfacecolor="none", markersize=12, markeredgewidth=0.8)
    if len(differing):
        ax.plot(differing.published, differing.ours, label="differs", **ring)
    for row in scorecard[scorecard.verdict == "capped"].itertuples():
        _mark_bound(ax, row.published, row.ours, "≥")
    ax.set(xlabel="Published median evaluations", ylabel="Our median evaluations")
    log_scale(ax, "x")
    log_scale(ax, "y")
    ax.set(xlim=span, ylim=span, aspect="equal")
    ax.legend(loc="upper left")
    return ax


def _axes(ax: Axes | None) -> Axes:
    return ax or plt.subplots(figsize=(7, 3.8), layout="constrained")[1]


def series_look(k: int, **changes: Any) -> dict[str, Any]:
    lap, k = divmod(k, len(PALETTE))
    dashes = LINE_STYLES[(k + lap) % len(PALETTE)]  # A colour comes again with other dashes.
    return {
        "color": PALETTE[k],
        "marker": MARKERS[k],
        "markersize": 5,
        "linestyle": dashes,
    } | changes


def _hollow(k: int, **changes: Any) -> dict[str, Any]:
    return series_look(k, linestyle="", markerfacecolor="white", markersize=7) | changes


def _mark_bound(ax: Axes, x: float, y: float, bound: str) -> None:
    if shift := {"≥": 16, "≤": -16}.get(bound):
        arrow = {"arrowstyle": "<-", "color": GREY, "shrinkA": 0}
        ax.annotate("", (x, y), (0, shift), textcoords="offset points", arrowprops=arrow)


def log_scale(ax: Axes, name: str) -> None:
    """A log scale labelled 500, 1k, 2M, with labels between the decades where those are few."""
    ax.set(**{f"{name}scale": "log"})
    axis = ax.xaxis if name == "x" else ax.yaxis
    low, high = axis.get_view_interval()
    if high < 2 * low:
        axis.set_major_locator(MaxNLocator(4))
    elif high < 100 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high > 10 * low else (1, 2, 3, 5, 7)))
    axis.set_major_formatter(EngFormatter(sep="") if low >= 1 else "{x:g}")
    axis.set_minor_formatter(NullFormatter())


def _legend(ax: Axes) -> None:
    """Panels of one figure often share their labels, which then need saying only once."""
    labels = set(ax.get_legend_handles_labels()[1])
    others = (other for other in ax.figure.axes if other is not ax and other.get_legend())
    if not any(labels <= set(other.get_legend_handles_labels()[1]) for other in others):
        ax.legend(fontsize="small")
