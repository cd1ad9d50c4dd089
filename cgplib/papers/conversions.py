"""Wilson & Banzhaf's argument as code: CGP graphs and LGP programs rewritten as each other.

What differs is the limit on connections. CGP limits how far back one may reach (`reach`), and
LGP how many results may wait to be read at the same time (`registers_needed`).
"""

import heapq
from dataclasses import dataclass, field

import numpy as np

from cgplib.program import Interface, Program
from cgplib.representations import CGP, LGP, Genotype

# A register starts at 0 or 1, and a CGP output may name an input. The other representation has
# to compute these, by the first formula that its functions allow.
X = "x"
_NAND_NOT, _NOR_NOT = ("nand", X, X), ("nor", X, X)
FORMULAS: dict[str, list[tuple]] = {
    "an unwritten register's 0": [
        ("sub", X, X),
        ("xor", X, X),
        ("and_not", X, X),
        ("nor", X, _NOR_NOT),
        ("nand", ("nand", X, _NAND_NOT), ("nand", X, _NAND_NOT)),
    ],
    "an unwritten register's 1": [
        ("exp", ("sub", X, X)),
        ("cos", ("sub", X, X)),
        ("power", X, ("sub", X, X)),
    ],
    "a copy of an input": [
        ("and", X, X),
        ("or", X, X),
        ("sub", X, ("sub", X, X)),
        ("xor", X, ("xor", X, X)),
        ("and_not", X, ("and_not", X, X)),
        ("nor", _NOR_NOT, _NOR_NOT),
        ("nand", _NAND_NOT, _NAND_NOT),
    ],
}


def to_cgp(genotype: Genotype) -> Genotype:
    """One row of CGP that computes the same: a node for each instruction, effective or not."""
    graph = _Graph.of(genotype.program, keep_inactive=True)
    if not graph.nodes:  # a CGP genotype cannot be empty
        graph.add(0, [0])
    genes = [gene for node in graph.nodes for gene in node] + graph.outputs
    return CGP(nodes=len(graph.nodes)).genotype(genotype.interface, genes)


def to_lgp(genotype: Genotype, registers: int | None = None) -> Genotype:
    """An LGP program that computes the same: an instruction for each active node, in order.

    It has the fewest registers that this order allows, unless you ask for more.
    """
    interface = genotype.interface
    graph, register_of = _allocated(genotype.program)
    needed = 1 + max(register_of.values())
    if registers is not None and registers < needed:
        raise ValueError(f"this graph needs {needed} registers, not {registers}")
    registers = registers or needed
    function_bits, register_bits, terminal_bits = LGP(registers=registers).widths(interface)
    fields = []  # (value, width)
    for slot, (function, *operands) in enumerate(graph.nodes, interface.terminals):
        fields += [(function, function_bits), (register_of[slot], register_bits)]
        for operand in operands:
            if operand < interface.terminals:
                fields += [(1, 1), (operand, terminal_bits)]
            else:
                fields += [(0, 1), (register_of[operand], register_bits)]
    bits = [value >> place & 1 for value, width in fields for place in reversed(range(width))]
    lgp = LGP(bits=len(bits), registers=registers, sources=interface.arity)
    return lgp.genotype(interface, bits)


def registers_needed(genotype: Genotype) -> int:
    """The most results that wait to be read at one time, as the active nodes run in order."""
    return 1 + max(_allocated(genotype.program)[1].values())


def reach(genotype: Genotype, *, active_only: bool = False) -> np.ndarray:
    """How many places back each connection between two nodes reaches.

    1 is the node just before. Only a cyclic graph has 0 (the node itself) or less (a later node).
    Reading an input, a constant or an unwritten register is no such connection.
    """
    program = genotype.program
    nodes = {slot: reads for slot, _, reads in program.steps() if reads}
    readers = sorted(program.active() & nodes.keys()) if active_only else nodes
    return np.array([slot - read for slot in readers for read in nodes[slot] if read in nodes], int)


@dataclass
class _Graph:
    """A program without cycles that uses nothing but the problem's own functions."""

    interface: Interface
    nodes: list[list[int]] = field(default_factory=list)  # function, operand, operand, ...
    outputs: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, program: Program, keep_inactive: bool) -> "_Graph":
        looks_ahead = any(read >= slot for slot, _, reads in program.steps() for read in reads)
        if looks_ahead:
            program = program.pruned()
        interface, active = program.interface, program.active()
        graph, moved = cls(interface), {slot: slot for slot in range(interface.terminals)}
        for slot, function, reads in program.steps():
            if not reads:  # the initial value. If no output depends on it, any slot will do
                what = f"an unwritten register's {function.template}"
                moved[slot] = graph.compute(what, 0) if slot in active else 0
            elif keep_inactive or slot in active:
                number = interface.functions.index(function)
                moved[slot] = graph.add(number, [moved[read] for read in reads])
        graph.outputs = [moved[slot] for slot in program.outputs]
        return graph

    def add(self, function: int, operands: list[int]) -> int:
        """Append a node and give its slot. Operands that it ignores read the first input."""
        self.nodes.append([function, *operands] + [0] * (self.interface.arity - len(operands)))
        return self.interface.terminals + len(self.nodes) - 1

    def compute(self, what: str, x: int) -> int:
        """Append the nodes of one of the FORMULAS, applied to slot `x`."""
        names = [function.name for function in self.interface.functions]

        def build(term: tuple | str) -> int:
            if term == X:
                return x
            return self.add(names.index(term[0]), [build(operand) for operand in term[1:]])

        for formula in FORMULAS[what]:
            if _functions_in(formula) <= set(names):
                return build(formula)
        options = ", ".join(" with ".join(sorted(_functions_in(f))) for f in FORMULAS[what])
        raise ValueError(f"this program needs {what}, which takes one of the functions {options}")


def _functions_in(term: tuple | str) -> set[str]:
    return set() if term == X else {term[0]}.union(*map(_functions_in, term[1:]))


def _allocated(program: Program) -> tuple[_Graph, dict[int, int]]:
    """The active nodes, and a register for each that stays untouched until its last reader."""
    graph, first = _Graph.of(program, keep_inactive=False), program.interface.terminals
    outputs: dict[int, None] = {}  # each needs a register, and so a node, of its own
    for slot in graph.outputs:
        if slot < first:
            slot = graph.compute("a copy of an input", slot)
        elif slot in outputs:
            function, *operands = graph.nodes[slot - first]
            slot = graph.add(function, operands)
        outputs[slot] = None

    reads = {slot: node[1:] for slot, node in enumerate(graph.nodes, first)}
    last_reader = {read: slot for slot in reads for read in reads[slot]}
    free = list(range(len(reads)))
    register_of: dict[int, int] = {}
    for slot in reads:
        for read in set(reads[slot]):
            if read >= first and last_reader[read] == slot and read not in outputs:
                heapq.heappush(free, register_of[read])
        register_of[slot] = heapq.heappop(free)

    # LGP's outputs are its first registers, so those that ended up holding them are renamed.
    order = dict.fromkeys([*(register_of[slot] for slot in outputs), *register_of.values()])
    renamed = {old: new for new, old in enumerate(order)}
    return graph, {slot: renamed[register] for slot, register in register_of.items()}
