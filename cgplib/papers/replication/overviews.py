"""Pictures that sum up a replication: effects across readings, and where published numbers lie."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

from cgplib.display import plots, style
from cgplib.papers import claims
from cgplib.papers.replication.confirmatory.plan import PRIMARY
from cgplib.papers.replication.study import PaperStudy

LOOKS: dict[str, dict[str, Any]] = {  # Shapes as well as colours, to survive greyscale.
    claims.REPRODUCED: {"color": style.BLUE, "marker": "o"},
    claims.NOT_REPRODUCED: {"color": style.ORANGE, "marker": "s"},
    claims.CONTRADICTED: {"color": style.RED, "marker": "X"},
    claims.INCONCLUSIVE: {"color": style.GREY, "marker": "o", "markerfacecolor": "white"},
}
RATIO_TICKS = [  # From the finest to the coarsest.
    [tenths / 10 for tenths in range(1, 31)],
    [0.1, 0.2, 0.4, 0.6, 0.8, 1, 1.25, 1.5, 2, 3],
    *([k * 10.0**power for power in range(-6, 3) for k in steps] for steps in ((1, 2, 5), (1, 3))),
    *([10.0**power for power in range(-12, 13, step)] for step in (1, 2, 12)),
]
OFF_SCALE = 5  # A larger ratio is drawn as an arrowhead, or it would flatten the others.
PUBLISHED: dict[str, Any] = {"color": style.INK, "marker": "D", "markerfacecolor": "none"}


def show_effects(study: PaperStudy) -> None:
    """The picture of the whole paper's claims, if any of them has an effect to show."""
    entries = study.findings()
    shown = _with_estimates(entries)
    if not study.applies(shown, "With these settings no claim has an effect to draw."):
        return
    caption = "Each claim's effects with their 95% intervals"
    if any("readings" in entry for entry in shown.values()):
        caption += ", under each reading that bears on it"
    caption += (
        ". The solid line is no effect, and the dotted one the least that matters, on the claimed "
        "side."
    )
    parts = [part for entry in shown.values() for part in entry["parts"]]
    if any(map(_claims_sameness, parts)):
        caption += " A claim of no difference holds if its interval lies between the two."
    if any(None in (part["estimate"], part["low"], part["high"]) for part in parts):
        caption += " What caps or too few runs leave unknown is not drawn."
    study.figure("effects", effects_across_readings(entries), caption)


def _claims_sameness(part: Mapping[str, Any]) -> bool:
    """Such a claim has its margin for a null, and puts the effect towards no gap at all."""
    return part["matters"] == (1 if part["scale"] == "log" else 0)


def _with_estimates(entries: Mapping[str, Mapping[str, Any]]) -> dict[str, Mapping[str, Any]]:
    return {
        number: entry
        for number, entry in entries.items()
        if any(part["estimate"] is not None for part in entry.get("parts", ()))
    }


def effects_across_readings(entries: Mapping[str, Mapping[str, Any]]) -> Figure:
    """A panel for each claim with effects, a row for each reading and a mark for each part."""
    shown = _with_estimates(entries)
    if not shown:
        raise ValueError("none of these claims has an effect to draw")
    rows = 2 + max((len(entry.get("readings", {})) for entry in shown.values()), default=0)
    size = (11 if len(shown) > 1 else 8, 0.5 + math.ceil(len(shown) / 3) * (0.9 + 0.24 * rows))
    figure, axes = plots.panels(shown, figsize=size)
    for number, entry in shown.items():
        _claim_panel(axes[number], f"{number}. {entry['title']}", entry)
    printed = any(p["published"] is not None for entry in shown.values() for p in entry["parts"])
    looks = LOOKS | ({"published": PUBLISHED} if printed else {})
    marks = [Line2D([], [], linestyle="", label=name, **look) for name, look in looks.items()]
    figure.legend(handles=marks, loc="outside upper center", ncols=len(marks))
    return figure


