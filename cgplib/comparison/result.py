"""The result of a comparison. All that it says follows from its records."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cgplib import checks
from cgplib.comparison import curves, measures
from cgplib.comparison.ranks import Ranks
from cgplib.experiments import statistics as stats
from cgplib.experiments.effects import ALPHA
from cgplib.experiments.saved import history_of, improvements_text
from cgplib.writing import write_whole

REALS = ["error", "test_error", "size", "seconds"]  # All but the first may be unknown.
COLUMNS = {"problem": str, "method": str, "seed": int, "solved": bool, "evaluations": int}
COLUMNS |= dict.fromkeys(REALS, float) | {"stop_reason": str, "improvements": str}
NAMES = ["problem", "method"]
TABLE = ["runs", "solved", "measure", "median", "low", "high"]
TABLE += ["ratio", "ratio_low", "ratio_high", "A", "A_low", "A_high", "p"]
LEGEND = "Low medians are good. A is the chance of beating the baseline. Intervals are at 95%."
TICK = 1e-6  # The least time that a run can take. Records keep no finer one.


class Comparison:
    """Made from a row for each run. Its `cost` is "evaluations" or "seconds" of CPU time."""

    def __init__(self, records: Any, cost: str | None = None) -> None:
        table = pd.DataFrame(records)
        if len(table) and (missing := [name for name in COLUMNS if name not in table]):
            raise ValueError(f"the records lack the columns {', '.join(missing)}")
        table = table.reindex(columns=list(COLUMNS)).reset_index(drop=True)
        blank = table.drop(columns=REALS[1:]).isna().any()
        if blank.any():
            raise ValueError(f"the records have blanks in the column {blank.idxmax()}")
        self.records = table.astype(COLUMNS)
        self.records["seconds"] = self.records.seconds.round(6).clip(lower=TICK)
        if self.records.duplicated([*NAMES, "seed"]).any():
            raise ValueError("the records hold a run twice: the same problem, method and seed")
        timed = (table.stop_reason == "max_seconds").any()
        self.cost = cost or ("seconds" if timed else "evaluations")
        checks.one_of("cost", self.cost, measures.COSTS)
        if self.cost == "seconds" and self.records.seconds.isna().any():
            raise ValueError("some of these runs were recorded without their seconds")

    def save(self, path: str | Path) -> None:
        """Write the records to a .csv or .json file, to the last bit."""
        if _is_json(path):  # JSON has no number for infinity.
            plain = self.records.astype(object).where(self.records.notna(), None)
            rows = plain.where(~plain.isin([math.inf, -math.inf]), plain.map(str))
            text = json.dumps(rows.to_dict("records"), indent=1)
        else:  # With ' before it, a spreadsheet takes no name for a formula.
            names = self.records[NAMES].replace(r"^([-=+@'\s])", r"'\1", regex=True)
            text = self.records.assign(**names).to_csv(index=False, lineterminator="\r\n")
        write_whole(Path(path), text)

    @classmethod
    def load(cls, path: str | Path) -> Comparison:
        if _is_json(path):
            return cls(json.loads(Path(path).read_bytes()))
        # Python's float reads back every bit; the default parser of pandas 2 does not.
        exact = dict.fromkeys(REALS, lambda text: float(text or "nan"))
        table = pd.read_csv(
            path, dtype=dict.fromkeys(NAMES, str), converters=exact, na_filter=False
        )
        return cls(table.replace(dict.fromkeys(NAMES, "^'"), "", regex=True))

    def improvements(self) -> pd.DataFrame:
        """A row for each improvement of each run, beginning with its first generation's best."""
        rows = [
            (run.problem, run.method, run.seed, int(made), seconds, error)
            for run in self.records.itertuples()
            for made, seconds, error in zip(
                history_of(run.improvements)[:, 0], *curves.timeline(run, "seconds"), strict=True
            )
        ]
        return pd.DataFrame(rows, columns=[*NAMES, "seed", "evaluations", "seconds", "error"])

    def at_equal(self, cost: str, budget: float | None = None) -> Comparison:
        """The comparison as if every run had had one budget of "evaluations" or "seconds".

        On each problem that is the most that all its unsolved runs had, or a lower `budget`.
        """
        records = Comparison(self.records, cost).records
        if budget is not None:
            checks.number("the budget", budget, TICK if cost == "seconds" else 1)
        spent = records[cost].mask(records.solved, math.inf).clip(upper=budget)
        budgets = spent.groupby(records.problem).transform("min")
        runs = records.itertuples(index=False)
        return Comparison([_cut(run, cost, b) for run, b in zip(runs, budgets, strict=True)], cost)

    def table(self, measure: str | None = None, baseline: str | None = None) -> pd.DataFrame:
        """Each method's median on each problem, and its effect against the first or `baseline`."""
        baseline, rows = self._baseline(baseline), {}
        for problem, runs, judged_by in self._problems(measure):
            tied = dict(iter(measures.solutions_tied(runs).groupby("method")))
            for method, own in runs.groupby("method", sort=False):
                row = rows[problem, method] = measures.described(own, judged_by)
                if method != baseline and baseline in tied:
                    row |= measures.contrasted(tied[method], tied[baseline], judged_by)
        index = pd.MultiIndex.from_tuples(rows, names=NAMES)
        table = pd.DataFrame(list(rows.values()), index, TABLE)
        tested = table.p.dropna()
        table["p_holm"] = pd.Series(stats.holm(tested), tested.index)
        cases = {"baseline": index.get_level_values("method") == baseline}
        cases |= {"untested": table.p.isna(), "unclear": table.p_holm >= ALPHA}
        cases |= {"better": table.A > 0.5}
        return table.assign(verdict=np.select(list(cases.values()), list(cases), "worse"))

    def summary(self, measure: str | None = None, baseline: str | None = None) -> pd.DataFrame:
        """The `table` as text, for reading."""
        table = self.table(measure, baseline)
        shown = {
            "solved": table.solved.astype(str) + "/" + table.runs.astype(str),
            "measure": table.measure,
            "median": _with_intervals(table[["median", "low", "high"]]),
            "ratio": _with_intervals(table[["ratio", "ratio_low", "ratio_high"]]),
            "A": _with_intervals(table[["A", "A_low", "A_high"]].round(2)),
            "p_holm": table.p_holm.map("{:.2g}".format).replace("nan", ""),
            "verdict": table.verdict,
        }
        return pd.DataFrame(shown)

    def ranks(self, measure: str | None = None) -> Ranks:
        """The methods' ranks on each problem, and whether they differ over all of them."""
        places = {
            name: measures.mean_places(runs, by) for name, runs, by in self._problems(measure)
        }
        return Ranks(pd.DataFrame(places).reindex(self.records.method.unique()).T)

    def runs_needed(
        self, ratio: float = 1.5, *, power: float = 0.8, tests: int = 1, measure: str | None = None
    ) -> pd.DataFrame:
        """How many runs of each would tell a method from one that is `ratio` times as bad."""
        checks.number("ratio", ratio, 1)
        needed = {
            problem: {
                method: measures.runs_for_ratio(own, judged_by, ratio, power=power, tests=tests)
                for method, own in measures.solutions_tied(runs).groupby("method", sort=False)
            }
            for problem, runs, judged_by in self._problems(measure)
        }
        return pd.DataFrame.from_dict(needed, orient="index")

    def curves(self) -> pd.DataFrame:
        """The numbers behind the two plots."""
        found = {
            (problem, method): curves.curve(own, self.cost, runs[self.cost].max())
            for problem, runs, _ in self._problems(None)
            for method, own in runs.groupby("method", sort=False)
        }
        return pd.concat(found, names=NAMES).reset_index(NAMES).reset_index(drop=True)

    def plot_convergence(self) -> Any:
        """A figure of the median error against cost."""
        return curves.plot(self.curves(), self.cost, "error")

    def plot_success(self) -> Any:
        """A figure of the share of runs solved against cost."""
        return curves.plot(self.curves(), self.cost, "solved")

    def _problems(self, measure: str | None) -> Iterator[tuple[str, pd.DataFrame, str]]:
        if self.records.empty:
            raise ValueError("no run has finished")
        for problem, runs in self.records.groupby("problem", sort=False):
            yield problem, runs, measures.chosen(runs, measure, self.cost)

    def _baseline(self, name: str | None) -> str:
        methods = self.records.method.unique().tolist()
        if name is None:
            return next(iter(methods), "")
        checks.one_of("method", str(name), methods)
        return str(name)

    def _notes(self) -> list[str]:
        records, notes = self.records, [LEGEND]
        caps = records[~records.solved].groupby("problem")[self.cost]
        if (caps.max() > 1.2 * caps.min()).any():  # More than whole generations explain.
            notes.append(f'Runs had unequal budgets: see at_equal("{self.cost}").')
        methods = records.groupby("problem").method.nunique()
        if (methods == max(2, records.method.nunique())).sum() > 1:
            notes.append(repr(self.ranks()))
        return notes

    def __repr__(self) -> str:
        if self.records.empty:
            return "<Comparison: no run has finished>"
        return "\n".join([self.summary().to_string(), *self._notes()])

    def _repr_html_(self) -> str | None:
        if self.records.empty:
            return None
        page = self.summary().to_html(border=0) + "<br>".join(map(escape, self._notes()))
        return f'<div class="tex2jax_ignore mathjax_ignore">{page}</div>'  # $ is no formula


