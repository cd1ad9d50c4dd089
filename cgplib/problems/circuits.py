"""Truth tables. The error is the number of wrong output bits."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cgplib import checks
from cgplib.accelerators import Shortcuts
from cgplib.accelerators.four_circuits import four_scorer
from cgplib.accelerators.hints import hinted
from cgplib.accelerators.small_tables import MAX_WORDS, WORTH_PRUNING, gate_scorer
from cgplib.engine import Kernel, State, kernel, record
from cgplib.engine.instructions import count_ones, lowest_one
from cgplib.functions import function_set
from cgplib.problems.base import Problem, column_names
from cgplib.problems.scoring import by_case, row_scorer
from cgplib.program import Interface, Program
from cgplib.program.machine import as_columns, output, pack_bits

MAX_INPUTS = 24  # of a complete table: 16.8 million rows
PAPER_GATES = ("and", "nand", "or", "nor")
MULTIPLIER_GATES = ("and", "and_not", "xor", "or")
ALL_GATES = ("and", "or", "xor", "nand", "nor", "xnor")


@dataclass(frozen=True, eq=False, repr=False)
class TruthTable(Problem):
    name: str
    interface: Interface
    inputs: np.ndarray  # (rows, inputs) of bool
    outputs: np.ndarray  # (rows, outputs) of bool
    care: np.ndarray  # like outputs: False where either value will do

    def __post_init__(self) -> None:
        self.check_kind("boolean")
        rows = len(checks.seal(self, "inputs", bool, None, len(self.interface.inputs)))
        for name in ("outputs", "care"):
            checks.seal(self, name, bool, rows, len(self.interface.outputs))

    @cached_property
    def words(self) -> tuple[np.ndarray, ...]:
        """Inputs, outputs and care, 64 rows to a word."""
        # Neighbouring rows are alike. Mixed up, the first few already tell a poor circuit.
        order = np.random.default_rng(0).permutation(len(self.inputs))
        return tuple(pack_bits(table[order]) for table in (self.inputs, self.outputs, self.care))

    @cached_property
    def _columns(self) -> tuple[np.ndarray, ...]:
        return tuple(as_columns(table) for table in self.words)

    def _is_small(self, shortcuts: Shortcuts) -> bool:
        few_rows = len(self.words[0]) <= MAX_WORDS
        return "small_tables" in shortcuts and self.interface.arity == 2 and few_rows

    def scorer(self, capacity: int, shortcuts: Shortcuts) -> Kernel:
        if self._is_small(shortcuts):
            score = gate_scorer(self.interface, capacity, self.words)
            long = 3 * capacity > WORTH_PRUNING and "incremental_decoding" not in shortcuts
            if long and "hints" in shortcuts:
                return hinted(self.interface.listing(capacity), score, WORTH_PRUNING, cheap=True)
            return score
        inputs, wanted, care = self._columns
        machine = self.interface.machine(capacity, inputs)
        table = State(machine=machine, wanted=wanted, care=care, so_far=record(wrong=0))
        return row_scorer(machine, _wrong_bits, table, shortcuts)

    def batch_scorer(self, capacity: int, count: int, shortcuts: Shortcuts) -> Kernel | None:
        together = count > 2 and "four_circuits" in shortcuts and self._is_small(shortcuts)
        return four_scorer(self.interface, capacity, self.words, count) if together else None

    def case_scorer(self, capacity: int) -> Kernel:
        """Each output bit that matters is a case."""
        machine = self.interface.machine(capacity, self._columns[0])
        wanted, care = (words.reshape(len(words), -1) for words in self._columns[1:])
        return by_case(machine, _wrong_cases, int(self.care.sum()), wanted=wanted, care=care)

    def verify(self, program: Program) -> tuple[float, bool]:
        wrong = ((self.interpret(program, self.inputs) != self.outputs) & self.care).sum()
        return float(wrong), bool(wrong == 0)


@kernel
def _wrong_bits(table: State, block: int) -> tuple[float, bool]:
    wrong = table.so_far.wrong if block else 0
    for k in range(len(table.wanted)):
        got, wanted, care = (
            output(table.machine, k, np.uint64),
            table.wanted[k, block],
            table.care[k, block],
        )
        for word in range(len(got)):
            wrong += count_ones((got[word] ^ wanted[word]) & care[word])
    table.so_far.wrong = wrong
    return float(wrong), wrong == 0


@kernel
def _wrong_cases(table: State) -> None:
    case = 0
    for k, words in enumerate(table.outputs):
        for word, got in enumerate(words):
            wrong, care = np.int64(got ^ table.wanted[k, word]), np.int64(table.care[k, word])
            while care:
                table.errors[case] = wrong >> lowest_one(care) & 1
                case, care = case + 1, care & care - 1


def truth_table(
    inputs: Any,
    outputs: Any,
    functions: Iterable = ALL_GATES,
    *,
    care: Any = None,
    input_names: Iterable[str] | None = None,
    output_names: Iterable[str] | None = None,
    name: str = "truth table",
) -> TruthTable:
    """Any table of bits. Rows left out do not count, nor do outputs where `care` is 0."""
    given, wanted = checks.bits("inputs", inputs), checks.bits("outputs", outputs)
    checks.same_rows(inputs=given, outputs=wanted)
    counted = np.ones_like(wanted) if care is None else checks.bits("care", care)
    if counted.shape != wanted.shape:
        raise ValueError(f"care has shape {counted.shape} but outputs has {wanted.shape}")
    _check_consistent(given, wanted, counted)
    interface = Interface(
        function_set(functions, "boolean"),
        column_names(inputs, input_names, given.shape[1], "x"),
        column_names(outputs, output_names, wanted.shape[1], "y"),
    )
    return TruthTable(name, interface, given, wanted, counted)


def _check_consistent(inputs: np.ndarray, outputs: np.ndarray, care: np.ndarray) -> None:
    """No circuit fits a table that contradicts itself, so a run would never end."""
    packed = np.ascontiguousarray(np.packbits(inputs, axis=1))
    distinct, group = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)
    if len(distinct) == len(inputs):
        return
    on = np.zeros((len(distinct), outputs.shape[1]), bool)
    np.logical_or.at(on, group, outputs & care)
    if (clash := on[group] & ~outputs & care).any():
        row = np.argwhere(clash)[0, 0]
        raise ValueError(f"row {row} has the same inputs as another row, but a different output")


def all_rows(inputs: int) -> np.ndarray:
    """Every row of so many bits, counting up; the first column is the most significant."""
    if inputs > MAX_INPUTS:
        raise ValueError(
            f"a truth table of {inputs} inputs is too large; the limit is {MAX_INPUTS}"
        )
    return binary(np.arange(2 ** int(inputs), dtype=np.uint32), inputs)


def binary(numbers: np.ndarray, width: int) -> np.ndarray:
    return np.array([(numbers >> bit & 1).astype(bool) for bit in reversed(range(width))]).T


def bit_names(letter: str, width: int) -> tuple[str, ...]:
    return tuple(f"{letter}{bit}" for bit in reversed(range(width)))


def two_numbers(
    n: int, carry: int = 0
) -> tuple[np.ndarray, tuple[str, ...], np.ndarray, np.ndarray]:
    checks.whole_number("the number of bits", n, 1)
    rows = all_rows(2 * n + carry)
    a, b = np.divmod(np.arange(len(rows), dtype=np.uint32) >> carry, 2 ** int(n))
    return rows, bit_names("a", n) + bit_names("b", n) + ("carry_in",) * carry, a, b


def complete_table(
    name: str, functions: Iterable, rows: np.ndarray, wanted: np.ndarray, *names: tuple[str, ...]
) -> TruthTable:
    interface = Interface(function_set(functions, "boolean"), names[0], names[1])
    return TruthTable(name, interface, rows, wanted, np.ones_like(wanted))


def even_parity(n: int, functions: Iterable = PAPER_GATES) -> TruthTable:
    """1 when an even number of the n inputs are 1."""
    checks.whole_number("the number of bits", n, 1)
    rows = all_rows(n)
    even = ~np.logical_xor.reduce(rows, axis=1, keepdims=True)
    return complete_table(f"even-{n} parity", functions, rows, even, bit_names("x", n), ("even",))


def adder(n: int, functions: Iterable = PAPER_GATES) -> TruthTable:
    """Two n-bit numbers and a carry in; a carry and their n-bit sum out."""
    rows, names, a, b = two_numbers(n, carry=1)
    total = binary(a + b + rows[:, -1], n + 1)
    return complete_table(
        f"{n}-bit adder", functions, rows, total, names, ("carry_out", *bit_names("s", n))
    )


def multiplier(n: int, functions: Iterable = MULTIPLIER_GATES) -> TruthTable:
    """Two n-bit numbers in, their product out."""
    rows, names, a, b = two_numbers(n)
    product = binary(a * b, 2 * n)
    return complete_table(
        f"{n}-bit multiplier", functions, rows, product, names, bit_names("p", 2 * n)
    )


def comparator(n: int, functions: Iterable = PAPER_GATES) -> TruthTable:
    """Two n-bit numbers in; whether the first is less, equal or greater out."""
    rows, names, a, b = two_numbers(n)
    order = np.column_stack([a < b, a == b, a > b])
    return complete_table(
        f"{n}-bit comparator", functions, rows, order, names, ("less", "equal", "greater")
    )
