"""Truth tables from .pla, .plu and CSV files. Each is read as cubes: rows with free inputs."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from cgplib.io.cells import Cells, FileError, read_cells, text_lines
from cgplib.problems.circuits import ALL_GATES, MAX_INPUTS, TruthTable, all_rows, truth_table

MAX_BITS = 2**28  # of a complete table's outputs
OFF, ON, FREE, SILENT, UNKNOWN = range(5)
_PLA_SYMBOLS = dict(zip("01-~243", (OFF, ON, FREE, SILENT, FREE, ON, SILENT), strict=True))
_CSV_SYMBOLS = {
    OFF: re.compile(r"0([.,]0*)?(e[-+]?0+)?|f(alse)?", re.IGNORECASE),
    ON: re.compile(r"1([.,]0*)?(e[-+]?0+)?|t(rue)?", re.IGNORECASE),
    FREE: re.compile(r"[-–x?*]?", re.IGNORECASE),
}
_KEYWORDS = ("i", "o", "ilb", "ob", "p", "t", "type", "model", "name")


@dataclass(frozen=True)
class Cubes:
    path: Path
    inputs: np.ndarray  # (cubes, inputs) of OFF, ON or FREE
    outputs: np.ndarray  # (cubes, outputs), which may also be SILENT
    lines: np.ndarray
    input_names: list[str] | None = None
    output_names: list[str] | None = None
    type: str = "fr"  # which output symbols speak, in espresso's terms: f ON, d FREE, r OFF

    def problem(self, functions: Iterable = ALL_GATES) -> TruthTable:
        on = self._rows_marked(ON)
        care = np.ones_like(on)
        if "r" in self.type:
            off = self._rows_marked(OFF)
            self._check_agree(on & off)
            care = on | off
        if "d" in self.type:
            care &= ~self._rows_marked(FREE)
        if not (kept := care.any(axis=1)).any():
            raise FileError(self.path, None, "no row gives any output a value")
        return truth_table(
            all_rows(self.inputs.shape[1])[kept],
            (on & care)[kept],
            functions,
            care=care[kept],
            input_names=self.input_names,
            output_names=self.output_names,
            name=self.path.stem,
        )

    def _rows_marked(self, symbol: int) -> np.ndarray:
        """For each row and output of the complete table, whether a cube gives it this symbol."""
        marks = self.outputs == symbol
        table = np.zeros((2,) * self.inputs.shape[1] + marks.shape[1:], bool)  # an axis per input
        single = (self.inputs != FREE).all(axis=1)
        np.logical_or.at(table, tuple(self.inputs[single].T), marks[single])
        for cube in np.flatnonzero(~single & marks.any(axis=1)):
            rows = tuple(slice(None) if bit == FREE else bit for bit in self.inputs[cube].tolist())
            table[(*rows, marks[cube])] = True
        return table.reshape(-1, marks.shape[1])

    def _check_agree(self, clashes: np.ndarray) -> None:
        if clashes.any():
            row, output = divmod(int(clashes.argmax()), clashes.shape[1])
            bits = np.unravel_index(row, (2,) * self.inputs.shape[1])
            holds = ((self.inputs == bits) | (self.inputs == FREE)).all(axis=1)
            said, lines = self.outputs[holds, output], self.lines[holds]
            first, second = sorted(lines[said == symbol][0] for symbol in (OFF, ON))
            cause = f"the inputs {''.join(map(str, bits))} have another output on line {first}"
            raise FileError(self.path, second, cause)


def read_truth_table(
    path: str | Path, target: str | Iterable[str] = (), functions: Iterable = ALL_GATES
) -> TruthTable:
    """The problem in a .pla, .plu, CSV or TSV file. `target` names a CSV's output columns."""
    path = Path(path)
    if path.suffix.lower() not in READERS:
        return csv_cubes(read_cells(path, target), target).problem(functions)
    if target:
        raise FileError(path, None, "the file names its own outputs, so give no target")
    return READERS[path.suffix.lower()](Listing(path)).problem(functions)


