"""The pictures that only widgets show. Those drawn directly take a millisecond or two."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from cgplib.display import style
from cgplib.display.figures import plotted
from cgplib.display.fits import plot_fit
from cgplib.display.shapes import (
    Box,
    Picture,
    Point,
    Spot,
    Text,
    Wire,
    label,
    shortened,
    stacked,
    text_width,
)
from cgplib.display.strip import changes, groups_of
from cgplib.display.views import problem_picture
from cgplib.problems import Problem
from cgplib.problems.lawn_and_tape import Walk
from cgplib.problems.symbolic_regression import MexicanHat, Regression
from cgplib.program import Program
from cgplib.representations import Genotype
from cgplib.widgets.canvas import Pane

MAX_LINES, MAX_PASSES = 60, 6  # of a listing or the table of passes, and that table's columns


def problem_pane(problem: Problem, program: Program) -> Pane:
    constant = f", constant {problem.constant}" if isinstance(problem, Walk) else ""
    return problem.name + constant, _seen_by(problem, program.pruned())


@lru_cache(maxsize=4)  # most generations and many edits leave the active program as it was
def _seen_by(problem: Problem, program: Program) -> Picture:
    if not isinstance(problem, Regression):
        return problem_picture(problem, program)
    options = {"projection": "3d"} if isinstance(problem, MexicanHat) else {}
    return plotted(lambda ax: plot_fit(problem, program, ax), 340, 205, **options)


def error_curve(history: np.ndarray, evaluations: int) -> Picture:
    """Error against evaluations, which are on a log scale. Lower errors are lower on the page."""
    left, right, top, bottom = 84, 300, 8, 96
    counts, errors = history[np.isfinite(history[:, 1])].T
    decades = max(2, math.ceil(math.log10(evaluations)))
    lowest = errors.min(initial=0)  # a user's own error may be negative
    above = errors - lowest if len(errors) else np.zeros(1)
    # One wild first guess must not flatten all that follows.
    span = min(above[0], 20 * np.median(above) or np.inf) or abs(lowest) or 1

    def across(count: float) -> float:
        return left + (right - left) * math.log10(count) / decades

    picture = Picture(right + 20, bottom + 38)
    picture.add(Wire([(left, top), (left, bottom), (right, bottom)], style.GREY, 1))
    for decade in range(0, decades + 1, 1 + decades // 6):
        tick = f"{10 ** (decade % 3)}{['', 'k', 'M', 'G', 'T'][decade // 3]}"
        picture.add(Text(across(10**decade), bottom + 12, tick, 13))
    picture.add(Text((left + right) / 2, bottom + 29, "evaluations", 13, style.GREY))
    highest = "≥" * bool(above[0] > span) + f"{lowest + span:.3g}"
    picture.add(Text(left - 6, top, highest, 13, anchor="end"))
    picture.add(Text(left - 6, bottom, f"{lowest:.3g}", 13, anchor="end"))
    if len(errors):
        xs = [*map(across, counts), across(evaluations)]
        ys = bottom - (bottom - top) * np.clip(above / span, 0, 1)
        corners: list[Point] = [
            (round(x), round(y)) for k, y in enumerate(ys) for x in xs[k : k + 2]
        ]
        picture.add(Wire(list(dict.fromkeys(corners)) + corners[-1:], style.BLUE, 3))
        picture.add(Box(xs[-1] - 4, ys[-1] - 4, 8, 8, style.BLUE, radius=4))
    return picture


def listing(genotype: Genotype, before: Genotype | None, chosen: int) -> Picture:
    """A linear program's bits, a line for each instruction, on the page of the chosen one."""
    groups, digit = groups_of(genotype), 10  # pixels for each bit
    changed = changes(groups, before) if before else {}
    page = [group.address for group in groups].index(chosen) // MAX_LINES
    first, last = page * MAX_LINES, (page + 1) * MAX_LINES
    bit = sum(len(cell) for group in groups[:first] for cell in group.cells)
    column = 16 + digit * max(len(" ".join(group.cells)) for group in groups[first:last])
    picture = Picture()
    for line, group in enumerate(groups[first:last]):
        x, y, ink = 4.0, 19 * line, style.INK if group.active else style.GREY
        edge = style.ORANGE if group.address == chosen else "none"
        picture.add(Box(0, y, column - 8, 18, style.PALE_BLUE if group.active else "none", edge, 2))
        for k, cell in enumerate(group.cells):
            if new := k in changed.get(group.address, ()):
                picture.add(Box(x - 2, y, digit * len(cell) + 4, 18, style.ORANGE))
            for value in cell:
                picture.add(Text(x + digit / 2, y + 9, value, 14, style.INK if new else ink))
                outline, name = Box(x, y, digit, 18), f"bit {bit}"
                picture.spots.append(Spot(outline, group.address, name, f"{name}: {value}"))
                x, bit = x + digit, bit + 1
            x += digit
        picture.paste(label(shortened(group.caption, 30), 14, ink), column, y - 1)
    if len(groups) > MAX_LINES:
        note = f"Lines {first + 1} to {min(last, len(groups))} of {len(groups):,}"
        return stacked(label(note), picture, gap=2)
    return picture


def pass_table(rows: list[list[str]], nodes: list[int], done: int) -> Picture:
    """A cyclic graph's values: a row for each node and a column for each pass so far."""
    shown, nodes = range(max(0, done - MAX_PASSES + 1), done + 1), nodes[-MAX_LINES:]
    width = max(30, 12 + max(text_width(rows[k][node]) for k in shown for node in nodes))
    picture = Picture(50 + width * min(len(rows), MAX_PASSES), 22 * (len(nodes) + 1))
    picture.add(Box(50 + width * (len(shown) - 1), 0, width, picture.height, style.PALE_BLUE))
    for line, node in enumerate(nodes, 1):
        picture.add(Text(22, 11 + 22 * line, str(node), colour=style.GREY))
        picture.spots.append(Spot(Box(0, 22 * line, 44, 22), node, name=f"node {node}"))
    picture.add(Text(22, 11, "pass", colour=style.GREY))
    for column, k in enumerate(shown):
        x = 50 + width * (column + 0.5)
        picture.add(Text(x, 11, str(k), colour=style.GREY))
        for line, node in enumerate(nodes, 1):
            moved = k > 0 and rows[k][node] != rows[k - 1][node]
            picture.add(Text(x, 11 + 22 * line, rows[k][node], bold=moved))
    return stacked(picture, label("Bold: changed in that pass"), gap=2)