def _claim_panel(ax: Axes, title: str, entry: Mapping[str, Any]) -> None:
    readings = {
        PRIMARY if "readings" in entry else "these runs": entry,
        **entry.get("readings", {}),
    }
    first = entry["parts"][0]
    printed = [part["published"] for part in entry["parts"] if part["published"] is not None]
    if printed:
        ax.plot(printed, -1 + _offsets(len(printed)), linestyle="", markersize=3, **PUBLISHED)
    for row, judged in enumerate(readings.values()):
        for y, part in zip(row + _offsets(len(judged["parts"])), judged["parts"], strict=True):
            look, few = LOOKS[part["verdict"]], len(judged["parts"]) < 10
            numbers = np.array([part["estimate"], part["low"], part["high"]], float)
            estimate, *ends = numbers.clip(max=OFF_SCALE if part["scale"] == "log" else np.inf)
            look = look | {"marker": ">"} if estimate < numbers[0] else look
            ax.plot(ends, [y, y], "-", color=look["color"], lw=0.8)
            ax.plot(estimate, y, linestyle="", markersize=4 if few else 2, **look)
    lines = first["null"], first["matters"]
    nothing, matters = lines[::-1] if _claims_sameness(first) else lines
    ax.axvline(nothing, color=style.INK, linewidth=0.8, linestyle="-")
    ax.axvline(matters, color=style.GREY, linewidth=0.8, linestyle=":")
    _rows(ax, ["published"] * bool(printed) + list(readings), -bool(printed))
    ax.set_title(title, fontsize=10, loc="right")
    linear = "share" if first["null"] == claims.MOST.null else "difference"
    ax.set_xlabel("ratio" if first["scale"] == "log" else linear, fontsize=9, labelpad=1)
    _numbered(ax, first["scale"] == "log")


def percentiles(numbers: pd.DataFrame) -> Figure:
    """Where the published numbers lie among ours: all together, and by family.

    A number whose place caps hide is left out.
    """
    numbers = numbers.query("verdict != 'capped'")
    figure, axes = plots.panels(["all", "by family"], figsize=(10, 4), width_ratios=[2, 3])
    axes["all"].hist(numbers.percentile, range(0, 101, 5), color=style.PALE_BLUE, ec=style.BLUE)
    axes["all"].axhline(len(numbers) / 20, color=style.INK, lw=1, ls="--", label="an exact replica")
    axes["all"].set(xlabel="Percentile of the published number", ylabel="Numbers")
    axes["all"].legend(loc="upper left")
    ax, families = axes["by family"], list(dict.fromkeys(numbers.problem))
    for k, kind in enumerate(("CGP", "ECGP")):
        rows = numbers[numbers.method.str.startswith(kind)]
        jitter = np.random.default_rng(0).uniform(-0.12, 0.12, len(rows))
        y = rows.problem.map(families.index) + 0.36 * k - 0.18 + jitter
        ax.plot(rows.percentile, y, style.MARKERS[k], color=style.PALETTE[k], ms=3.5, label=kind)
    _rows(ax, families)
    ax.set(xlabel="Percentile of the published number", xlim=(-2, 102))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return figure


def ratios_across_readings(table: pd.DataFrame) -> Figure:
    """A panel for each group of `placing.ratios_by_reading`."""
    groups = dict(list(table.groupby("group", sort=False)))
    figure, axes = plots.panels(groups, figsize=(11, 0.4 + 2.4 * math.ceil(len(groups) / 3)))
    for name, rows in groups.items():
        reach = [rows.ratio - rows.low, rows.high - rows.ratio]
        axes[name].errorbar(rows.ratio, range(len(rows)), xerr=reach, fmt="o", lw=1, markersize=4)
        axes[name].axvline(1, color=style.INK, linewidth=0.8, linestyle="-")
        _rows(axes[name], list(rows.reading))
        axes[name].set_title(name, fontsize=10, loc="right")
        _numbered(axes[name], log=True)
    figure.supxlabel("Our median ÷ published", fontsize=11)
    return figure


def _offsets(count: int) -> np.ndarray:
    return (np.arange(count) + 0.5) / count * 0.8 - 0.4


def _rows(ax: Axes, labels: list[str], first: int = 0) -> None:
    rows = range(first, first + len(labels))
    for row in rows[::2]:
        ax.axhspan(row - 0.5, row + 0.5, color=style.PALE_GREY, linewidth=0, zorder=0)
    ax.set_yticks(rows, labels, fontsize=9)
    ax.set_ylim(rows.stop - 0.5, first - 0.5)
    ax.tick_params(axis="y", length=0)


def _numbered(ax: Axes, log: bool) -> None:
    """A few plain numbers along the x axis."""
    ax.xaxis.set_major_locator(MaxNLocator(4))
    if log:
        ax.set_xscale("log")
        low, high = ax.get_xlim()
        shown = ([tick for tick in ticks if low <= tick <= high] for ticks in RATIO_TICKS)
        ax.xaxis.set_major_locator(FixedLocator(next(each for each in shown if len(each) <= 5)))
        ax.xaxis.set_minor_locator(NullLocator())
    ax.xaxis.set_major_formatter("{x:g}")
    ax.tick_params(axis="x", labelsize=9)
