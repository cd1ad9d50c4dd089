import base64
import re
import threading
import time
from contextlib import contextmanager

import ipywidgets
import numpy as np
import pytest
from numba.core.event import install_recorder

import cgplib as cgp
from cgplib import widgets
from cgplib.display.figures import plotted
from cgplib.representations.ecgp.structure import Graph, Node
from cgplib.widgets import genes
from cgplib.widgets.background import THREAD_NAME, background
from cgplib.widgets.differences import in_module
from cgplib.widgets.families import FAMILIES
from cgplib.widgets.panes import error_curve
from cgplib.widgets.server.cgplib_stills import WIDGET_VIEW, keep_pictures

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


def shown(panel):
    return "".join(pane["svg"] for pane in panel.screen.panes)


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
    assert shown(panel).startswith("<svg") and not panel.failure.value


@pytest.mark.parametrize("name", ["editor", "live", "workbench", "lgp", "dcg"])
def test_the_static_output_is_a_picture_and_fixed_text(name):
    first, second = (OPENERS[name]()._repr_mimebundle_() for _ in range(2))
    assert base64.b64decode(first["image/png"]).startswith(b"\x89PNG")
    assert {kind for kind in first if kind.startswith("text")} == {"text/plain"}
    assert first["text/plain"] == second["text/plain"] and not searches()


def test_saving_keeps_the_picture_of_our_widgets_and_leaves_others_alone():
    ours, theirs = (w._repr_mimebundle_() for w in (OPENERS["editor"](), ipywidgets.IntSlider()))
    cells = [{"outputs": [{"data": ours}, {"data": theirs}, {"text": ""}]}, {}]
    keep_pictures({"type": "notebook", "content": {"cells": cells}})
    keep_pictures({"type": "file", "content": "text"})
    assert set(ours) == {"image/png", "text/plain"} and WIDGET_VIEW in theirs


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


