"""A CSV or TSV file as people save it: finds the separator, the header and the rows of data."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cgplib import checks

SEPARATORS = "\t;|, "  # of two that fit equally well, the earlier is the less likely inside a cell
SAMPLE = 200  # rows that the layout is judged by
_NUMERIC = re.compile(r"[-+−(]?[$€£¥]?[.,]?\d")
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)
_REMARKS = re.compile(r"remarks?|comments?|notes", re.IGNORECASE)
MISSING = {"", "-", "--", "–", "—", "?", ".", "na", "n/a", "nan", "null", "#n/a", "<na>"}


class FileError(ValueError):
    """A fault in a user's file."""

    def __init__(self, path: Path, line: int | None, cause: str) -> None:
        super().__init__(f"{path}{f', line {line}' if line else ''}: {cause}")


def text_lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            if "\ufffd" in line or "\0" in line:
                raise FileError(path, number, "this is not UTF-8 text; save the file as UTF-8")
            yield line


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def numeric(self) -> set[int]:
        return {k for k, cell in enumerate(self.cells) if _NUMERIC.match(cell)}


@dataclass(frozen=True)
class Cells:
    path: Path
    separator: str
    columns: dict[str, np.ndarray]  # of text
    lines: np.ndarray  # where each row stands in the file
    notes: list[str]  # what was skipped or assumed

    def error(self, row: int, cause: str) -> FileError:
        return FileError(self.path, int(self.lines[row]), cause)

    def named(self, names: str | Iterable[str]) -> list[str]:
        """The columns that these names mean, in any letter case. A name may be a comma list."""
        loosely = {_loose(name): name for name in self.columns}
        found = []
        for given in [names] if isinstance(names, str) else names:
            for part in [given] if _loose(given) in loosely else given.split(","):
                found.append(part if part in self.columns else loosely.get(_loose(part), part))
                try:
                    if found[-1] not in self.columns:
                        checks.one_of("column", found[-1], self.columns)
                except ValueError as error:
                    raise FileError(self.path, None, str(error)) from None
        return list(dict.fromkeys(found))


def _loose(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name).strip().casefold()


def read_cells(path: str | Path, target: str | Iterable[str] = ()) -> Cells:
    """Knowing the target's name helps to tell the header from a title."""
    path, notes = Path(path), []
    separator = _separator(path)
    rows = _rows(path, text_lines(path), separator)
    sample = list(islice(rows, SAMPLE))
    header, first = _header(
        sample, set(map(_loose, [target] if isinstance(target, str) else target))
    )
    if first == len(sample):
        raise FileError(path, None, "there are no rows of data")
    skipped = [row.line for row in sample[:first] if row is not header]
    if header is None:
        header = Row(0, [f"column{k + 1}" for k in range(len(sample[first].cells))])
        notes.append(f"There is no header, so the columns are column1 to {header.cells[-1]}.")
    body = _body(path, chain(sample[first:], rows), header, skipped)
    # Blocks of NumPy strings take a third of the memory of Python's.
    blocks, lines = [], []
    while block := list(islice(body, 10_000)):
        blocks.append([np.array(c, "T") for c in zip(*(row.cells for row in block), strict=True)])
        lines.append(np.array([row.line for row in block]))
    if not blocks:
        raise FileError(path, None, "there are no rows of data")
    if skipped:
        listed = ", ".join(map(str, skipped[:10])) + ", ..." * (len(skipped) > 10)
        notes.append(f"Skipped as titles, comments or totals: line {listed}.")
    columns = {}
    for k, name in enumerate(header.cells):
        column = np.concatenate([block.pop(0) for block in blocks])
        if (column == "").all():
            notes += [f"Left out {name!r}, which is empty."] * bool(name)
        elif k == 0 and not name:
            notes.append("Left out the first column, which has no name, as row labels.")
        elif _REMARKS.fullmatch(name) and not any(map(_NUMERIC.match, column[:SAMPLE].tolist())):
            notes.append(f"Left out {name!r}, which holds remarks.")
        elif name in columns:
            raise FileError(path, header.line, f"two columns are named {name!r}; rename one")
        else:
            columns[name or f"column{k + 1}"] = column
    if len(columns) < 2:
        raise FileError(path, None, "at least two columns are needed: an input and a target")
    return Cells(path, separator, columns, np.concatenate(lines), notes)


