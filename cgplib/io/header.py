"""Which row of a table names its columns, if any does."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import count

from cgplib.io.rows import BUS, Row
from cgplib.io.source import Source

MISSING = {"", "-", "--", "–", "—", "?", ".", "na", "n/a", "nan", "null", "#n/a", "<na>"}
BARS = {"|", "||"}
_TRUTH_WORDS = {"t", "f", "true", "false", "x"} | BARS | MISSING


def loose(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name).strip().casefold()


def find_header(source: Source, sample: list[Row], target: str | Iterable[str]) -> tuple[Row, int]:
    """The header, which has line 0 if we made it up, and the position of the first row of data."""
    targets = set(map(loose, [target] if isinstance(target, str) else target))
    for row in sample:
        _name_bus_columns(row, sample[-1])
    plain = [row for row in sample if not row.marked] or sample
    later = plain[len(plain) // 2 :]
    counts = Counter(k for row in later for k in row.numeric)
    numeric = {k for k, times in counts.items() if 2 * times > len(later)}
    width = sorted(row.filled for row in later)[len(later) // 2]

    def is_data(row: Row) -> bool:
        blank = {k for k, cell in enumerate(row.cells) if cell.lower() in MISSING}
        if row.numeric:  # then a truth table's x is no name
            blank |= {k for k, cell in enumerate(row.cells) if not cell.strip("xX-01")}
        numbered = len(row.cells) > 2 and row.cells == list(map(str, range(len(row.cells))))
        has_values = any(row.cells[k].strip("-") for k in numeric if k < len(row.cells))
        return has_values and numeric <= row.numeric | blank and row.filled > 1 and not numbered

    def likeness(at: int) -> tuple:
        """Of rows that are equally like a header, the first after the last empty line wins."""
        row = sample[at]
        names_target = not targets.isdisjoint(map(loose, row.cells))
        fits = len(row.cells) == len(sample[first].cells)
        full = min(row.filled, width)
        return full, names_target, not row.numeric, fits, not row.marked, row.line - at

    if numeric:
        first = next((k for k, row in enumerate(sample) if is_data(row)), 1)
        at = max(range(first), key=likeness, default=0)
        seems_one = first > 0 and 2 * sample[at].filled > width - (not sample[at].cells[0])
        seems_one &= not sample[at].marked or len(sample[at].cells) == len(sample[first].cells)
        at = at if seems_one else first
        seems_one = seems_one and not _all_recur(sample[at], sample[at + 1 :])  # as in 2, 4, more
    else:  # a table of words: only its width tells its first row from a title
        at = first = sample.index(next(r for r in plain if r.filled + (not r.cells[0]) >= width))
        seems_one = source.header is None and _names_words(source, sample[at], sample[at + 1 :])
    row = sample[at]
    if not (seems_one if source.header is None else source.header):
        numbers = count(1)
        names = [cell if cell in BARS else f"column{next(numbers)}" for cell in row.cells]
        note = f"There is no header, so the columns are column1 to column{next(numbers) - 1}"
        advice = f"; --header takes line {row.line} as one" * (source.header is None)
        source.notes.append(f"{note}{advice}.")
        return Row(0, names), at
    if source.header is None and row.numeric & numeric:
        source.notes.append(f"Took line {row.line} as the header; --no-header takes it as data.")
    row.cells[0] = row.cells[0].removeprefix("# ")  # as numpy.savetxt writes it
    bar = len(sample[-1].cells) - 2
    if row.cells[bar : bar + 1] == ["|"] == sample[-1].cells[bar:-1]:  # one output, as in "A XOR B"
        row.cells[bar + 1 :] = [" ".join(row.cells[bar + 1 :])]
    has_units = at + 1 < first and not sample[at + 1].numeric
    return row, at + 1 + has_units


def _all_recur(first: Row, rest: list[Row]) -> bool:
    """Whether each cell, not all of them numbers, stands again in its column, as labels do."""
    seen = {pair for row in rest if row.cells != first.cells for pair in enumerate(row.cells)}
    return len(first.numeric) < first.filled and seen.issuperset(enumerate(first.cells))


def _names_words(source: Source, first: Row, rest: list[Row]) -> bool:
    """Whether a table of words has a header: a name does not recur in its column, as labels do."""
    rows = [
        row.cells for row in rest if len(row.cells) == len(first.cells) and row.cells != first.cells
    ]
    columns = [set(column) - BARS for column in zip(*rows, strict=True)]
    if all(word.lower() in _TRUTH_WORDS for column in columns for word in column):
        return not _TRUTH_WORDS.issuperset(map(str.lower, first.cells))
    pairs = zip(first.cells, columns, strict=True)
    labelled = [(word, seen) for word, seen in pairs if word and 0 < len(seen) < 0.75 * len(rows)]
    if labelled and all(word.lower() in map(str.lower, seen) for word, seen in labelled):
        return False
    if any(word in seen for word, seen in labelled):
        cause = "this row may be names or data; say which with --header or --no-header"
        raise source.error(cause, first.line)
    return True


def _name_bus_columns(row: Row, data: Row) -> None:
    """Logisim's CSV, like a merged cell, names a bus once and gives each bit a column."""
    for k, cell in enumerate(row.cells):
        if bus := BUS.fullmatch(cell):
            bits = bit_names(bus)
            rest = slice(k + 1, k + len(bits))
            if row.cells[rest] == [""] * (len(bits) - 1) and all(data.cells[rest]):
                row.cells[k : rest.stop] = bits


def bit_names(bus: re.Match) -> list[str]:
    first, last = int(bus[2]), int(bus[3])
    step = 1 if first < last else -1
    return [f"{bus[1]}[{bit}]" for bit in range(first, last + step, step)]
