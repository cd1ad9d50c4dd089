"""Mutation operators written by users."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numba
import numpy as np
from numba.extending import overload_method

from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.random import below, generator, uniform
from cgplib.engine.spans import pointer_to
from cgplib.engine.state import StateType
from cgplib.engine.users_code import compile_users, explained
from cgplib.program import Interface
from cgplib.program.code import STEP
from cgplib.representations.genes import (
    FixedGenes,
    Mutation,
    Ranges,
    any_allele,
    choice_of,
    gene_space,
    other_allele,
)


@dataclass(frozen=True)
class Operator(Mutation):
    """`function(genes, tools)` changes `genes` in place. It is compiled with numba.

    `tools.below(n)` and `tools.uniform()` draw from the run's own generator;
    `tools.redraw(genes, i)` gives gene i any legal value and `tools.change(genes, i)` a new one.
    """

    function: Callable

    def __post_init__(self) -> None:
        object.__setattr__(self, "function", getattr(self.function, "py_func", self.function))
        none = np.zeros(0, np.uint32)
        with explained(
            f"{self!r} must take (genes, tools) and suit numba", TypeError, AttributeError
        ):
            self._kernel(gene_space(Ranges(none, none, 0, 0, none), 0, generator(0)))

    def __repr__(self) -> str:
        return f"Operator({getattr(self.function, '__name__', self.function)})"

    def kernel(self, space: State, representation: FixedGenes, interface: Interface) -> Kernel:
        return self._kernel(space)

    def _kernel(self, space: State) -> Kernel:
        return Kernel(_checked(compile_users(self.function)), State(_space=space), STEP)


@cache
def _checked(operator: Callable) -> kernel:
    def mutate(tools: State, genotype: np.ndarray) -> None:
        space, genes = tools._space, genotype[1:]
        operator(numba.carray(pointer_to(genes), space.mutable), tools)
        illegal = False  # a gene out of range would send the other kernels astray in memory
        for gene in range(space.mutable):
            choice = np.uint32(choice_of(space, gene, genes[gene]))
            in_gap = (genes[gene] >= space.terminals) & (choice < space.terminals)
            illegal |= in_gap | (choice >= np.uint32(space.choices[gene]))
        if illegal:
            raise ValueError("the mutation operator gave a gene a value outside its range")

    return kernel(mutate, None)


@inline
def _existing(space: State, genes: np.ndarray, gene: int) -> int:
    place = gene + len(genes) * (gene < 0)
    if not 0 <= place < min(len(genes), space.mutable):
        raise IndexError("the mutation operator asked for a gene that does not exist")
    return place


@overload_method(StateType, "below")
def _below(tools, n):  # type: ignore[no-untyped-def]
    def checked(tools, n):  # type: ignore[no-untyped-def]
        if not 1 <= n <= 2**32:
            raise ValueError("tools.below(n) needs an n from 1 to 2**32")
        return below(tools._space.rng, int(n))

    return checked


@overload_method(StateType, "uniform")
def _uniform(tools):  # type: ignore[no-untyped-def]
    return lambda tools: uniform(tools._space.rng)


@overload_method(StateType, "redraw")
def _redraw(tools, genes, gene):  # type: ignore[no-untyped-def]
    def redraw(tools, genes, gene):  # type: ignore[no-untyped-def]
        place = _existing(tools._space, genes, np.int64(gene))
        genes[place] = any_allele(tools._space, place)

    return redraw


@overload_method(StateType, "change")
def _change(tools, genes, gene):  # type: ignore[no-untyped-def]
    def change(tools, genes, gene):  # type: ignore[no-untyped-def]
        place = _existing(tools._space, genes, np.int64(gene))
        genes[place] = other_allele(tools._space, place, np.int64(genes[place]))

    return change
