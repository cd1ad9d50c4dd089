"""The real notebooks, executed with settings other than their own."""

import ast
import json
import os
import random
import re
import subprocess
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import pytest

from cgplib.papers import parameters
from cgplib.papers.replication import rules, setups, verdicts
from cgplib.papers.replication.evidence import Evidence
from cgplib.papers.results import Results

pytestmark = pytest.mark.slow
NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
UNREADABLE = re.compile(r"(?<![a-z])(nan|inf|None)(?![a-z])|NaN|<NA>")
ROUNDS = int(os.environ.get("CGPLIB_SETTINGS_ROUNDS", 1))  # More rounds search for longer.


@pytest.fixture
def execute(home, capsys):
    """Runs a notebook's cells in this process, which saves starting a kernel for each."""
    (home / "notebooks").symlink_to(NOTEBOOKS, target_is_directory=True)

    def run(section, **given):
        names, out = {}, home / "out"
        with warnings.catch_warnings(), plt.rc_context():
            warnings.simplefilter("error")
            warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
            warnings.filterwarnings("ignore", "vert: bool")  # seaborn's, which Jupyter hides
            for number, cell in enumerate(nbformat.read(NOTEBOOKS / f"{section}.ipynb", 4).cells):
                tags = cell.metadata.get("tags", [])
                if cell.cell_type == "code" and "timing" not in tags:
                    _run_cell(cell.source, f"{section}, cell {number}", names)
                if "parameters" in tags:
                    names |= given | {"out": str(out), "jobs": 1}
        plt.close("all")
        shown, results = capsys.readouterr(), Results.read(out, section)
        assert not shown.err
        assert not [line for line in shown.out.splitlines() if UNREADABLE.search(line)]
        _check_verdicts(names["study"], results)
        captions = {name.split()[0]: each["caption"] for name, each in results.exhibits.items()}
        (home / f"{section.replace('/', '.')}.txt").write_text(f"{given}\n{shown.out}", "utf-8")
        return SimpleNamespace(text=shown.out, names=names, captions=captions, results=results)

    return run


def _run_cell(source, name, names):
    if source.startswith(("cgp.widgets.", "source(")):  # These show nothing of the settings.
        return
    tree = ast.parse(source)
    last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else ast.Constant(None)
    exec(compile(tree, name, "exec"), names)
    names["display"] = lambda value: print(getattr(value, "data", value))
    value = eval(compile(ast.fix_missing_locations(ast.Expression(last)), name, "eval"), names)
    if value is not None:
        assert getattr(value, "data", "shown")
        names["display"](value)


def _check_verdicts(study, results):
    """A claim or a median has a verdict only if its cells ran with the paper's settings."""

    def published(cell):
        entry = study._known.get(cell, [None])[0]
        wanted = setups.settings(*cell)
        return entry and all(
            entry[name] == repr(wanted[name]) for name in ("representation", "max_generations")
        )

    for number, entry in results.claims.items():
        claim = verdicts.CLAIMS.get(results.paper, {}).get(number)
        if claim and entry["verdict"] != "untested":
            asked = Evidence(study.evidence().find)
            claim.judge(asked)
            assert not study.quick and asked.used and all(map(published, asked.used))
            if results.settings["runs"] < 10 and number != "11":  # That one is a count.
                assert entry["verdict"] == "inconclusive"
    for row in study.scorecard().itertuples():
        assert row.verdict in ("untested", "capped") or published(
            (row.problem, row.size, row.method)
        )


