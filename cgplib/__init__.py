"""Graph-based genetic programming: CGP, Embedded CGP, Linear GP and cyclic graphs."""

from importlib import import_module
from typing import Any

from cgplib import problems
from cgplib.engine.users_code import plain
from cgplib.functions import primitive
from cgplib.program import Program
from cgplib.representations import (
    CGP,
    DCG,
    ECGP,
    LGP,
    Genotype,
    OneGene,
    Operator,
    PerGene,
    PointMutation,
    Reorder,
    SingleActive,
)
from cgplib.search.evolve import evolve
from cgplib.search.one_plus_lambda import OnePlusLambda
from cgplib.search.population import Population
from cgplib.search.rewire import Rewire
from cgplib.search.run import Evolution, Run
from cgplib.search.shrink import shrink
from cgplib.search.tournament import Tournament

# Names that bring in pandas, matplotlib or scikit-learn are imported when first used.
_LAZY = {
    "CGPClassifier": "cgplib.estimators",
    "CGPRegressor": "cgplib.estimators",
    "display": "cgplib.display",
    "widgets": "cgplib.widgets",
    "repeat": "cgplib.experiments.repeat",
    "compare": "cgplib.comparison",
    "synthesize": "cgplib.synthesis",
    "read_truth_table": "cgplib.io.truth_tables",
    "read_table": "cgplib.io.data",
    "export": "cgplib.io.exports",
    "save": "cgplib.io.exports",
    "load": "cgplib.io.saved",
}

__all__ = [
    "CGP",
    "DCG",
    "ECGP",
    "LGP",
    "Evolution",
    "Genotype",
    "OneGene",
    "OnePlusLambda",
    "Operator",
    "PerGene",
    "PointMutation",
    "Population",
    "Program",
    "Reorder",
    "Rewire",
    "Run",
    "SingleActive",
    "Tournament",
    "evolve",
    "plain",
    "primitive",
    "problems",
    "shrink",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("cgplib")
    if name not in _LAZY:
        raise AttributeError(f"module 'cgplib' has no attribute {name!r}")
    module = import_module(_LAZY[name])
    return getattr(module, name, module)  # a name in the module, or else the module itself


def __dir__() -> list[str]:
    return [*__all__, *_LAZY]
