"""The lines of a text file, split into cells at whatever parts its columns."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from cgplib.io.source import FileError, Source

SEPARATORS = "\t;|, "  # of two that fit equally well, the earlier is the less likely inside a cell
SAMPLE = 200  # rows that the layout is judged by
BLANKS, GAPS = " ", "  "  # any run of blanks and tabs; any but a single blank
NUMERIC = re.compile(r"[-+−(]?[$€£¥]?[.,]?\d")
BUS = re.compile(r"(.*)\[(\d{1,5})(?:\.\.|:)(\d{1,5})\]")  # n[2..0]
_RULE = re.compile(r"(?=.*[-~=_─━═]{3})[-~=_+:|\s─-╿]+")
_NUMBERS = re.compile(r"([-+\d.?e]+ +)+[-+\d.?e]+", re.IGNORECASE)
_GAP = re.compile(".*  .*")
_BITS = re.compile(r"([01xtf-]+\s+)+[01xtf-]+", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def numeric(self) -> set[int]:
        return {k for k, cell in enumerate(self.cells) if NUMERIC.match(cell)}

    @property
    def marked(self) -> bool:
        """Whether it begins as a comment does."""
        return self.cells[0].startswith(("# ", "//"))


def split(source: Source, lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that are neither empty nor a rule."""
    if separator in (BLANKS, GAPS):
        lines = (_spaced(line, separator) for line in lines)
    delimiter = "\t" if separator == GAPS else separator
    reader = csv.reader(chain(lines, [""]), delimiter=delimiter, skipinitialspace=True)
    line = last = 1
    try:
        for cells in reader:
            last, line = line, reader.line_num + 1
            if any(cells := list(map(str.strip, cells))):
                if cells[0] == "#" and separator == BLANKS and cells[1:2] != ["|"]:
                    cells[:2] = [" ".join(cells[:2])]
                if cells[0][:1].isalnum() or not _RULE.fullmatch(separator.join(cells)):
                    yield Row(last, cells)
    except csv.Error:
        raise source.error("a cell is too long; is a quotation mark left open?", line) from None
    if cells:  # it swallowed the empty line that we added
        raise source.error("a quotation mark is left open", last)


def _spaced(line: str, separator: str) -> str:
    """The line with one kind of mark between cells. A truth table's bar is a cell of its own."""
    line = line.replace("\t", "  ").replace("│", "|").replace("‖", "||").strip()
    if "|" in line and '"' not in line and not line.startswith("#"):
        line = re.sub(r"\|+", r"  \g<0>  ", line.partition("#")[0]).strip()
    return re.sub("  +", "\t", line) if separator == GAPS else line


def find_separator(source: Source) -> str:
    """The one that gives the most rows the same number of cells."""
    lines = filter(str.strip, source.lines())
    sample = list(islice((line for line in lines if not line.startswith(("# ", "#\n"))), SAMPLE))

    def fit(mark: str) -> float:  # blanks count for half, as they also part the words of titles
        return len(_fitting(source, sample, mark)) / (1 + (mark == BLANKS))

    bar_is_a_cell = re.search(r'([,;])"?\|"?\1', source.head)  # as in Logisim's CSV
    best = max(SEPARATORS.replace("|", "") if bar_is_a_cell else SEPARATORS, key=fit)
    not_a_title = re.compile(rf"\s*{NUMERIC.pattern}|.*([{best}\t]|  )").match
    table = list(filter(not_a_title, map(str.rstrip, sample)))
    return _lined_up(source, table, best) or best


def _lined_up(source: Source, table: list[str], mark: str) -> str | None:
    """BLANKS or GAPS, if those part the columns, and `mark` only some of them."""
    rows = _fitting(source, table, mark)
    if mark in "\t|" and _mostly(_BITS, rows):
        return BLANKS
    cells = [cell.strip() for line in table for cell in line.split(mark)]
    fits = {blanks: _fitting(source, table, blanks) for blanks in (BLANKS, GAPS)}
    for blanks, finer in sorted(fits.items(), key=lambda fit: -len(fit[1])):
        if not rows or len(finer) < len(rows) or _mostly(_NUMBERS, finer):
            continue
        # One blank may be inside a name, but not between two numbers.
        mends = len(finer) > len(rows) and (blanks == GAPS or any(map(_NUMBERS.fullmatch, cells)))
        has_buses = mark == "|" and any(map(BUS.match, rows[0].cells))
        padded = mark in "\t| " and (mends or _mostly(_GAP, rows))
        if padded or has_buses or _mostly(_NUMBERS, rows):
            return blanks
    return None


def _fitting(source: Source, lines: list[str], separator: str) -> list[Row]:
    """The rows that have the most usual number of cells."""
    rows: list[Row] = []
    with suppress(FileError):  # a sample may end inside a cell
        rows.extend(row for row in split(source, lines, separator) if len(row.cells) > 1)
    widths = Counter(len(row.cells) for row in rows)
    usual = max(widths, key=widths.__getitem__, default=0)
    return [row for row in rows if len(row.cells) == usual]


def _mostly(form: re.Pattern, rows: list[Row]) -> bool:
    return 2 * sum(any(map(form.fullmatch, row.cells)) for row in rows) > len(rows)
