"""Four ways to write down and mutate a program."""

from cgplib.representations.active_genes import Reorder, SingleActive
from cgplib.representations.base import Genotype, Representation
from cgplib.representations.cgp import CGP
from cgplib.representations.dcg import DCG
from cgplib.representations.ecgp import ECGP
from cgplib.representations.genes import Mutation
from cgplib.representations.lgp import LGP
from cgplib.representations.mutations import OneGene, PerGene, PointMutation
from cgplib.representations.user_operator import Operator

__all__ = [
    "CGP",
    "DCG",
    "ECGP",
    "LGP",
    "Genotype",
    "Mutation",
    "OneGene",
    "Operator",
    "PerGene",
    "PointMutation",
    "Reorder",
    "Representation",
    "SingleActive",
]
