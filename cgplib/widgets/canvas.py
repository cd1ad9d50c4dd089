"""Fits titled panes on a canvas of fixed size, so that nothing moves or scrolls away."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import numpy as np

from cgplib.display import style
from cgplib.display.figures import PLOT_TEXT
from cgplib.display.shapes import Box, Picture, Text, shortened

# The width is what JupyterLab leaves for an output at 1280 × 720, with its file browser open.
WIDTH, HEIGHT, TITLE, MARGIN, MAX_ZOOM = 850, 440, 24, 7, 1.6
LEGIBLE = 11.1  # pixels. Rather than shrink a label below this, a pane scrolls.
Pane = tuple[str, Picture]
Area = tuple[float, float, float, float]  # x, y, width, height
WHOLE: Area = (0, 0, WIDTH, HEIGHT)
TYPICAL_GRAPH = Picture(720, 240)


class Placed(NamedTuple):
    title: str
    picture: Picture
    area: Area


Canvas = list[Placed]
Scene = tuple[str, Canvas]  # a message, and what stands under it


def split(area: Area, *shares: float, across: bool = False) -> list[Area]:
    """Areas one above the other, or side by side. The last takes what the shares leave."""
    x, y, width, height = area
    cuts = np.cumsum([0, *shares]).tolist() + [1]
    parts = [(start, stop - start) for start, stop in zip(cuts, cuts[1:], strict=False)]
    if across:
        return [(x + start * width, y, share * width, height) for start, share in parts]
    return [(x, y + start * height, width, share * height) for start, share in parts]


def trio(first: Pane, second: Pane, large: Pane) -> Canvas:
    """Two panes above or beside a graph, whichever shows them larger."""
    plans = []
    for beside, outer, inner in product((False, True), (0.35, 0.45), (0.35, 0.5, 0.65)):
        pair, rest = split(WHOLE, outer, across=beside)
        plans.append([*split(pair, inner, across=not beside), rest])
    return canvas([first, second, large], *plans, like=[first, second, ("", TYPICAL_GRAPH)])


def canvas(panes: list[Pane], *plans: list[Area], like: list[Pane] | None = None) -> Canvas:
    """The panes in the areas of the plan that shrinks them least.

    Planning for unchanging panes `like` them keeps the areas still from one frame to the next.
    """

    def legibility(plan: list[Area]) -> float:
        pairs = zip(like or panes, plan, strict=True)
        return -sum(
            min(1.2, _zoom(each, area) / least_zoom(each)) ** -2 for (_, each), area in pairs
        )

    best = max(plans, key=legibility)
    return [Placed(*pane, area) for pane, area in zip(panes, best, strict=True)]


def still(placed: Canvas) -> Picture:
    """One picture of it all, in which each pane is shrunk to fit, as nobody can scroll it."""
    page = Picture()
    for title, picture, area in placed:
        x, y, width, height = area
        fitted = picture.scaled(_zoom(picture, area))
        page.add(Box(x + 2, y + 2, width - 4, height - 4, edge=style.FAINT, radius=5))
        page.add(
            Text(x + 9, y + 14, shortened(title, int(width / 9)), 14, style.GREY, "start", True)
        )
        left, top = (width - fitted.width) / 2, (height + TITLE - fitted.height - MARGIN / 2) / 2
        page.paste(fitted, x + left, y + top)
        page.width, page.height = max(page.width, x + width), max(page.height, y + height)
    return page


def least_zoom(picture: Picture) -> float:
    sizes = (shape.size for shape in picture.shapes if isinstance(shape, Text))
    return LEGIBLE / min(sizes, default=PLOT_TEXT)


def _zoom(picture: Picture, area: Area) -> float:
    width, height = area[2] - 2 * MARGIN, area[3] - TITLE - 1.5 * MARGIN
    return min(MAX_ZOOM, width / max(picture.width, 1), height / max(picture.height, 1))
