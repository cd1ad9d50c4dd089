"""Fits titled panes on a canvas of fixed size, so that nothing moves or scrolls away."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import product

import numpy as np

from cgplib.display import style
from cgplib.display.figures import plotted
from cgplib.display.fits import plot_fit
from cgplib.display.shapes import Box, Picture, Point, Text, Wire, shortened
from cgplib.display.views import problem_picture
from cgplib.problems import Problem
from cgplib.problems.symbolic_regression import MexicanHat, Regression
from cgplib.program import Program

WIDTH, HEIGHT, TITLE, MARGIN, MAX_ZOOM = 940, 440, 22, 7, 1.6
Pane = tuple[str, Picture]
Area = tuple[float, float, float, float]  # x, y, width, height
WHOLE: Area = (0, 0, WIDTH, HEIGHT)
TYPICAL_GRAPH = Picture(720, 260)


def split(area: Area, *shares: float, across: bool = False) -> list[Area]:
    """Areas one above the other, or side by side. The last takes what the shares leave."""
    x, y, width, height = area
    cuts = np.cumsum([0, *shares]).tolist() + [1]
    parts = [(start, stop - start) for start, stop in zip(cuts, cuts[1:], strict=False)]
    if across:
        return [(x + start * width, y, share * width, height) for start, share in parts]
    return [(x, y + start * height, width, share * height) for start, share in parts]


def trio(first: Pane, second: Pane, large: Pane) -> Picture:
    """Two panes above or beside a graph, whichever shows them larger."""
    plans = []
    for beside, outer, inner in product((False, True), (0.35, 0.45), (0.35, 0.5, 0.65)):
        pair, rest = split(WHOLE, outer, across=beside)
        plans.append([*split(pair, inner, across=not beside), rest])
    return canvas([first, second, large], *plans, like=[first, second, ("", TYPICAL_GRAPH)])


def canvas(panes: list[Pane], *plans: list[Area], like: list[Pane] | None = None) -> Picture:
    """The panes in the areas of the plan that shrinks them least.

    Planning for unchanging panes `like` them keeps the areas still from one frame to the next.
    """

    def legibility(plan: list[Area]) -> float:
        pairs = zip(like or panes, plan, strict=True)
        return -sum(min(1.2, _zoom(picture, area)) ** -2 for (_, picture), area in pairs)

    page = Picture(WIDTH, HEIGHT)
    for (title, picture), area in zip(panes, max(plans, key=legibility), strict=True):
        x, y, width, height = area
        fitted = picture.scaled(_zoom(picture, area))
        page.add(Box(x + 2, y + 2, width - 4, height - 4, edge=style.FAINT, radius=5))
        page.add(
            Text(x + 9, y + 14, shortened(title, int(width / 9)), 14, style.GREY, "start", True)
        )
        left, top = (width - fitted.width) / 2, (height + TITLE - fitted.height - MARGIN / 2) / 2
        page.paste(fitted, x + left, y + top)
    return page


def _zoom(picture: Picture, area: Area) -> float:
    width, height = area[2] - 2 * MARGIN, area[3] - TITLE - 1.5 * MARGIN
    return min(MAX_ZOOM, width / max(picture.width, 1), height / max(picture.height, 1))


def problem_pane(problem: Problem, program: Program) -> Pane:
    return problem.name, _seen_by(problem, program.pruned())


@lru_cache(maxsize=4)  # most generations and many edits leave the active program as it was
def _seen_by(problem: Problem, program: Program) -> Picture:
    if not isinstance(problem, Regression):
        return problem_picture(problem, program)
    options = {"projection": "3d"} if isinstance(problem, MexicanHat) else {}
    return plotted(lambda ax: plot_fit(problem, program, ax), 360, 240, **options)


def error_curve(history: np.ndarray, evaluations: int) -> Picture:
    """Error against evaluations on a log scale. Drawn directly, which takes a millisecond."""
    left, right, top, bottom = 62, 300, 8, 96
    finite = history[np.isfinite(history[:, 1])]
    decades = max(2, math.ceil(math.log10(evaluations)))
    # One wild first guess must not flatten all that follows.
    highest = (min(finite[0, 1], 20 * np.median(finite[:, 1]) or np.inf) if len(finite) else 0) or 1

    def across(count: float) -> float:
        return left + (right - left) * math.log10(count) / decades

    picture = Picture(right + 20, bottom + 38)
    picture.add(Wire([(left, top), (left, bottom), (right, bottom)], style.GREY, 1))
    for decade in range(0, decades + 1, 1 + decades // 6):
        tick = f"{10 ** (decade % 3)}{['', 'k', 'M', 'G', 'T'][decade // 3]}"
        picture.add(Text(across(10**decade), bottom + 12, tick, 13))
    picture.add(Text((left + right) / 2, bottom + 29, "evaluations", 13, style.GREY))
    picture.add(Text(left - 6, top, f"{highest:.3g}", 13, anchor="end"))
    picture.add(Text(left - 6, bottom, "0", 13, anchor="end"))
    if len(finite):
        xs = [*map(across, finite[:, 0]), across(evaluations)]
        ys = bottom - (bottom - top) * np.clip(finite[:, 1] / highest, 0, 1)
        corners: list[Point] = [
            (round(x), round(y)) for k, y in enumerate(ys) for x in xs[k : k + 2]
        ]
        picture.add(Wire(list(dict.fromkeys(corners)) + corners[-1:], style.BLUE, 3))
        picture.add(Box(xs[-1] - 4, ys[-1] - 4, 8, 8, style.BLUE, radius=4))
    return picture
