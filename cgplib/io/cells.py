"""A table as people save it: its columns of text, without titles and totals."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from cgplib import checks
from cgplib.io.header import find_header, loose
from cgplib.io.rows import BUS, NUMERIC, SAMPLE, Row, find_separator, split
from cgplib.io.source import FileError, Source

_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)
_REMARKS = re.compile(r"remarks?|comments?|notes", re.IGNORECASE)


@dataclass(frozen=True)
class Cells:
    source: Source
    separator: str | None  # a workbook has none
    columns: dict[str, np.ndarray]  # of text
    lines: np.ndarray  # where each row stands in the file
    outputs: list[str]  # the columns after a bar or an empty column, if just one divides the table

    @property
    def notes(self) -> list[str]:
        return self.source.notes

    def error(self, row: int, cause: str) -> FileError:
        return self.source.error(cause, int(self.lines[row]))

    def named(self, names: str | Iterable[str]) -> list[str]:
        return _named(self.source, names, self.columns)


def _named(source: Source, names: str | Iterable[str], columns: Iterable[str]) -> list[str]:
    """The columns that these names mean, in any letter case. A name may be a comma list."""
    loosely = {loose(bus[1]): name for name in columns if (bus := BUS.fullmatch(name))}
    loosely |= {loose(name): name for name in columns}
    found = []
    for given in [names] if isinstance(names, str) else names:
        for part in [given] if loose(given) in loosely else given.split(","):
            found.append(part if part in columns else loosely.get(loose(part), part))
            try:
                if found[-1] not in columns:
                    checks.one_of("column", found[-1], columns)
            except ValueError as error:
                why = [note for note in source.notes if f"{part!r}".lower() in note.lower()]
                why += [note for note in source.notes if "--header" in note]
                raise source.error(" ".join([f"{error}{'.' * bool(why)}", *why])) from None
    return list(dict.fromkeys(found))


def read_cells(source: Source, target: str | Iterable[str] = ()) -> Cells:
    """Knowing the target's name helps to tell the header from a title."""
    if source.kind != "table":
        raise source.error("this is a truth table or a circuit, not data")
    if source.workbook:
        from cgplib.io.workbooks import sheet_rows  # not worth importing for a text file

        separator, rows = None, sheet_rows(source)
    else:
        separator = find_separator(source)
        rows = split(source, source.lines(), separator)
    sample = list(islice(rows, SAMPLE))
    if len(sample) < 2:
        raise source.error("there are no rows of data")
    header, first = find_header(source, sample, target)
    skipped = [row.line for row in sample[:first] if row is not header]
    body = _body(source, chain(sample[first:], rows), header, skipped)
    # Blocks of NumPy strings take a third of the memory of Python's.
    blocks, lines = [], []
    while block := list(islice(body, 10_000)):
        blocks.append([np.array(c, "T") for c in zip(*(row.cells for row in block), strict=True)])
        lines.append(np.array([row.line for row in block]))
    source.content = b""  # a large file is worth its memory no longer
    if not blocks:
        raise source.error("there are no rows of data")
    if skipped:
        listed = ", ".join(map(str, skipped[:10])) + ", ..." * (len(skipped) > 10)
        source.notes.append(f"Skipped as titles, comments or totals: line {listed}.")
    joined = (np.concatenate([block.pop(0) for block in blocks]) for _ in header.cells)
    columns, outputs = _columns(source, header, joined)
    return Cells(source, separator, columns, np.concatenate(lines), outputs)


def _columns(
    source: Source, header: Row, texts: Iterable[np.ndarray]
) -> tuple[dict[str, np.ndarray], list[str]]:
    """The columns worth keeping, and the names of those after the divider."""
    names = [name or f"column{k + 1}" for k, name in enumerate(header.cells)]
    dropped, notes = set(_named(source, source.drop or (), names)), source.notes
    columns: dict[str, np.ndarray] = {}
    dividers: dict[str, set[int]] = {"||": set(), "|": set()}  # how many columns stand before each
    for k, (given, name, column) in enumerate(zip(header.cells, names, texts, strict=True)):
        filled = int((column != "").sum())
        if column[0] in dividers and (column == column[0]).all():
            dividers[column[0]].add(len(columns))
        elif not filled and not (given and header.line):
            dividers["||"].add(len(columns))
        elif name in dropped:
            notes.append(f"Left out {name!r}, as --drop asks.")
        elif not filled:
            notes.append(f"Left out {name!r}, which is empty.")
        elif k == 0 and not given:
            notes.append("Left out the first column, which has no name, as row labels.")
        elif (_REMARKS.fullmatch(name) or not given and 2 * filled < len(column)) and not any(
            map(NUMERIC.match, column[:SAMPLE].tolist())
        ):
            notes.append(f"Left out {name!r}, which holds remarks.")
        elif name in columns:
            raise source.error(f"two columns are named {name!r}; rename one", header.line)
        else:
            columns[name] = column
    if len(columns) < 2:
        cause = "at least two columns are needed: an input and a target."
        raise source.error(" ".join([cause, *(note for note in notes if "Left out" in note)]))
    double, single = (places - {0, len(columns)} for places in dividers.values())
    places = double or single
    return columns, list(columns)[places.pop() :] if len(places) == 1 else []


def _body(source: Source, rows: Iterable[Row], header: Row, skipped: list[int]) -> Iterator[Row]:
    """The rows of data, each as wide as the header. The lines of other rows go to `skipped`."""
    width = len(header.cells)
    named = max(k + 1 for k, name in enumerate(header.cells) if name)
    labels, held = set(), []  # a remark or total is held back, to see if data follows
    for row in rows:
        line, cells = row
        comment = row.marked or (cells[0][:1] == "#" and len(cells) < named)
        if comment or cells == header.cells or cells[0].lower().startswith("subtotal"):
            skipped.append(line)
            continue
        label = cells[0] or next(filter(None, cells))
        if _SUMMARY.fullmatch(label):
            aside = label not in labels
            labels.add(label)
        else:
            aside = row.filled == 1 and not NUMERIC.match(label)
        held.append(row)
        while held and not aside:
            line, cells = held.pop(0)
            if len(cells) < named or any(cells[width:]):
                model = f"the header on line {header.line}" if header.line else "the first row"
                raise source.error(f"found {len(cells)} cells, but {model} has {named}", line)
            yield Row(line, cells if len(cells) == width else (cells + [""] * width)[:width])
    skipped += [row.line for row in held]
