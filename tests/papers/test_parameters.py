"""Parameters are put right by their rules, or refused in one line before any work."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from cgplib.papers import Study
from cgplib.papers.parameters import COMMON, SettingError, declared, settled
from cgplib.papers.replication import rules
from cgplib.papers.reproduce import reproduce

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
WITH_A_STUDY = {
    f"{path.parent.name}/{path.stem}": path
    for path in sorted(NOTEBOOKS.glob("*/*.ipynb"))
    if b"study = Study(" in path.read_bytes()
}


def settle(notebook, **given):
    (section,) = (name for name in WITH_A_STUDY if notebook in name)
    return settled(section, declared(WITH_A_STUDY[section].read_bytes()), given)


@pytest.mark.parametrize("section", WITH_A_STUDY)
def test_every_parameter_has_a_rule_that_leaves_its_default_alone(section):
    defaults = declared(WITH_A_STUDY[section].read_bytes())
    assert set(defaults) == {*COMMON, *rules.RULES.get(section, {})}
    assert repr(settled(section, defaults, {})) == repr(defaults)


@pytest.mark.parametrize(
    ("notebook", "name", "given", "meant"),
    [
        ("parity", "sizes", "[3, 4]", [3, 4]),
        ("parity", "sizes", "4,3", [3, 4]),
        ("parity", "sizes", 4, [4]),
        ("parity", "sizes", (5, 3.0, 5), [3, 5]),
        ("parity", "sizes", range(3, 5), [3, 4]),
        ("parity", "sizes", np.arange(3, 5), [3, 4]),
        ("parity", "sizes_at_100", "[]", []),
        ("parity", "sizes_at_400", None, []),
        ("parity", "quick", "true", True),
        ("parity", "quick", "false", False),
        ("parity", "jobs", "2", 2),
        ("regression", "degrees", [5, 6], [6, 5]),
        ("regression", "cap", 1e5, 100_000),
        ("regression", "cap", "1e5", 100_000),
        ("nesting", "sizes", "{'adder': 2}", {"adder": [2]}),
        ("nesting", "bloat_bounds", "[(4, 25), (2, 25)]", [[2, 25], [4, 25]]),
    ],
)
def test_a_value_is_put_right(notebook, name, given, meant):
    assert repr(settle(notebook, **{name: given})[name]) == repr(meant)


@pytest.mark.parametrize(
    ("notebook", "name", "given", "cause"),
    [
        ("parity", "sizes", [], "empty"),
        ("parity", "sizes", "[3, 4", "whole number"),
        ("parity", "sizes", [3, 40], "from 2 to 12, not 40"),
        ("parity", "sizes", [True], "whole number"),
        ("parity", "nodes", 0, "not 0"),
        ("parity", "nodes", 10, "may never end"),
        ("parity", "runs", -1, "not -1"),
        ("parity", "runs", 2.5, "not 2.5"),
        ("parity", "seed", None, "not None"),
        ("parity", "quick", "perhaps", "True or False"),
        ("parity", "out", [1], "text"),
        ("regression", "degrees", [4], "one of 5, 6"),
        ("regression", "cap", float("inf"), "not inf"),
        ("regression", "module_sizes", [1], "from 2"),
        ("lawnmower", "lawns", [33], "multiple of 8"),
        ("hiff", "lengths", [12], "power of 2"),
        ("heart", "rounds", 0, "not 0"),
        ("league", "sizes", [3], "must name problems"),
        ("league", "sizes", {"addr": 1}, "did you mean 'adder'"),
        ("league", "rates", [float("nan")], "not nan"),
        ("ecgp_readings", "cells", {"parity": [9]}, "one of 3, 4"),
        ("nesting", "bloat_bounds", [2, 25], "a pair"),
    ],
)
def test_a_bad_value_gets_one_line_with_its_name_and_the_cause(notebook, name, given, cause):
    with pytest.raises(SettingError) as refusal:
        settle(notebook, **{name: given})
    (line,) = refusal.value._render_traceback_()
    assert name in line and cause in line and "\n" not in line


def test_a_notebook_of_ones_own_is_guided_by_its_defaults():
    defaults = {"widths": [1], "budget": 10, "deep": False, "label": "a"}
    given = {"widths": "[3, 2]", "budget": 1e3, "deep": "true", "label": "[1]"}
    meant = {"widths": [3, 2], "budget": 1000, "deep": True, "label": "[1]"}
    assert repr(settled("beyond/mine", defaults, given)) == repr(meant)


@pytest.fixture
def checkout(home):
    shutil.copytree(NOTEBOOKS / "walker_miller", home / "notebooks/walker_miller")
    return home


def test_a_study_puts_the_notebooks_variables_right(checkout):
    names = {"sizes": "[4, 3]", "runs": 50, "quick": "true", "other": "[1]"}
    assert not Study("walker_miller/06_parity", names).confirmed
    assert names == {"sizes": [3, 4], "runs": 5, "quick": True, "other": "[1]"}
    assert Study("walker_miller/06_parity", {"sizes": "8,7,6,5,4,3"}).confirmed


@pytest.mark.parametrize("sections", [["walker_miller"], ["parity", "conclusions"]])
def test_a_value_that_suits_only_some_notebooks_is_refused_up_front(checkout, sections):
    with pytest.raises(SettingError, match="07_adder: each of sizes must be .* not 7"):
        reproduce(sections, {"sizes": [3, 7]})
    assert [path.name for path in checkout.iterdir()] == ["notebooks"]
