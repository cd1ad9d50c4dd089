"""`cgplib mark`: from a folder of hand-ins to a table of marks and a page of feedback each."""

import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from cgplib import checks
from cgplib.experiments.repeat import cores
from cgplib.lecturer.lessons import Lesson, lessons
from cgplib.lecturer.marking import handins, steps
from cgplib.lecturer.marking.handins import HandIn
from cgplib.lecturer.marking.results import Attempt, Student, table
from cgplib.lecturer.marking.supervisor import Supervisor
from cgplib.writing import check_writable, write_together


def mark(
    folder: Path,
    out: Path,
    *,
    numbers: Sequence[int] = (),
    seconds: float = 20,
    jobs: int | None = None,
) -> None:
    """Mark the lessons with these numbers, or all. Nothing is written until everyone is marked."""
    if not seconds > 0:
        raise ValueError(f"seconds must be above 0, not {seconds:g}")
    jobs = cores() if jobs is None else jobs
    checks.whole_number("jobs", jobs, 1)
    course = lessons()
    for number in numbers:
        checks.one_of("lesson", str(number), [str(lesson.number) for lesson in course])
    chosen = [lesson for lesson in course if lesson.number in numbers or not numbers]
    folder, out = folder.expanduser().resolve(), out.expanduser().absolute()
    pages = out.with_name(f"{out.stem}-feedback")
    folders = _students(folder, pages)
    _check_output(out, pages, folders)

    print(f"Running the code of {len(folders)} students, with your rights.", flush=True)
    students, supervisor, pool = [], Supervisor(seconds), ThreadPoolExecutor(jobs)
    try:
        for student in _marked(folders, chosen, supervisor, pool):
            score = f"{student.name}: {student.total} of {len(student.marks)}"
            print(score, *student.notes, sep="\n  ", flush=True)
            students.append(student)
    finally:  # After Ctrl-C, too, no worker or scratch copy is left.
        supervisor.stopping.set()
        pool.shutdown(cancel_futures=True)
    feedback = {
        pages / f"{each.name}.html": student.page()
        for each, student in zip(folders, students, strict=True)
    }
    write_together({**feedback, out: table(students)})
    print(f"The marks are in {out}, and the feedback in {pages}.")


def _students(folder: Path, pages: Path) -> list[Path]:
    if not folder.is_dir():
        raise NotADirectoryError(f"{folder} is not a folder")
    # `cgplib mark .` finds the pages of earlier runs among the students.
    found = [
        each
        for each in handins.student_folders(folder)
        if each != pages.resolve() and not _holds_feedback(each)
    ]
    if not found:
        raise ValueError(f"{folder} must hold a folder of notebooks for each student")
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in (".ipynb", *handins.ARCHIVES):
            print(f"{path.name} is in no student's folder, and is left out.")
    return found


def _holds_feedback(folder: Path) -> bool:
    return folder.name.endswith("-feedback") and not any(folder.rglob("*.ipynb"))


def _check_output(out: Path, pages: Path, students: list[Path]) -> None:
    """Before the work, so that none of it is wasted."""
    if out.is_dir() or out.suffix.lower() != ".csv":
        raise ValueError(f"the marks go into a .csv file, not {out}")
    if any(out.resolve().is_relative_to(each.resolve()) for each in students):
        raise ValueError(f"{out} is inside a student's folder; choose another place")
    if out.exists() and not os.access(out, os.W_OK):
        raise PermissionError(f"{out} is read-only")
    check_writable(out.parent, "the marks")
    if pages.exists():
        check_writable(pages, "the feedback")


def _marked(
    folders: list[Path], chosen: list[Lesson], supervisor: Supervisor, pool: ThreadPoolExecutor
) -> Iterator[Student]:
    course = lessons()
    given = steps.given_in(course)

    def start(handin: HandIn, by: Supervisor) -> Future[Attempt]:
        return pool.submit(by.mark, handin, *steps.plan(handin, given))

    found = [handins.collect(folder, course) for folder in folders]
    wanted = {each.lesson.number for theirs, _ in found for each in theirs}
    wanted &= {lesson.number for lesson in chosen}

    # The checks compile when first used. The worked solutions pay for that, and no student.
    with TemporaryDirectory() as empty:
        worked = [HandIn.worked(each, Path(empty)) for each in chosen if each.number in wanted]
        for rehearsal in [start(each, replace(supervisor, seconds=math.inf)) for each in worked]:
            attempt = rehearsal.result()
            if not attempt.is_perfect:
                print(f"Take care: the worked solutions to {attempt.file} do not all pass.")

    running = [
        [start(each, supervisor) for each in theirs if each.lesson.number in wanted]
        for theirs, _ in found
    ]
    for folder, attempts, (_, notes) in zip(folders, running, found, strict=True):
        yield Student(handins.name_of(folder), chosen, [each.result() for each in attempts], notes)
