"""Truth tables in any format, and among them those with a column for each signal or bus."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from cgplib.io.cells import Cells, read_cells
from cgplib.io.cubes import FREE, OFF, ON, UNKNOWN, Cubes, check_size
from cgplib.io.header import bit_names
from cgplib.io.pla import listed_cubes
from cgplib.io.rows import BLANKS, BUS, SAMPLE
from cgplib.io.source import Source
from cgplib.problems.circuits import ALL_GATES, MAX_INPUTS, TruthTable

_SYMBOLS = {
    OFF: re.compile(r"0([.,]0*)?(e[-+]?0+)?|f(alse)?", re.IGNORECASE),
    ON: re.compile(r"1([.,]0*)?(e[-+]?0+)?|t(rue)?", re.IGNORECASE),
    FREE: re.compile(r"[-–x?*]?", re.IGNORECASE),
}


def read_truth_table(
    path: str | Path,
    target: str | Iterable[str] = (),
    functions: Iterable = ALL_GATES,
    *,
    verbose: bool = True,
    **options: Any,
) -> TruthTable:
    """The problem in a file, as `cgplib solve` reads it. `target` names a table's output columns.

    The options are the command's: `sheet`, `encoding`, `header` and `drop`.
    Whatever was skipped or assumed is printed, unless `verbose` is false.
    """
    source = Source(Path(path), **options)
    if source.kind == "table":
        problem = column_cubes(read_cells(source, target), target).problem(functions)
    else:
        problem = listed_cubes(source, target).problem(functions)
    for note in source.notes if verbose else []:
        print(note)
    return problem


def _signals(name: str, column: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The names of a column's signals, of which a bus has several, and a column of symbols each."""
    bus = BUS.fullmatch(name)
    if not bus and (column[0] == "0" or column[0] == "1"):  # the quick way
        ones = column == "1"
        if (ones | (column == "0")).all():
            return [name], ones[:, None].astype(np.uint8)
    cells = column.tolist()
    words = {cell: k for k, cell in enumerate(dict.fromkeys(cells))}
    width = max(map(len, words))
    if not bus and width > 1:  # 01 is no number, so words of bits are a bus even if not so named
        of_bits = all(re.fullmatch(f"[01xX-]{{{width}}}|[xX-]?", word) for word in words)
        if of_bits and any(re.match("0[01]|[01]+[xX-]", word) for word in words):
            bus = BUS.fullmatch(f"{name}[{width - 1}..0]")
    names = bit_names(bus) if bus else [name]
    # A spreadsheet drops leading zeros.
    padded = width == len(names) and not any(re.fullmatch("0.+|.*[^01].*", w) for w in words)
    spelt = [_bits(word, len(names), padded) if len(names) > 1 else [word] for word in words]
    meanings = {bit: _symbol(bit) for bit in set().union(*spelt)}
    table = np.array([[meanings[bit] for bit in bits] for bits in spelt], np.uint8)
    return names, table[[words[cell] for cell in cells]]


def _symbol(cell: str) -> int:
    return next((symbol for symbol, form in _SYMBOLS.items() if form.fullmatch(cell)), UNKNOWN)


def _bits(word: str, width: int, padded: bool) -> list[str]:
    """As in Logisim, a word with a digit for every four bits is hexadecimal."""
    if len(word) == width or (padded and word):
        return list(word.zfill(width))
    if _symbol(word) == FREE:
        return [word] * width
    if len(word) == (width + 3) // 4 and re.fullmatch("[0-9a-fA-FxX-]+", word):
        bits = "".join("----" if digit in "xX-" else f"{int(digit, 16):04b}" for digit in word)
        if "1" not in bits[:-width]:
            return list(bits[-width:])
    return ["wrong"] * width


def _signal_columns(cells: Cells) -> dict[str, np.ndarray]:
    """All the columns, but for a first one that numbers the rows as the next ones do in binary."""
    (_, first), *rest = cells.columns.items()
    bits = (len(first) - 1).bit_length()
    if 1 < bits < len(rest) and first[2] == "2":
        rows = np.arange(len(first))
        spelt = (rows >> np.arange(bits)[::-1, None] & 1).astype("T")
        if (first == rows.astype("T")).all() and (spelt == [c for _, c in rest[:bits]]).all():
            return dict(rest)
    return cells.columns


