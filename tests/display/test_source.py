import numba

import cgplib as cgp
from cgplib.experiments.statistics import holm, median


def test_source_is_shown_under_the_name_of_its_file():
    shown = cgp.display.source(holm, numba.njit(median))
    assert repr(shown).startswith("# cgplib/experiments/statistics.py\ndef holm(")
    assert "\n\n\ndef median(" in shown and shown.count("# cgplib") == 1
    assert shown._repr_markdown_() == f"````python\n{shown}\n````"


def test_a_method_loses_its_indent():
    assert "\ndef mutated(self" in cgp.display.source(cgp.Genotype.mutated)
