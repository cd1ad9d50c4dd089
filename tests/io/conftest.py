import numpy as np
import pytest

from cgplib.functions import function_set
from cgplib.program import Interface, Program


@pytest.fixture
def file(tmp_path):
    """Writes a file with exactly these characters."""

    def write(name, text):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return write


@pytest.fixture
def by_hand():
    """A program from rows of (function, operand, operand)."""

    def build(functions, rows, outputs, inputs=("x",), names=None, kind="real", **settings):
        names = names or tuple(f"y{k}" for k in range(len(outputs)))
        interface = Interface(function_set(functions, kind), inputs, names, **settings)
        instructions = np.array(rows, np.int64).reshape(-1, 1 + interface.arity)
        return Program(interface, instructions, np.array(outputs))

    return build
