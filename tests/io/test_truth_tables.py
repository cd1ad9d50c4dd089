import numpy as np
import pytest

import cgplib as cgp
from cgplib.io.source import FileError

PORTS = ".inputs a b\n.outputs y\n"


def columns(problem):
    """Each output down the complete table, with - for don't-care."""
    inputs = problem.inputs.shape[1]
    table = np.full((2**inputs, problem.outputs.shape[1]), "-")
    rows = problem.inputs @ (1 << np.arange(inputs)[::-1])
    table[rows] = np.where(problem.care, np.where(problem.outputs, "1", "0"), "-")
    return ["".join(column) for column in table.T]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("", "001-"), ("f", "0011"), ("fd", "001-"), ("fr", "0-11"), ("fdr", "0-1-")],
)
def test_each_type_of_pla(file, kind, expected):
    text = ".i 2\n.o 1\n" + f".type {kind}\n" * bool(kind) + "1- 1\n11 -\n00 0\n01 ~\n.e\n"
    assert columns(cgp.read_truth_table(file("t.pla", text))) == [expected]


def test_a_pla_as_it_is_found(file):
    text = "\ufeffMy gates\r\n.I 2\r\n.o 2\r\n.ilb A[0] c<1>\r\n.ob p q\r\n\r\n"
    problem = cgp.read_truth_table(file("T.PLA", text + "1 2|43 # first\r\n-1\r\n01"))
    assert columns(problem) == ["0011", "0101"]
    assert (problem.interface.inputs, problem.interface.outputs) == (("A[0]", "c<1>"), ("p", "q"))


@pytest.mark.parametrize("height", [4, 16, 32, 64])
def test_a_plu_with_any_number_of_rows_to_a_line(file, height):
    multiplier = cgp.problems.multiplier(3)
    blocks = np.hstack([multiplier.inputs, multiplier.outputs]).reshape(-1, height, 12)
    words = [[sum(int(b) << k for k, b in enumerate(c)) for c in block.T] for block in blocks]
    lines = [" ".join(f"{word:010}" for word in line) for line in words]
    text = "\n".join([".i 6", ".o 6", f".t {len(lines)}", *lines])
    assert columns(cgp.read_truth_table(file("t.plu", text))) == columns(multiplier)


def test_rows_left_out_of_a_plu_do_not_count(file):
    path = file("t.plu", ".i 3\n.o 1\n.p 1\n0 12 10 6\n.e")
    assert columns(cgp.read_truth_table(path)) == ["0110----"]


def test_a_csv_with_dont_cares_and_its_targets(file):
    path = file("t.csv", "Half adder\na;b;Sum;carry\n0;0;0;\n0;1;1;-\n1;0;1;0\n1;1;FALSE;1\n")
    for target in ((), "sum, carry", ["Sum", "CARRY"]):
        assert columns(cgp.read_truth_table(path, target)) == ["0110", "--01"]
    cubes = file("u.csv", "y,a,b\n1,1,-\n0,0,0\n")
    assert columns(cgp.read_truth_table(cubes, "y")) == ["0-11"]
    with pytest.raises(FileError, match="did you mean 'carry'"):
        cgp.read_truth_table(path, "cary")