def holds_bits(cells: Cells) -> bool:
    """Whether this is a truth table, though perhaps one with a slip in it."""
    columns = list(_signal_columns(cells).items())
    if cells.outputs and any(map(BUS.fullmatch, cells.columns)):
        return True
    if cells.separator == BLANKS:  # bits before a bar settle it, whatever follows
        columns = [(name, column) for name, column in columns if name not in cells.outputs]
    for rows in (SAMPLE, None):  # the first few rows settle it for most data
        slips = 0
        for name, column in columns:
            slips += (_signals(name, column[:rows])[1] == UNKNOWN).any(axis=1).sum()
            if slips > 1:
                return False
    return True


def column_cubes(cells: Cells, target: str | Iterable[str]) -> Cubes:
    columns = _signal_columns(cells)
    for name in cells.columns.keys() - columns.keys():
        cells.notes.append(f"Left out {name!r}, which only numbers the rows.")
    signals = {name: _signals(name, column) for name, column in columns.items()}
    for name, (names, symbols) in signals.items():
        _check_cells(cells, name, (symbols == UNKNOWN).any(axis=1), len(names))
    outputs = cells.named(target) if target else cells.outputs or _last_columns(cells, signals)
    taken = {*outputs, *cells.outputs}  # an output that is not wanted does not become an input
    inputs = [name for name in columns if name not in taken]
    if not inputs or not set(outputs) <= set(columns):
        raise cells.source.error("the targets must be columns of bits, and leave an input")
    for name in inputs:
        _check_cells(cells, name, columns[name] == "", len(signals[name][0]))
    sides = inputs, outputs
    given, wanted = (np.hstack([signals[name][1] for name in side]) for side in sides)
    check_size(cells.source, None, given.shape[1], wanted.shape[1])
    left, right = ([bit for name in side for bit in signals[name][0]] for side in sides)
    return Cubes(cells.source, given, wanted, cells.lines, left, right)


def _check_cells(cells: Cells, name: str, wrong: np.ndarray, width: int) -> None:
    for row in np.flatnonzero(wrong)[:1]:
        expected = f"{width} bits" if width > 1 else "0, 1 or -"
        found = cells.columns[name][row][:40]
        raise cells.error(row, f"expected {expected} in column {name!r}, not {found!r}")


def _last_columns(cells: Cells, signals: dict[str, tuple[list[str], np.ndarray]]) -> list[str]:
    """The outputs of a table that does not mark them, if only one choice makes sense."""
    names, table = list(signals), np.hstack([symbols for _, symbols in signals.values()])
    starts = np.cumsum([0, *(len(bits) for bits, _ in signals.values())]).tolist()
    rows = np.unique(np.ascontiguousarray(table).view(f"V{table.shape[1]}")).view(np.uint8)
    rows = rows.reshape(-1, table.shape[1])
    count = max(1, (len(rows) - 1).bit_length())
    numbers = rows[:, :count]  # in order, so equal ones are neighbours
    numbered = (numbers[1:] != numbers[:-1]).any(axis=1).all() and (numbers < FREE).all()
    # A next column that is mostly free, where the last is not, may as well be an input.
    free = (rows[:, count : count + 1] == FREE) & (rows[:, -1:] != FREE)
    if numbered and count in starts[:-1] and free.mean() < 0.5:
        outputs = names[starts.index(count) :]
    else:
        outputs, split = names[-1:], starts[-3]
        *stems, last = (name.rstrip("0123456789[]") for name in names)
        if len(names) > 2 and (len(set(stems)) > 1 or last in stems):  # unlike x0, x1, x2, y
            two = Cubes(cells.source, table[:, :split], table[:, split:], cells.lines)
            if split >= MAX_INPUTS or not two.clashes().any():
                cause = "it is unclear which columns are outputs; name them with --target"
                raise cells.source.error(f"{cause}, or put an empty column before them")
    listed = ", ".join(map(repr, outputs))
    cells.notes.append(f"Took {listed} as output; --target chooses otherwise.")
    return outputs
