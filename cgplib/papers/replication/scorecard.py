"""Each of Walker & Miller's published medians beside ours."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd

from cgplib.papers.results import Results

COLUMNS = ["table", "problem", "size", "method", "published", "ours", "ratio", "verdict"]


def frame(sections: Iterable[Results]) -> pd.DataFrame:
    """A row per published median. If "capped", `ours` and `ratio` are lower bounds."""
    tables = {int(n): rows for results in sections for n, rows in results.scores.items()}
    rows = [row for number in sorted(tables) for row in tables[number]]
    return pd.DataFrame(rows, columns=[*COLUMNS, "runs", "solved"])


def headline(scorecard: pd.DataFrame) -> str:
    if scorecard.empty:
        return ""
    known = scorecard[scorecard.verdict.isin(["agrees", "differs"])]
    if known.empty:
        return "These runs are too few, too short or too unlike the paper's to judge its medians."
    text = (
        f"{(known.verdict == 'agrees').sum()} of {len(scorecard)} published medians agree with our "
        f"runs. Ours are {np.exp(np.log(known.ratio).mean()):.2f} times the published ones "
        f"(geometric mean), and {known.ratio.between(0.5, 2).sum()} lie within a factor of 2."
    )
    unknown = len(scorecard) - len(known)
    return text + f" Caps, too few runs or other settings leave {unknown} unknown." * bool(unknown)
