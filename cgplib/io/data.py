"""A table of measurements: its cells as numbers or labels, then as inputs for a program."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cgplib.io.cells import Cells, read_cells
from cgplib.io.header import MISSING
from cgplib.io.source import Source

MAX_LABELS = 30  # in a column of text; one with more holds names, dates or remarks
_AMOUNT = re.compile(r"([-+]?)([$€£¥]?) ?([\d.,' ]*\d[.,]?(?:[eE][-+]?\d+)?) ?([^\d\s()+-]*)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(([.,' ])\d{2,3}(\2\d{2,3})*)(?<=\d{3})")
_ROW_LABEL = re.compile(r"(.*[ _])?(id|index)|row|no\.?|#|unnamed: 0", re.IGNORECASE)


def read_table(path: str | Path, *, verbose: bool = True, **options: Any) -> pd.DataFrame:
    """A file of data as `cgplib solve` reads it: floats or text, with NaN for what is missing.

    The options are the command's: `sheet`, `encoding`, `header`, `drop` and `decimal`.
    Whatever was skipped or assumed is printed, unless `verbose` is false.
    """
    cells = read_cells(Source(Path(path), **options))
    frame = read_data(cells).reset_index(drop=True)
    for note in cells.notes if verbose else []:
        print(note)
    return frame


def read_data(cells: Cells) -> pd.DataFrame:
    """Columns of floats or of text, with NaN for what is missing, indexed by line number."""
    point = cells.source.decimal or _decimal_mark(cells)
    columns = {name: _column(cells, name, point) for name in cells.columns}
    return pd.DataFrame(columns, index=cells.lines, copy=False)


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).replace("−", "-").split())


def _decimal_mark(cells: Cells) -> str:
    """1,5 and 0,125 show a decimal comma; 1,250 could be either, and shows nothing."""
    votes: Counter[str] = Counter()
    unsure: dict[str, tuple[int, str]] = {}
    for column in cells.columns.values():
        if votes.total() > 5000:  # enough of a wide table has been seen
            break
        marked = (np.strings.find(column, ",") >= 0) | (np.strings.find(column, ".") >= 0)
        for row in np.flatnonzero(marked)[:1000]:
            match = _AMOUNT.fullmatch(_tidy(column[row]).strip("()-"))
            if match and (marks := re.findall("[.,]", match[3])) and marks.count(marks[-1]) == 1:
                if len(marks) == 1 and _GROUPED.fullmatch(match[3]):
                    unsure.setdefault(marks[0], (row, column[row]))
                elif cells.separator or "," in marks:  # a workbook's own numbers show nothing
                    votes[marks[-1]] += 1
    if votes:
        return votes.most_common(1)[0][0]
    usual, other = ",." if cells.separator == ";" else ".,"
    if other in unsure and cells.separator != ",":
        row, cell = unsure[other]
        cause = f"the {other!r} in {cell!r} may mark decimals or thousands"
        raise cells.error(row, f"{cause}; give the decimal mark with --decimal")
    return usual


def _amount(cell: str, point: str) -> tuple[float, str] | None:
    """The number in a cell, and any currency or unit that stands with it."""
    cell = re.sub(r"^\((.+)\)$|^(\d.*)-$", r"-\1\2", cell)  # (5) and 5- are -5 in accounts
    if not (match := _AMOUNT.fullmatch(cell)):
        return (np.inf, "") if cell.lower().lstrip("+-") in ("inf", "infinity") else None
    sign, currency, digits, unit = match.groups()
    whole, mark, rest = digits.partition(point)
    whole = re.sub(r"\D", "", whole) if _GROUPED.fullmatch(whole) else whole
    try:
        number = float(sign + whole + "." * len(mark) + rest)
    except ValueError:
        return None
    return number, currency + unit


def _column(cells: Cells, name: str, point: str) -> np.ndarray:
    column = cells.columns[name]
    try:  # the quick way, for a column of plain numbers
        if (np.strings.find(column, "_" if point == "." else ".") >= 0).any():
            raise ValueError
        plain = column if point == "." else np.strings.replace(column, ",", ".")
        values = np.where(plain == "", "nan", plain).astype(float)
    except ValueError:
        values = _numbers_or_labels(cells, name, point)
    if values.dtype == float and np.isinf(values).any():
        row = int(np.isinf(values).argmax())
        raise cells.error(row, f"{column[row]!r} in column {name!r} is not a finite number")
    return values


def _numbers_or_labels(cells: Cells, name: str, point: str) -> np.ndarray:
    texts = [_tidy(cell) for cell in cells.columns[name].tolist()]
    counts = Counter(text for text in texts if text.lower() not in MISSING)
    amounts = {text: _amount(text, point) for text in counts}
    units = Counter(a[1] for text in texts if (a := amounts.get(text)))
    unit, numbers = units.most_common(1)[0] if units else ("", 0)
    stray = {text for text, amount in amounts.items() if not amount or amount[1] != unit}
    graded = len(counts) <= 10 and all(counts[text] > 2 for text in stray)  # such as 1, 2, 3+
    if not stray or (2 * numbers > counts.total() and not graded):
        for row in (row for row, text in enumerate(texts) if text in stray):
            cause = f"{texts[row][:40]!r} in column {name!r} is not a number like the others"
            raise cells.error(row, f"{cause}; correct it, leave it empty or --drop the column")
        if unit:
            cells.notes.append(f"Read {name!r} as numbers, without the {unit!r}.")
        return np.array([a[0] if (a := amounts.get(text)) else np.nan for text in texts])
    # A rare spelling in another case is a slip. A common one, such as Aa beside AA, is meant.
    usual: dict[str, str] = {}
    labels = {}
    for text, count in counts.most_common():
        first = usual.setdefault(text.casefold(), text)
        labels[text] = first if count == 1 or 5 * count <= counts[first] else text
        if labels[text] != text and len(counts) <= MAX_LABELS:
            cells.notes.append(f"Read {text!r} in {name!r} as {first!r}.")
    return np.array([labels.get(text, np.nan) for text in texts], object)


def as_inputs(cells: Cells, frame: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
    """Numbers only, and none missing. All that is learnt comes from the training rows."""
    inputs, notes = {}, cells.notes
    for name, column in frame.items():
        known, missing = column.iloc[training].dropna(), int(column.isna().sum())
        distinct = known.nunique()
        if distinct < 2:
            notes.append(f"Left out {name!r}, which does not vary.")
        elif _ROW_LABEL.fullmatch(name) and distinct == len(known) and _is_label(known):
            notes.append(f"Left out {name!r}, which only identifies the rows.")
        elif column.dtype == float:
            inputs[name] = column.fillna(known.median()) if missing else column
            if missing:
                filling = f"its median, {float(known.median())!r}"
                notes.append(f"Filled the missing cells of {name!r} ({missing:,}) with {filling}.")
        elif distinct > MAX_LABELS or distinct == len(known):
            notes.append(f"Left out {name!r}: text with {column.nunique():,} different values.")
        else:
            labels = sorted(known.unique())[distinct == 2 and not missing :]
            flags = {f"{name}={label}": (column == label).astype(float) for label in labels}
            if taken := [flag for flag in flags if flag in frame or flag in inputs]:
                raise cells.source.error(f"the name {taken[0]!r} is needed twice")
            inputs |= flags
            blanks = f"; its missing cells ({missing:,}) are 0 in each" * bool(missing)
            notes.append(f"Turned {name!r} into 0 or 1 for {', '.join(map(repr, flags))}{blanks}.")
    if not inputs:
        raise cells.source.error(f"no column is left to predict from. {' '.join(notes)}")
    return pd.DataFrame(inputs, copy=False)


def _is_label(column: pd.Series) -> bool:
    """A refractive index is a measurement; a row's index is a whole number."""
    return column.dtype != float or bool((column % 1 == 0).all())