def _check_size(path: Path, line: int | None, inputs: int, outputs: int) -> None:
    if inputs > MAX_INPUTS:
        raise FileError(path, line, f"{inputs:,} inputs are too many; the limit is {MAX_INPUTS}")
    if outputs > (most := min(MAX_BITS >> inputs, 100_000)):
        cause = f"{outputs:,} outputs are too many; with {inputs} inputs the limit is {most:,}"
        raise FileError(path, line, cause)


class Listing:
    """What .pla and .plu files share: keywords, comments, and numbered lines of words."""

    def __init__(self, path: Path) -> None:
        self.path, self.ended = path, False
        self.keywords: dict[str, tuple[int, list[str]]] = {}
        self.rows: list[tuple[int, str]] = []
        for line, text in enumerate(text_lines(path), 1):
            text = text.partition("#")[0].replace("|", " ").strip()
            if self.ended:
                if text.lower().startswith(("0", "1", "-", ".i ")):
                    raise FileError(path, line, "the table goes on after .e")
            elif text.startswith("."):
                self._keyword(line, *text.split())
            elif text and self.keywords:  # what stands above the first keyword is a title
                self.rows.append((line, text))
        self.inputs, self.outputs = self.number("i", 1), self.number("o", 1)
        _check_size(path, self.keywords["o"][0], self.inputs, self.outputs)
        if not self.rows:
            raise FileError(path, None, "the table has no rows")

    def _keyword(self, line: int, word: str, *values: str) -> None:
        keyword = word[1:].lower()
        self.ended = keyword in ("e", "end")
        if keyword not in _KEYWORDS and not self.ended:
            known = ", ".join(f".{keyword}" for keyword in (*_KEYWORDS, "e"))
            raise FileError(self.path, line, f"{word!r} is not supported; only {known} are")
        if self.keywords.setdefault(keyword, (line, list(values)))[1] != list(values):
            raise FileError(self.path, line, f"{word} is given twice")
        if keyword == "i":
            _check_size(self.path, line, self.number("i", 1), 1)

    def number(self, keyword: str, least: int) -> int:
        line, values = self.keywords.get(keyword, (None, []))
        if len(values) != 1 or not values[0].isdecimal() or not least <= float(values[0]) < 1e18:
            cause = f"expected .{keyword} and a whole number of at least {least}"
            raise FileError(self.path, line, cause)
        return int(values[0])

    def cubes(self, symbols: np.ndarray, lines: np.ndarray, count: int, type: str) -> Cubes:
        """`count` is what .p counts. It is often left stale, so it only tells a file cut short."""
        for keyword in {"p", "t"} & set(self.keywords):
            if count < (stated := self.number(keyword, 0)) and not self.ended:
                cause = f"the file ends after {count} of {stated} rows; if that is all, add .e"
                raise FileError(self.path, self.rows[-1][0], cause)
        names = []
        for keyword, wanted in (("ilb", self.inputs), ("ob", self.outputs)):
            line, given = self.keywords.get(keyword, (None, []))
            if line and len(given) != wanted:
                raise FileError(self.path, line, f"expected {wanted} names, not {len(given)}")
            names.append(given or None)
        inputs, outputs = np.hsplit(symbols, [self.inputs])
        return Cubes(self.path, inputs, outputs, lines, names[0], names[1], type)