def generated(section, seed):
    """Sensible settings that take little time, in any of the forms that a user may give."""
    draw = random.Random(f"{section} {seed}")

    def some(*values, least=1):
        chosen = draw.choices(values, k=draw.randint(least, 3))  # Unsorted, and with repeats.
        return draw.choice([chosen, str(chosen), *chosen[: len(chosen) == 1]])

    def of(**choices):
        return {name: choices[name] for name in draw.sample(sorted(choices), draw.randint(1, 2))}

    own = {
        "06_parity": {"sizes": some(2, 3, 4)},
        "07_adder": {"sizes": 1},
        "08_multiplier": {"sizes": some(1, 2)},
        "09_comparator": {"sizes": some(1, 2)},
        "12_hiff": {"lengths": some(2, 8, 16, 512)},
        "crossover": {"trials": draw.choice([2, 3]), "tuning_runs": 1, "cap": "5e3"},
        "league_table": {
            "sizes": of(even_parity=3, adder=1, hiff=8, lawnmower=40),
            "lengths": draw.choice([10, 40]),
        },
        "nesting": {"sizes": of(even_parity=some(3, 9), adder=some(1, 2), hiff=8)},
    }.get(section.partition("/")[2], {})
    values = {
        "runs": draw.choice([1, 2, 12]),
        "seed": draw.randint(2, 99),
        "quick": draw.random() < 0.2,
        "nodes": draw.choice([30, 50, 100]),
        "sizes_at_100": some(2, 3, least=0),
        "sizes_at_400": some(2, 3, least=0),
        "module_sizes": some(2, 4, 5),
        "degrees": some(5, 6),
        "lawns": some(8, 32, 40, 64),
        "cap": draw.choice([5, 200, "2e3"]),
        "rounds": draw.choice([1, 20, 200]),
        "tries": draw.choice([1, 30]),
        "samples": draw.choice([5, 20]),
        "cells": of(parity=3, adder=1, hiff=some(8, 64), lawnmower=64),
        "patience": draw.choice([0.1, 3]) if "ecgp" in section else 0.001,
        "slow_runs": 1,
        "sweep_runs": draw.choice([1, 70]),
        "sweep_cap": draw.choice([5, 100]),
        "rates": some(0.004, 0.005, 0.05),
        "offspring": draw.choice([1, 40]),
        "depth": draw.choice([2, 8]),
        "bloat_bits": draw.choice([2, 5]),
        "bloat_bounds": draw.choice([[[2, 5]], "[[4, 25], [2, 25]]"]),
    } | own
    declared = parameters.declared((NOTEBOOKS / f"{section}.ipynb").read_bytes())
    return {name: value for name, value in values.items() if name in declared}


def check_captions(done):
    """What captions say of the settings is true of them."""
    names, captions = SimpleNamespace(**done.names), done.captions
    for number in map(int, done.results.scores):
        caption, problem = captions[f"table_{number:02}"], next(iter(names.study.runs))[0]
        assert ("Our U is scaled" in caption) == (names.runs != 50)
        if done.results.scores[str(number)]:
            unlike = names.nodes != setups.NODES[problem]
            assert (f"has {names.nodes} nodes, not" in caption) == unlike
        for method in names.methods:
            assert f"{method} ME" in done.text
    if "/05a_" in done.results.section or "/05b_" in done.results.section:
        caption = captions.get("figure_03") or captions["figure_05"]
        assert f"after {names.rounds:,} rounds" in caption and f" {names.runs} trial" in caption
        assert ("Notches are" in caption) == (names.runs >= 10)
    if names.runs < 10:
        assert "Mann-Whitney p =" not in done.text and "of the time" not in done.text


ALONE = [
    "walker_miller/03_cgp",
    *(name for name in rules.RULES if not re.search(r"/(0[6-9]|1\d|05[ab])_", name)),
]
PAPERS = {
    "walker_miller/13_conclusions": [n for n in rules.RULES if re.search(r"/(0[6-9]|1\d)_", n)],
    "wilson_banzhaf/06_conclusions": [n for n in rules.RULES if re.search(r"/05[ab]_", n)],
}


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("section", ALONE)
def test_a_notebook_takes_generated_settings(execute, section, seed):
    check_captions(execute(section, **generated(section, seed)))


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("shared", [{"runs": 1, "quick": True}, {"runs": 12}], ids=str)
@pytest.mark.parametrize("conclusions", PAPERS)
def test_conclusions_draw_on_generated_settings(execute, conclusions, shared, seed):
    shared = {"seed": seed + 2, "quick": False} | shared
    for section in PAPERS[conclusions]:
        check_captions(execute(section, **generated(section, f"{seed} {shared}") | shared))
    execute(conclusions, **shared)


