"""Telling runs to stop, whether they are in a thread, in a process or on a Dask worker."""

from __future__ import annotations

import sys
import tempfile
import threading
import uuid
from collections.abc import Iterable
from concurrent.futures import Future
from pathlib import Path
from typing import Any


class Halt(threading.Event):
    """An event that can be sent to another process, which then watches for a file."""

    def __init__(self, processes: bool) -> None:
        super().__init__()
        name = f"cgplib-stop-{uuid.uuid4().hex}"
        self._file = Path(tempfile.gettempdir(), name) if processes else None

    def __reduce__(self) -> tuple:
        return _Watcher, (str(self._file),)

    def stop(self, tasks: Iterable[Future]) -> None:
        """Set the event. The file lasts until these tasks have ended."""
        running, flag, again = list(tasks), self._file, self.is_set()
        self.set()
        if again or not flag or not running:
            return

        def tidy(_: Future) -> None:
            if all(task.done() for task in running):
                flag.unlink(missing_ok=True)

        flag.touch()
        for task in running:
            task.add_done_callback(tidy)


class _Watcher(threading.Event):
    """A Halt as another process sees it."""

    def __init__(self, flag: str) -> None:
        super().__init__()
        self._file = Path(flag)

    def __reduce__(self) -> tuple:  # Dask's scheduler passes it on.
        return _Watcher, (str(self._file),)

    def is_set(self) -> bool:
        return self._file.exists() or _cancelled_by_dask()


def _cancelled_by_dask() -> bool:
    """Whether nobody wants this task's result any more. Dask cannot stop a task that has begun."""
    if "distributed" not in sys.modules:
        return False
    try:
        worker: Any = sys.modules["distributed"].get_worker()
    except ValueError:
        return False
    return worker.state.tasks[worker.get_current_task()].state == "cancelled"
