"""The rows that a fit works on, and what terms come to on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cgplib.estimators.bounds import fill_box, rules
from cgplib.functions import Function
from cgplib.program.machine import as_columns, run_all
from cgplib.terms import Column, Term, parts, to_program


@dataclass(frozen=True)
class Table:
    X: np.ndarray
    bounds: np.ndarray  # (low, high) for each column, from all rows and not just these
    functions: tuple[Function, ...]

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Where each built-in function is in `functions`."""
        return {f.name: k for k, f in enumerate(self.functions) if f.built_in}

    def only(self, rows: np.ndarray) -> "Table":
        return replace(self, X=self.X[rows])


class Compiled:
    """Terms ready to run on a table again and again, each time with other constants."""

    def __init__(self, table: Table, terms: Sequence[Term]) -> None:
        self.table = table
        self.columns = [part for part in parts(terms) if isinstance(part, Column)] or [Column(0)]
        self.program = to_program(terms, table.functions, self.columns)
        interface, used = self.program.interface, [column.number for column in self.columns]
        self.constants = np.array(interface.constants)
        self._code, self._bounds = self.program.code(), table.bounds[used]
        # To the machine the constants are more columns, which can be overwritten between runs.
        blank = np.zeros((len(table.X), len(self.constants)))
        self._inputs = as_columns(np.hstack([table.X[:, used], blank]))
        variable = replace(interface, inputs=("x",) * interface.terminals, constants=())
        self._machine = variable.machine(len(self.program.instructions), self._inputs)

    def values(self, constants: np.ndarray) -> np.ndarray:
        """(terms, rows)"""
        self._inputs[len(self.columns) :] = constants[:, None, None]
        results = np.empty((len(self.program.outputs), *self._inputs.shape[1:]), np.uint64)
        run_all(self._machine, self._code, results)
        return results.view(np.float64).reshape(len(results), -1)[:, : len(self.table.X)]

    def bounds(self, constants: np.ndarray) -> np.ndarray:
        """(low, high) for each term; all infinite if any part of one is unbounded."""
        interface, outputs = self.program.interface, self.program.outputs
        box = np.empty((interface.terminals + len(self.program.instructions), 2))
        box[: len(self.columns)] = self._bounds
        box[len(self.columns) : interface.terminals] = constants[:, None]
        shape = 1 + interface.arity, interface.terminals, len(outputs)
        if not fill_box(self._code, *shape, rules(interface.functions), box):
            box[:] = -np.inf, np.inf
        return box[outputs]

    def terms(self, constants: np.ndarray) -> list[Term]:
        slots: list[Term] = [*self.columns, *constants.tolist()]
        for _, function, operands in self.program.steps():
            slots.append((self.table.functions.index(function), *(slots[k] for k in operands)))
        return [slots[slot] for slot in self.program.outputs]
