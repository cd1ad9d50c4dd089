"""Correct circuits from truth tables, built directly and then made small."""

from cgplib.synthesis.race import Synthesis, synthesize

__all__ = ["Synthesis", "synthesize"]
