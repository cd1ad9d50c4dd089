"""A program as a truth table, a table of classes, a lawn or a tape shows it."""

from __future__ import annotations

from itertools import islice

import numpy as np

from cgplib.display import style
from cgplib.display.shapes import Box, Picture, Text, Wire, label, shortened, stacked, text_width
from cgplib.problems import Problem
from cgplib.problems.circuits import TruthTable
from cgplib.problems.labelled_data import Classification
from cgplib.problems.lawn_and_tape import Square, Walk, hiff_score
from cgplib.program import Program

MAX_ROWS, MAX_COLUMNS, MAX_CLASSES = 32, 16, 12  # of a table that is written out
MAX_STEPS, MAX_SQUARES = 300, 1024  # of a path, and of a lawn or tape


def problem_picture(problem: Problem, program: Program) -> Picture:
    if isinstance(problem, TruthTable):
        return _truth_table(problem, program)
    if isinstance(problem, Classification):
        return _confusion(problem, program)
    if isinstance(problem, Walk):
        return tape_picture(problem.tape(program)) if problem.is_tape else _lawn(problem, program)
    return label(f"Error {problem.error(program):.6g}", 18, style.INK)


def _truth_table(problem: TruthTable, program: Program) -> Picture:
    """A column for each row of the table. In a long table, a cell stands for several rows."""
    got, interface = program(problem.inputs), problem.interface
    wrong = (got != problem.outputs) & problem.care
    written = len(got) <= MAX_ROWS and len(interface.inputs) <= MAX_COLUMNS
    inputs, outputs = interface.inputs * written, interface.outputs[:MAX_COLUMNS]
    names = [shortened(name, 14) for name in inputs + outputs]
    left, cell = max(map(text_width, names)) + 8, 21
    picture, y = Picture(left + cell * (len(got) if written else 24)), 0.0
    for k, name in enumerate(names):
        output = k - len(inputs)
        y += 6 * (output == 0)
        picture.add(Text(left - 8, y + cell / 2, name, anchor="end", bold=output >= 0))
        if written:
            for row, bit in enumerate(problem.inputs[:, k] if output < 0 else got[:, output]):
                x, bad = left + row * cell, output >= 0 and wrong[row, output]
                ink = style.WHITE if bad else style.GREY if output < 0 else style.INK
                if output >= 0:
                    fill = style.PALE_BLUE if problem.care[row, output] else style.WHITE
                    picture.add(Box(x + 1, y + 1, cell - 2, cell - 2, style.RED if bad else fill))
                picture.add(
                    Text(x + cell / 2, y + cell / 2, str(int(bit)), 14, ink, bold=bool(bad))
                )
        else:
            parts = np.array_split(wrong[:, output], min(len(got), 256))
            width = 24 * cell / len(parts)
            picture.add(Box(left, y + 1, 24 * cell, cell * 2 - 2, style.PALE_BLUE))
            bad_parts = (n for n, part in enumerate(parts) if part.any())
            picture.add(
                *(Box(left + n * width, y + 1, width, cell * 2 - 2, style.RED) for n in bad_parts)
            )
            y += cell
        y += cell
    picture.height = y
    summary = f"{wrong.sum():,} of {problem.care.sum():,} output bits wrong"
    summary += " (dark)" * bool(wrong.any()) + "" if written else ", rows from left to right"
    return stacked(picture, label(summary), gap=4)


def _confusion(problem: Classification, program: Program) -> Picture:
    count = len(problem.classes)
    predicted = np.searchsorted(problem.classes, problem.predict(program, problem.X))
    shown = min(count, MAX_CLASSES)
    within = (problem.y < shown) & (predicted < shown)
    pairs = problem.y[within] * shown + predicted[within]
    counts = np.bincount(pairs, minlength=shown**2).reshape(shown, shown)
    names = [shortened(str(name), 10) for name in problem.classes[:shown]]
    width = max(64, *(text_width(name) + 6 for name in names))
    picture = Picture(width * (shown + 1), 44 + 44 * shown)
    picture.add(Text(width * (1 + shown / 2), 9, "predicted", colour=style.GREY))
    picture.add(Text(width / 2, 32, "actual", colour=style.GREY))
    for k, name in enumerate(names):
        picture.add(Text(width * (k + 1.5), 32, name), Text(width / 2, 66 + 44 * k, name))
    for (actual, guess), rows in np.ndenumerate(counts):
        fill = style.PALE_BLUE if actual == guess else style.RED if rows else style.PALE_GREY
        x, y, ink = (
            width * (guess + 1),
            44 * (actual + 1),
            style.WHITE if fill == style.RED else style.INK,
        )
        picture.add(Box(x + 1, y + 1, width - 2, 42, fill))
        picture.add(Text(x + width / 2, y + 22, f"{rows:,}", 17, ink))
    summary = f"{np.mean(predicted == problem.y):.1%} of training rows right"
    summary += f"; {shown} of {count} classes drawn" * (shown < count)
    return stacked(picture, label(summary), gap=4)


