"""The process in which a student's code runs. It reports on each step as it finishes it."""

import multiprocessing
import os
import random
import sys
import threading
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from tqdm import tqdm
from traitlets.config import Config

from cgplib.classroom import Feedback, judge
from cgplib.classroom.feedback import EXERCISES
from cgplib.lecturer.marking.steps import Judgement, Statement, Step

LONGEST_MESSAGE = 1000  # characters


class Shell(InteractiveShell):
    """Runs code as a notebook does, magics included, but shows nothing."""

    def enable_gui(self, gui: str | None = None) -> None:
        """`%matplotlib inline` asks for this."""

    def showtraceback(self, *arguments: object, **options: object) -> None:
        """The error goes into the feedback."""


def work(steps: list[Step], folder: Path, scratch: Path, reports: Connection) -> None:
    """Send None when ready. Then for each step send its Feedback, its error, or None."""
    _withdraw(folder, scratch)
    settings = Config(HistoryManager={"enabled": False})
    shell = Shell.instance(config=settings, ast_node_interactivity="none")
    checks = _copy_of_the_checks()
    failed_cells, passed = set(), set()
    reports.send(None)
    for step in steps:
        report: Feedback | str | None = None
        if isinstance(step, Statement) and step.cell not in failed_cells:
            if report := _run(shell, step):
                failed_cells.add(step.cell)  # As in Jupyter, an error ends its cell.
        elif isinstance(step, Judgement) and step.number not in passed:
            for namespace, original in checks:
                namespace.update(original)
            if report := _judge(step.number, shell.user_ns):
                passed.add(step.number)
        reports.send(report)


def _withdraw(folder: Path, scratch: Path) -> None:
    """Work in the scratch copy, away from the marker's terminal and screen."""
    if hasattr(os, "setsid"):
        os.setsid()  # Ctrl-C is for the marker, who then ends this process and all that it started.
    threading.Thread(target=_end_with_the_marker, daemon=True).start()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):  # So `input()` fails at once, and no amount of printing fills a disk.
        os.dup2(nowhere, stream)
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    os.environ |= {"IPYTHONDIR": str(scratch), "MPLBACKEND": "agg"}
    if matplotlib := sys.modules.get("matplotlib"):
        matplotlib.use("agg")
    tqdm.set_lock(threading.RLock())  # Its own kind of lock would outlive a killed process.
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    _seed()


def _end_with_the_marker() -> None:
    if marker := multiprocessing.parent_process():
        marker.join()
        os._exit(1)


def _seed() -> None:
    """The same hand-in gets the same marks every time."""
    random.seed(0)
    np.random.seed(0)


def _copy_of_the_checks() -> list[tuple[dict, dict]]:
    """Each namespace that the checks live in, and its contents, to undo a notebook's changes."""
    names = [name for name in sys.modules if name.startswith("cgplib.classroom")]
    namespaces: list[dict] = [EXERCISES, *(vars(sys.modules[name]) for name in names)]
    return [(namespace, dict(namespace)) for namespace in namespaces]


def _run(shell: Shell, statement: Statement) -> str | None:
    result = shell.run_cell(statement.code)
    error = result.error_before_exec or result.error_in_exec
    return None if error is None else _raised(error)


def _judge(number: str, variables: dict) -> Feedback:
    _seed()
    try:
        feedback = judge(number, variables)
    except BaseException as error:  # Such as the SystemExit of `sys.exit()`.
        return Feedback(number, "not yet", f"Your code {_raised(error)}.", EXERCISES[number].hint)
    return replace(feedback, message=feedback.message[:LONGEST_MESSAGE])


def _raised(error: BaseException) -> str:
    if isinstance(error, EOFError):
        return "waited for input(), and nobody is there to type"
    return f"raised {type(error).__name__}: {error}".rstrip(": .")[:LONGEST_MESSAGE]
