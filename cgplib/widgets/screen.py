"""Shows a canvas in the browser, where screen.js lets one zoom, pan, point and select."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import anywidget
import ipywidgets
import traitlets

from cgplib.widgets.canvas import MAX_ZOOM, Canvas, least_zoom


class ScreenView(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("screen.js")
    _css = Path(__file__).with_name("screen.css")
    screen_id = traitlets.Unicode().tag(sync=True)


class Screen(ipywidgets.Widget):
    """What `view` shows.

    An anywidget that takes over two seconds to load, as on a busy laptop, never gets another
    update. So all that changes is kept in this plain widget.
    """

    panes: traitlets.List = traitlets.List().tag(sync=True)
    chosen = traitlets.Tuple().tag(sync=True)  # the address and gene of the selected `Spot`
    linked = traitlets.Bool(True).tag(sync=True)  # whether pointing lights the other panes too

    def __init__(self, select: Callable[[str, int, str], object]) -> None:
        super().__init__()
        self.view = ScreenView(screen_id=self.model_id)
        self.on_msg(lambda _, spot, __: select(spot["pane"], spot["address"], spot["gene"]))

    def show(self, canvas: Canvas) -> None:
        self.panes = [
            {
                "title": title,
                "svg": picture.svg(with_spots=True),
                "area": area,
                "zooms": (least_zoom(picture), MAX_ZOOM),
            }
            for title, picture, area in canvas
        ]
