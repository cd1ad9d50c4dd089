"""Time limits, the Stop button and Ctrl-C. Python sees none of them while a kernel runs."""

import threading
import time
from collections.abc import Callable
from numbers import Real

from cgplib.engine import record

SLICE = 0.03  # seconds in a kernel between looks at the clock


class CutShort(Exception):
    """Ends a generation that is still going on when time is up."""


class Clock:
    def __init__(self, max_seconds: float | None = None, stop: threading.Event | None = None):
        if max_seconds is not None and not (isinstance(max_seconds, Real) and max_seconds > 0):
            raise ValueError(f"max_seconds must be a number above 0, not {max_seconds!r}")
        self.max_seconds, self.stop = max_seconds, stop
        self.countdown = record(evaluations=2)  # until a kernel calls `check_in`
        self.cut_short: str | None = None  # why the first generation was
        self._interval = 1
        self.start()

    def start(self) -> None:
        self._began = self._checked = time.perf_counter()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._began

    def stop_reason(self) -> str | None:
        if self.stop is not None and self.stop.is_set():
            return "interrupted"
        return "max_seconds" if self.max_seconds and self.elapsed >= self.max_seconds else None

    def in_slices(self, work: Callable[[int], object], done: Callable[[], bool]) -> str | None:
        """Call `work(steps)`, a SLICE at a time, until `done`. Says why if it stops sooner."""
        steps = 1
        try:
            while not done():
                if reason := self.stop_reason():
                    return reason
                began = time.perf_counter()
                work(steps)
                steps = _filling_a_slice(steps, began)
        except KeyboardInterrupt:
            return "interrupted"
        except CutShort as cut:
            return str(cut)
        return None

    def check_in(self) -> None:
        """Called from within a generation, since one alone may be long."""
        self._interval = _filling_a_slice(self._interval, self._checked)
        self.countdown["evaluations"], self._checked = self._interval, time.perf_counter()
        self.stop_if_due()

    def stop_if_due(self) -> None:
        if reason := self.stop_reason():
            raise CutShort(reason)


def _filling_a_slice(steps: int, began: float) -> int:
    return max(1, int(steps * min(16, SLICE / max(time.perf_counter() - began, 1e-9))))
