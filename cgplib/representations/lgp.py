"""Linear genetic programming: a string of bits, read as instructions for a register machine."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cgplib import checks
from cgplib.engine import Kernel, State, inline, kernel, signed
from cgplib.engine.code import DECODE
from cgplib.engine.instructions import pick
from cgplib.functions import Function
from cgplib.program import Interface
from cgplib.representations.base import MAX_NODES, Genotype
from cgplib.representations.genes import FixedGenes, Ranges
from cgplib.representations.mutations import Mutation, OneGene, as_mutation


class Instruction(NamedTuple):
    bits: range  # where it stands in the genotype
    function: Function
    target: int  # a register
    operands: tuple[str, ...]
    effective: bool  # whether an output depends on it

    def __str__(self) -> str:
        return f"r{self.target} = {self.function.template.format(*self.operands)}"


@dataclass(frozen=True)
class LGP(FixedGenes):
    """An instruction is a function (3 bits, or more if needed), a target register and its sources.

    A source is a flag, then a register's number (flag 0) or a terminal's (flag 1), so
    instructions differ in length. Numbers wrap around. A function with more operands than there
    are sources reads the target first. Registers start at 0, and the first ones are the outputs.
    """

    bits: int = 240
    registers: int = 4
    sources: int = 2
    mutation: Mutation = OneGene(0.9)

    def __post_init__(self) -> None:
        checks.plain_integers(self)
        checks.whole_number("bits", self.bits, 1, MAX_NODES)
        checks.whole_number("registers", self.registers, 1, MAX_NODES)
        checks.whole_number("sources", self.sources, 1, 16)
        object.__setattr__(self, "mutation", as_mutation(self.mutation))

    def widths(self, interface: Interface) -> tuple[int, int, int]:
        """The bits that name a function, a register and a terminal."""
        counts = max(8, len(interface.functions)), self.registers, interface.terminals
        function, register, terminal = (int(count - 1).bit_length() for count in counts)
        return function, register, terminal

    def ranges(self, interface: Interface) -> Ranges:
        if (outputs := len(interface.outputs)) > self.registers:
            raise ValueError(f"LGP needs a register for each of {outputs} outputs: raise registers")
        if interface.arity > self.sources + 1:
            raise ValueError(f"a function of {interface.arity} operands needs more LGP sources")
        twos = np.full(self.bits, 2, np.uint32)
        return Ranges(twos, np.zeros_like(twos), self.bits, self.bits, np.zeros(0, np.uint32))

    def decoder(self, interface: Interface) -> tuple[Kernel, int]:
        function, register, terminal = self.widths(interface)
        shortest = function + register + self.sources * (1 + min(register, terminal))
        capacity = 1 + self.bits // shortest
        reader = State(
            space=interface.workspace(capacity),
            function_bits=function,
            register_bits=register,
            terminal_bits=terminal,
            holds=np.zeros(self.registers, np.uint32),  # the slot last written to each register
            operands=np.zeros(1 + self.sources, np.uint32),
            # For the listing: each instruction's last bit, and its target and sources.
            ends=np.zeros(capacity, np.int64),
            fields=np.zeros((capacity + 1, 1 + self.sources), np.int64),
        )
        return Kernel(_decode, reader, DECODE), capacity

    def instructions(self, genotype: Genotype) -> list[Instruction]:
        genotype = self.own(genotype)
        interface, program = genotype.interface, genotype.program
        decode, _ = self.decoder(interface)
        decode(genotype.packed)
        ends, fields = decode.state.ends, decode.state.fields.tolist()
        names = [f"r{k}" for k in range(self.registers)]
        names += [*interface.inputs, *(f"{c:.6g}" for c in interface.constants)]
        active, listing = program.active(), []
        for n, (slot, function, _) in list(enumerate(program.steps()))[1:]:
            read = fields[n][int(function.arity <= self.sources) :][: function.arity]
            bits, operands = range(ends[n - 1], ends[n]), tuple(names[k] for k in read)
            listing.append(Instruction(bits, function, fields[n][0], operands, slot in active))
        return listing

    def listing(self, genotype: Genotype) -> str:
        """The instructions, a line each, with the ineffective ones commented out."""
        return "\n".join(f"{' ' if i.effective else '#'} {i}" for i in self.instructions(genotype))


@inline
def _bits(genotype: np.ndarray, at: int, width: int) -> int:
    """The number whose bits start at `at`. Past the end they mean nothing."""
    value = 0
    for bit in range(width):
        value = 2 * value + genotype[min(1 + at + bit, genotype[0] - 1)]
    return value


@inline
def _read(genotype: np.ndarray, at: int, width: int, choices: int) -> tuple[int, int]:
    """One of so many choices, and where the next number starts."""
    return signed(np.uint32(_bits(genotype, at, width)) % np.uint32(choices)), at + width


@kernel
def _decode(reader: State, genotype: np.ndarray) -> np.ndarray:
    """Brameier & Banzhaf's graph: reading a register means reading whatever wrote it last."""
    space, holds, operands = reader.space, reader.holds, reader.operands
    code, stride, registers, zero = space.code, space.stride, len(holds), len(space.arities) - 1
    for k in range(1, 1 + stride):
        code[k] = zero if k == 1 else 0
    for register in range(registers):
        holds[register] = space.terminals
    at, count = 0, 1
    while True:
        function, at = _read(genotype, at, reader.function_bits, zero)
        target, at = _read(genotype, at, reader.register_bits, registers)
        operands[0], reader.fields[count, 0] = holds[target], target
        for k in range(1, len(operands)):
            # Both readings are made: a CPU could not guess which one the flag will call for.
            is_terminal = _bits(genotype, at, 1) == 1
            terminal, after_terminal = _read(
                genotype, at + 1, reader.terminal_bits, space.terminals
            )
            register, after_register = _read(genotype, at + 1, reader.register_bits, registers)
            source, at = (
                pick(is_terminal, terminal, register),
                pick(is_terminal, after_terminal, after_register),
            )
            operands[k] = pick(is_terminal, terminal, holds[register])
            reader.fields[count, k] = source + registers * is_terminal
        if at >= genotype[0]:  # the bits ran out midway
            break
        first = int(space.arities[function] < len(operands))
        code[1 + count * stride] = function
        for k in range(stride - 1):
            code[2 + count * stride + k] = operands[min(first + k, len(operands) - 1)]
        holds[target] = space.terminals + count
        reader.ends[count] = at
        count += 1
    for k in range(space.outputs):
        code[1 + count * stride + k] = holds[k]
    code[0] = 1 + count * stride + space.outputs
    return code
