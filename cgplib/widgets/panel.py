"""What all widgets share: controls above a message and a screen of pictures."""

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
from cgplib.display.shapes import label, shortened, stacked
from cgplib.problems import Problem
from cgplib.widgets.background import StopButton, background
from cgplib.widgets.canvas import Scene, still
from cgplib.widgets.screen import Screen


class Panel(ipywidgets.VBox):
    """A subclass makes its controls, defines `scene`, and calls `assemble`."""

    def __init__(self, title: str) -> None:
        background.halt()  # the cell may be running again, and its old Stop button gone
        super().__init__()
        self.title = title
        self.message, self.failure = ipywidgets.HTML(), ipywidgets.HTML()
        self.screen = Screen(lambda *where: self._act(lambda: self.select(*where)))
        self.message.add_class("cgplib-message")
        self.failure.add_class("cgplib-error")
        self.add_class("cgplib")
        self._adjusting = False

    def scene(self) -> Scene:
        raise NotImplementedError

    def poster(self) -> Scene:
        """The scene for readers without a kernel."""
        return self.scene()

    def select(self, pane: str, address: int, gene: str) -> None:
        """The user has clicked on a `Spot` in the pane with this title."""

    def assemble(
        self, *controls: ipywidgets.Widget, beside_message: Sequence = (), below: Sequence = ()
    ) -> None:
        bar = ipywidgets.HBox(controls, layout={"flex_flow": "row wrap", "align_items": "center"})
        line = ipywidgets.HBox([*beside_message, self.message], layout={"align_items": "center"})
        self.children = bar, self.failure, line, self.screen.view, *below
        self.failure.layout.display = "none"
        self.redraw()

    def redraw(self) -> None:
        message, canvas = self.scene()
        self.screen.show(canvas)
        self.message.value = escape(message)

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

    def stop_button(self) -> StopButton:
        button = StopButton(self)
        button.on_click(lambda _: self._act(self.stop))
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
        message, canvas = self.poster()
        note = label("A picture of a widget. Run the notebook to use its controls.", 13)
        page = stacked(label(shortened(message, 100), 16, style.INK), still(canvas), note, gap=6)
        png = b64encode(as_png(page)).decode()
        return super()._repr_mimebundle_(**options) | {"image/png": png}


def name_of(problem: Problem) -> str:
    if not isinstance(problem, Problem):
        example = "cgp.problems.even_parity(3)"
        raise TypeError(f"a widget takes a problem first, such as {example}, not {problem!r}")
    return problem.name
