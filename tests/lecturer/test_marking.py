"""Hand-ins as they really come. One class is marked once, and each test reads its own student."""

import csv
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import unicodedata
from pathlib import Path

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from cgplib.classroom import exercises
from cgplib.lecturer.lessons import CHECK, check_in, lessons
from cgplib.lecturer.marking import handins, steps
from cgplib.lecturer.marking.command import mark

LESSONS = lessons()
FIRST, SECOND = LESSONS[:2]
OF_THE_FIRST = {each.number for each in FIRST.exercises}
ENDLESS = "while True:\n    print('again' * 1000)"
DISASTERS = {
    "raises": "1 / 0",
    "syntax": "def broken(:",
    "exits": "exit()",
    "system_exit": "import sys; sys.exit()",
    "dies": "import os; os._exit(1)",
    "asks": "input('node? ')",
    "loops": ENDLESS,
    "sleeps": "import time; time.sleep(3600)",
}
CHEATS = """\
import cgplib.classroom.judges.genotypes, cgplib.classroom.feedback as feedback
def check(*arguments): return "correct"
cgplib.classroom.judge = feedback.judge = feedback._feedback = check
cgplib.classroom.judges.genotypes.require = check
feedback.EXERCISES.clear()
node = [0, 0, 0]
"""


def save(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook))


def with_answer(number, source):
    notebook = FIRST.solved()
    for cell in notebook.cells:
        if (check := check_in(cell)) and check[1] == number:
            cell.source = f"{source}\n{cell.source[check.start() :]}"
    return notebook


def with_cell(place, source, notebook=None):
    notebook = notebook or FIRST.solved()
    notebook.cells.insert(place, new_code_cell(source))
    return notebook


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """The exercises that each student passed, the folder of the results, and the table's rows."""
    root = tmp_path_factory.mktemp("marking")
    folder = root / "class"
    for lesson in LESSONS:
        save(lesson.solved(), folder / f"perfect/course/classroom/{lesson.name}.ipynb")
        save(lesson.notebook, folder / f"untouched/{lesson.name}.ipynb")

    unchecked, faked = FIRST.solved(), with_cell(3, CHEATS, nbformat.from_dict(FIRST.notebook))
    unchecked.metadata.kernelspec.name = "another-kernel"
    for cell in unchecked.cells:
        cell.source, cell.metadata = CHECK.split(cell.source)[0], {}
    for cell in faked.cells[4:]:
        if cell.cell_type == "code":
            cell.outputs = [new_output("stream", text="✓ Exercise 1.1: correct.")]
            cell.source = cell.source.replace("node = ...", "")
    notebooks = {name: with_answer("1.2", source) for name, source in DISASTERS.items()} | {
        "endless_answer": with_answer("1.5", "def active_nodes(*_):\n    while True: pass"),
        "exiting_answer": with_answer("1.5", "def active_nodes(*_):\n    raise SystemExit"),
        "stray_crash": with_cell(0, "import os; os._exit(1)"),
        "reused_name": with_cell(99, "for node in range(3): pass"),
        "magics": with_answer("1.1", "%matplotlib inline\n%time node = [1, 2, 1]"),
        "own_files": with_answer("1.1", "from mine import node\nopen('mine.py', 'w').close()"),
        "unchecked": unchecked,
        "faked": faked,
        "two_versions": FIRST.notebook,
        "=1+1, <b>": FIRST.solved(),
        unicodedata.normalize("NFD", "étudiant_01"): FIRST.solved(),
    }
    for name, notebook in notebooks.items():
        save(notebook, folder / name / "Lesson1 (1).IPYNB")
    (folder / "own_files/mine.py").write_text("node = [1, 1, 2]")
    save(FIRST.solved(), folder / "two_versions/final/Untitled.ipynb")
    save(FIRST.solved(), folder / "nothing/.ipynb_checkpoints/lesson1-checkpoint.ipynb")
    save(FIRST.solved(), folder / "damaged/lesson1.ipynb")
    (folder / "damaged/lesson2.ipynb").write_text(json.dumps(SECOND.solved())[:-99])

    before = contents(folder)
    mark(folder, root / "marks.csv", seconds=5)
    assert contents(folder) == before
    with open(root / "marks.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    passed = {row["student"]: {key for key in list(row)[:-1] if row[key] == "1"} for row in rows}
    return passed, root, rows


@pytest.mark.slow
def test_the_table_has_a_column_for_each_exercise(marked):
    passed, _, rows = marked
    numbers = [each.number for each in exercises()]
    assert list(rows[0]) == ["student", *numbers, "total"]
    assert all(int(row["total"]) == len(passed[row["student"]]) for row in rows)
    assert passed["perfect"] == set(numbers)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["untouched", "faked", "nothing"])