HALF_ADDER = {
    "a textbook": "a b | s c\n----+----\n0 0 | 0 0\n0 1 | 1 0\n1 0 | 1 0\n1 1 | 0 1\n",
    "true and false": "p q|s F\nT T|F T\nT F|T F\nF T|T F\nF F|F F\n",
    "Logisim": "# Table\n# a b | s\nn[1..0] | s c\n~~~~\n00|0 0\n01|1 0 # one\n10|1 0\n11|0 1",
    "hexadecimal": "n[1..0] | sum[1:0]\n0 | 0\n1 | 2\n2 | 2\n3 | 1\n",
    "Logisim's CSV": '"n[1..0]",,"|","s[1..0]",\n0,0,|,0,0\n0,1,|,1,0\n1,0,|,1,0\n1,1,|,0,1\n',
    "leading zeros lost": "n[1..0],s[1..0]\n0,0\n1,10\n10,10\n11,1\n",
    "bare words": "00 00\n01 10\n10 10\n11 01\n",
    "numbered rows": "row,a,b,s,c\n0,0,0,0,0\n1,0,1,1,0\n2,1,0,1,0\n3,1,1,0,1\n",
    "a grid": "|a|b||s|c|\n|===||===|\n|0|0||0|0|\n|0|1||1|0|\n|1|0||1|0|\n|1|1||0|1|",
    "pla": ".i 2\n.o 2\n01 10\n10 10\n11 01\n",
    "plu": ".i 2\n.o 2\n12 10 6 8\n",
    "truth": "0110\n1000\n",
    "blif": ".inputs a \\\n b\n.outputs s c\n"
    ".names a b c s\n00- 0\n--1 0\n.names a b c\n11 1\n.end",
}


@pytest.mark.parametrize("form", HALF_ADDER)
@pytest.mark.parametrize("name", ["adder", "adder.csv"])
def test_a_format_is_known_by_its_content(file, form, name):
    assert columns(cgp.read_truth_table(file(name, HALF_ADDER[form]))) == ["0110", "0001"]


def test_a_bus_has_its_highest_bit_first_and_may_be_a_target(file):
    path = file("t.txt", "n[2..1] on | g[0..1] p\n1- 1 | 10 1\n- 0 | x 0\n0x 1 | 01 1\n")
    problem = cgp.read_truth_table(path, "g")
    assert problem.interface.inputs == ("n[2]", "n[1]", "on")
    assert problem.interface.outputs == ("g[0]", "g[1]")
    assert columns(problem) == ["-0-0-1-1", "-1-1-0-0"]


def test_an_output_named_by_its_formula(file):
    problem = cgp.read_truth_table(file("t.txt", "A B | A OR B\n0 0 | 0\n0 1 | 1\n1 - | 1\n"))
    assert (problem.interface.outputs, columns(problem)) == (("A OR B",), ["0111"])


def test_an_empty_column_or_a_target_settles_which_are_outputs(file):
    text = "a,b,c,,p,q\n0,0,1,,0,1\n0,1,x,,1,0\n1,x,x,,1,1\n"
    divided, plain = file("t.csv", text), file("u.csv", text.replace(",,", ","))
    expected = ["-0111111", "-1001111"]
    assert columns(cgp.read_truth_table(divided)) == expected
    assert columns(cgp.read_truth_table(plain, "p,q")) == expected
    assert columns(cgp.read_truth_table(divided, "p")) == expected[:1]
    assert columns(cgp.read_truth_table(plain, drop="q", target="p")) == expected[:1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("s,a,b,y\n0,0,x,0\n0,1,x,1\n1,x,0,0\n1,x,1,1\n", "00110101"),  # b cannot be an output
        ("x0,x1,x2,y\n0,0,1,1\n0,1,0,0\n0,0,1,1\n", "-10-----"),
    ],
)
def test_the_last_column_is_the_output_where_nothing_else_makes_sense(file, text, expected):
    assert columns(cgp.read_truth_table(file("t.csv", text))) == [expected]


def test_outputs_that_a_pla_does_not_name_are_numbered(file):
    problem = cgp.read_truth_table(file("t.pla", ".i 1\n.o 3\n.ob p\n1 101\n"))
    assert problem.interface.outputs == ("p", "y1", "y2")


def test_a_truth_file_has_row_0_last_and_input_0_lowest(file):
    digits = np.random.default_rng(0).integers(0, 2, (2, 16))
    problem = cgp.read_truth_table(file("t.truth", "\n".join("".join(map(str, d)) for d in digits)))
    rows = problem.inputs @ [1, 2, 4, 8]
    assert len(set(rows)) == 16 and (problem.outputs == digits[:, 15 - rows].T).all()


