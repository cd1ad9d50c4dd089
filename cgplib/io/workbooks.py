"""A sheet of a workbook, as the rows of text that a CSV file of it would hold."""

from __future__ import annotations

import html
import io
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import python_calamine as calamine

from cgplib import checks
from cgplib.io.rows import Row
from cgplib.io.source import Source

MAX_CELLS = 20_000_000  # in the rectangle around all that a sheet holds
_TOO_FAR = f"the limit is {MAX_CELLS:,} cells. Is there a stray one far out?"
_DAMAGE = calamine.CalamineError, OSError, KeyError, zipfile.BadZipFile, zlib.error, SyntaxError
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_UNCOMPUTED = re.compile(rb'<c r="(\w+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def sheet_rows(source: Source) -> Iterator[Row]:
    """The rows that are not empty. A row's line is its number in the sheet."""
    if "EncryptedPackage".encode("utf-16-le") in source.content:
        raise source.error("the workbook needs a password; save a copy without one")
    with tempfile.TemporaryDirectory() as folder:
        # Only if a file's name tells its format does calamine say what is wrong with it.
        (copy := Path(folder, f"book.{source.workbook}")).write_bytes(source.content)
        try:
            if source.workbook == "ods":  # calamine loads all its sheets at once
                _measure_ods(source)
            with calamine.load_workbook(copy) as book:
                sheet = _chosen(source, book)
        except _DAMAGE as error:
            if "Cell limit" in str(error):  # in a format that we cannot measure beforehand
                raise source.error(f"a sheet is too large; {_TOO_FAR}") from None
            raise source.error(
                f"this is a damaged workbook, or another kind of document ({error})"
            ) from None
    merged = [] if source.workbook == "ods" else sheet.merged_cell_ranges
    # Cells merged downwards show their value in every row.
    tall = {top_left: bottom for top_left, (bottom, _) in merged if bottom > top_left[0]}
    above: dict[int, tuple[int, str]] = {}
    left = (sheet.start or (0, 0))[1]
    rows: Iterator[list] = sheet.iter_rows(preserve_errors=True)
    for row, values in enumerate(rows):
        if values.count("") < len(values):
            cells = list(map(_text, values))
            for k, cell in enumerate(cells if tall else []):
                if (row, left + k) in tall:
                    above[k] = tall[row, left + k], cell
                elif k in above and row <= above[k][0]:
                    cells[k] = above[k][1]
            if any(cells):
                yield Row(row + 1, cells)


def _text(value: Any) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return text + "0" * (text[-4:-3] == ".") * ("e" not in text)  # 1.250 might be thousands
    if isinstance(value, calamine.CellError):
        return value.value
    return str(value).strip()


def _chosen(source: Source, book: calamine.CalamineWorkbook) -> calamine.CalamineSheet:
    """The sheet that was asked for, by name or by number from 1, or else the only one with data."""
    if source.sheet is not None:
        names = {str(k): name for k, name in enumerate(book.sheet_names, 1)}
        names |= {name.strip().casefold(): name for name in book.sheet_names}
        name = names.get(str(source.sheet).strip().casefold(), source.sheet)
        checks.one_of("sheet", name, book.sheet_names)
        return _loaded(source, book, str(name))
    shown = (calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible)
    tables = {}
    for about in book.sheets_metadata:
        if (about.typ, about.visible) == shown:
            sheet = _loaded(source, book, about.name)
            if sheet.height > 1 and sheet.width > 1:
                tables[about.name] = sheet
        if len(tables) > 1:
            listed = ", ".join(map(repr, book.sheet_names))
            raise source.error(f"several sheets hold data; choose with --sheet from {listed}")
    if not tables:
        raise source.error("no visible sheet has a table: at least two rows and two columns")
    name, sheet = tables.popitem()
    source.notes += [f"Read the sheet {name!r}."] * (len(book.sheet_names) > 1)
    return sheet


def _loaded(source: Source, book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    if source.workbook == "xlsx":  # looked at first, as calamine takes memory for empty cells too
        xml = _sheet_xml(source, name)
        rows, letters = b"0", set()
        for cell in _FILLED_CELL.finditer(xml):
            rows = cell[2]  # they are in order
            letters.add(cell[1])
        columns = [sum((c - 64) * 26**k for k, c in enumerate(word[::-1])) for word in letters]
        _check_extent(source, name, int(rows), max(columns, default=0))
        if b"<f>" in xml and (formula := _UNCOMPUTED.search(xml)):
            cause = f"the formula in {formula[1].decode()} of the sheet {name!r} has no value yet"
            raise source.error(f"{cause}; open the file in a spreadsheet and save it")
    sheet = book.get_sheet_by_name(name, load_merged_cells=source.workbook != "ods")
    _check_extent(source, name, sheet.height, sheet.width)
    return sheet


def _check_extent(source: Source, name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        size = f"{rows:,} rows and {columns:,} columns"
        raise source.error(f"the sheet {name!r} spans {size}; {_TOO_FAR}")


def _measure_ods(source: Source) -> None:
    """There one element stands for any number of like rows or cells."""

    def count(kind: bytes, xml: bytes, elements: int) -> int:
        repeats = re.findall(rb'number-%s-repeated="(\d{1,18})"' % kind, xml)
        return elements + sum(map(int, repeats)) - len(repeats)

    content = zipfile.ZipFile(io.BytesIO(source.content)).read("content.xml")
    for sheet in content.split(b"<table:table ")[1:]:
        head, *rows = _up_to_last_value(sheet).split(b"<table:table-row")
        cells = map(_up_to_last_value, rows)
        widths = [count(b"columns", row, row.count(b"<table:table-cell")) for row in cells]
        name = head.partition(b'table:name="')[2].partition(b'"')[0].decode(errors="replace")
        height = count(b"rows", b"".join(rows), len(rows))
        _check_extent(source, html.unescape(name), height, max(widths, default=0))


def _up_to_last_value(xml: bytes) -> bytes:
    last = xml.rfind(b"office:value-type")
    return xml[: xml.find(b">", last)] if last >= 0 else b""


def _sheet_xml(source: Source, name: str) -> bytes:
    archive = zipfile.ZipFile(io.BytesIO(source.content))
    sheets = ElementTree.XML(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    about = next(sheet.attrib for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in about.items() if key.endswith("}id"))
    links = ElementTree.XML(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
    return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
