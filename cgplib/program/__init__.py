"""The one thing that every representation decodes to, and the machine that runs it."""

from cgplib.program.program import Interface, Program

__all__ = ["Interface", "Program"]
