"""The one thread in which widgets search, and the button that stops it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython import get_ipython

THREAD_NAME = "cgplib widget"


class Background:
    """The one search that may be running, whichever widget began it."""

    def __init__(self) -> None:
        self.thread: threading.Thread | None = None
        self.stop = threading.Event()
        self.owner: ipywidgets.Widget | None = None
        self._lock = threading.RLock()  # cells and controls may be served by different threads

    def start(self, owner: ipywidgets.Widget, job: Callable[[threading.Event], None]) -> None:
        with self._lock:
            self.halt()
            self.owner, self.stop = owner, threading.Event()
            self.thread = threading.Thread(None, job, THREAD_NAME, [self.stop], daemon=True)
            self.thread.start()

    def halt(self) -> None:
        with self._lock:
            self.stop.set()
            if self.thread:
                self.thread.join()


background = Background()


class StopButton(anywidget.AnyWidget, ipywidgets.Button):
    """A click waits behind any cell that is running, so this one also takes the control channel."""

    _esm = Path(__file__).with_name("stop.js")
    owner = traitlets.Unicode().tag(sync=True)

    def __init__(self, owner: ipywidgets.Widget) -> None:
        super().__init__(description="Stop", owner=owner.model_id)
        kernel = getattr(get_ipython(), "kernel", None)
        getattr(kernel, "control_handlers", {})["cgplib_stop"] = _stop_now


def _stop_now(stream: Any, identity: Any, message: dict) -> None:
    if background.owner and background.owner.model_id == message["content"]["owner"]:
        background.stop.set()
