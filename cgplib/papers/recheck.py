"""Recompute a sample of every committed experiment: `python -m cgplib.papers.recheck`.

It needs neither Jupyter nor matplotlib, so it also runs on an emulated system.
"""

from __future__ import annotations

import argparse
import ast
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import cgplib as cgp
from cgplib import problems
from cgplib.experiments.fingerprint import fingerprint
from cgplib.experiments.repeat import COLUMNS, cores
from cgplib.experiments.saved import to_record
from cgplib.papers import folders
from cgplib.papers.recording import OPTIONS
from cgplib.papers.replication.confirmatory.records import FOLDER
from cgplib.papers.replication.confirmatory.running import check_sample
from cgplib.papers.replication.setups import SECTIONS
from cgplib.papers.results import OUTCOME, Results
from cgplib.problems import Problem

EVALUATIONS = 10_000


@cache
def notebook_problems() -> list[Problem]:
    """Every problem that has committed records. Making them here checks their data too."""
    table = problems.multiplier(2)
    figure_1 = problems.truth_table(
        table.inputs[:, [1, 0, 3, 2]],
        table.outputs[:, ::-1],
        functions=["and", "and_not", "xor", "or"],
        input_names=["a0", "a1", "b0", "b1"],
        output_names=["p0", "p1", "p2", "p3"],
        name="2-bit multiplier",
    )
    return [
        *map(problems.even_parity, range(3, 13)),
        *map(problems.adder, (1, 2, 3)),
        *map(problems.multiplier, (2, 3)),
        *map(problems.comparator, (1, 2, 3)),
        *map(problems.polynomial, (5, 6)),
        *map(problems.lawnmower, range(32, 257, 16)),
        *map(problems.hiff, (8, 16, 32, 64, 128, 256)),
        *map(problems.heart, range(4)),
        *(problems.mexican_hat(constants=constants) for constants in ((), range(1, 10))),
        problems.multiplier(3, ["and", "or", "nand", "nor"]),
        figure_1,
        *map(problems.majority, (5, 7)),
        *(
            problems.multiplexer(11),
            problems.demultiplexer(8),
            problems.encoder(8),
            problems.alu(1),
        ),
        *(problems.koza(1), problems.koza(2), problems.nguyen(7), problems.nguyen(9)),
        *(problems.keijzer(6), problems.pagie()),
    ]


def _committed() -> Path:
    """The library's own results, even from inside a study."""
    return folders.home() / "figures"


def settings_of(experiment: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `evolve` behind an experiment's records."""
    options = {name: _made(ast.parse(experiment[name], mode="eval").body) for name in OPTIONS}
    for problem in notebook_problems():
        settings = {"problem": problem, **options}
        named = experiment.get("problem", problem.name) == problem.name
        if named and fingerprint(settings) == experiment["key"]:
            return settings
    raise ValueError("its settings have changed, or notebook_problems() lacks its problem")


def _made(node: ast.expr) -> Any:
    """What a text such as `CGP(nodes=50)` describes: a literal, or one of the library's classes."""
    match node:
        case ast.Call(ast.Name(name), [], keywords) if isinstance(vars(cgp).get(name), type):
            return vars(cgp)[name](**{str(each.arg): _made(each.value) for each in keywords})
    return ast.literal_eval(node)


def shortest(records: pd.DataFrame, evaluations: int) -> pd.DataFrame:
    """The shortest runs, as many as it takes to spend `evaluations`, and never none."""
    records = records.sort_values("evaluations", kind="stable")
    return records.head(records.evaluations.cumsum().searchsorted(evaluations) + 1)


def recheck(results: Results, label: str, evaluations: int = EVALUATIONS) -> Iterator[str]:
    """For each run of the sample, what differs from its record; "" if nothing does."""
    records = results.records(_committed(), label)
    if records is None:
        raise ValueError("its records are missing or damaged")
    settings = settings_of(results.experiments[label])
    for record in shortest(records, evaluations)[OUTCOME].to_dict("records"):
        run = cgp.evolve(**settings, seed=record["seed"], progress=False)
        ours = to_record({name: getattr(run, name) for name in COLUMNS})
        differing = [name for name in record if ours[name] != record[name]]
        yield f"seed {record['seed']} differs in {', '.join(differing)}" if differing else ""


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m cgplib.papers.recheck", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="only notebooks with this in their name")
    add("--experiments", type=int, metavar="N", help="at most N of each notebook (all)")
    add("--evaluations", type=int, metavar="N", default=EVALUATIONS, help="for each experiment")
    chosen = parser.parse_args(arguments)

    identical = failures = experiments = 0
    for results in Results.read_all(_committed()):
        labels = list(results.experiments)
        if not labels or not any(name in results.section for name in chosen.names or [""]):
            continue
        count = min(len(labels), chosen.experiments or len(labels))
        for place in np.linspace(0, len(labels) - 1, count, dtype=int):
            try:
                outcomes = list(recheck(results, labels[place], chosen.evaluations))
            except (ValueError, TypeError, SyntaxError) as error:
                outcomes = [str(error)]
            for difference in filter(None, outcomes):
                print(f"DIFFERENT: {results.section}, {labels[place]}: {difference}")
                failures += 1
            identical += outcomes.count("")
        experiments += count
        print(f"{results.section}: {count} of {len(labels)} experiments", flush=True)
    everything = not (chosen.names or chosen.experiments)
    if "confirmatory" in chosen.names or everything and (_committed() / FOLDER).is_dir():
        with ThreadPoolExecutor(cores()) as pool:
            tally = check_sample(list(SECTIONS), pool)
        print(f"confirmatory study: {tally}")
        identical, failures = identical + tally.identical, failures + tally.different
        experiments += tally.identical + tally.different
    print(f"{identical} records identical and {failures} different, in {experiments} experiments.")
    return 0 if identical and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
