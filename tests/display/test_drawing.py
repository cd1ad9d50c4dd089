import io
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pygraphviz
import pytest

import cgplib as cgp
from cgplib import display
from cgplib.display import style
from cgplib.display.layout import arrange
from cgplib.display.network import networks, nodes_of
from cgplib.display.shapes import Box, Text, Wire
from cgplib.display.strip import groups_of
from cgplib.display.views import problem_picture
from cgplib.problems.lawn_and_tape import hiff_score

ADDER = cgp.problems.adder(1)
REPRESENTATIONS = [cgp.CGP(12), cgp.CGP(12, rows=3), cgp.ECGP(12, compress=1), cgp.LGP(), cgp.DCG()]
NAMES = ["a<b>", 'say "x"\\N', "$x_{1$", "&amp; \x07", "</text><script>"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def aged(representation, problem=ADDER, seed=0):
    genotype = representation.random(problem, seed)
    for step in range(30):
        genotype = genotype.mutated(100 * seed + step)
    return genotype


def words(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall("{*}text")]


def shapes(picture, kind):
    return [shape for shape in picture.shapes if isinstance(shape, kind)]


def chain(problem, nodes, function=0, first=0):
    slots = [first, *range(problem.interface.terminals, problem.interface.terminals + nodes)]
    genes = [gene for slot in slots[:-1] for gene in (function, slot, slot)] + slots[-1:]
    return cgp.CGP(nodes).genotype(problem, genes)


def test_an_initial_value_of_1_is_drawn():
    hat = cgp.problems.mexican_hat()
    assert "The nodes start at 1." in cgp.display.to_svg(cgp.DCG(initial=1).random(hat, 0))
    network, _ = networks(cgp.LGP(initial=1, even_functions=True).random(hat, 0))
    assert network[hat.interface.terminals].label == "1"


@pytest.mark.parametrize("representation", REPRESENTATIONS, ids=repr)
def test_every_representation_draws_in_every_format(representation):
    genotype = aged(representation)
    for thing in (genotype, genotype.program):
        bundle = thing._repr_mimebundle_()
        assert "carry_out" in words(bundle["image/svg+xml"])
        assert bundle == thing._repr_mimebundle_()
    figure, (left, right) = plt.subplots(1, 2)
    assert display.draw(genotype, left) is figure is display.draw_genes(genotype, right)
    figure.savefig(io.BytesIO(), format="pdf")
    main, modules = networks(genotype)
    parsed = pygraphviz.AGraph(display.to_dot(genotype))
    assert len(parsed) == len(main) + sum(map(len, modules.values()))
    assert len(parsed.subgraphs()) == len(modules)


@pytest.mark.parametrize("representation", REPRESENTATIONS, ids=repr)
@pytest.mark.parametrize("rows", [None, 1, 3])
def test_each_link_is_routed_and_nothing_overlaps(representation, rows):
    for seed in range(3):
        network, _ = networks(aged(representation, seed=seed))
        places, routes = arrange(network, rows)
        links = [(places[s], places[a]) for a, unit in network.items() for s, _ in unit.links]
        assert [(route.ends[0].place, route.ends[-1].place) for route in routes] == links
        everywhere = {end.place for route in routes for end in route.ends}
        for unit in places.values():
            for other in everywhere - {unit}:
                apart = abs(unit.y - other.y) > (unit.height + other.height) / 2
                assert apart or unit.column != other.column


def test_inactive_nodes_are_grey_or_left_out():
    genotype = cgp.CGP(2).genotype(cgp.problems.even_parity(2), [0, 0, 1, 3, 0, 1, 2])
    colours = {text.text: text.colour for text in shapes(display.graph_picture(genotype), Text)}
    assert (colours["and"], colours["nor"]) == (style.INK, style.GREY)
    assert "nor" not in words(display.to_svg(genotype.program, inactive=False))


def test_a_node_is_active_exactly_when_the_flat_program_needs_it():
    for seed in range(10):
        genotype = aged(cgp.ECGP(12, compress=1, depth=2), seed=seed)
        network, _ = networks(genotype)
        inputs = {a for a, unit in network.items() if unit.kind == "input" and unit.active}
        assert inputs == {slot for slot in genotype.program.active() if slot < 3}


def test_only_back_edges_are_dashed():
    genotype = cgp.DCG(2).genotype(cgp.problems.polynomial(5), [0, 0, 2, 0, 1, 2, 2])
    wires = [wire for wire in shapes(display.graph_picture(genotype), Wire) if wire.curved]
    assert sorted(wire.dashed for wire in wires) == [False] * 3 + [True] * 2
    assert display.to_dot(genotype).count("dashed") == 2


def test_decoding_ends_with_the_active_nodes():
    genotype = aged(cgp.CGP(20))
    nodes = set(nodes_of(networks(genotype)[0]))
    assert display.decoding_steps(genotype)[-1] & nodes == genotype.program.active() & nodes


@pytest.mark.parametrize("representation", [cgp.CGP(12), cgp.DCG(), cgp.LGP()], ids=repr)
def test_the_strip_holds_every_gene_and_marks_the_changed_one(representation):
    genotype = aged(representation)
    cells = [cell for group in groups_of(genotype) for cell in group.cells]
    assert "".join(cells) == "".join(map(str, genotype.genes))
    child = genotype.with_gene(0, int(genotype.genes[0] == 0))
    boxes = shapes(display.strip_picture(child, before=genotype), Box)
    assert sum(box.fill == style.ORANGE for box in boxes) == 1


@pytest.mark.parametrize("nodes", [300, 10_000])
def test_a_long_chain_is_summarised_and_its_dot_is_linear(nodes):
    genotype = chain(cgp.problems.even_parity(2), nodes)
    svg = display.to_svg(genotype)
    assert f"{nodes - 12:,} more nodes" in words(svg) and len(svg) < 60_000
    assert display.to_dot(genotype).count("\n") < 3 * nodes + 20


def test_a_wide_problem_shows_only_the_inputs_in_use():
    problem = cgp.problems.regression(np.eye(3, 2000), np.eye(3, 100))
    assert len(display.to_svg(cgp.CGP(5).random(problem, 0))) < 60_000


def test_names_stay_text():
    X = np.random.default_rng(0).random((9, len(NAMES)))
    problem = cgp.problems.regression(X, X[:, 0], input_names=NAMES, output_names=["$y_{$"])
    genotype = cgp.CGP(5).random(problem, 0)
    printable = {name.replace("\x07", " ") for name in NAMES}
    assert printable <= set(words(display.to_svg(genotype)))
    rendered = pygraphviz.AGraph(display.to_dot(genotype)).draw(format="svg", prog="dot")
    texts = {text.text for text in ElementTree.fromstring(rendered).findall(".//{*}text")}
    assert {name.split()[0] for name in printable} <= {text.split()[0] for text in texts}
    for figure in (display.draw(genotype, title="$_{$"), display.view(problem, genotype)):
        figure.savefig(io.BytesIO())


@pytest.mark.parametrize(
    "problem",
    [
        ADDER,
        cgp.problems.even_parity(10),
        cgp.problems.polynomial(5),
        cgp.problems.mexican_hat(),
        cgp.problems.regression([[1, 2]], [3]),
        cgp.problems.classification(np.eye(20), list("abcdefghijklmnopqrst")),
        cgp.problems.lawnmower(64),
        cgp.problems.hiff(256),
    ],
    ids=lambda problem: problem.name,
)
def test_every_kind_of_problem_has_a_view(problem):
    figure = display.view(problem, cgp.CGP(10).random(problem, 0))
    figure.canvas.draw()
    assert np.asarray(figure.canvas.buffer_rgba())[..., :3].std() > 10  # not blank


@pytest.mark.parametrize(
    "problem, mark", [(ADDER, style.RED), (cgp.problems.lawnmower(64), style.GREEN)]
)
def test_a_view_marks_as_many_faults_as_the_error_counts(problem, mark):
    for seed in range(5):
        program = cgp.CGP(10).random(problem, seed).program
        boxes = shapes(problem_picture(problem, program), Box)
        assert sum(box.fill == mark for box in boxes) == problem.error(program)


def test_the_blocks_of_a_tape_add_up_to_its_score():
    tape = "0000111-01011111"
    texts = shapes(display.tape_picture(tape), Text)
    assert sum(int(text.text) for text in texts if text.anchor == "end") == hiff_score(tape)


@pytest.mark.parametrize("terminal", [0, 1, 2])
def test_a_mower_that_would_run_for_ages_is_drawn(terminal):
    lawn = cgp.problems.lawnmower(64)
    picture = problem_picture(lawn, chain(lawn, 300, function=2, first=terminal).program)
    assert f"{8 if terminal == 0 else 0} of 64 squares mown" in words(picture.svg())


def test_mistakes_are_named():
    genotype = aged(cgp.CGP(5))
    with pytest.raises(TypeError, match="run.program"):
        display.draw(ADDER)
    with pytest.raises(ValueError, match="no genotype"):
        display.draw_genes(genotype.program.pruned())
    with pytest.raises(ValueError, match="no module 4"):
        display.draw_module(genotype, 4)
    with pytest.raises(ValueError, match="inputs"):
        display.view(cgp.problems.even_parity(5), genotype)
