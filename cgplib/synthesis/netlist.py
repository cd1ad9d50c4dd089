"""Circuits of any two-input gates, and what such a gate costs in the user's own.

A gate is named by its truth table, four bits: `A & B` is AND, and `A ^ B ^ ALL` is XNOR.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from cgplib.engine import inline
from cgplib.functions import Function
from cgplib.program import Interface, Program
from cgplib.representations import CGP, Genotype

A, B, ALL = 0b1100, 0b1010, 0b1111
WIRE = A
IMPOSSIBLE = 10**7  # the price of a gate that the user's gates cannot make

Recipe = tuple[tuple[int, int, tuple[int, ...]], ...]  # steps: result, function, operands


class Netlist(NamedTuple):
    """The inputs are the first nodes, and each row of `gates` is the next one."""

    inputs: int
    gates: np.ndarray  # (gate, a, b); each of the last rows is an output: a wire or an inverter
    outputs: int

    def price(self, functions: tuple[Function, ...]) -> int:
        return int(prices(functions)[self.gates[:, 0]].sum())


@inline
def with_inverted(gate: int, operand: int) -> int:
    """The gate that does the same when its operand 0 or 1 arrives inverted."""
    mask, shift = (B, 1) if operand else (A, 2)
    return (gate & mask) >> shift | (gate & ~mask) << shift


def gate_of(function: Function, *operands: int) -> int:
    return int(function.meaning(*map(np.uint64, operands))) & ALL


@cache
def recipes(functions: tuple[Function, ...]) -> dict[int, Recipe]:
    """A shortest way to each gate that the functions can make, by breadth-first search."""
    best: dict[int, Recipe] = {A: (), B: ()}
    ways: dict[frozenset[int], Recipe] = {frozenset(best): ()}  # by the gates made on the way
    usable = [(k, function) for k, function in enumerate(functions) if function.arity <= 3]
    while ways and len(best) <= ALL:
        shorter, ways = ways, {}
        for (made, steps), (k, function) in product(shorter.items(), usable):
            for operands in product(sorted(made), repeat=function.arity):
                if (gate := gate_of(function, *operands)) not in made:
                    way = ways.setdefault(made | {gate}, (*steps, (gate, k, operands)))
                    best.setdefault(gate, way)
    return best


@cache
def prices(functions: tuple[Function, ...]) -> np.ndarray:
    known = recipes(functions)
    return np.array([len(known[gate]) if gate in known else IMPOSSIBLE for gate in range(ALL + 1)])


def with_fixed_row(netlist: Netlist, bit: int) -> Netlist:
    """The same circuit, with every gate giving `bit` when all inputs are `bit`.

    Gates such as AND and XOR, which give 0 for zeros, can make only a circuit of that form.
    """
    rows, inverted = netlist.gates.tolist(), [False] * netlist.inputs
    for k, (gate, *operands) in enumerate(rows):
        for side, node in enumerate(operands):
            gate = with_inverted(gate, side) if inverted[node] else gate
        inverted.append(gate >> 3 * bit & 1 != bit and k < len(rows) - netlist.outputs)
        rows[k][0] = gate ^ ALL * inverted[-1]
    return netlist._replace(gates=np.array(rows))


def to_genotype(netlist: Netlist, interface: Interface) -> Genotype:
    """Each gate spelt out by its recipe. Equal instructions, such as inverters, are shared."""
    known, slots = recipes(interface.functions), list(range(netlist.inputs))
    nodes: dict[tuple[int, ...], int] = {}
    for gate, a, b in netlist.gates.tolist():
        made = {A: slots[a], B: slots[b]}
        for result, function, operands in known[gate]:
            links = [made[operands[k % len(operands)]] for k in range(interface.arity)]
            made[result] = nodes.setdefault((function, *links), netlist.inputs + len(nodes))
        slots.append(made[gate])
    rows = list(nodes) or [(0,) * (1 + interface.arity)]  # CGP needs a node, if an inactive one
    return CGP(nodes=len(rows)).genotype(interface, np.append(rows, slots[-netlist.outputs :]))


def from_program(program: Program) -> Netlist:
    """A pruned program of gates with one or two inputs."""
    rows = [(gate_of(f, *(A, B)[: f.arity]), *(reads * 2)[:2]) for _, f, reads in program.steps()]
    outputs = [(WIRE, slot, slot) for slot in program.outputs]
    return Netlist(len(program.interface.inputs), np.array(rows + outputs), len(outputs))
