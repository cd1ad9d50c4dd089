import numpy as np
import pytest

import cgplib as cgp
from cgplib.io.cells import FileError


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
        ("t.csv", "a,b,y\n0,0,1\n0,2,1\n", "line 3: expected 0, 1 or - in column 'b', not '2'"),
        ("t.csv", "a,b,y\n0,0,1\n1,1,1\n0,0,0\n", "line 4: the inputs 00 .* line 2"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(file, name, text, message):
    with pytest.raises(FileError, match=f"{name}.*{message}"):
        cgp.read_truth_table(file(name, text))