def test_blif_with_constants_dont_cares_and_several_blocks_of_rows(file, monkeypatch):
    monkeypatch.setattr("cgplib.io.netlists.BLOCK", 2)
    text = """.model m
        .inputs a b
        .inputs c
        .outputs y one zero b
        .default_input_arrival 0 0
        .names a c y  # a and not c
        10 1
        .names one
        1
        .names zero
        .exdc
        .inputs a b c
        .outputs y
        .names a b y
        11 1
        .end"""
    expected = ["000010--", "11111111", "00000000", "00110011"]
    assert columns(cgp.read_truth_table(file("t.blif", text))) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.pla", ".i 2\n.o 1\n00 1\n0 1\n11 1\n", "line 4: expected 2 input and 1 output"),
        ("t.pla", ".i 2\n.o 1\n00 11\n01 11\n10 11\n", "line 3: expected 2 input and 1 output"),
        ("t.pla", ".i 2\n.o 1\n0z 1\n", "line 3: expected 0, 1, - or ~, not 'z'"),
        ("t.pla", ".i 2\n.o 1\n.type fr\n0- 1\n00 0\n", "line 5: the inputs 00 .* line 4"),
        ("t.pla", ".mv 3 1 4 2\n", "line 1: '.mv' is not supported"),
        ("t.pla", ".i 2\n.o 1\n.ilb a\n00 1\n", "line 3: expected 2 names"),
        ("t.pla", ".i 2\n.o 1\n.p 3\n00 1\n", "ends after 1 of 3 rows"),
        ("t.pla", ".i 2\n.o 1\n00 1\n.e\n11 1\n", "line 5: the table goes on after .e"),
        ("t.pla", ".i 2\n00 1\n", "expected .o"),
        ("t.pla", ".i 25\n.o 1\n", "line 1: 25 inputs are too many; the limit is 24"),
        ("t.pla", ".i 24\n.o 17\n", "line 2: 17 outputs are too many"),
        ("t.plu", ".i 2\n.o 1\n12 10\n", "line 3: expected 3 whole numbers"),
        ("t.pla", ".i 2\n.o 1\n.ob p q\n00 1\n", "line 3: expected 1 names"),
        ("t.truth", "0110\n011\n", "line 2: expected 4 digits"),
        ("t.truth", "E8\n", "line 1: expected binary digits, not 'E'"),
        ("t.txt", "0001\n0110\n1011\n1100\n", "name the file .truth; if it is a row"),
        ("t.txt", "n[3..0] | y\n9 | 1\n10 | 0\n", "line 3: expected 4 bits in column"),
        ("t.txt", "a b | y\n0 0 | 1\n0 | 0\n1 0 | 1\n1 1 | 0\n", "line 3: found 3 cells"),
        ("t.csv", "a,b,c,p,q\n0,0,1,0,1\n0,1,x,1,0\n1,x,x,1,1\n", "unclear .* --target"),
        ("t.csv", "a,b,c,p,q\n0,0,1,0,1\n0,1,0,1,0\n0,0,0,1,1\n", "unclear .* --target"),
        ("t.blif", PORTS + ".latch a y 0\n", "line 3: the circuit is sequential"),
        ("t.blif", PORTS + ".names a c y\n11 1\n", "line 3: nothing defines the signal 'c'"),
        ("t.blif", PORTS + ".names a y y\n11 1\n", "line 3: the signal 'y' depends on itself"),
        ("t.blif", PORTS + ".names a y\n1 1\n0 0\n", "line 5: expected 1 of 0, 1 or -, and then 1"),
        ("t.blif", PORTS + ".names y\n.names y\n", "line 4: the signal 'y' is defined twice"),
        ("t.csv", "a,b,y\n0,0,1\n0,2,1\n", "line 3: expected 0, 1 or - in column 'b', not '2'"),
        ("t.csv", "a,b,y\n0,0,1\n1,1,1\n0,0,0\n", "line 4: the inputs 00 .* line 2"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(file, name, text, message):
    with pytest.raises(FileError, match=f"{name}.*{message}"):
        cgp.read_truth_table(file(name, text))
