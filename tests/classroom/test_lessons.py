"""The lessons as committed, and with the worked solutions put in. nbval runs them untouched."""

import re
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from cgplib.classroom.feedback import EXERCISES
from cgplib.papers.notebooks import Kernels, Notebook

ROOT = Path(__file__).parents[2]
START = ROOT / "notebooks/00_start_here.ipynb"
LESSONS = sorted((ROOT / "notebooks/classroom").glob("*.ipynb"))
CHECK = re.compile(r'^.*\bcheck\("(\d\.\d)"', re.MULTILINE)
MARK = """\
from cgplib.classroom import exercises, judge
for task in exercises():
    if task.lesson == {}:
        print("Marked", task.number, judge(task.number, globals()).passed)"""
COMPILED = """\
import gc, numba
kernels = [each for each in gc.get_objects() if type(each) is numba.core.registry.CPUDispatcher]
print(sum(len(kernel.signatures) for kernel in kernels))"""


def cells(path):
    return nbformat.read(path, 4).cells


def is_exercise(cell):
    return "exercise" in cell.metadata.get("tags", [])


def text(cell):
    return "".join(out.get("text") or out.data.get("text/plain", "") for out in cell.outputs)


def solved(cell, solutions):
    if not is_exercise(cell):
        return cell.source.replace("prediction = ...", "prediction = 1")
    line = CHECK.search(cell.source)
    return solutions[line[1]] + cell.source[line.start() :]


@pytest.fixture(scope="module")
def worked(tmp_path_factory, solutions):
    """What each cell printed. The lessons share one kernel but no names, and use a new seed."""
    sources = ["from cgplib.widgets.warm import warm_up\nwarm_up()", COMPILED]
    sources += [cell.source for cell in cells(START) if cell.cell_type == "code"]
    for number, lesson in enumerate(LESSONS, 1):
        code = [solved(cell, solutions) for cell in cells(lesson) if cell.cell_type == "code"]
        assert code[0].startswith("seed = ")
        sources += ["%reset -f", "seed = 2", *code[1:], MARK.format(number)]
    path = tmp_path_factory.mktemp("lessons") / "worked.ipynb"
    nbformat.write(new_notebook(cells=list(map(new_code_cell, [*sources, COMPILED]))), path)
    executed, warnings = Kernels().execute(Notebook.read(path), {})
    assert not warnings
    return [text(cell) for cell in nbformat.reads(executed, 4).cells]


@pytest.mark.slow
def test_every_worked_solution_is_accepted(worked):
    verdicts = dict(re.findall(r"Exercise (\d\.\d): ([\w ]+)\.", "\n".join(worked)))
    assert verdicts == dict.fromkeys(EXERCISES, "correct")


@pytest.mark.slow
def test_a_marker_agrees_once_the_whole_lesson_has_run(worked):
    assert re.findall(r"Marked (\d\.\d) True", "\n".join(worked)) == sorted(EXERCISES)


@pytest.mark.slow
def test_the_students_cgp_solves_its_problem_as_quickly_as_the_library(worked):
    everything = "\n".join(worked)
    assert "the library scores it 0." in everything
    medians = re.findall(r"(?:The library|Your CGP): a median of ([\d,]+)", everything)
    library, theirs = (float(median.replace(",", "")) for median in medians)
    assert 1 / 3 < theirs / library < 3


@pytest.mark.slow
def test_warming_up_leaves_the_lessons_nothing_to_compile(worked):
    assert int(worked[1]) == int(worked[-1]) > 0


def test_each_exercise_is_set_once_and_stored_untried(solutions):
    exercises = [cell for lesson in LESSONS for cell in cells(lesson) if is_exercise(cell)]
    assert [CHECK.search(cell.source)[1] for cell in exercises] == sorted(EXERCISES)
    assert sorted(solutions) == sorted(EXERCISES)
    assert all("not tried" in text(cell) for cell in exercises)


def links(path):
    targets = re.findall(r"\]\(([^)# ]+)\)", "\n".join(cell.source for cell in cells(path)))
    return {(path.parent / target).resolve() for target in targets}


def test_the_map_shows_every_notebook_and_no_link_is_broken():
    notebooks = set((ROOT / "notebooks").resolve().glob("[a-z]*/*.ipynb"))
    assert links(START) == notebooks
    assert all(links(lesson) <= notebooks for lesson in LESSONS)
