"""Small tables of runs, with every column that `repeat` gives."""

from typing import Any


def table(solved: list[int], unsolved: list[int]) -> Any:
    """Runs of these lengths, in no order of length."""
    import pandas as pd

    rows = [(True, 0.0, cost, "solved") for cost in solved]
    rows[1:1] = [(False, 2.0, cost, "max_evaluations") for cost in unsolved]
    runs = pd.DataFrame(rows, columns=["solved", "error", "evaluations", "stop_reason"])
    runs.insert(0, "seed", range(len(runs)))
    return runs.assign(seconds=0.01, program=None)
