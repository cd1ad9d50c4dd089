"""A program as Python sees it: a list of instructions that can be called, printed and exported."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from numbers import Real
from typing import Any

import numpy as np

from cgplib import checks
from cgplib.engine import State
from cgplib.functions import ONE, ZERO, Function
from cgplib.program.code import listing, simplify
from cgplib.program.machine import as_columns, machine, pack_bits, run_all, unpack_bits

MAX_INSTRUCTIONS = 50_000_000  # with each pass counted


@dataclass(frozen=True)
class Interface:
    """All that a representation knows of a problem: what goes in, what comes out, what to use."""

    functions: tuple[Function, ...]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    constants: tuple[float, ...] = ()
    fallback: float = 1.0  # what a real function gives in place of NaN or infinity

    def __post_init__(self) -> None:
        for part, kind in (("functions", Function), ("inputs", str), ("outputs", str)):
            items = getattr(self, part)
            if not (isinstance(items, tuple) and items and all(isinstance(x, kind) for x in items)):
                raise ValueError(f"the {part} must be one or more of type {kind.__name__}")
        if any(function.kind != self.kind for function in self.functions):
            raise ValueError(f"the functions {self.functions} are not all of one kind")
        if self.constants and self.kind != "real":
            raise ValueError(f"{self.kind} functions take no constants")
        for number in (*self.constants, self.fallback):
            if not (isinstance(number, Real) and math.isfinite(number)):
                raise ValueError(f"constants and fallback must be finite numbers, not {number!r}")

    @property
    def kind(self) -> str:
        return self.functions[0].kind

    @property
    def terminals(self) -> int:
        """The number of slots that are filled before any instruction runs."""
        return len(self.inputs) + len(self.constants)

    @property
    def operations(self) -> tuple[Function, ...]:
        """What an instruction's first number selects from."""
        return (*self.functions, ZERO, ONE) if self.kind == "real" else (*self.functions, ZERO)

    def unwritten(self, initial: int) -> int:
        """The number of the operation that gives a register or node this initial value."""
        checks.whole_number("initial", initial, 0, 1)
        if initial and self.kind != "real":
            raise ValueError(f"initial=1 needs real functions, not {self.kind} ones")
        return len(self.functions) + int(initial)

    @cached_property
    def arity(self) -> int:
        """The operands that each instruction has; a function that needs fewer ignores the rest."""
        return max(2, *(function.arity for function in self.functions))

    def listing(self, capacity: int, names: int = 0) -> State:
        arities = np.array([function.arity for function in self.operations], np.uint32)
        return listing(arities, self.terminals, len(self.outputs), capacity, names)

    def machine(self, capacity: int, columns: np.ndarray) -> State:
        active = self.listing(capacity)
        return machine(active, self.operations, columns, self.constants, self.fallback)


