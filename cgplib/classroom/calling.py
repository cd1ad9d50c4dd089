"""Trying a student's function on an input, and putting whatever goes wrong into words."""

import io
import math
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from copy import copy
from numbers import Real
from textwrap import shorten
from types import FrameType
from typing import Any

import numpy as np

from cgplib.classroom.answers import flat, plain, shown
from cgplib.classroom.feedback import Untried, Wrong, require

MAX_STEPS = 2_000_000  # Not seconds, so that a busy machine fails no right answer.


class Endless(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


def call(function: Callable, *arguments: Any, may_sort: bool = False) -> Any:
    """The function's result. It must leave its inputs as they were, or at most sort them."""
    if not callable(function):
        raise Wrong("Give check the function itself: its name, with no brackets.")
    given, printed = [copy(each) for each in arguments], io.StringIO()
    try:
        with redirect_stdout(printed), redirect_stderr(io.StringIO()), _steps_limited(function):
            result = function(*given)
            result = list(result) if isinstance(result, Iterator) else result
    except Endless:
        fault = f"was still going after {MAX_STEPS:,} steps. Does every loop end?"
    except (Exception, SystemExit) as error:
        fault = f"raised {type(error).__name__}: {error}{_where(error, function)}."
    else:
        if result is ...:
            raise Untried
        changed = [b for a, b in zip(arguments, given, strict=True) if not _same(a, b, may_sort)]
        if result is None and (text := shorten(printed.getvalue(), 60)):
            fault = f"printed {text!r}, but gave nothing back. Use return in place of print."
        elif result is None:
            fault = "gave nothing back. Is a return missing?"
        elif changed:
            fault = f"changed its input to {shown(changed[0])}. Work on a copy."
        else:
            return result
    raise Wrong(f"{written(function, *arguments)} {fault}")


def expect(function: Callable, arguments: tuple, wanted: Any, may_sort: bool = False) -> Any:
    """Require a number, or a set of them, in any container. Returns it as it came."""
    got = call(function, *arguments, may_sort=may_sort)
    items = flat(got)
    if isinstance(wanted, set):
        right = set(items) == wanted
    else:
        is_number = len(items) == 1 and isinstance(items[0], Real)
        right = is_number and math.isclose(items[0], wanted, rel_tol=1e-6, abs_tol=1e-12)
    said = f"{written(function, *arguments)} gave {shown(got)}"
    require(right, f"{said}, but should give {shown(wanted)}.")
    return got


def expect_of_samples(
    function: Callable, samples: tuple, wanted: float, may_sort: bool = False
) -> None:
    """As `expect`, for a function that may be written for lists, for arrays or for columns."""
    import pandas as pd

    faults = []
    for container in (list, np.array, pd.Series):
        try:
            return expect(function, tuple(map(container, samples)), wanted, may_sort)
        except Wrong as wrong:
            faults.append(wrong)
    # An exception may only mean the wrong container, so a wrong result says more.
    raise min(faults, key=lambda fault: " raised " in str(fault))


def written(function: Callable, *arguments: Any) -> str:
    return f"{getattr(function, '__name__', 'your function')}({', '.join(map(shown, arguments))})"


def _same(before: Any, after: Any, may_sort: bool) -> bool:
    if hasattr(before, "columns"):  # Sorting a table, or adding a column, loses nothing.
        return before.equals(after.reindex(columns=before.columns).sort_index())
    if not may_sort and isinstance(before, list):
        return before == after
    return sorted(before) == sorted(after) if may_sort else plain(before) == plain(after)


def _where(error: BaseException, function: Callable) -> str:
    """The last of the student's own lines to run."""
    frames = traceback.walk_tb(error.__traceback__)
    own = traceback.StackSummary.extract(each for each in frames if _is_own(each[0], function))
    return f" at the line `{own[-1].line}`" if own and own[-1].line else ""


def _is_own(frame: FrameType, function: Callable) -> bool:
    return frame.f_globals is getattr(function, "__globals__", None)


@contextmanager
def _steps_limited(function: Callable) -> Iterator[None]:
    """A library's steps do not count: an import alone may take millions."""
    steps = 0

    def enter(frame: FrameType, *_: Any) -> Callable | None:
        frame.f_trace_opcodes = True  # `while True: pass` never starts a new line
        return count if _is_own(frame, function) else None

    def count(*_: Any) -> Callable:
        nonlocal steps
        steps += 1
        if steps > MAX_STEPS:
            raise Endless
        return count

    debugger = sys.gettrace()
    sys.settrace(enter)
    try:
        yield
    finally:
        sys.settrace(debugger)
