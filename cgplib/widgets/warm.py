"""Compiles what the lessons and widgets use. numba keeps the result on disk for every kernel."""

import os
import sys
import threading
from contextlib import suppress

import psutil

import cgplib as cgp
from cgplib import widgets
from cgplib.widgets.families import FAMILIES


def warm_up() -> None:
    """Use everything once, in the order in which a student meets it."""
    parity = cgp.problems.even_parity(3)
    for representation in (cgp.CGP(nodes=10), cgp.ECGP(nodes=10)):
        for problem in (cgp.problems.multiplier(2), parity):  # Each gate compiles separately.
            run = cgp.evolve(problem, representation, seed=0, max_generations=1)
            run.program(problem.inputs)
            problem.error(run.genotype.mutated(0).program)
    cgp.evolve(parity, cgp.CGP(10), search=cgp.OnePlusLambda(16), seed=0, max_generations=1)

    # A widget compiles all that its controls need as it opens.
    for widget in (widgets.editor, widgets.live, widgets.workbench):
        widget(parity).close()
    for family in FAMILIES:
        widgets.compare(family).close()
    for editor in (widgets.lgp, widgets.dcg):
        editor(cgp.problems.mexican_hat()).close()


def _end_with(process: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(process).wait()
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with, args=[int(sys.argv[1])], daemon=True).start()
    warm_up()
