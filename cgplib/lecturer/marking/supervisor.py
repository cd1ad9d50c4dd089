"""Running one hand-in to its end, whatever its code does."""

import multiprocessing
import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from cgplib.classroom import Feedback
from cgplib.classroom.feedback import EXERCISES
from cgplib.lecturer.marking import worker
from cgplib.lecturer.marking.handins import HandIn, files_in
from cgplib.lecturer.marking.limits import TICK, Lost, Meter
from cgplib.lecturer.marking.results import Attempt
from cgplib.lecturer.marking.steps import Judgement, Statement, Step

CRASHED = "made Python exit or crash"
LARGEST_COPY = 50 * 10**6  # bytes in a file
MOST_WORKERS = 20  # for one notebook, so that even a page of endless loops comes to an end
# Importing takes longer than marking. So on Linux, where forking is safe, workers are forked
# from a process that has imported these.
PROCESSES: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
IMPORTED_ONCE = [worker.__name__, "cgplib.experiments.repeat", "cgplib.display", "scipy.stats"]


@dataclass
class Supervisor:
    seconds: float  # for each step
    stopping: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        if sys.platform == "linux":
            PROCESSES.set_forkserver_preload(IMPORTED_ONCE)

    def mark(self, handin: HandIn, steps: list[Step], notes: list[str]) -> Attempt:
        attempt = Attempt(handin.file.as_posix(), handin.lesson, notes)
        for _ in range(MOST_WORKERS):
            with _worker_on(handin, steps) as (process, reports):
                try:
                    self._next_report(process, reports, float("inf"))
                except Lost:
                    raise RuntimeError("cannot start a process to run the notebooks in") from None
                try:
                    for step in steps:
                        _record(attempt, step, self._next_report(process, reports, self.seconds))
                    return attempt
                except Lost as lost:
                    _record(attempt, step, str(lost))
                    steps = [each for each in steps if not _goes_with(each, step, attempt)]
        attempt.note(f"Marking ended after {MOST_WORKERS} crashes or endless loops.")
        return attempt

    def _next_report(self, process: int, reports: Connection, seconds: float) -> Any:
        meter = Meter(process, seconds)
        while not self.stopping.is_set():
            try:
                if reports.poll(TICK):
                    return reports.recv()
                meter.tick()
            except psutil.Error:
                if not reports.poll():  # It may have reported just before it went.
                    raise Lost(CRASHED) from None
            except (EOFError, OSError):
                raise Lost(CRASHED) from None
        raise KeyboardInterrupt


def _record(attempt: Attempt, step: Step, report: Feedback | str | None) -> None:
    if isinstance(report, Feedback):
        attempt.feedback.append(report)
    elif report and isinstance(step, Statement):
        attempt.note(f"Cell {step.cell} {report}, at `{step.code.splitlines()[0][:80]}`.")
    elif report and isinstance(step, Judgement):
        hint = EXERCISES[step.number].hint
        attempt.feedback.append(Feedback(step.number, "not yet", f"Your code {report}.", hint))


def _goes_with(step: Step, fatal: Step, attempt: Attempt) -> bool:
    """Whether the next worker is to leave this step out."""
    if isinstance(step, Statement):  # As after an interrupt in Jupyter, the rest of the cell goes.
        return (
            isinstance(fatal, Statement) and step.cell == fatal.cell and step.place >= fatal.place
        )
    would_end_alike = step == fatal or (
        isinstance(fatal, Judgement) and step == Judgement(None, fatal.number)
    )
    return would_end_alike or step.number in attempt.passed


@contextmanager
def _worker_on(handin: HandIn, steps: list[Step]) -> Iterator[tuple[int, Connection]]:
    with TemporaryDirectory(prefix="cgplib-mark-", ignore_cleanup_errors=True) as scratch:
        folder = _copy(handin, Path(scratch, "copy"))
        reports, sender = PROCESSES.Pipe(duplex=False)
        process = PROCESSES.Process(target=worker.work, args=(steps, folder, Path(scratch), sender))
        with reports:
            with sender:  # Once only the worker holds this end, its death closes the pipe.
                process.start()
            try:
                yield process.pid, reports
            finally:
                with suppress(AttributeError, OSError):  # Windows has no groups of processes.
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
                process.join()


def _copy(handin: HandIn, target: Path) -> Path:
    """Copy the student's files, for a notebook that reads or imports some; return its folder."""
    for file in files_in(handin.folder):
        with suppress(OSError):  # An unreadable file matters only if the notebook asks for it.
            if (handin.folder / file).stat().st_size <= LARGEST_COPY:
                (target / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(handin.folder / file, target / file)
    (target / handin.file.parent).mkdir(parents=True, exist_ok=True)
    return target / handin.file.parent
