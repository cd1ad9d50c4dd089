"""Linear genetic programming: a string of bits, read as instructions for a register machine."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cgplib import checks
from cgplib.engine import Fixed, Kernel, State, inline, kernel
from cgplib.engine.instructions import pick, remainder
from cgplib.functions import Function
from cgplib.program import Interface
from cgplib.program.code import STEP, instruction, write_initial
from cgplib.representations.base import MAX_NODES, Genotype
from cgplib.representations.genes import FixedGenes, Mutation, Ranges
from cgplib.representations.mutations import OneGene, as_mutation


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
    are sources reads the target first. Registers start at `initial`, and the first ones are
    the outputs.

    Wrapping favours the first functions: of five, it names three twice as often. With
    `even_functions`, a field whose value is one of that surplus is passed over, and the next bits
    are read in its place. Any bits then remain a program, and random ones name each function
    equally often, at creation and after any mutations. The price is that fewer instructions fit.
    """

    bits: int = 240
    registers: int = 4
    sources: int = 2
    mutation: Mutation = OneGene(0.9)
    initial: int = 0  # or 1, for real functions
    even_functions: bool = False

    def __post_init__(self) -> None:
        checks.plain_integers(self)
        checks.whole_number("bits", self.bits, 1, MAX_NODES)
        checks.whole_number("registers", self.registers, 1, MAX_NODES)
        checks.whole_number("sources", self.sources, 1, 16)
        checks.whole_number("initial", self.initial, 0, 1)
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
        interface.unwritten(self.initial)  # refuses 1 for gates
        twos = np.full(self.bits, 2, np.uint32)
        return Ranges(twos, np.zeros_like(twos), self.bits, self.bits, np.zeros(0, np.uint32))

    def capacity(self, interface: Interface) -> int:
        function, register, terminal = self.widths(interface)
        shortest = function + register + self.sources * (1 + min(register, terminal))
        return 1 + self.bits // shortest

    def decoder(self, interface: Interface) -> Kernel:
        (function, register, terminal), capacity = self.widths(interface), self.capacity(interface)
        functions = len(interface.functions)
        reader = State(
            listing=interface.listing(capacity),
            function_bits=function,
            register_bits=register,
            terminal_bits=terminal,
            holds=np.zeros(self.registers + interface.terminals, np.uint32),
            # Each instruction as it was read: where it stands, and its target and sources.
            starts=np.zeros(capacity, np.int64),
            ends=np.zeros(capacity, np.int64),
            fields=np.zeros((capacity + 1, 1 + self.sources), np.int64),
            registers=self.registers,
            functions=functions,
            even_functions=Fixed(bool(self.even_functions)),
            surplus_from=2**function - 2**function % functions,
            unwritten=interface.unwritten(self.initial),
        )
        reader.holds[self.registers :] = range(interface.terminals)
        return Kernel(decode, reader, STEP)

    def instructions(self, genotype: Genotype) -> list[Instruction]:
        genotype = self.own(genotype)
        interface, program = genotype.interface, genotype.program
        decoder = self.decoder(interface)
        decoder(genotype.packed)
        starts, ends = decoder.state.starts, decoder.state.ends
        fields = decoder.state.fields.tolist()
        names = [f"r{k}" for k in range(self.registers)]
        names += [*interface.inputs, *(f"{c:.6g}" for c in interface.constants)]
        active, listing = program.active(), []
        for n, (slot, function, _) in list(enumerate(program.steps()))[1:]:
            read = fields[n][int(function.arity <= self.sources) :][: function.arity]
            bits, operands = range(starts[n], ends[n]), tuple(names[k] for k in read)
            listing.append(Instruction(bits, function, fields[n][0], operands, slot in active))
        return listing

    def listing(self, genotype: Genotype) -> str:
        """The instructions, a line each, with the ineffective ones commented out."""
        return "\n".join(f"{' ' if i.effective else '#'} {i}" for i in self.instructions(genotype))


@inline
def _read(genotype: np.ndarray, at: int, width: int, choices: int) -> tuple[int, int]:
    """The choice that so many bits name, and where they end. Past the last they mean nothing."""
    value = 0
    for bit in genotype[1 + at : min(1 + at + width, genotype[0])]:
        value = 2 * value + bit
    return remainder(value, choices), at + width


@inline
def skip_surplus(reader: State, genotype: np.ndarray, at: int) -> int:
    """Where the next function field stands whose value favours no function."""
    while True:  # beyond the last bit a field reads as 0, so this ends
        value, after = _read(genotype, at, reader.function_bits, 1 << reader.function_bits)
        if value < reader.surplus_from:
            return at
        at = after


@inline
def read_instruction(
    reader: State, genotype: np.ndarray, at: int, fields: np.ndarray
) -> tuple[int, int]:
    """Section 5. Returns the function and where the instruction ends.

    `fields` gets the target and then each source, with the terminals numbered after the registers.
    """
    functions, terminals = reader.functions, reader.listing.terminals
    function, at = _read(genotype, at, reader.function_bits, functions)
    fields[0], at = _read(genotype, at, reader.register_bits, reader.registers)
    for k in range(1, len(fields)):
        flag, at = _read(genotype, at, 1, 2)
        register, after_register = _read(genotype, at, reader.register_bits, reader.registers)
        terminal, after_terminal = _read(genotype, at, reader.terminal_bits, terminals)
        fields[k] = pick(flag == 1, reader.registers + terminal, register)
        at = pick(flag == 1, after_terminal, after_register)
    return function, at


@kernel
def decode(reader: State, genotype: np.ndarray) -> None:
    """Section 3: in the graph, reading a register means reading whatever wrote it last."""
    listing, holds = reader.listing, reader.holds  # the slot that each register stands for
    count, at = write_initial(listing, reader.unwritten), 0
    for register in range(reader.registers):
        holds[register] = listing.terminals  # the initial value
    while True:
        fields = reader.fields[count]
        start = skip_surplus(reader, genotype, at) if reader.even_functions else at
        function, at = read_instruction(reader, genotype, start, fields)
        if at >= genotype[0]:  # the bits ran out midway
            break
        node = instruction(listing, listing.code, count)
        node[0] = function
        first = int(listing.arities[function] < len(fields))  # 0 to read the target too
        for k in range(listing.stride - 1):
            node[1 + k] = holds[fields[min(first + k, len(fields) - 1)]]
        holds[fields[0]] = listing.terminals + count
        reader.starts[count], reader.ends[count] = start, at
        count += 1
    end = 1 + count * listing.stride
    for k in range(listing.outputs):  # the first registers are the outputs
        listing.code[end + k] = holds[k]
    listing.code[0] = end + listing.outputs