@pytest.mark.parametrize("sizes", [[3], [6, 7, 8], [2, 3, 4], [5, 6]], ids=str)
def test_parity_takes_any_sizes(execute, sizes):
    done = execute("walker_miller/06_parity", sizes=sizes, runs=1, quick=True, sizes_at_400=[])
    assert done.results.claims["9"]["verdict"] == "untested"
    assert f"even-{sizes[-1]} parity" in done.captions["06_parity_circuit"]


def test_claim_9_needs_both_its_sizes(execute):
    done = execute("walker_miller/06_parity", sizes=[5], runs=1, sizes_at_100=[])
    assert done.results.claims["9"]["evidence"] == [
        "not run with the claim's settings: parity 4 ECGP-5"
    ]


def test_with_100_nodes_the_main_experiment_stays_in_the_comparison(execute, home):
    settings = {"sizes": [3, 4], "sizes_at_100": [3], "sizes_at_400": [], "runs": 12}
    done = execute("walker_miller/06_parity", nodes=100, **settings)
    table = (home / "out/walker_miller/06_parity_100_nodes.csv").read_text("utf-8")
    assert "100 nodes (main) ratio" in table and "100 nodes ratio" in table and "parity 4" in table
    assert {row["verdict"] for row in done.results.scores["4"]} == {"untested"}


@pytest.mark.parametrize("lawns", [[64], [32, 40]], ids=str)
def test_the_lawnmower_takes_any_lawns(execute, lawns):
    done = execute("walker_miller/11_lawnmower", lawns=lawns, runs=2)
    assert done.results.claims["5"]["verdict"] == "untested"


def test_few_runs_of_the_papers_cells_decide_nothing(execute):
    done = execute("walker_miller/10_regression", runs=2, cap=2000)
    assert done.results.claims["4"]["verdict"] == "inconclusive"
    execute("wilson_banzhaf/05a_heart", runs=1, rounds=1)
    done = execute("wilson_banzhaf/05b_mexican_hat", runs=1)
    assert {claim["verdict"] for claim in done.results.claims.values()} == {"inconclusive"}
    assert (
        "not drawn"
        in execute("wilson_banzhaf/06_conclusions", runs=1).captions["06_conclusions_effects"]
    )


def test_conclusions_place_the_numbers_of_the_papers_cells_that_ran(execute):
    sizes = {"06": [3], "07": [1], "08": [2], "09": [1]}
    own = {"10": {"cap": 50}, "11": {"lawns": [32, 64]}, "12": {"cap": 400, "lengths": [8, 16]}}
    for section in PAPERS["walker_miller/13_conclusions"]:
        number = section.partition("/")[2][:2]
        settings = own.get(number) or {"sizes": sizes[number]}
        execute(section, runs=12, sizes_at_100=[], sizes_at_400=[], **settings)
    done = execute("walker_miller/13_conclusions", runs=12)
    assert {n for n, c in done.results.claims.items() if c["verdict"] != "untested"} == {"3"}
    assert "Caps hide the place" in done.captions["13_conclusions_percentiles"]
    assert "reading" not in done.captions["13_conclusions_effects"]


def papermill(home, *options):
    source = NOTEBOOKS / "walker_miller/06_parity.ipynb"
    command = [sys.executable, "-m", "papermill", source, home / "out.ipynb", *options]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PATH": path}, cwd=home)
    cells = nbformat.read(home / "out.ipynb", 4).cells
    return done.returncode, [output for cell in cells for output in cell.get("outputs", [])]


def test_plain_papermill_takes_text_yaml_and_files(home, monkeypatch):
    monkeypatch.setenv("CGPLIB_HOME", str(NOTEBOOKS.parent))
    monkeypatch.setenv("CGPLIB_RUN_CACHE", str(home))
    (home / "more.yaml").write_text(json.dumps({"sizes_at_400": []}))
    options = "-p", "sizes", "[3, 4]", "-p", "runs", "3", "-p", "quick", "true"
    status, outputs = papermill(home, *options, "-y", "sizes_at_100: 3", "-f", "more.yaml")
    assert status == 0 and "even-4 parity, with" in str(outputs)

    status, outputs = papermill(home, "-p", "sizes", "[3, 40]")
    (line,) = outputs[-1].traceback
    assert status and "each of sizes must be a whole number from 2 to 12, not 40" in line