@pytest.mark.parametrize("name", [name for name in OPENERS if name[0] in "ed" or name == "lgp"])
def test_a_click_on_any_gene_selects_it(name):
    editor = OPENERS[name]()
    title, svg = (editor.screen.panes[0][key] for key in ("title", "svg"))
    spots = re.findall(r'data-address="(.*?)" data-gene="(.*?)"', svg)
    assert len(spots) == len(editor.gene.options)
    for index in range(0, len(spots), 1 + len(spots) // 12):
        editor.select(title, int(spots[index][0]), spots[index][1])
        assert editor.gene.value == index


def test_a_long_strip_keeps_the_chosen_gene_in_sight():
    editor = widgets.editor(PARITY, cgp.CGP(300))
    editor.gene.label = "node 150, input 2"
    assert 'data-address="150" data-gene="2"' in editor.screen.panes[0]["svg"]


def test_undo_names_the_change_that_it_takes_back_and_a_refusal_is_no_step():
    xor = cgp.problems.truth_table([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], "and or xor")
    idle = cgp.CGP(2, mutation=cgp.OneGene(0))
    editor = widgets.editor(xor, idle.genotype(xor, [1, 0, 1, 0, 0, 1, 2]))
    editor.allele.value = (2,)
    editor.allele.value = (0,)
    press(editor, "Mutate")
    assert editor.message.value == "Error 3. No gene changed."
    for message in (
        "Error 0. Undone: node 2, function set to 0.",
        "Error 1. Undone: node 2, function set to 2.",
        "Error 1. Nothing to undo.",
    ):
        press(editor, "Undo")
        assert editor.message.value == message
    bench = widgets.workbench(PARITY)
    first = bench.genotype
    for button in ("Compress", "Expand", "Expand", "Add input", "Undo", "Undo"):
        press(bench, button)
    assert bench.genotype == first and bench.message.value.endswith("Undone: Compress.")


@pytest.mark.parametrize("problem", [cgp.problems.lawnmower(64), QUINTIC], ids=["lawn", "quintic"])
def test_the_editor_uses_the_problem_as_the_run_drew_it(problem):
    run = cgp.evolve(problem, cgp.CGP(20), seed=1, max_generations=500)
    assert problem.error(run.program) != run.error
    for given in [(problem, run.genotype), (problem, run.program), (run.problem, run.genotype)]:
        assert widgets.editor(*given).message.value == f"Error {run.error:.6g}."
    (row,) = cgp.repeat(problem, cgp.CGP(20), runs=1, seed=1, max_generations=500).itertuples()
    assert widgets.editor(problem, row.program).message.value == f"Error {row.error:.6g}."
    other = problem.for_seed(4)
    assert widgets.editor(other, run.genotype).problem is other


def test_dcg_shows_each_address_beside_its_value():
    genotype = cgp.DCG(2).genotype(QUINTIC, [0, 0, 2, 0, 1, 2, 2])
    graph = widgets.dcg(QUINTIC, genotype).screen.panes[1]["svg"]
    x = f"{QUINTIC.X[-1, 0]:.3g}"
    assert {"0 x", "1 add", "2 add", x} <= set(re.findall(">([^<]+)</text>", graph))


@pytest.mark.parametrize("errors", [[9, 4, 1], [-1, -4, -9], [3, -1, -8], [1e9, 2, 1], [-5]])
def test_the_error_curve_goes_down_between_its_labels(errors):
    history = np.column_stack([10.0 ** np.arange(len(errors)), errors])
    shapes = error_curve(history, 1000).shapes
    heights = [y for _, y in shapes[-2].points]
    assert heights == sorted(heights) and len(set(heights)) == len(errors)
    assert shapes[-3].text == str(min(0, *errors))


def test_a_plot_has_its_legend_clear_of_its_data():
    axes = []
    plotted(lambda ax: (ax.plot([0, 1], label="line"), ax.legend(), axes.append(ax)), 340, 240)
    assert not axes[0].get_legend().get_window_extent().fully_overlaps(axes[0].bbox)


@pytest.mark.parametrize("port", [0, 1, 2])
def test_the_workbench_marks_the_port_that_went(port):
    ecgp, m = cgp.ECGP(3), len(PARITY.interface.functions)

    def genotype(inputs, reads, outputs):
        """One call of a module of three nodes, each of which reads one input twice."""
        call = Node(m, 1, tuple((k, 0) for k in inputs))
        nodes = tuple(Node(0, 0, ((k, 0), (k, 0))) for k in reads)
        module = Graph(len(inputs), nodes, tuple((len(inputs) + k, 0) for k in outputs), 1, 3)
        return ecgp.from_graphs(PARITY.interface, [Graph(3, (call,), ((0, 0),)), module])

    every, left = [0, 1, 2], [k for k in range(3) if k != port]
    whole = genotype(every, every, every)
    fewer_inputs = genotype(left, [left.index(k) if k in left else 0 for k in every], every)
    assert in_module(whole, fewer_inputs, m) == ([port, 3 + port], [2 + port])
    assert in_module(fewer_inputs, whole, m) == ([2 + port], [port, 3 + port])  # its Undo
    assert in_module(whole, genotype(every, every, left), m) == ([6 + port], [])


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
            assert "&lt;i&gt;" in shown(panel) and "<i>" not in shown(panel)


def test_a_comparison_is_made_of_real_runs():
    panel = widgets.compare("parity", 3, seed=7)
    panel.settings["runs"].value = 5
    press(panel, "Run")
    wait_until(lambda: not searches())
    for name, representation in {"CGP": cgp.CGP(50), "ECGP-5": cgp.ECGP(50)}.items():
        runs = cgp.repeat(PARITY, representation, runs=5, seed=7)
        assert panel.results[name].evaluations.tolist() == runs.evaluations.tolist()
        assert f"median {runs.evaluations.median():,.0f};" in shown(panel)
    assert "published 5,993" in shown(panel) and "Mann-Whitney" in shown(panel)
    panel.settings["nodes"].value = 100
    assert not panel.results and "median" not in shown(panel) and "nodes=100" in panel.code.value


@pytest.mark.parametrize("family", FAMILIES)
def test_the_calls_that_a_comparison_shows_give_its_runs(family):
    panel = widgets.compare(family, seed=3)
    for name, call in panel.calls.items():
        runs, ours = eval(call), panel.results[name]
        if family == "heart":
            folds = [map(cgp.problems.heart(k).test_accuracy, runs[k].program) for k in range(4)]
            assert ours.score.tolist() == pytest.approx(np.mean([*map(list, folds)], axis=0))
        else:
            columns = ["seed", "solved", "error", "evaluations", "stop_reason"]
            assert ours[columns].equals(runs[columns])


def test_a_comparison_caps_its_runs_and_drops_those_it_interrupts():
    panel = widgets.compare("parity", 8)
    for name, value in {"nodes": 5, "runs": 2, "cap": 10**4}.items():  # too few nodes to solve it
        panel.settings[name].value = value
    press(panel, "Run")
    wait_until(lambda: not searches())
    assert set(panel.results["CGP"].stop_reason) == {"max_evaluations"} and "≥" in shown(panel)
    panel.settings["cap"].value = 10**8
    press(panel, "Run")
    time.sleep(0.2)
    press(panel, "Stop")
    assert not panel.results and panel.message.value == "Stopped early."


@pytest.mark.parametrize("family", FAMILIES)
def test_a_comparison_runs_and_stops_at_both_ends_without_the_compiler(family):
    panel = widgets.compare(family)
    with no_compiling():
        for last in (False, True):
            for slider in panel.settings.values():
                move_to_end(slider, last)
            press(panel, "Run")
            time.sleep(0.1)
            press(panel, "Stop")
            assert not panel.failure.value and not searches()
    assert panel.message.value == "Stopped early." and " p = " not in shown(panel)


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
