import base64
import threading
import time
from contextlib import contextmanager

import ipywidgets
import numpy as np
import pytest
from numba.core.event import install_recorder

import cgplib as cgp
from cgplib import widgets
from cgplib.widgets import genes
from cgplib.widgets.families import FAMILIES
from cgplib.widgets.panel import THREAD_NAME, background

PARITY, QUINTIC = cgp.problems.even_parity(3), cgp.problems.polynomial(5)
ENDLESS = cgp.problems.even_parity(3, ["and"])
OPENERS = {
    "editor": lambda: widgets.editor(PARITY),
    "editor, 1 node": lambda: widgets.editor(cgp.problems.even_parity(1, ["nand"]), cgp.CGP(1)),
    "editor, ECGP": lambda: widgets.editor(PARITY, cgp.ECGP(8, compress=1)),
    "editor, lawn": lambda: widgets.editor(cgp.problems.lawnmower(32), cgp.CGP(6, rows=2)),
    "live": lambda: widgets.live(PARITY),
    "live, tape": lambda: widgets.live(cgp.problems.hiff(16), cgp.ECGP(20)),
    "live, heart": lambda: widgets.live(cgp.problems.heart(), cgp.LGP(), cgp.Tournament()),
    "workbench": lambda: widgets.workbench(PARITY),
    "workbench, 1 node": lambda: widgets.workbench(QUINTIC, cgp.ECGP(1)),
    "lgp": lambda: widgets.lgp(PARITY),
    "lgp, 1 bit": lambda: widgets.lgp(PARITY, cgp.LGP(bits=1)),
    "dcg": lambda: widgets.dcg(PARITY),
    "dcg, 1 node": lambda: widgets.dcg(QUINTIC, cgp.DCG(1, passes=1)),
}


@pytest.fixture(autouse=True)
def nothing_left_running():
    yield
    background.halt()


def controls(widget, kind):
    if isinstance(widget, kind):
        yield widget
    for child in getattr(widget, "children", ()):
        yield from controls(child, kind)


def press(panel, text):
    (button,) = (b for b in controls(panel, ipywidgets.Button) if b.description == text)
    button.click()


def move_to_end(control, last):
    if not hasattr(control, "options"):
        control.value = getattr(control, "max" if last else "min", last)
    elif control.options:
        control.index = (len(control.options) - 1) * last


def searches():
    return [thread for thread in threading.enumerate() if thread.name == THREAD_NAME]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def no_compiling():
    with install_recorder("numba:compiler_lock") as recorder:
        yield
    assert not recorder.buffer


@pytest.mark.parametrize("name", OPENERS)
def test_every_control_works_at_both_ends_without_the_compiler(name):
    panel = OPENERS[name]()
    settings = [c for c in controls(panel, ipywidgets.ValueWidget) if c.description]
    with no_compiling():
        for control in settings:
            for last in (False, True):
                move_to_end(control, last)
                assert not panel.failure.value
                for button in controls(panel, ipywidgets.Button):
                    button.click()
                    assert not panel.failure.value
        panel.stop()
    assert panel.screen.value.startswith("<svg") and not panel.failure.value


@pytest.mark.parametrize("name", ["editor", "live", "workbench", "lgp", "dcg"])
def test_the_static_output_is_a_picture_and_fixed_text(name):
    first, second = (OPENERS[name]()._repr_mimebundle_() for _ in range(2))
    assert base64.b64decode(first["image/png"]).startswith(b"\x89PNG")
    assert {kind for kind in first if kind.startswith("text")} == {"text/plain"}
    assert first["text/plain"] == second["text/plain"] and not searches()


def test_the_editor_tells_silent_neutral_better_and_worse_apart():
    xor = cgp.problems.truth_table([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], "and or xor")
    editor = widgets.editor(xor, cgp.CGP(2).genotype(xor, [1, 0, 1, 0, 0, 1, 2]))
    for gene, value, verdict in [(3, 1, "Silent"), (0, 2, "Better"), (1, 1, "Worse")]:
        editor.gene.value = gene
        editor.allele.value = (value,)
        assert editor.message.value.startswith(verdict)
    editor.gene.value = 0
    editor.allele.value = (0,)
    assert editor.message.value.startswith("Neutral")
    press(editor, "Undo")
    assert editor.genotype.genes.tolist() == [2, 1, 1, 1, 0, 1, 2] and editor.allele.value == (2,)


@pytest.mark.parametrize(
    "representation", [cgp.CGP(6, 2, 1), cgp.DCG(3), cgp.ECGP(6, compress=1, expand=0)], ids=repr
)
def test_every_value_on_offer_is_valid(representation):
    genotype = representation.random(PARITY, 0).mutated(1).mutated(2).mutated(3)
    for gene in genes.genes_of(genotype):
        offered = genes.choices(genotype, gene).values()
        assert genes.value_of(genotype, gene) in offered
        for value in offered:
            assert genes.value_of(genes.with_value(genotype, gene, value), gene) == value