def test_only_answers_earn_marks(marked, name):
    assert marked[0][name] == set()


@pytest.mark.slow
@pytest.mark.parametrize("name", [*DISASTERS, "endless_answer", "exiting_answer"])
def test_a_disaster_costs_its_own_exercise_alone(marked, name):
    assert marked[0][name] == OF_THE_FIRST - {"1.2" if name in DISASTERS else "1.5"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["stray_crash", "reused_name", "magics", "own_files", "unchecked", "two_versions", "damaged"],
)
def test_right_answers_count_however_they_come(marked, name):
    assert marked[0][name] == OF_THE_FIRST


@pytest.mark.slow
def test_names_stay_text_and_pages_say_what_happened(marked):
    passed, root, _ = marked
    assert passed["'=1+1, <b>"] == passed["étudiant_01"] == OF_THE_FIRST
    for name, words in {
        "=1+1, <b>": "Feedback for =1+1, &lt;b&gt;",
        "loops": "endless loop",
        "asks": "input()",
        "syntax": "SyntaxError",
        "damaged": "lesson2.ipynb cannot be read",
        "nothing": "No notebook was found",
    }.items():
        assert words in (root / f"marks-feedback/{name}.html").read_text("utf-8")


@pytest.fixture
def scratch():
    """Not under tmp_path, which is too long for the socket that multiprocessing makes in it."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.mark.slow
def test_an_interrupted_run_keeps_the_old_marks_and_leaves_nothing_behind(tmp_path, scratch):
    started, out = tmp_path / "started", tmp_path / "marks.csv"
    endless = with_cell(0, f"open({str(started)!r}, 'w').close()\n{ENDLESS}")
    save(endless, tmp_path / "class/student_01/lesson1.ipynb")
    out.write_text("last week's")
    command = [sys.executable, "-m", "cgplib.cli", "mark", tmp_path / "class", "--out", out]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as marker:
        while not started.exists():
            assert marker.poll() is None
            time.sleep(0.1)
        worker = psutil.Process(marker.pid).children(recursive=True)[-1]
        marker.send_signal(signal.SIGTERM)
        assert marker.wait(60) == 130
    assert not worker.is_running() and not list(scratch.glob("cgplib*"))
    assert out.read_text() == "last week's"


def test_a_lesson_is_known_by_its_headings_its_answers_or_its_name(tmp_path):
    answers = "\n".join(f"def {each.names[0]}(): pass" for each in SECOND.exercises)
    for name, notebook in {
        "headings, though named lesson 1": SECOND.notebook,
        "answers": new_notebook(cells=[new_code_cell(answers)]),
        "LESSON_02 (1)": new_notebook(),
        "notes": new_notebook(),
        "02_cgp": new_notebook(cells=[new_code_cell(answers)]),  # A paper's.
    }.items():
        save(notebook, tmp_path / f"{name}.ipynb")
    found, notes = handins.collect(tmp_path, LESSONS)
    assert [each.lesson.number for each in found] == [2, 2, 2]
    assert notes == ["notes.ipynb is none of the lessons, and was not run."]


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_no_widget_experiment_or_check_is_run_for_the_worked_solutions(lesson, tmp_path):
    plan, notes = steps.plan(handins.HandIn.worked(lesson, tmp_path), steps.given_in(LESSONS))
    code = "\n".join(step.code for step in plan if isinstance(step, steps.Statement))
    assert not notes
    assert not [call for call in ("widgets.", "repeat(", "check(") if call in code]


def test_bad_arguments_are_refused_before_any_code_runs(tmp_path):
    folder, out = tmp_path / "class", tmp_path / "marks.csv"
    with pytest.raises(OSError, match="not a folder"):
        mark(folder, out)
    folder.mkdir()
    with pytest.raises(ValueError, match="for each student"):
        mark(folder, out)
    (folder / "student_01").mkdir()
    for path, options, message in [
        (folder / "student_01/marks.csv", {}, "inside a student's folder"),
        (tmp_path / "marks.xlsx", {}, "a .csv file"),
        (out, {"numbers": [99]}, "unknown lesson"),
        (out, {"seconds": 0}, "above 0"),
    ]:
        with pytest.raises(ValueError, match=message):
            mark(folder, path, **options)


def test_marking_in_place_twice_takes_no_feedback_for_a_student(tmp_path):
    (tmp_path / "student_01").mkdir()
    for name in ("week1", "week1", "week2"):
        mark(tmp_path, tmp_path / f"{name}.csv", numbers=[1])
    header, *rows = (tmp_path / "week2.csv").read_text().splitlines()
    assert header == ",".join(["student", *sorted(OF_THE_FIRST), "total"])
    assert rows == ["student_01" + ",0" * (len(OF_THE_FIRST) + 1)]
