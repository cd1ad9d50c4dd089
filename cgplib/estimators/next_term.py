"""The problem that evolution is set: find the term that would help a model most."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from cgplib.accelerators import Shortcuts
from cgplib.engine import Kernel, State, helper, inline, kernel
from cgplib.estimators.bounds import WIDEST, propagate, rules
from cgplib.interpreter import interpret
from cgplib.problems import Problem
from cgplib.problems.scoring import row_scorer
from cgplib.program import Interface, Program
from cgplib.program.machine import as_columns, output

RESOLUTION = 1e-10  # a smaller share of a sum of squares is rounding error
DISCOUNT = 0.03  # each instruction must add this share to a term's gain


@dataclass(frozen=True, eq=False, repr=False)
class NextTerm(Problem):
    """The error is the change in a model's cost if it took the program as one more term.

    That allows for refitting every weight, so a program need not find its own scale or offset,
    and gets no credit for what the other terms can do already.
    """

    interface: Interface
    inputs: np.ndarray  # (rows, inputs)
    bounds: np.ndarray  # (low, high) for each input
    sizes: np.ndarray  # the instructions that reading each input would add to the model
    row_weights: np.ndarray
    basis: np.ndarray  # orthonormal columns: the weighted intercept, other terms, and residual
    evidence: float  # the cost saved when the residual's sum of squares shrinks by a factor e
    price: float  # of an instruction

    name = "next term"

    def scorer(self, capacity: int, shortcuts: Shortcuts) -> Kernel:
        machine = self.interface.machine(capacity, as_columns(self.inputs))
        row_weights = as_columns(self.row_weights[:, None])[0]
        state = State(
            machine=machine,
            rules=rules(self.interface.functions),
            box=np.vstack([self.bounds, np.zeros((capacity, 2))]),
            sizes=np.append(self.sizes, np.zeros(capacity)),
            row_weights=row_weights,
            total_weight=float(self.row_weights @ self.row_weights),
            basis=as_columns(self.basis),
            evidence=float(self.evidence),
            price=float(self.price),
            weighted=np.zeros(row_weights.shape[1]),
            products=np.zeros(self.basis.shape[1]),
            running=np.zeros(2),  # the term's first value, and its sum of squares
        )
        return row_scorer(machine, _loss, state, shortcuts)

    def verify(self, program: Program) -> tuple[float, bool]:
        """For a program that stays within bounds."""
        program = program.pruned()
        term = interpret(program, self.inputs)[:, 0] * self.row_weights
        design = np.column_stack([self.basis[:, :-1], term])
        left = self.basis[:, -1] - design @ np.linalg.lstsq(design, self.basis[:, -1])[0]
        read = [*(k for _, _, operands in program.steps() for k in operands), *program.outputs]
        size = program.size + sum(self.sizes[k] for k in read if k < len(self.sizes))
        return _change(left @ left, size, self.evidence, self.price), False


@inline
def _change(unexplained: float, size: float, evidence: float, price: float) -> float:
    return evidence * np.log(max(unexplained, RESOLUTION)) / (1 + DISCOUNT * size) + price * size


@partial(helper, fastmath={"reassoc", "contract"})  # in any order, so with vector instructions
def dot(a: np.ndarray, b: np.ndarray) -> float:
    product = 0.0
    for row in range(len(a)):
        product += a[row] * b[row]
    return product


@kernel
def _loss(state: State, block: int) -> tuple[float, bool]:
    values, weights = output(state.machine, 0, np.float64), state.row_weights[block]
    weighted, products, running = state.weighted, state.products, state.running
    if block == 0:
        running[0], running[1] = values[0], 0.0
    first = running[0]  # taking it away keeps a large offset from drowning the variation
    for row in range(len(values)):
        weighted[row] = (values[row] - first) * weights[row]
    running[1] += dot(weighted, weighted)
    for k in range(len(products)):
        products[k] = (products[k] if block else 0.0) + dot(weighted, state.basis[k, block])
    if block < len(state.row_weights) - 1:
        return -np.inf, False

    last_term = len(products) - 1
    novel = running[1] - dot(products[:last_term], products[:last_term])
    unexplained = 1 - products[last_term] ** 2 / novel if novel > RESOLUTION * running[1] else 1.0
    listing = state.machine.listing
    code, last = listing.code, listing.code[listing.code[0] - 1]
    deviation = np.sqrt((running[1] - products[0] ** 2) / state.total_weight)
    bounded = propagate(code, listing.stride, listing.terminals, 1, state.rules, state.box)
    tame = bounded and state.box[last, 1] - state.box[last, 0] <= WIDEST * deviation
    if not tame and unexplained > RESOLUTION:  # an exact law may have a pole
        return np.inf, False
    size = state.sizes[last]
    for at in range(1, code[0] - 1, listing.stride):
        size += 1
        for k in range(listing.arities[code[at]]):
            size += state.sizes[code[at + 1 + k]]
    error = _change(unexplained, size, state.evidence, state.price)
    return error, error == -np.inf  # never solved: there may be a shorter term
