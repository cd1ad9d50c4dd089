"""What all widgets share: controls above a message and a picture, and one background thread."""

from __future__ import annotations

import threading
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import Any

import ipywidgets

from cgplib.display import style
from cgplib.display.figures import as_png
from cgplib.display.shapes import Picture, label, shortened, stacked
from cgplib.problems import Problem

THREAD_NAME = "cgplib widget"
LOOK = f"""<style>
.cgplib {{ --jp-widgets-font-size: 16px; --jp-widgets-inline-height: 30px; }}
.cgplib .widget-html-content {{ line-height: 1.3; }}
.cgplib .cgplib-message {{ font-size: 19px; min-height: 26px; }}
.cgplib .cgplib-error {{ font-size: 17px; font-weight: bold; color: {style.RED}; }}
.cgplib svg {{ display: block; width: 100%; height: auto; max-height: 66vh; }}
</style>"""


class Background:
    """The one search that may be running, whichever widget began it."""

    def __init__(self) -> None:
        self.thread: threading.Thread | None = None
        self.stop = threading.Event()
        self.owner: Panel | None = None
        self._lock = threading.RLock()  # cells and controls may be served by different threads

    def start(self, owner: Panel, job: Callable[[threading.Event], None]) -> None:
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


class Panel(ipywidgets.VBox):
    """A subclass makes its controls, defines `scene`, and calls `assemble`."""

    def __init__(self, title: str) -> None:
        background.halt()  # the cell may be running again, and its old Stop button gone
        super().__init__()
        self.title = title
        self.message, self.failure, self.screen = (ipywidgets.HTML() for _ in range(3))
        self.message.add_class("cgplib-message")
        self.failure.add_class("cgplib-error")
        self.add_class("cgplib")
        self._adjusting = False

    def scene(self) -> tuple[str, Picture]:
        """The message and the picture."""
        raise NotImplementedError

    def poster(self) -> tuple[str, Picture]:
        """The scene for readers without a kernel."""
        return self.scene()

    def assemble(self, *controls: ipywidgets.Widget, beside_message: Sequence = ()) -> None:
        bar = ipywidgets.HBox(controls, layout={"flex_flow": "row wrap", "align_items": "center"})
        look = ipywidgets.HTML(LOOK, layout={"display": "none"})
        line = ipywidgets.HBox([*beside_message, self.message], layout={"align_items": "center"})
        self.children = look, bar, self.failure, line, self.screen
        self.failure.layout.display = "none"
        self.redraw()

    def redraw(self) -> None:
        message, picture = self.scene()
        self.screen.value, self.message.value = picture.svg(), escape(message)

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """Jupyter would send a callback's exception to a log that nobody sees."""
        self.failure.value, self.failure.layout.display = "", "none"
        try:
            yield
        except Exception as error:
            self.failure.value = escape(f"{type(error).__name__}: {error}")
            self.failure.layout.display = None

    @contextmanager
    def adjusting(self) -> Iterator[None]:
        """Set controls to match the state, without their acting as if the user had."""
        self._adjusting = True
        try:
            yield
        finally:
            self._adjusting = False

    def button(self, text: str, action: Callable[[], object], **options: Any) -> ipywidgets.Button:
        button = ipywidgets.Button(description=text, layout={"width": "auto"}, **options)
        button.on_click(lambda _: self._act(action))
        return button

    def control(
        self, kind: type, text: str, action: Callable[[], object] | None, width: int, **options: Any
    ) -> Any:
        layout = {"width": f"{width}px", "margin": "2px 2px 2px 10px"}
        look = {"description_width": "initial"}
        control = kind(description=text, layout=layout, style=look, **options)
        if action:
            control.observe(lambda _: self._act(action), "value")
        return control

    def _act(self, action: Callable[[], object]) -> None:
        if not self._adjusting:
            with self.showing_errors():
                action()

    @property
    def running(self) -> bool:
        return background.owner is self and bool(background.thread and background.thread.is_alive())

    def start(self, job: Callable[[threading.Event], None]) -> None:
        def guarded(stop: threading.Event) -> None:
            with self.showing_errors():
                job(stop)

        background.start(self, guarded)

    def stop(self) -> None:
        if background.owner is self:
            background.halt()

    def close(self) -> None:
        self.stop()
        super().close()

    def __repr__(self) -> str:
        return f"<widget: {self.title}>"

    def _repr_mimebundle_(self, **options: Any) -> dict:
        message, picture = self.poster()
        note = label("A picture of a widget. Run the notebook to use its controls.", 13)
        still = stacked(label(shortened(message, 100), 16, style.INK), picture, note, gap=6)
        png = b64encode(as_png(still)).decode()
        return super()._repr_mimebundle_(**options) | {"image/png": png}


def name_of(problem: Problem) -> str:
    if not isinstance(problem, Problem):
        example = "cgp.problems.even_parity(3)"
        raise TypeError(f"a widget takes a problem first, such as {example}, not {problem!r}")
    return problem.name
