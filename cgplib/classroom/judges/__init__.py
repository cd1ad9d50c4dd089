"""A file for each lesson, with a function that judges each exercise by what the answer does."""

from cgplib.classroom.judges import comparing, formulas, genotypes, modules, neutrality, own_cgp

__all__ = ["comparing", "formulas", "genotypes", "modules", "neutrality", "own_cgp"]
