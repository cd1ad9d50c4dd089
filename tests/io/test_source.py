import bz2
import datetime
import gzip
import io
import lzma
import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest

import cgplib as cgp
from cgplib.io.data import read_table
from cgplib.io.source import FileError

TEXT = "tree,mass,y\nfrêne,2.5,3\noak,5.125,6\noak,8.5,9\n"
SPACES = ("office", "table", "text")
ROWS = [["tree", "mass", "y"], ["frêne", 2.5, 3], ["oak", 5.125, 6], ["oak", 8.5, 9]]


def rows(frame):
    return [list(frame), *frame.to_numpy().tolist()]


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def workbook(*sheets, merged=(), **cells):
    """Sheets named S1, S2, ... The last has these merged ranges and further cells."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, table in enumerate(sheets, 1):
        sheet = book.create_sheet(f"S{number}")
        for row in table:
            sheet.append(row)
    for place, value in cells.items():
        sheet[place] = value
    for places in merged:
        sheet.merge_cells(places)
    book.save(content := io.BytesIO())
    return content.getvalue()


def open_document(table, stray=""):
    """As LibreOffice saves it: formatted cells reach to the ends of the sheet."""
    space = " ".join(f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{x}:1.0"' for x in SPACES)
    rest = '<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = "".join(f"<table:table-row>{''.join(map(cell.format, row))}{rest}" for row in table)
    lines += f'<table:table-row table:number-rows-repeated="5000">{rest}'
    if stray:
        far = '<table:table-cell table:number-columns-repeated="9000"/>'
        lines += f"<table:table-row>{far}{cell.format(stray)}</table:table-row>"
    sheet = f'<office:spreadsheet><table:table table:name="S1">{lines}</table:table>'
    body = f"<office:body>{sheet}</office:spreadsheet></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {space}>{body}</office:document-content>",
        }
    )


def rewritten(content, old, new):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return zipped({name: re.sub(old, new, archive.read(name)) for name in archive.namelist()})


PACKED = {
    "gzip": gzip.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
    "zip from a Mac": zipped({"d/": "", "d/t.csv": TEXT, "__MACOSX/d/._t.csv": "x"}),
    "not packed at all": TEXT,
    "workbook": workbook(ROWS),
    "OpenDocument": open_document(ROWS),
    "zipped workbook": zipped({"t.xlsx": workbook(ROWS)}),
    "notes on another sheet": workbook([["Read me"], ["Weighed in May"]], [], ROWS),
    "numbers as text": workbook([list(map(str, row)) for row in ROWS]),
    "decimal commas as text": workbook(ROWS, B2="2,5", B4="8,5"),
    "a formula's value": rewritten(workbook(ROWS, C4="=3*3"), b"</f>.*?</c>", b"</f><v>9</v></c>"),
    "as laid out for print": workbook(
        [["Trees"], [], *([None, *row] for row in ROWS)],
        merged=["A1:D1", "B5:B6"],
        G5="weigh again",
        B9="Source: survey",
    ),
}


@pytest.mark.parametrize("form", PACKED)
def test_a_packed_table_reads_like_the_plain_one_under_any_name(file, form):
    assert rows(read_table(file("t.csv.gz", PACKED[form]))) == ROWS


def test_a_compressed_truth_table_keeps_its_format_and_name(file):
    problem = cgp.read_truth_table(file("wire.truth.gz", gzip.compress(b"10\n")))
    assert (problem.name, problem.outputs.ravel().tolist()) == ("wire", [0, 1])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_has_to_be_given(file, encoding):
    path = file("t.csv", TEXT.encode(encoding))
    with pytest.raises(FileError, match=f"--encoding.* {encoding}"):
        read_table(path)
    assert rows(read_table(path, encoding=encoding)) == ROWS


def test_a_sheet_is_chosen_by_name_or_number(file):
    path = file("t.xlsx", workbook(ROWS[:3], ROWS, [[1, 2]], XFD1048576=1))
    with pytest.raises(FileError, match="--sheet from 'S1', 'S2', 'S3'"):
        read_table(path)
    assert rows(read_table(path, sheet="s2")) == ROWS
    assert rows(read_table(path, sheet=1)) == ROWS[:3]
    with pytest.raises(ValueError, match="unknown sheet 0"):
        read_table(path, sheet=0)


def test_dates_are_text_and_numbers_keep_every_digit(file):
    table = [["day", "y"], [datetime.date(2024, 1, 31), 1 / 3], [datetime.date(2024, 2, 1), 1e-7]]
    frame = read_table(file("t.xlsx", workbook(table)))
    assert frame.to_dict("list") == {"day": ["2024-01-31", "2024-02-01"], "y": [1 / 3, 1e-7]}


def test_a_truth_table_in_a_workbook(file):
    table = [["a", "b", None, "y", "z"], [False, "x", None, 0, 1], [True, "x", None, 1, None]]
    problem = cgp.read_truth_table(file("t.xlsx", workbook(table)))
    assert problem.outputs[:, 0].tolist() == [0, 0, 1, 1]
    assert problem.care[:, 1].tolist() == [1, 1, 0, 0]


REFUSED = {
    "is a PDF": b"%PDF-1.7\n\xe2\xe3",
    "is a picture": b"\x89PNG\r\n\x1a\n\0\0",
    "is a Parquet file": b"PAR1\x15\x04\0",
    "is JSON": '[{"a": 1, "b": 2},\n{"a": 3, "b": 4}]',
    "is an ARFF file": "% Trees\n@relation t\n@attribute a numeric\n@data\n1,2\n",
    "is a binary file": bytes(range(256)),
    "is a truth table": ".i 1\n.o 1\n1 1\n",
    "line 2: a NUL character": TEXT.replace("2.5", "2.5\0"),
    r"holds 2 files \('a', 'b'\)": zipped({"a": TEXT, "b": TEXT}),
    "not a workbook": zipped({"[Content_Types].xml": "", "word/document.xml": ""}),
    "cut short": PACKED["gzip"][:-9],
    "damaged": PACKED["workbook"][:2000],
    "damaged workbook": rewritten(PACKED["workbook"], b"<sheets>", b"<sheets"),
    "the formula in C4 .* has no value": workbook(ROWS, C4="=3*3"),
    "line 4: '#DIV/0!' in column 'y'": workbook(ROWS, C4="#DIV/0!"),
    "1,500.*--decimal": workbook([["a", "b"], [1.5, "1,500"], [2.5, "2,250"]]),
    "spans 900,000 rows and 52 columns": workbook(ROWS, AZ900000=1),
    "'S1' spans 5,005 rows and 9,001 columns": open_document(ROWS, stray="x"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_cause(file, cause):
    with pytest.raises(FileError, match=f"t.csv.*{cause}"):
        read_table(file("t.csv", REFUSED[cause]))


@pytest.mark.parametrize("form", ["gzip", "zip from a Mac", "workbook"])
def test_what_unpacks_past_the_limit_is_refused(file, monkeypatch, form):
    monkeypatch.setattr("cgplib.io.source.MAX_UNPACKED", 40)
    with pytest.raises(FileError, match="unpacks to more than the limit"):
        read_table(file("t", PACKED[form]))


def test_the_command_passes_its_options_on(file):
    path = file("t.xlsx", workbook(ROWS, [[1, 2, 3], [4, 5, 6], [7, 8, 9]]))
    options = ["--sheet", "S2", "--header", "--drop", "2", "--target", "y"]
    command = [sys.executable, "-m", "cgplib.cli", "solve", path, *options]
    assert "choose from 1, 3" in subprocess.run(command, capture_output=True, text=True).stderr
