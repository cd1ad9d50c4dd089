"""Ways to pick a parent from a population. Each kernel returns that parent's place."""

from collections.abc import Callable
from functools import cache
from operator import index
from typing import Any

import numba
import numpy as np
from numba import types

from cgplib import checks
from cgplib.engine import Kernel, State, inline, kernel, record
from cgplib.engine.calls import call_python
from cgplib.engine.instructions import pick
from cgplib.engine.random import below, generator
from cgplib.engine.spans import pointer_to
from cgplib.engine.users_code import as_users, compile_users, explained, is_plain
from cgplib.problems import Problem
from cgplib.representations import Representation
from cgplib.representations.tools import PlainTools
from cgplib.search.lexicase import lexicase, lexicase_state

SELECTIONS = ("truncation", "tournament", "lexicase")
SELECT = types.int64()


def checked_selection(selection: Any) -> str | Callable:
    if not callable(selection):
        checks.one_of("selection", selection, SELECTIONS)
        return selection
    function = as_users(selection, "selection", "errors, tools")
    need = f"the selection {function.__name__} must suit numba and return a whole number"
    with explained(need, TypeError, AttributeError):
        ranking, tally = np.zeros(1, np.uint32), record(generations=0)
        _own(function, State(rng=generator(0), errors=np.zeros(1), ranking=ranking, tally=tally))
    return function


def selection_kernel(
    search: Any, parents: State, problem: Problem, representation: Representation
) -> Kernel:
    match search.selection:
        case "truncation":
            return Kernel(truncation, parents, SELECT)
        case "tournament":
            return Kernel(tournament, State(parents=parents, size=search.tournament_size), SELECT)
        case "lexicase":
            state = lexicase_state(parents, search.epsilon, problem, representation)
            return Kernel(lexicase, state, SELECT)
    return _own(search.selection, parents)


@inline
def any_parent(parents: State) -> int:
    """By rank, since a saved run keeps the parents' order but not their places."""
    return parents.ranking[below(parents.rng, len(parents.ranking))]


@kernel
def truncation(parents: State) -> int:
    """Only the best have survived, and each of them is as likely as the others."""
    return any_parent(parents)


@kernel
def tournament(selection: State) -> int:
    """The best of so many, drawn with replacement. The first drawn wins a tie."""
    parents, errors = selection.parents, selection.parents.errors
    winner = any_parent(parents)
    for _ in range(selection.size - 1):
        entrant = any_parent(parents)
        winner = pick(errors[entrant] < errors[winner], entrant, winner)
    return winner


def _own(function: Callable, parents: State) -> Kernel:
    """`function(errors, tools)` sees the errors in rising order, and returns a position there."""
    errors, answer = np.zeros(len(parents.ranking)), record(rank=0)
    tools = State(_space=State(rng=parents.rng))  # of a gene space, it needs only the generator

    def in_python() -> None:
        answer["rank"] = index(function(errors, PlainTools(tools)))

    call = State(errors=errors, tools=tools, answer=answer, in_python=in_python)
    choose = _ask_python if is_plain(function) else _asking(compile_users(function))
    state = State(
        parents=parents,
        errors=errors,
        listed=record(generation=-1),
        choose=Kernel(choose, call, SELECT),
    )
    return Kernel(_select_own, state, SELECT)


@kernel
def _select_own(selection: State) -> int:
    parents = selection.parents
    if selection.listed.generation != parents.tally.generations:
        selection.listed.generation = parents.tally.generations
        for rank, place in enumerate(parents.ranking):
            selection.errors[rank] = parents.errors[place]
    rank, count = selection.choose(), len(parents.ranking)
    if not -count <= rank < count:
        raise IndexError("the selection chose a parent that does not exist")
    return parents.ranking[rank + count * (rank < 0)]


@kernel
def _ask_python(call: State) -> int:
    call_python(call.in_python)
    return call.answer.rank


@cache
def _asking(function: Callable) -> kernel:
    def ask(call: State) -> Any:
        errors = numba.carray(pointer_to(call.errors), len(call.errors))
        return np.int64(function(errors, call.tools) | 0)  # which a float cannot pass

    return kernel(ask, None)