def _is_json(path: str | Path) -> bool:
    checks.one_of("kind of file", Path(path).suffix.lower(), (".csv", ".json"))
    return Path(path).suffix.lower() == ".json"


def _cut(run: Any, cost: str, budget: float) -> dict[str, Any]:
    """A run's record at a budget. Its program of that moment is unknown."""
    share = budget / getattr(run, cost)
    if share >= 1:
        return run._asdict()
    made = max(1, math.floor(round(share * run.evaluations, 6)))
    history = history_of(run.improvements)
    history = (
        history[history[:, 0] <= made] if history[0, 0] <= made else np.array([[made, np.inf]])
    )
    spent = {"evaluations": made, "seconds": share * run.seconds, "stop_reason": f"max_{cost}"}
    state = {"solved": False, "error": history[-1, 1], "improvements": improvements_text(history)}
    return run._asdict() | spent | state | {"test_error": math.nan, "size": math.nan}


def _with_intervals(columns: pd.DataFrame) -> pd.Series:
    def text(number: Any) -> str:
        return format(number, ",.0f" if 100 <= abs(float(number)) < 1e12 else ".3g")

    def cell(centre: Any, low: float, high: float) -> str:
        shown = "" if math.isnan(centre) else text(centre)
        return shown if math.isnan(low) else f"{shown} ({text(low)} to {text(high)})".strip()

    return pd.Series([cell(*row) for row in columns.itertuples(index=False)], columns.index)