def _first_steps(problem: Walk, program: Program) -> list[tuple[str, Square]]:
    """Moves and jumps, up to the one that finishes the lawn."""
    # Nodes over the constant alone take no step, so a walk could spend for ever between two.
    idle = {2: 1}
    for slot, function, operands in program.steps():
        if function.name != "frog" and all(operand in idle for operand in operands):
            idle[slot] = 1 + sum(idle[operand] for operand in operands)
    if any(idle.get(slot, 0) > MAX_STEPS for slot in program.active()):
        return []
    steps, mown = [], set()
    for action, square in islice(problem.walk(program), 4 * MAX_STEPS):
        if action != "turn":
            steps.append((action, square))
        if action == "move" or (action == "frog" and problem.frog_mows):
            mown.add(square)
        if len(steps) == MAX_STEPS or len(mown) == problem.shape[0] * problem.shape[1]:
            break
    return steps


def _lawn(problem: Walk, program: Program) -> Picture:
    """North is to the right, so that a long lawn lies along the page."""
    visits, cell = problem.visits(program), 34
    across, along = visits.shape
    summary = f"{np.count_nonzero(visits):,} of {visits.size:,} squares mown"
    if visits.size > MAX_SQUARES:
        return label(summary, 18, style.INK)
    picture = Picture(along * cell, across * cell)
    for (x, y), count in np.ndenumerate(visits):
        fill = style.PALE_GREY if count else style.GREEN
        picture.add(Box(y * cell + 1, x * cell + 1, cell - 2, cell - 2, fill))
    steps = _first_steps(problem, program)
    squares = [problem.start, *(square for _, square in steps)]
    middle = {(x, y): ((y + 0.5) * cell, (x + 0.5) * cell) for x, y in squares}
    legs = zip((action for action, _ in steps), squares, squares[1:], strict=False)
    for action, here, there in sorted(set(legs)):
        (ax, ay), (bx, by) = middle[here], middle[there]
        if action == "frog":
            colour = style.RED if len(steps) < 32 else style.FAINT  # many would hide the rest
            picture.add(Wire([(ax, ay), (bx, by)], colour, 0.8, dashed=True))
        else:  # in two halves, which part where the lawn wraps around
            dx, dy = (
                d / 2 if abs(d) <= cell else -np.sign(d) * cell / 2 for d in (bx - ax, by - ay)
            )
            halves = [(ax, ay), (ax + dx, ay + dy)], [(bx - dx, by - dy), (bx, by)]
            picture.add(*(Wire(half, style.BLUE, 4) for half in halves))
    for order, square in enumerate(dict.fromkeys(squares)):
        (x, y), (fill, ink) = middle[square], (style.WHITE, style.INK)[:: 1 if order else -1]
        picture.add(Box(x - 11, y - 9, 22, 18, fill, radius=9), Text(x, y, str(order), 11, ink))
    key = "In order of first visit; jumps dashed"
    if len(steps) == MAX_STEPS:
        key += f"; first {MAX_STEPS} steps"
    return stacked(picture, label(summary), label(key, 12), gap=2)


def tape_picture(tape: str) -> Picture:
    """A string of 0, 1 and - (blank), under the tree of blocks that H-IFF scores."""
    bits, best = len(tape), hiff_score("0" * len(tape))
    summary = label(f"H-IFF score {hiff_score(tape):,} of {best:,}")
    if bits > MAX_SQUARES:
        return summary
    cell, levels = min(34.0, 640 / bits), bits.bit_length()
    picture = Picture(bits * cell + 44, 28 * levels + 34)
    for level in range(levels):
        size, y, total = bits >> level, 28 * level, 0
        gap = min(1.5, size * cell / 8)
        picture.add(Box(0, y + 1, bits * cell, 24, style.PALE_GREY))
        for start in range(0, bits, size):
            scores = tape[start : start + size] in ("0" * size, "1" * size)
            total += size * scores
            box = Box(start * cell + gap, y + 1, size * cell - 2 * gap, 24, edge=style.FAINT)
            if scores:
                picture.add(box._replace(fill=style.BLUE, edge="none"))
            if size * cell >= text_width(str(size)) + 6:
                ink, score = (style.WHITE, size) if scores else (style.GREY, 0)
                picture.add(Text((start + size / 2) * cell, y + 13, str(score), 14, ink))
                picture.add(*[box] * (not scores))
        picture.add(Text(picture.width, y + 13, str(total), anchor="end"))
    y = 28 * levels + 4
    for k, bit in enumerate(tape):
        fill = {"1": style.INK, "0": style.WHITE, "-": style.FAINT}[bit]
        picture.add(Box(k * cell, y, cell, 28, fill, style.GREY if cell > 4 else "none"))
        if cell >= 10:
            picture.add(
                Text((k + 0.5) * cell, y + 14, bit, 14, style.WHITE if bit == "1" else style.INK)
            )
    return stacked(picture, summary, gap=4)