def _rows(path: Path, lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that are not empty."""
    lines = map(str.strip, lines) if separator == " " else lines
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            if any(cells := list(map(str.strip, cells))):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise FileError(path, line, "a cell is too long; is a quotation mark left open?") from None


def _separator(path: Path) -> str:
    """The one that gives the most rows the same number of cells."""
    lines = list(islice(filter(str.strip, text_lines(path)), SAMPLE))

    def fit(separator: str) -> float:
        try:
            widths = Counter(len(row.cells) for row in _rows(path, lines, separator))
        except FileError:
            return 0
        rows = max((count for width, count in widths.items() if width > 1), default=0)
        return rows / 2 if separator == " " else rows  # spaces also part the words of titles

    return max(SEPARATORS, key=fit)


def _header(sample: list[Row], targets: set[str]) -> tuple[Row | None, int]:
    """The header, if there is one, and the position of the first row of data."""
    if len(sample) < 2:
        return None, len(sample)
    later = sample[len(sample) // 2 :]
    counts = Counter(k for row in later for k in row.numeric)
    numeric = {k for k, count in counts.items() if 2 * count > len(later)}
    width = sorted(row.filled for row in later)[len(later) // 2]

    def is_data(row: Row) -> bool:
        blank = {k for k, cell in enumerate(row.cells) if cell.lower() in MISSING}
        numbered = len(row.cells) > 2 and row.cells == list(map(str, range(len(row.cells))))
        has_values = any(row.cells[k].strip("-") for k in numeric if k < len(row.cells))
        return has_values and numeric <= row.numeric | blank and not numbered

    if not numeric:  # a table of words: only its width tells the header from a title
        at = next(k for k, row in enumerate(sample) if row.filled + (not row.cells[0]) >= width)
        return sample[at], at + 1
    first = next((k for k, row in enumerate(sample) if is_data(row) and row.filled > 1), 1)

    def likeness(at: int) -> tuple:
        """Of rows that are equally like a header, the first after the last empty line wins."""
        row = sample[at]
        names_target = not targets.isdisjoint(map(_loose, row.cells))
        fits = len(row.cells) == len(sample[first].cells)
        return min(row.filled, width), names_target, not row.numeric, fits, row.line - at

    at = max(range(first), key=likeness, default=0)
    header = sample[at]
    if not first or 2 * header.filled <= width - (not header.cells[0]):
        return None, first
    header.cells[0] = header.cells[0].removeprefix("# ")  # as numpy.savetxt writes it
    has_units = at + 1 < first and not sample[at + 1].numeric
    return header, at + 1 + has_units


def _body(path: Path, rows: Iterable[Row], header: Row, skipped: list[int]) -> Iterator[Row]:
    """The rows of data, each as wide as the header. The lines of other rows go to `skipped`."""
    width = len(header.cells)
    named = max(k + 1 for k, name in enumerate(header.cells) if name)
    labels, held = set(), []  # a remark or total is held back, to see if data follows
    for row in rows:
        line, cells = row
        comment = cells[0].startswith(("# ", "//")) or (cells[0][:1] == "#" and len(cells) < named)
        if comment or cells == header.cells or cells[0].lower().startswith("subtotal"):
            skipped.append(line)
            continue
        label = cells[0] or next(filter(None, cells))
        if _SUMMARY.fullmatch(label):
            aside = label not in labels
            labels.add(label)
        else:
            aside = not any(cells[1:]) and not _NUMERIC.match(label)
        held.append(row)
        while held and not aside:
            line, cells = held.pop(0)
            if len(cells) < named or any(cells[width:]):
                raise FileError(path, line, f"expected {named} cells, but found {len(cells)}")
            yield Row(line, cells if len(cells) == width else (cells + [""] * width)[:width])
    skipped += [row.line for row in held]
