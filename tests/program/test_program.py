import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cgplib import problems
from cgplib.functions import function_set
from cgplib.interpreter import interpret, trace
from cgplib.program import Interface, Program

REAL = Interface(function_set("add sub mul div", "real"), ("a", "b"), ("y",), (2.0,))
# (a - b) / 2, after an instruction that nothing reads
HALF = Program(REAL, np.array([[2, 0, 0], [1, 0, 1], [3, 4, 2]]), np.array([5]))
COUNTER = Program(REAL, np.array([[0, 3, 0]]), np.array([3]), passes=5)


def test_a_program_computes_what_it_prints():
    assert str(HALF) == "n4 = a - b\nn5 = n4 / 2\ny = n5"
    assert HALF([[7, 1], [0, 3]]).tolist() == [[3], [-1.5]]
    assert HALF([7, 1]).tolist() == [[3]]
    assert HALF(pd.DataFrame([[7, 1]])).tolist() == [[3]]
    with pytest.raises(ValueError, match="one column named 'a'"):
        HALF(pd.DataFrame({"b": [1], "A": [7]}))


def test_size_counts_active_instructions():
    assert (HALF.active(), HALF.size, len(HALF.pruned().instructions)) == ({0, 1, 2, 4, 5}, 2, 2)


def test_an_operand_that_a_function_ignores_is_not_active():
    interface = replace(REAL, functions=function_set("sqrt", "real"))
    assert Program(interface, np.array([[0, 0, 0], [0, 1, 3]]), np.array([4])).active() == {1, 4}


def test_passes_start_from_zero():
    assert [values[3] for values in trace(COUNTER, [2, 0])] == [2, 4, 6, 8, 10]
    assert COUNTER([[2, 0], [1, 0]]).tolist() == [[10], [5]]
    assert str(COUNTER).startswith("repeat 5 times")


def test_printed_slots_never_take_an_inputs_name():
    assert str(HALF.renamed(["n4", "b"])) == "n_4 = n4 - b\nn_5 = n_4 / 2\ny = n_5"


def test_a_data_frames_columns_go_by_name():
    assert HALF(pd.DataFrame({"note": ["x"], "b": [1], "a": [7]})).tolist() == [[3]]
    assert HALF(pd.DataFrame([[7, 1]])).tolist() == [[3]]
    with pytest.raises(ValueError, match="one column named 'a'"):
        HALF(pd.DataFrame({"b": [1], "A": [7]}))


def test_any_layout_of_rows_gives_the_same_numbers_and_is_left_alone():
    rows = np.arange(40.0).reshape(10, 4)[::-1, ::2]
    rows.flags.writeable = False
    for same in (rows, np.asfortranarray(rows), rows.astype(np.float32), rows.astype(">i2")):
        assert (HALF(same) == interpret(HALF, rows)).all()


def test_equal_programs_hash_alike_and_survive_pickling():
    HALF([1, 2])
    copy = pickle.loads(pickle.dumps(HALF))
    assert len({HALF, copy, COUNTER, replace(COUNTER, passes=4)}) == 3
    assert copy([7, 1]) == 3


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[1, 2, 3]], "2 inputs, not 3"),
        ([1, 2, 3], "2 inputs, not 3"),
        ([[1, 2], [np.nan, 0]], "NaN at row 1, column 0"),
        ([[1, np.inf]], "infinity"),
        ([["a", "b"]], "table of numbers"),
        (np.zeros((2, 2, 2)), "shape"),
    ],
)
def test_bad_rows_are_named(rows, message):
    with pytest.raises(ValueError, match=message):
        HALF(rows)


def test_a_circuit_takes_only_bits_and_a_walk_no_rows():
    def wire(problem):
        return Program(problem.interface, np.zeros((0, 3), int), np.array([0]))

    with pytest.raises(ValueError, match="only 0 and 1, not 2"):
        wire(problems.even_parity(2))([[0, 2]])
    with pytest.raises(TypeError, match="problem.walk"):
        wire(problems.hiff(8))([[0, 0, 0]])


@pytest.mark.parametrize(
    "fault",
    [
        {"instructions": np.array([[9, 0, 0]])},
        {"instructions": np.array([[0, 4, 0]])},
        {"instructions": np.array([[0, -1, 0]])},
        {"instructions": np.array([[0, 0]])},
        {"outputs": np.array([4])},
        {"outputs": np.array([3, 3])},
        {"passes": 0},
        {"passes": -1},
    ],
)
def test_a_broken_program_never_reaches_a_kernel(fault):
    with pytest.raises(ValueError, match="does not exist|passes"):
        replace(COUNTER, **fault)([1, 2])
