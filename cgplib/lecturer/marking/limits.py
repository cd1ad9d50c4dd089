"""The time and memory that one step of a student's code may take."""

import sys
from contextlib import suppress
from dataclasses import dataclass

import psutil

TICK = 0.25  # seconds between looks at a worker
MOST_MEMORY = 2 * 10**9  # bytes


class Lost(Exception):
    """A worker died or must be ended. Says why, in words that follow "Your code"."""


@dataclass
class Meter:
    """Counts time spent computing or asleep, so that a busy machine gives the same marks."""

    process: int
    seconds: float
    spent: float = 0
    last_reading: float | None = None

    def tick(self) -> None:
        process = psutil.Process(self.process)
        times = process.cpu_times()
        reading = times.user + times.system
        computing = 0 if self.last_reading is None else reading - self.last_reading
        self.last_reading = reading
        self.spent += computing or (0 if _waits_for_a_core(process) else TICK)
        if self.spent > self.seconds:
            raise Lost(f"was stopped after {self.seconds:g} seconds, perhaps in an endless loop")
        if process.memory_info().rss > MOST_MEMORY:
            raise Lost(f"was stopped for using over {MOST_MEMORY / 1e9:g} GB of memory")


def _waits_for_a_core(process: psutil.Process) -> bool:
    """Only Linux tells that from sleep."""
    with suppress(psutil.NoSuchProcess):  # A thread may end meanwhile.
        threads = process.threads() if sys.platform == "linux" else []
        return any(psutil.Process(each.id).status() == psutil.STATUS_RUNNING for each in threads)
    return False
