"""The committed records cannot drift from the code: a sample is recomputed from its seeds."""

import pytest

import cgplib as cgp
from cgplib.experiments.fingerprint import fingerprint
from cgplib.experiments.repeat import run_batch
from cgplib.experiments.saved import to_record
from cgplib.papers import places
from cgplib.papers.results import Results

COMMITTED = Results.read_all(places.committed())
MOST_EVALUATIONS = 100_000
SCORED = [
    pytest.param(results, label, id=f"{results.section}:{label}")
    for results in COMMITTED
    for label, experiment in results.experiments.items()
    for rows in results.scores.values()
    if experiment["name"] in [[row["problem"], row["size"], row["method"]] for row in rows]
]


@pytest.mark.parametrize("results", COMMITTED, ids=lambda results: results.section)
def test_committed_results_are_full_and_whole(results):
    assert results.full
    assert all((places.committed() / name).is_file() for name in results.files)
    assert all(results.records(places.committed(), n) is not None for n in results.experiments)


@pytest.mark.parametrize(("results", "label"), SCORED)
def test_the_shortest_runs_behind_each_median_come_out_the_same(results, label):
    experiment = results.experiments[label]
    family, size, _ = experiment["name"]
    problem = getattr(cgp.problems, {"parity": "even_parity"}.get(family, family))(size)
    options = ("representation", "search", "max_evaluations", "max_generations")
    settings = {"problem": problem} | {name: eval(experiment[name], vars(cgp)) for name in options}
    assert fingerprint(settings) == experiment["key"]

    records = results.records(places.committed(), label).drop(columns="seconds")
    shortest = records[records.evaluations <= MOST_EVALUATIONS].nsmallest(2, "evaluations")
    rows = run_batch(shortest.seed.tolist(), settings, cgp.engine.SOURCE_KEY, None)
    for row, committed in zip(rows, shortest.to_dict("records"), strict=True):
        assert committed.items() <= to_record(row).items()