@pytest.mark.parametrize("ecgp", [cgp.ECGP(8), cgp.ECGP(10, 3, depth=2)], ids=repr)
def test_the_workbench_takes_any_sequence_of_presses(ecgp):
    bench = widgets.workbench(PARITY, ecgp)
    press(bench, "Expand")
    assert "needs a node of type I" in bench.message.value
    buttons, random = list(controls(bench, ipywidgets.Button)), np.random.default_rng(0)
    for k in random.integers(len(buttons), size=80):
        buttons[k].click()
        assert not bench.failure.value
        if bench.message.value.startswith(("Compress.", "Expand.")):
            assert "Silent" in bench.message.value


def test_a_live_run_is_the_run_that_evolve_gives():
    live = widgets.live(PARITY, cgp.CGP(30), seed=7)
    live.speed.label = "max"
    for button in ("Step", "Play", "Stop", "Step", "Play"):
        press(live, button)
    wait_until(lambda: not searches())
    expected = cgp.evolve(PARITY, cgp.CGP(30), seed=7)
    assert (live.run.genotype, live.run.evaluations) == (expected.genotype, expected.evaluations)
    assert live.message.value.startswith("Solved")


def test_one_search_at_most_is_running():
    first, second = widgets.live(ENDLESS), widgets.live(ENDLESS)
    for live in (first, first, second):
        press(live, "Play")
        live.speed.label = "max"
        assert len(searches()) == 1
    assert first.message.value.startswith(("Stopped", "Ready"))
    widgets.live(ENDLESS)  # the cell, run again
    assert not searches()


def test_errors_are_shown_as_text_and_then_cleared(monkeypatch):
    def fail(*_, **__):
        raise ZeroDivisionError("<b>oops")

    live = widgets.live(ENDLESS)
    for button in ("Step", "Play"):
        with monkeypatch.context() as patch:
            patch.setattr("cgplib.widgets.evolution.evolve", fail)
            press(live, button)
            wait_until(lambda: not searches())
        assert live.failure.value == "ZeroDivisionError: &lt;b&gt;oops"
        assert live.failure.layout.display != "none"
        press(live, "Reset")
        assert not live.failure.value


def test_a_users_own_problem_primitive_and_operator():
    def half(a):
        return a / 2

    def change_first(genes, tools):
        tools.change(genes, 0)

    x = np.linspace(0, 1, 9)
    problem = cgp.problems.regression(x, x**2, ["add", half], input_names=["<i>"], name="<u>")
    own = cgp.CGP(5, mutation=change_first)
    panels = {"Mutate": widgets.editor(problem, own), "Step": widgets.live(problem, own)}
    with no_compiling():
        for button, panel in panels.items():
            press(panel, button)
            assert not panel.failure.value
            assert "&lt;u&gt;" in panel.screen.value and "<i>" not in panel.screen.value


def test_a_comparison_is_made_of_real_runs():
    panel = widgets.compare("parity", 3)
    panel.settings["runs"].value = 5
    press(panel, "Run")
    wait_until(lambda: not searches())
    row = panel.results["ECGP-5"].iloc[0]
    assert cgp.evolve(PARITY, cgp.ECGP(50), seed=int(row.seed)).evaluations == row.evaluations
    assert [len(runs) for runs in panel.results.values()] == [5, 5]
    assert "published 5,993" in panel.screen.value and "Mann-Whitney" in panel.screen.value


@pytest.mark.parametrize("family", FAMILIES)
def test_a_comparison_runs_and_stops_at_both_ends_without_the_compiler(family):
    panel = widgets.compare(family)
    with no_compiling():
        for end in (0, -1):
            for slider in panel.settings.values():
                slider.value = slider.options[end]
            press(panel, "Run")
            time.sleep(0.1)
            press(panel, "Stop")
            assert not panel.failure.value and not searches()
    assert panel.message.value == "Stopped early." and " p = " not in panel.screen.value


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: widgets.compare("party"), "did you mean 'parity'"),
        (lambda: widgets.compare("hiff", 12), "size must be one of 8, 16"),
        (lambda: widgets.live(cgp.CGP()), "takes a problem first"),
        (lambda: widgets.workbench(PARITY, cgp.CGP()), "ECGP"),
        (lambda: widgets.editor(PARITY, cgp.CGP(10_000)), "up to 20,000 genes"),
        (lambda: widgets.editor(QUINTIC, cgp.CGP().random(PARITY)), "uses"),
        (lambda: widgets.dcg(cgp.problems.hiff(8)), "no table of cases"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
