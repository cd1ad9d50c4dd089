"""The plots and tables that Wilson & Banzhaf's notebooks share.

`results` is always a DataFrame with a row per trial and a column per variant.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from cgplib.display import draw, shapes, style
from cgplib.display.graph import graph_picture
from cgplib.display.strip import strip_picture
from cgplib.experiments.repeat import run_seeds
from cgplib.experiments.statistics import FEWEST_RUNS
from cgplib.papers.replication.confirmatory import plan, records
from cgplib.papers.replication.setups import variants
from cgplib.papers.replication.study import PaperStudy
from cgplib.papers.replication.wilson_banzhaf_claims import accuracy, error
from cgplib.problems import Problem
from cgplib.representations import Genotype, Representation

POPULATION = 25
DRAWN = {"CGP l=16": "CGP l=2", "LGP 2 inputs": "LGP 1 input", "DCG": "DCG"}  # With its twin.


def example(
    representation: Representation,
    problem: Problem,
    seed: int,
    most: Callable[[Genotype], int] = lambda genotype: genotype.program.size,
) -> Genotype:
    """A genotype worth drawing. Random ones are often nearly empty, so it is the pick of 30."""
    return max((representation.random(problem, each) for each in run_seeds(seed, 30)), key=most)


def graphs(titled: Mapping[str, Any], *, genes: bool = False, **options: Any) -> Figure:
    """Programs or genotypes one above the other, all to one scale. The options are `draw`'s."""
    panels = [
        shapes.stacked(
            shapes.label(title, 15, style.INK, bold=True),
            *([strip_picture(thing, width=620)] if genes else []),
            graph_picture(thing, **options),
        )
        for title, thing in titled.items()
    ]
    return draw(shapes.stacked(*panels, gap=28))


def box_plot(results: pd.DataFrame, label: str, marks: Mapping[str, float] | None = None) -> Figure:
    """Notched boxes as the paper describes them, with a labelled line across for each mark."""
    import seaborn as sns  # slow to import, and the widgets need only the variants

    figure, ax = plt.subplots(figsize=(8, 4.2))
    sns.boxplot(
        results,
        ax=ax,
        notch=len(results) >= FEWEST_RUNS,
        whis=1.5,
        width=0.55,
        color=style.PALE_BLUE,
        saturation=1,
        linecolor=style.INK,
        medianprops={"color": style.RED, "linewidth": 2},
        flierprops={"markersize": 4},
    )
    for name, value in (marks or {}).items():
        ax.axhline(value, color=style.GREY, linestyle=":", linewidth=1, zorder=0)
        ax.text(1.01, value, name, transform=ax.get_yaxis_transform(), va="center", fontsize=9)
    for box in ax.patches:  # a notch can reach beyond the data
        ax.update_datalim(box.get_path().vertices)
    if results.max(axis=None) > 5 * results.median(axis=None):  # one wild trial would flatten all
        ax.set_yscale("log")
    ax.autoscale(axis="y")
    ax.set(ylabel=label)
    return figure


def boxes(results: pd.DataFrame) -> str:
    """How to read `box_plot`, for its caption."""
    notches = "Notches are 95% intervals of the median, and fold back if wider than their box."
    if len(results) < FEWEST_RUNS:
        notches = f"Below {FEWEST_RUNS} trials there are no notches."
    return (
        "Boxes span the quartiles, so they shrink to a line when the middle half of the trials "
        f"tie, and whiskers reach at most 1.5 IQR. {notches}"
    )


def trials(results: pd.DataFrame) -> str:
    return f"{len(results):,} trial" + "s" * (len(results) > 1)


def rounds_made(study: PaperStudy) -> int:
    """The rounds of the longest run, which `quick` may have cut short. Each makes two mutants."""
    return (int(max(runs.evaluations.max() for runs in study.runs.values())) - POPULATION) // 2


def best_runs(study: PaperStudy, family: str) -> tuple[dict[str, Any], str]:
    """The run of least error of each variant that the paper draws, and a caption's words for that.

    The paper draws only one form of CGP and one of LGP, and the other may well have done better.
    """
    every = {name: study.runs[family, 0, name] for name in variants()}
    best = {name: runs.loc[runs.error.round(9).idxmin()] for name, runs in every.items()}
    note = f"the best run of each variant that the paper draws: {listed(DRAWN)}."
    for name, twin in DRAWN.items():
        if round(best[twin].error, 9) < round(best[name].error, 9):
            note += (
                f" {twin}, which is not drawn, reached a lower error than {name}: "
                f"{best[twin].error:.4g} against {best[name].error:.4g}."
            )
    return {name: best[name] for name in DRAWN}, note


def quartiles(results: pd.DataFrame) -> pd.DataFrame:
    """The numbers behind a box plot."""
    names = {0: "Lowest", 0.25: "Q1", 0.5: "Median", 0.75: "Q3", 1: "Highest"}
    return results.quantile(list(names)).rename(index=names).T.rename_axis("Variant")


def show_grid(study: PaperStudy, family: str) -> None:
    """Each variant's mean result under each reading of the confirmatory study."""
    if study.needs_plan("The table of other readings"):
        result, what = (accuracy, "test accuracy") if family == "heart" else (error, "error")
        rows = {}
        for reading in plan.readings_of([(family, 0, variant) for variant in variants()]):
            data = records.evidence(reading)
            rows[reading] = {variant: result(data, variant).mean() for variant in variants()}
            rows[reading] |= {"In which": getattr(plan.READINGS.get(reading), "says", "")}
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("Reading")
        study.table(
            "readings", table, f"The mean {what} under each reading, in the confirmatory study."
        )


def listed(items: Iterable[object]) -> str:
    """As in a sentence: "a, b and c", or "none"."""
    *others, last = list(map(str, items)) or ["none"]
    return f"{', '.join(others)} and {last}" if others else last
