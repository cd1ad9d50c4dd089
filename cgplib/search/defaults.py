"""The settings that a run gets when it is given none."""

from cgplib.problems import Problem
from cgplib.representations import CGP, Representation
from cgplib.search.base import Search
from cgplib.search.one_plus_lambda import OnePlusLambda


def default_settings(
    problem: Problem, representation: Representation | None, search: Search | None
) -> tuple[Representation, Search]:
    return representation or CGP(nodes=200), search or OnePlusLambda(4)
