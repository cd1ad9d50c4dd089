import numpy as np
import pandas as pd
import pytest

from cgplib.io.cells import read_cells
from cgplib.io.data import as_inputs, read_data, read_table
from cgplib.io.source import FileError, Source

HEADER = "kind,mass,speed\n"
BODY = "oak,1.5,1200\nash,-2.25,30\noak,0.125,4\nash,4,55\noak,7.5,6\n"
CLEAN = HEADER + BODY
EXPECTED = pd.DataFrame(
    {
        "kind": ["oak", "ash", "oak", "ash", "oak"],
        "mass": [1.5, -2.25, 0.125, 4, 7.5],
        "speed": [1200.0, 30, 4, 55, 6],
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "blanks and tabs": CLEAN.replace(",", "  ", 1)
    .replace("k,", "k   ")
    .replace("h,", "h  ")
    .replace(",", "\t"),
    "a tab too many": CLEAN.replace(",", "\t").replace("ash\t4", "ash\t\t4"),
    "decimal commas between blanks": GERMAN.replace(";", " "),
    "numpy.savetxt": "# " + CLEAN.replace(",", " "),
    "a rule below the names": HEADER.replace(",", " | ")
    + "-----+----+---\n"
    + BODY.replace(",", "|"),
    "metadata with tabs": "Site\tNorth wood\n" + CLEAN.replace(",", "\t"),
    "decimal commas": GERMAN,
    "all at once": "\ufeffTrees, 2024;;\r\n;;\r\n" + GERMAN.replace("\n", "\r\n\r\n"),
    "title": "Trees of the north wood\n" + CLEAN,
    "title with commas": "Trees, shrubs, ferns, moss\n" + CLEAN,
    "metadata": "Site,North\nExported,2024-05-01\n\n" + CLEAN,
    "units row": HEADER + ",kg,m/s\n" + BODY,
    "no units": HEADER + "-,-,-\n" + BODY,
    "groups above the names": "Tree,Measured,\n" + CLEAN,
    "comments": "# a, b\n" + CLEAN.replace("ash,4", "# weighed twice\nash,4"),
    "total and remark": CLEAN + "Total,10.875,1295\nSource: survey\n",
    "header repeated": CLEAN.replace("ash,4", HEADER + "ash,4"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands points": GERMAN.replace("1200", "1.200"),
    "minus sign": CLEAN.replace("-", "−"),
    "brackets": CLEAN.replace("-2.25", "(2.25)"),
    "a slip of case": CLEAN.replace("oak,7", " Oak ,7"),
    "pandas": EXPECTED.to_csv(),
    "units in cells": EXPECTED.assign(mass=EXPECTED.mass.map("{} kg".format)).to_csv(index=False),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(file, form):
    frame = read_table(file("trees.csv", SAVED_AS[form]))
    assert frame.to_dict("list") == EXPECTED.to_dict("list")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Trees\n\n" + CLEAN.replace("55", "5five5"), "line 7: '5five5' in column 'speed'"),
        (CLEAN.replace("oak,1.5", '"o\nak",1.5').replace("55", "inf"), "line 6: 'inf'"),
        (CLEAN.replace("4,55", "4,5,5"), "line 5: found 4 cells, but the header on line 1 has 3"),
        (CLEAN.replace("4,55", "55"), "line 5: found 2 cells"),
        (CLEAN.replace("speed", "mass"), "line 1: two columns are named 'mass'"),
        ("x\ty\n1,250\t1\n2,500\t2\n", "line 2: the ',' in '1,250' may mark .*--decimal"),
        (CLEAN.replace("1200", '"1200'), "line 2: a quotation mark is left open"),
        (CLEAN.replace("ash", "frêne").encode("latin-1"), "line 3: this is not UTF-8.*--encoding"),
        (HEADER, "no rows"),
        ("", "no rows"),
        ("x\n1\n2\n", "at least two columns"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(file, text, message):
    with pytest.raises(FileError, match=f"trees.csv.*{message}"):
        read_table(file("trees.csv", text))


def test_a_file_without_a_header_keeps_its_first_row(file):
    frame = read_table(file("trees.csv", BODY))
    assert frame.to_numpy().tolist() == EXPECTED.to_numpy().tolist()


def test_a_first_row_of_missing_numbers_is_data(file):
    frame = read_table(file("trees.csv", HEADER + "\nelm,NA,NA\n" + BODY))
    assert list(frame) == list(EXPECTED) and len(frame) == 6


def test_the_target_tells_the_header_from_a_title_as_wide(file):
    cells = read_cells(Source(file("t.csv", "Falling ball, raw\nt,h\n1,5\n2,20\n")), "H")
    assert list(cells.columns) == ["t", "h"]


def test_labels_that_look_like_something_else_stay_labels(file):
    rows = ["average,AA,1", "good,Aa,2", "average,aa,3+"] * 3
    frame = read_table(file("t.csv", "\n".join(["grade,gene,rooms", *rows])))
    assert [",".join(row) for row in frame.to_numpy()] == rows


def test_inputs_are_prepared_from_the_training_rows_alone(file):
    text = "Id,x,tree,who,same\n1,1,oak,a,7\n2,3,ash,b,7\n3,NA,oak,c,7\n4,99,elm,d,8\n"
    cells = read_cells(Source(file("t.csv", text)))
    inputs = as_inputs(cells, read_data(cells), np.arange(3))
    assert inputs.to_dict("list") == {"x": [1, 3, 2, 99], "tree=oak": [1, 0, 1, 0]}
    assert all(any(repr(name) in note for note in cells.notes) for name in cells.columns)


def test_names_and_labels_may_have_blanks_where_columns_are_lined_up(file):
    text = "home town   body mass  y\nNew York    1.5        2\nRome        2.5\t3\n"
    expected = {"home town": ["New York", "Rome"], "body mass": [1.5, 2.5], "y": [2, 3]}
    assert read_table(file("t.txt", text)).to_dict("list") == expected


def test_numbers_between_blanks_and_then_a_tab_and_a_quoted_name(file):
    text = '18.0  8 ?   \t"ford torino"\n15.0  6 16.5\t"amc rebel sst"\n9.0   4 3.5\t"vw"\n'
    frame = read_table(file("cars.data", text)).fillna(0)
    assert frame.to_numpy().tolist()[:2] == [
        [18, 8, 0, "ford torino"],
        [15, 6, 16.5, "amc rebel sst"],
    ]


WORDS = [[a, b, str(a == "low")] for a in ("low", "mid", "high") for b in ("red", "blue", "tan")]


@pytest.mark.parametrize("names", [[], ["level", "colour", "buy"]])
def test_a_table_of_words_keeps_all_its_rows(file, names):
    frame = read_table(file("t.data", "\n".join(map(",".join, [names, *WORDS]))))
    assert frame.to_numpy().tolist() == WORDS
    assert list(frame) == (names or ["column1", "column2", "column3"])


def test_a_first_row_that_may_be_names_or_data_is_asked_about(file):
    path = file("t.data", "\n".join(map(",".join, [["low", "pink", "True"], *WORDS])))
    with pytest.raises(FileError, match="line 1: .*--header or --no-header"):
        read_table(path)
    with pytest.raises(TypeError, match="header must be True"):
        read_table(path, header=0)
    assert len(read_table(path, header=False)) == 10
    assert list(read_table(path, header=True)) == ["low", "pink", "True"]


def test_numbers_as_names(file, capsys):
    path = file("t.csv", "Harvest\ntree,2019,2020\noak,1,2\nash,3,4\n")
    assert len(read_table(path)) == 3 and "--header takes line 2" in capsys.readouterr().out
    assert read_table(path, header=True)["2020"].tolist() == [2, 4]


def test_a_dropped_column_is_not_read(file):
    path = file("t.csv", CLEAN.replace("55", "5five5"))
    assert read_table(path, drop="Speed").equals(EXPECTED[["kind", "mass"]])
    with pytest.raises(FileError, match="did you mean 'speed'"):
        read_table(path, drop=["sped"])


@pytest.mark.parametrize(("mark", "expected"), [(",", [1.25, 2.5]), (".", [1250, 2500])])
def test_the_decimal_mark_can_be_given(file, mark, expected):
    path = file("t.tsv", "x\ty\n1,250\t1\n2,500\t2\n")
    assert read_table(path, decimal=mark).x.tolist() == expected


def test_a_first_row_with_a_word_among_numbers_is_data_if_its_cells_recur(file):
    rows = [[seats, price] for price in ("low", "high") for seats in ("more", "2", "4")] * 3
    assert read_table(file("t.data", "\n".join(map(",".join, rows)))).to_numpy().tolist() == rows
