"""Mutation operators written by users."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError
from numba.extending import overload_method

from cgplib import checks
from cgplib.engine import Kernel, State, inline, kernel
from cgplib.engine.code import CHANGE
from cgplib.engine.compiling import StateType
from cgplib.engine.random import below, uniform
from cgplib.functions import FUNCTIONS
from cgplib.program import Interface
from cgplib.representations.genes import FixedGenes, change, choice_of, redraw
from cgplib.representations.mutations import Mutation


@dataclass(frozen=True)
class Operator(Mutation):
    """`function(genes, tools)` changes `genes` in place. It is compiled with numba.

    `tools.below(n)` and `tools.uniform()` draw from the run's own generator;
    `tools.redraw(genes, i)` gives gene i any legal value and `tools.change(genes, i)` a new one.
    """

    function: Callable

    def __post_init__(self) -> None:
        from cgplib.representations.cgp import CGP

        object.__setattr__(self, "function", getattr(self.function, "py_func", self.function))
        example = Interface((FUNCTIONS["nand"],), ("a", "b"), ("y",))
        try:  # compile now, so that a mistake is reported where it was made
            CGP(mutation=self).kernels(example, np.zeros(1, np.uint64))
        except (NumbaError, TypeError) as error:
            cause = checks.cause(error)
            raise ValueError(
                f"{self!r} must take (genes, tools) and suit numba: {cause}"
            ) from error

    def __repr__(self) -> str:
        return f"Operator({getattr(self.function, '__name__', self.function)})"

    def kernel(self, space: State, representation: FixedGenes, interface: Interface) -> Kernel:
        return Kernel(_checked(self.function), space, CHANGE)


@cache
def _checked(function: Callable) -> Any:
    operator = numba.njit(function, boundscheck=True)

    def mutate(space: State, genotype: np.ndarray) -> None:
        genes = genotype[1 : 1 + space.mutable]
        operator(genes, space)
        illegal = False  # a gene out of range would send the other kernels astray in memory
        for gene in range(len(genes)):
            choice = choice_of(space, gene, genes[gene])
            in_gap = (genes[gene] >= space.terminals) & (choice < space.terminals)
            illegal |= in_gap | (choice >= space.choices[gene])
        if illegal:
            raise ValueError("the mutation operator gave a gene a value outside its range")

    return kernel(mutate, cache=False, _nrt=True)


@inline
def _existing(genes: np.ndarray, gene: int) -> int:
    if not -len(genes) <= gene < len(genes):
        raise IndexError("the mutation operator asked for a gene that does not exist")
    return gene + len(genes) * (gene < 0)


@overload_method(StateType, "below")
def _below(tools, n):  # type: ignore[no-untyped-def]
    return lambda tools, n: below(tools.rng, n)


@overload_method(StateType, "uniform")
def _uniform(tools):  # type: ignore[no-untyped-def]
    return lambda tools: uniform(tools.rng)


@overload_method(StateType, "redraw")
def _redraw(tools, genes, gene):  # type: ignore[no-untyped-def]
    return lambda tools, genes, gene: redraw(tools, genes, _existing(genes, gene))


@overload_method(StateType, "change")
def _change(tools, genes, gene):  # type: ignore[no-untyped-def]
    return lambda tools, genes, gene: change(tools, genes, _existing(genes, gene))
