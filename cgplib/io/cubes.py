"""What every format of truth table is read into. A cube is a row in which inputs may be free."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cgplib.io.source import Source
from cgplib.problems.circuits import ALL_GATES, MAX_INPUTS, TruthTable, all_rows, truth_table

MAX_BITS = 2**28  # of a complete table's outputs
OFF, ON, FREE, SILENT, UNKNOWN = range(5)


@dataclass(frozen=True)
class Cubes:
    source: Source
    inputs: np.ndarray  # (cubes, inputs) of OFF, ON or FREE
    outputs: np.ndarray  # (cubes, outputs), which may also be SILENT
    lines: np.ndarray
    input_names: list[str] | None = None
    output_names: list[str] | None = None
    type: str = "fr"  # which output symbols speak, in espresso's terms: f ON, d FREE, r OFF

    def problem(self, functions: Iterable = ALL_GATES) -> TruthTable:
        on = self._rows_marked(ON)
        care = np.ones_like(on)
        if "r" in self.type:
            off = self._rows_marked(OFF)
            self._check_agree(on & off)
            care = on | off
        if "d" in self.type:
            care &= ~self._rows_marked(FREE)
        if not (kept := care.any(axis=1)).any():
            raise self.source.error("no row gives any output a value")
        return truth_table(
            all_rows(self.inputs.shape[1])[kept],
            (on & care)[kept],
            functions,
            care=care[kept],
            input_names=self.input_names,
            output_names=self.output_names,
            name=self.source.unpacked_name.stem,
        )

    def clashes(self) -> np.ndarray:
        return self._rows_marked(ON) & self._rows_marked(OFF)

    def _rows_marked(self, symbol: int) -> np.ndarray:
        """For each row and output of the complete table, whether a cube gives it this symbol."""
        marks = self.outputs == symbol
        table = np.zeros((2,) * self.inputs.shape[1] + marks.shape[1:], bool)  # an axis per input
        single = (self.inputs != FREE).all(axis=1)
        np.logical_or.at(table, tuple(self.inputs[single].T), marks[single])
        for cube in np.flatnonzero(~single & marks.any(axis=1)):
            rows = tuple(slice(None) if bit == FREE else bit for bit in self.inputs[cube].tolist())
            table[(*rows, marks[cube])] = True
        return table.reshape(-1, marks.shape[1])

    def _check_agree(self, clashes: np.ndarray) -> None:
        if clashes.any():
            row, output = divmod(int(clashes.argmax()), clashes.shape[1])
            bits = np.unravel_index(row, (2,) * self.inputs.shape[1])
            holds = ((self.inputs == bits) | (self.inputs == FREE)).all(axis=1)
            said, lines = self.outputs[holds, output], self.lines[holds]
            first, second = sorted(lines[said == symbol][0] for symbol in (OFF, ON))
            cause = f"the inputs {''.join(map(str, bits))} have another output on line {first}"
            raise self.source.error(cause, second)


def check_size(source: Source, line: int | None, inputs: int, outputs: int) -> None:
    if inputs > MAX_INPUTS:
        raise source.error(f"{inputs:,} inputs are too many; the limit is {MAX_INPUTS}", line)
    if outputs > (most := min(MAX_BITS >> inputs, 100_000)):
        cause = f"{outputs:,} outputs are too many; with {inputs} inputs the limit is {most:,}"
        raise source.error(cause, line)


def complete_table(source: Source, outputs: np.ndarray, **names: Any) -> Cubes:
    """The cubes of a table with every row, counting up. They cannot clash, so need no lines."""
    inputs = all_rows(len(outputs).bit_length() - 1).view(np.uint8)
    return Cubes(source, inputs, outputs, np.zeros(0), **names)