@dataclass(frozen=True, eq=False)
class Program:
    """A list of instructions over numbered slots.

    The inputs and constants fill the first slots, and each instruction fills the next one. The
    list runs `passes` times; a slot that has not been filled yet holds `initial`, which is 0 or 1.
    """

    interface: Interface
    instructions: np.ndarray  # a row each: function, operand, operand, ...
    outputs: np.ndarray  # slots
    passes: int = 1
    genotype: Any = field(default=None, repr=False)  # where it came from, if known
    initial: int = 0

    def __post_init__(self) -> None:
        for name in ("instructions", "outputs"):  # a call reuses what it has worked out from them
            numbers = np.array(getattr(self, name))
            if numbers.size and numbers.dtype.kind not in "iu":
                raise ValueError(f"a program's {name} must be whole numbers")
            object.__setattr__(self, name, numbers.astype(np.int64))
            getattr(self, name).flags.writeable = False

    def __reduce__(self) -> tuple:
        fields = self.interface, self.instructions, self.outputs, self.passes, None, self.initial
        return Program, fields, {"genotype": self.genotype}

    @classmethod
    def from_code(cls, interface: Interface, code: np.ndarray, **rest: Any) -> Program:
        code, count = code[1 : code[0]].astype(np.int64), len(interface.outputs)
        return cls(interface, code[:-count].reshape(-1, 1 + interface.arity), code[-count:], **rest)

    def code(self) -> np.ndarray:
        """The program as kernels take it. They trust its numbers, so these are checked here."""
        interface, instructions, outputs = self.interface, self.instructions, self.outputs
        checks.whole_number("passes", self.passes, 1, MAX_INSTRUCTIONS // (1 + len(instructions)))
        interface.unwritten(self.initial)  # refuses a value that no operation gives
        code = np.concatenate([[1 + instructions.size + outputs.size], instructions, outputs], None)
        slots = interface.terminals + len(instructions)
        if (
            instructions.shape[1:] != (1 + interface.arity,)
            or outputs.shape != (len(interface.outputs),)
            or code.min() < 0
            or (instructions >= [len(interface.operations), *[slots] * interface.arity]).any()
            or outputs.max() >= slots
        ):
            raise ValueError("the program names a function, slot or output that does not exist")
        return code.astype(np.uint32)

    def steps(self) -> Iterator[tuple[int, Function, list[int]]]:
        """Each instruction as the slot it fills, its function, and the slots it reads."""
        operations = self.interface.operations
        rows = self.instructions.tolist()
        for slot, (function, *operands) in enumerate(rows, self.interface.terminals):
            yield slot, operations[function], operands[: operations[function].arity]

    def active(self) -> set[int]:
        """The slots that some output depends on."""
        reads = {slot: operands for slot, _, operands in self.steps()}
        found, waiting = set(), self.outputs.tolist()
        while waiting:
            if (slot := waiting.pop()) not in found:
                found.add(slot)
                waiting += reads.get(slot, [])
        return found

    @property
    def size(self) -> int:
        """The number of active instructions."""
        active = self.active()
        return sum(slot in active and function.arity > 0 for slot, function, _ in self.steps())

    def pruned(self) -> Program:
        """The same function in one pass, without cycles or inactive instructions."""
        capacity = 1 + len(self.instructions) * self.passes
        unrolled, pruned = self.interface.listing(capacity), self.interface.listing(capacity)
        unwritten = self.interface.unwritten(self.initial)
        simplify(unrolled, pruned, self.code(), int(self.passes), unwritten)
        return Program.from_code(self.interface, pruned.code)

    def renamed(self, inputs: Any = None, outputs: Any = None) -> Program:
        old = self.interface
        given = {"inputs": inputs, "outputs": outputs}
        names: Any = {side: tuple(map(str, x)) for side, x in given.items() if x is not None}
        new = replace(old, **names)
        if (len(new.inputs), len(new.outputs)) != (len(old.inputs), len(old.outputs)):
            raise ValueError(f"give {len(old.inputs)} input and {len(old.outputs)} output names")
        return replace(self, interface=new, genotype=None)

    def __call__(self, rows: Any) -> np.ndarray:
        """Run on a (rows, inputs) table, giving a (rows, outputs) array."""
        table = self._table(rows)
        boolean = self.interface.kind == "boolean"
        columns = as_columns(pack_bits(table) if boolean else table)
        results = np.empty((len(self.outputs), *columns.shape[1:]), np.uint64)
        capacity = len(self._acyclic) // (1 + self.interface.arity)
        runner = self.interface.machine(capacity, columns)
        run_all(runner, self._acyclic, results)
        values = results.reshape(len(results), -1).T
        if boolean:
            return unpack_bits(values, len(table)).astype(np.int64)
        return values[: len(table)].view(np.float64)

    @cached_property
    def _acyclic(self) -> np.ndarray:
        return self.pruned().code()

    def _table(self, rows: Any) -> np.ndarray:
        names = self.interface.inputs
        if self.interface.kind == "action":
            raise TypeError("this program acts on a lawn or tape; see problem.walk(program)")
        if hasattr(rows, "columns"):
            rows = _by_name(rows, names)
        if np.ndim(rows) == 1 and len(names) > 1:
            rows = np.reshape(rows, (-1, len(rows) or len(names)))
        table = (checks.bits if self.interface.kind == "boolean" else checks.table)("rows", rows)
        if table.shape[1] != len(names):
            raise ValueError(f"the program has {len(names)} inputs, not {table.shape[1]}")
        return table

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple:
        numbers = tuple(self.instructions.flat), tuple(self.outputs)
        return self.interface, self.passes, self.initial, *numbers

    def __repr__(self) -> str:
        repeats = f", {self.passes} passes" if self.passes > 1 else ""
        return f"<Program: {self.size} active instructions{repeats}>"

    def __str__(self) -> str:
        """The active instructions, a line each."""
        names = [*self.interface.inputs, *(f"{c:.6g}" for c in self.interface.constants)]
        prefix = "n"
        while any(name.startswith(prefix) and name[len(prefix) :].isdigit() for name in names):
            prefix += "_"
        names += [f"{prefix}{slot}" for slot, _, _ in self.steps()]
        active = self.active()
        lines = [
            f"{names[slot]} = {function.template.format(*(names[k] for k in operands))}"
            for slot, function, operands in self.steps()
            if slot in active
        ]
        if self.passes > 1 or self.initial:
            start = "ones" if self.initial else "zeros"
            lines = [f"repeat {self.passes} times, from {start}:", *(f"    {x}" for x in lines)]
        outputs = zip(self.interface.outputs, self.outputs, strict=True)
        return "\n".join(lines + [f"{name} = {names[slot]}" for name, slot in outputs])

    # The exports are imported when called, since the core needs none of them.

    def to_formula(self) -> str:
        """Equations to read, with every digit of each constant."""
        return import_module("cgplib.io.formulas").to_formula(self)

    def to_latex(self) -> str:
        return import_module("cgplib.io.formulas").to_latex(self)

    def to_python(self) -> str:
        """The source of a module that needs only NumPy. Its `program` is called like this one."""
        return import_module("cgplib.io.python").to_python(self)

    def to_sympy(self, protected: bool = True) -> Any:
        """Equations with `.steps`, `.expressions()` and `.lambdify()`."""
        return import_module("cgplib.io.symbolic").to_sympy(self, protected)

    def to_verilog(self, name: str = "circuit") -> str:
        return import_module("cgplib.io.verilog").to_verilog(self, name=name)

    def _repr_mimebundle_(self, **_: Any) -> dict:
        return import_module("cgplib.display").mimebundle(self)


def _by_name(frame: Any, names: tuple[str, ...]) -> Any:
    """A DataFrame's columns in the order of the inputs. Without names, they go by position."""
    given = [column for column in frame.columns if isinstance(column, str)]
    present = set(given)
    missing = [name for name in names if name not in present]
    unnamed = len(missing) == len(names) and names == tuple(f"x{k}" for k in range(len(names)))
    if not given or unnamed or tuple(given) == names:
        return frame
    if missing or len(set(names)) < len(names):
        raise ValueError(f"the table needs one column named {(missing or names)[0]!r}")
    return frame[list(names)]
