"""Mutation operators and crossovers written by users."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numba
import numpy as np

from cgplib.engine import Kernel, State, kernel
from cgplib.engine.calls import call_python
from cgplib.engine.random import generator
from cgplib.engine.spans import LINE, pointer_to
from cgplib.engine.users_code import as_users, compile_users, explained, is_plain
from cgplib.program import Interface
from cgplib.program.code import STEP, copy
from cgplib.representations.genes import FixedGenes, Mutation, Ranges, check_legal, gene_space
from cgplib.representations.tools import PlainTools, gene_tools


@dataclass(frozen=True)
class Operator(Mutation):
    """`function(genes, tools)` changes `genes` in place. It is compiled, unless marked `plain`.

    `tools.below(n)` and `tools.uniform()` draw from the run's own generator;
    `tools.redraw(genes, i)` gives gene i any legal value and `tools.change(genes, i)` a new one.
    `tools.active_genes(genes)` has a bool for each gene, and `tools.is_function(i)`,
    `is_connection(i)`, `is_output(i)` and `node_of(i)` say what one is.
    """

    function: Callable

    def __post_init__(self) -> None:
        function = checked_operator(self.function)
        object.__setattr__(self, "function", function)

    def __repr__(self) -> str:
        return f"Operator({self.function.__name__})"

    def kernel(self, space: State, representation: FixedGenes, interface: Interface) -> Kernel:
        return operator_kernel(self.function, space, representation, interface)


def checked_operator(given: Any, crosses: bool = False) -> Callable:
    """Compile it now, so that a mistake is reported where it was made."""
    role = "crossover" if crosses else "mutation operator"
    function = as_users(given, role, "genes, other, tools" if crosses else "genes, tools")
    none = np.zeros(0, np.uint32)
    with explained(f"the {role} {function.__name__} must suit numba", TypeError, AttributeError):
        space = gene_space(Ranges(none, none, 0, 0, none), 0, generator(0))
        operator_kernel(function, space, crosses=crosses)
    return function


def operator_kernel(
    function: Callable,
    space: State,
    representation: FixedGenes | None = None,
    interface: Interface | None = None,
    crosses: bool = False,
) -> Kernel:
    """A STEP kernel. For one that `crosses`, the second parent goes in its state's `other`."""
    tools = gene_tools(space, representation, interface)
    child, other = np.zeros((2, 1 + len(space.choices) + LINE), np.uint32)

    def in_python() -> None:
        genes = [each[1 : 1 + space.mutable].astype(np.int64) for each in (child, other)]
        function(*genes[: 1 + crosses], PlainTools(tools))
        child[1 : 1 + space.mutable] = genes[0]

    state = State(space=space, tools=tools, child=child, other=other, in_python=in_python)
    step = _ask_python if is_plain(function) else _asking(compile_users(function), crosses)
    return Kernel(step, state, STEP)


@cache
def _asking(function: Callable, crosses: bool) -> kernel:
    def ask(state: State, genotype: np.ndarray) -> None:
        genes = numba.carray(pointer_to(genotype[1:]), state.space.mutable)
        if crosses:
            function(genes, numba.carray(pointer_to(state.other[1:]), len(genes)), state.tools)
        else:
            function(genes, state.tools)
        check_legal(state.space, genotype[1:])

    return kernel(ask, None)


@kernel
def _ask_python(state: State, genotype: np.ndarray) -> None:
    copy(genotype, state.child)
    call_python(state.in_python)
    check_legal(state.space, state.child[1:])
    copy(state.child, genotype)