def _pla_cubes(file: Listing) -> Cubes:
    line, given = file.keywords.get("type", (0, ["fd"]))
    if (type := " ".join(given).lower()) not in ("f", "fd", "fr", "fdr"):
        raise FileError(file.path, line, f"the type must be f, fd, fr or fdr, not {type!r}")
    width, symbols = file.inputs + file.outputs, bytearray()
    lines: list[int] = []
    for line, text in file.rows:  # a long cube may go on over several lines
        text, begun = "".join(text.split()), len(symbols) % width
        if wrong := text.strip("".join(_PLA_SYMBOLS)):
            raise FileError(file.path, line, f"expected 0, 1, - or ~, not {wrong[0]!r}")
        symbols += bytes(map(_PLA_SYMBOLS.__getitem__, text))
        lines += [line] * (-(-len(symbols) // width) - len(lines))
        if begun + len(text) > width and (begun or len(text) % width):
            culprit = lines[(len(symbols) - len(text)) // width]
            break
    else:
        culprit = lines[-1] if len(symbols) % width else 0
    if culprit:
        cause = f"expected {file.inputs} input and {file.outputs} output symbols"
        raise FileError(file.path, culprit, cause)
    table = np.frombuffer(symbols, np.uint8).reshape(-1, width)
    if (silent := (table[:, : file.inputs] == SILENT).any(axis=1)).any():
        raise FileError(file.path, lines[silent.argmax()], "an input must be 0, 1 or -")
    return file.cubes(table, np.array(lines), len(table), type)


def _plu_cubes(file: Listing) -> Cubes:
    width, numbers = file.inputs + file.outputs, []
    for line, text in file.rows:
        words = text.split()
        if len(words) != width or not all(
            w.isdecimal() and len(w) < 99 and int(w) < 2**64 for w in words
        ):
            raise FileError(file.path, line, f"expected {width} whole numbers of up to 64 bits")
        numbers.append([int(word) for word in words])
    packed = np.array(numbers, "<u8")
    # The file does not say how many rows a line holds, but the last input is 1 in its last row.
    height = max(1, int(packed[:, : file.inputs].max()).bit_length())
    bits = np.unpackbits(packed[:, :, None].view(np.uint8), axis=2, count=height, bitorder="little")
    lines = np.repeat([line for line, _ in file.rows], height)
    return file.cubes(bits.swapaxes(1, 2).reshape(-1, width), lines, len(packed), "fr")


READERS = {".pla": _pla_cubes, ".plu": _plu_cubes}


def _symbols(column: np.ndarray) -> np.ndarray:
    symbols = np.select([column == "0", column == "1"], [OFF, ON], UNKNOWN).astype(np.uint8)
    others = column[symbols == UNKNOWN].tolist()
    meanings = {
        cell: next((s for s, form in _CSV_SYMBOLS.items() if form.fullmatch(cell)), UNKNOWN)
        for cell in set(others)
    }
    symbols[symbols == UNKNOWN] = [meanings[cell] for cell in others]
    return symbols


def holds_bits(cells: Cells) -> bool:
    """Whether this is a truth table, though perhaps one with a slip in it."""
    return all(
        sum((_symbols(column[:rows]) == UNKNOWN).sum() for column in cells.columns.values()) <= 1
        for rows in (10, None)  # the first few rows settle it for most data
    )


def csv_cubes(cells: Cells, target: str | Iterable[str]) -> Cubes:
    names = list(cells.columns)
    table = np.column_stack([_symbols(column) for column in cells.columns.values()])
    outputs = cells.named(target) if target else names[_input_count(table) :]
    position = {name: k for k, name in enumerate(names)}
    wanted = [position[name] for name in outputs]
    is_output = np.isin(range(len(names)), wanted)
    if is_output.all():
        raise FileError(cells.path, None, "every column is a target, which leaves no input")
    _check_size(cells.path, None, len(names) - len(outputs), len(outputs))
    blank = np.column_stack([column == "" for column in cells.columns.values()])
    for row, k in np.argwhere((table == UNKNOWN) | (blank & ~is_output))[:1]:
        found = cells.columns[names[k]][row][:40]
        raise cells.error(row, f"expected 0, 1 or - in column {names[k]!r}, not {found!r}")
    inputs = list(compress(names, ~is_output))
    return Cubes(cells.path, table[:, ~is_output], table[:, wanted], cells.lines, inputs, outputs)


def _input_count(table: np.ndarray) -> int:
    """The fewest columns, from the left, that number the rows; failing that, all but the last."""
    rows = np.unique(np.ascontiguousarray(table).view(f"V{table.shape[1]}")).view(np.uint8)
    rows = rows.reshape(-1, table.shape[1])
    count = max(1, (len(rows) - 1).bit_length())
    numbers = rows[:, :count]  # in order, so equal ones are neighbours
    distinct = (numbers[1:] != numbers[:-1]).any(axis=1).all() and (numbers < FREE).all()
    return count if distinct and count < table.shape[1] else table.shape[1] - 1
