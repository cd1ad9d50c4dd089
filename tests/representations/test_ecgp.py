"""ECGP against section IV of Walker & Miller, with a rule book and a decoder of the tests' own."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import cgplib as cgp
from cgplib import problems
from cgplib.accelerators import ALL
from cgplib.engine.random import generator
from cgplib.problems.user_fitness import Simulation
from cgplib.representations.ecgp import OPERATORS, READINGS, Graph, Node

PROBLEMS = [
    problems.adder(2),
    problems.even_parity(1, ["nand"]),
    problems.multiplier(2, ["not", "mux", "xor"]),
    problems.polynomial(5, constants=[2.0]),
    problems.lawnmower(64),
]
ADDER = PROBLEMS[0]
BUSY = {**dict.fromkeys(OPERATORS[3:], 0.3), "compress": 0.9, "expand": 0.3}
seeds = st.integers(0, 2**32)


@st.composite
def genotypes(draw):
    size = draw(st.integers(2, 7))
    ecgp = cgp.ECGP(
        nodes=draw(st.sampled_from([20, 1, 2, 3, 8, 70])),
        max_module_size=size,
        mutation=draw(st.sampled_from([0.1, 0.0, 1.0])),
        depth=draw(st.integers(1, 4)),
        max_flat_size=draw(st.sampled_from([100, size, 2 * size])),
        reading=draw(st.sampled_from([None, *READINGS])),
        **BUSY,
    )
    return grown(ecgp, draw(st.sampled_from(PROBLEMS)), draw(seeds), draw(st.integers(0, 30)))


def grown(ecgp, problem, seed, steps=12):
    genotype = ecgp.random(problem, seed)
    for step in range(steps):
        genotype = genotype.mutated(seed * 1000 + step)
    return genotype


@cache
def with_modules(seed, depth=1):
    ecgp = cgp.ECGP(nodes=30, mutation=0.1, depth=depth, **BUSY)
    return grown(ecgp, ADDER, seed)


def graphs(genotype):
    return genotype.representation.graphs(genotype)


def apply(genotype, operator, seed=0, **options):
    return genotype.representation.apply(genotype, operator, seed, **options)


def assert_valid(genotype):
    ecgp, interface = genotype.representation, genotype.interface
    main, *listed = graphs(genotype)
    modules = dict(enumerate(listed, len(interface.functions)))

    def total(graph, through):
        return sum(
            total(modules[node.function], through) if node.type in through else 1
            for node in graph.nodes
        )

    def depth(graph):
        return max((1 + depth(modules[n.function]) for n in graph.nodes if n.type), default=0)

    def reached(graph):
        called = {node.function for node in graph.nodes if node.type}
        return called.union(*(reached(modules[function]) for function in called))

    for graph in (main, *listed):
        ports = [1] * graph.inputs
        for function, kind, links in graph.nodes:
            module = modules.get(function)
            assert kind in ((1, 2) if module else (0,))
            assert module or function < len(interface.functions)
            assert len(links) == (module.inputs if module else interface.arity)
            assert all(source < len(ports) and port < ports[source] for source, port in links)
            ports.append(len(module.outputs) if module else 1)
        first = 0 if graph is main else graph.inputs  # no output may bypass a module
        assert all(first <= s < len(ports) and port < ports[s] for s, port in graph.outputs)
    for module in listed:
        size = len(module.nodes)
        assert 2 <= size <= ecgp.max_module_size
        assert depth(module) < module.level <= ecgp.depth
        assert 2 <= module.inputs <= interface.arity * size * module.level
        assert 1 <= len(module.outputs) <= size * module.level
        assert total(module, (1, 2)) <= ecgp.max_flat_size
    assert (main.inputs, len(main.outputs)) == (interface.terminals, len(interface.outputs))
    assert total(main, (1,)) == ecgp.nodes, "expanding every type I node restores the length"
    assert reached(main) == set(modules), "the list holds just the modules in use"
    assert ecgp.genotype(interface, genotype.genes) == genotype


@cache
def term(*parts):
    """One object for each distinct expression, so that comparing two takes no time."""
    return object()


def is_whole(genotype):
    return (genotype.representation.reading, genotype.interface.kind) == ("whole_module", "action")


def meaning_of_graphs(genotype):
    functions = genotype.interface.functions
    main, *modules = graphs(genotype)

    def joined(outputs):
        """Each output runs those before it, itself, and the later ones."""
        for k in range(len(outputs)):
            so_far = later = term("zero")
            for output in outputs[: k + 1]:
                so_far = term("progn", so_far, output)
            for output in outputs[:k:-1]:
                later = term("progn", output, later)
            yield term("v8a", so_far, later)

    def run(graph, inputs):
        values = [[value] for value in inputs]
        for function, kind, links in graph.nodes:
            given = [values[source][port] for source, port in links]
            if kind:
                outputs = run(modules[function - len(functions)], given)
                values.append([*joined(outputs)] if is_whole(genotype) and outputs[1:] else outputs)
            else:
                values.append([term(functions[function].name, *given[: functions[function].arity])])
        return [values[source][port] for source, port in graph.outputs]

    return run(main, [term(k) for k in range(main.inputs)])


def meaning_of_program(program):
    values = [term(k) for k in range(program.interface.terminals)]
    for _, function, operands in program.steps():
        values.append(term(function.name, *(values[k] for k in operands)))
    return [values[slot] for slot in program.outputs]


@given(genotypes(), st.lists(st.tuples(st.sampled_from(OPERATORS), seeds), min_size=15))
def test_any_sequence_of_operators_leaves_a_valid_genotype(genotype, steps):
    for operator, seed in steps:
        count = len(graphs(genotype)) - 1
        module = len(genotype.interface.functions) + seed % count if count else None
        genotype = apply(genotype, operator, seed, module=module)
        assert_valid(genotype)
        assert meaning_of_program(genotype.program) == meaning_of_graphs(genotype)


@pytest.mark.parametrize("reading", [None, *READINGS])
@pytest.mark.parametrize("depth", [1, 2, 4])
def test_a_line_of_offspring_stays_valid_and_flattens_to_what_it_means(depth, reading):
    ecgp = cgp.ECGP(nodes=24, depth=depth, max_flat_size=14, reading=reading, **BUSY)
    levels, kinds = set(), set()
    for problem in PROBLEMS:
        genotype = ecgp.random(problem, 0)
        for seed in range(60):
            genotype = genotype.mutated(seed)
            if seed % 3 == 0:
                assert_valid(genotype)
                assert meaning_of_program(genotype.program) == meaning_of_graphs(genotype)
                levels |= {graph.level for graph in graphs(genotype)}
                kinds |= {node.type for node in graphs(genotype)[0].nodes}
    assert kinds == {0, 1, 2} and max(levels) >= min(depth, 2)


@given(genotypes(), st.lists(st.tuples(st.booleans(), seeds), min_size=15))
def test_compress_and_expand_never_change_the_function(genotype, steps):
    assume(not is_whole(genotype))
    before = meaning_of_graphs(genotype)
    for expand, seed in steps:
        genotype = apply(genotype, "expand" if expand else "compress", seed)
        assert meaning_of_graphs(genotype) == before
    assert meaning_of_program(genotype.program) == before


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.name)
def test_what_a_search_keeps_is_valid(problem, depth):
    evolution = cgp.Evolution(problem, cgp.ECGP(nodes=30, depth=depth), seed=1)
    for _ in range(5):
        evolution.advance(200)
        genotype = evolution.result().genotype
        assert_valid(genotype)
        assert meaning_of_program(genotype.program) == meaning_of_graphs(genotype)


@given(genotypes(), st.lists(seeds, min_size=10))
def test_the_quick_decoder_gives_what_any_genotype_means_whatever_it_saw_before(genotype, steps):
    ecgp, interface, seen = genotype.representation, genotype.interface, []
    recorder = Simulation("", interface, lambda program: seen.append(program) or 0, -1)
    score = ecgp.scorer(interface, recorder.scorer(ecgp.capacity(interface), ALL), ALL)
    for seed in steps:
        genotype = genotype.mutated(seed) if seed % 5 else ecgp.random(interface, seed)
        score(genotype.with_room(ecgp.kernels(interface, generator(0), ALL).length), 0.0)
        assert meaning_of_program(seen[-1]) == meaning_of_graphs(genotype)


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize("search", [cgp.OnePlusLambda(4), cgp.Tournament(8, 4)], ids=repr)
def test_a_run_goes_on_from_its_bare_genes_as_if_it_had_never_stopped(search, depth):
    problem, ecgp = problems.multiplier(4), cgp.ECGP(nodes=300, depth=depth, mutation=0.01)
    whole, half = (
        cgp.evolve(problem, ecgp, search=search, seed=1, max_generations=n) for n in (1200, 600)
    )
    best, *others = (ecgp.genotype(problem, g.genes) for g in (half.genotype, *half.population))
    for start in (half, replace(half, genotype=best, population=tuple(others))):
        rest = cgp.evolve(problem, start=start, max_generations=600)
        assert (rest.genotype, rest.population) == (whole.genotype, whole.population)
    assert whole.program.size > 64 and whole.error == problem.verify(whole.program)[0]


@pytest.mark.parametrize("calls", range(200, 208))
def test_a_run_cut_short_between_two_offspring_gives_a_complete_genotype(calls):
    left = iter(range(calls, -1, -1))

    def ever_better(program):
        if error := next(left):
            return float(error)
        raise KeyboardInterrupt

    problem = problems.simulation(ever_better, 2)
    run = cgp.evolve(problem, cgp.ECGP(nodes=30, mutation=0.3, **BUSY), seed=calls)
    assert (run.stop_reason, run.error) == ("interrupted", 1)
    assert_valid(run.genotype)


@pytest.mark.parametrize("problem", [ADDER, PROBLEMS[3]], ids=lambda problem: problem.name)
def test_whole_modules_change_nothing_without_side_effects(problem):
    usual, whole = (
        cgp.evolve(problem, cgp.ECGP(nodes=30, reading=reading), seed=1, max_generations=500)
        for reading in (None, "whole_module")
    )
    assert (graphs(usual.genotype), usual.program) == (graphs(whole.genotype), whole.program)


def test_a_first_genotype_has_no_modules_and_outputs_on_the_last_nodes():
    (main,) = graphs(cgp.ECGP(nodes=10).random(ADDER, 0))
    assert main.outputs == ((12, 0), (13, 0), (14, 0))


def primitive(function, a, b):
    return Node(function, 0, ((a, 0), (b, 0)))


def four_gates(**settings):
    nodes = primitive(0, 0, 1), primitive(1, 0, 5), primitive(2, 6, 0), primitive(3, 6, 7)
    main = Graph(5, nodes, ((8, 0), (6, 0), (2, 0)))
    return cgp.ECGP(nodes=4, **settings).from_graphs(ADDER.interface, [main])


def test_compress_gives_an_input_to_each_outside_link_and_an_output_to_each_node_in_use():
    main, module = graphs(apply(four_gates(), "compress", span=range(3)))
    assert main.nodes[0] == Node(4, 1, ((0, 0), (1, 0), (0, 0), (0, 0)))
    assert module.nodes == (primitive(0, 0, 1), primitive(1, 2, 4), primitive(2, 5, 3))
    assert sorted(module.outputs) == [(5, 0), (6, 0)]


def test_shared_inputs_merges_repeated_links():
    main, _ = graphs(apply(four_gates(reading="shared_inputs"), "compress", span=range(3)))
    assert main.nodes[0].links == ((0, 0), (1, 0))


@given(st.integers(0, 15), st.integers(2, 5), seeds)
def test_expand_undoes_compress_and_the_module_leaves_the_list(start, length, seed):
    genotype = cgp.ECGP(nodes=20).random(ADDER, seed)
    compressed = apply(genotype, "compress", span=range(start, start + length))
    assert [len(graph.nodes) for graph in graphs(compressed)] == [21 - length, length]
    assert apply(compressed, "expand") == genotype


def test_compress_takes_every_allowed_length():
    genotype = cgp.ECGP(nodes=20, max_module_size=4).random(ADDER, 0)
    sizes = {len(graphs(apply(genotype, "compress", seed))[1].nodes) for seed in range(60)}
    assert sizes == {2, 3, 4}


@pytest.mark.parametrize("seed", range(6))
def test_table_1_compress_takes_type_0_nodes_only(seed):
    genotype = with_modules(seed)
    for start, pair in enumerate(pairwise(graphs(genotype)[0].nodes)):
        unchanged = apply(genotype, "compress", span=range(start, start + 2)) == genotype
        assert unchanged == any(node.type for node in pair)


@pytest.mark.parametrize("seed", range(6))
def test_table_1_expand_takes_type_1_nodes_only(seed):
    genotype = with_modules(seed)
    before = Counter(node.type for node in graphs(genotype)[0].nodes)
    for left in reversed(range(before[1])):
        genotype = apply(genotype, "expand", left)
        after = Counter(node.type for node in graphs(genotype)[0].nodes)
        assert (after[1], after[2]) == (left, before[2])
    assert apply(genotype, "expand") == genotype


def test_table_1_point_mutation_spares_type_1_functions_and_the_modules():
    changes, relinked = set(), set()
    for seed in range(150):
        genotype = with_modules(seed % 6)
        (main, *modules), (after, *kept) = map(
            graphs, (genotype, apply(genotype, "point_mutation", seed))
        )
        assert set(kept) <= set(modules)
        for old, new in zip(main.nodes, after.nodes, strict=True):
            changes.add((old.type, new.type))
            if old.type == 1:
                assert modules[old.function - 4] == kept[new.function - 4]
            if old.function == new.function and old.links != new.links:
                relinked.add(old.type)
    assert changes == {(0, 0), (0, 2), (2, 0), (2, 2), (1, 1)}
    assert relinked == {0, 1, 2}


def generations(parent, count, offspring=4):
    """The offspring of one parent in each of so many generations, made as a search makes them."""
    ecgp, interface = parent.representation, parent.interface
    kernels = ecgp.kernels(interface, generator(0), ALL)
    rows = np.array([parent.with_room(kernels.length)] * offspring)
    for _ in range(count):
        rows[:] = parent.with_room(kernels.length)
        for row in rows:
            kernels.mutate(row)
        yield [cgp.Genotype.from_kernel(ecgp, interface, row) for row in rows]


@pytest.mark.parametrize("reading", [None, "shared_list"])
def test_a_shared_list_offers_what_elder_siblings_compressed_for_one_generation(reading):
    odds = dict.fromkeys(OPERATORS[1:], 0.0) | {"compress": 1.0}
    parent, borrowed = cgp.ECGP(20, mutation=0.2, reading=reading, **odds).random(ADDER, 0), 0
    for children in generations(parent, 50):
        made = set()
        for main, *modules in map(graphs, children):
            reused = {modules[node.function - 4] for node in main.nodes if node.type == 2}
            assert reused <= made
            made, borrowed = made | set(modules), borrowed + len(reused)
    assert (borrowed > 0) == (reading is not None)


def test_in_a_shared_list_a_changed_module_joins_the_old_one():
    odds = dict.fromkeys(OPERATORS[1:], 0.0) | {"add_input": 1.0}
    parent = four_gates(mutation=1.0, reading="shared_list", **odds)
    parent, inputs = apply(parent, "compress", span=range(3)), [set(), set()]
    for children in generations(parent, 100, offspring=2):
        for seen, (main, *modules) in zip(inputs, map(graphs, children), strict=True):
            seen |= {(n.type, modules[n.function - 4].inputs) for n in main.nodes if n.type}
    # Each adds an input to the parent's 4. Only the second can also take up the first's version.
    assert inputs == [{(1, 5), (2, 5)}, {(1, 5), (2, 5), (2, 6)}]


@given(genotypes(), st.sampled_from([2, 4, 40]))
def test_offspring_that_share_a_list_are_valid_however_long_it_gets(genotype, offspring):
    parent = replace(genotype.representation, reading="shared_list").own(genotype)
    for children in generations(parent, 2, offspring):
        for child in children[-4:]:
            assert_valid(child)
            assert meaning_of_program(child.program) == meaning_of_graphs(child)


def test_a_node_that_changes_function_keeps_the_links_that_it_needs():
    genotype = apply(four_gates(mutation=0.0), "compress", span=range(3))
    old = graphs(genotype)[0].nodes[1]
    children = (graphs(apply(genotype, "point_mutation", seed)) for seed in range(400))
    reused = [main.nodes[1] for main, _ in children if main.nodes[1].type == 2]
    assert reused and all(node.links[:2] == old.links for node in reused)


@pytest.mark.parametrize(
    ("operator", "count", "step", "bound"),
    [
        ("add_input", lambda module: module.inputs, 1, 6),
        ("remove_input", lambda module: module.inputs, -1, 2),
        ("add_output", lambda module: len(module.outputs), 1, 3),
        ("remove_output", lambda module: len(module.outputs), -1, 1),
    ],
)
def test_ports_come_and_go_one_at_a_time_up_to_their_bound(operator, count, step, bound):
    genotype = apply(four_gates(), "compress", span=range(3))
    for seed in range(4):
        before = count(graphs(genotype)[1])
        genotype = apply(genotype, operator, seed)
        assert count(graphs(genotype)[1]) == before + step * (before != bound)
        assert_valid(genotype)
    assert before == bound


@given(genotypes(), seeds)
def test_adding_a_port_changes_no_function(genotype, seed):
    for operator in ("add_input",) if is_whole(genotype) else ("add_input", "add_output"):
        assert meaning_of_graphs(apply(genotype, operator, seed)) == meaning_of_graphs(genotype)


@pytest.mark.parametrize("operator", ["remove_input", "remove_output"])
def test_removing_an_unused_port_changes_no_function(operator):
    module = Graph(3, (primitive(0, 1, 2), primitive(1, 3, 2)), ((3, 0), (4, 0)), 1, 2)
    main = Graph(5, (Node(4, 2, ((0, 0), (1, 0), (2, 0))),), ((5, 1),) * 3)
    genotype = cgp.ECGP(nodes=1).from_graphs(ADDER.interface, [main, module])
    children = [apply(genotype, operator, seed) for seed in range(40)]
    if operator == "remove_input":
        spared = [c for c in children if graphs(c)[0].nodes[0].links == ((1, 0), (2, 0))]
    else:
        spared = [c for c in children if graphs(c)[1].outputs == ((4, 0),)]
    assert spared and all(meaning_of_graphs(c) == meaning_of_graphs(genotype) for c in spared)


def test_module_mutation_changes_at_most_one_gene_and_only_in_the_module():
    genotype = apply(four_gates(), "compress", span=range(3))
    main, module = graphs(genotype)

    def genes(graph):
        return [*(gene for n in graph.nodes for gene in (n.function, *n.links)), *graph.outputs]

    changed = Counter()
    for seed in range(300):
        same, mutant = graphs(apply(genotype, "module_mutation", seed))
        places = [k for k, gene in enumerate(genes(mutant)) if gene != genes(module)[k]]
        assert same == main and len(places) <= 1
        changed.update(places)
    assert len(changed) == len(genes(module))


def test_operators_happen_with_their_probabilities():
    never = dict.fromkeys(OPERATORS[1:], 0.0)
    odds = {**never, "add_input": 0.2, "add_output": 0.6}
    genotype = apply(four_gates(**odds), "compress", span=range(3))
    modules = [graphs(genotype.mutated(seed))[1] for seed in range(500)]
    assert np.mean([m.inputs == 5 for m in modules]) == pytest.approx(0.2, abs=0.08)
    assert np.mean([len(m.outputs) == 3 for m in modules]) == pytest.approx(0.6, abs=0.1)
    plain = cgp.ECGP(nodes=20, **{**never, "compress": 0.3}).random(ADDER, 0)
    compressed = [len(graphs(plain.mutated(seed))) > 1 for seed in range(500)]
    assert np.mean(compressed) == pytest.approx(0.3, abs=0.1)


@pytest.mark.parametrize("depth", [1, 3])
def test_a_module_is_a_program_of_its_own(depth):
    genotype = with_modules(0, depth)
    for function, module in enumerate(graphs(genotype)[1:], 4):
        program = genotype.representation.module_program(genotype, function)
        assert program(np.ones((3, module.inputs))).shape == (3, len(module.outputs))
    genotype = apply(four_gates(), "compress", span=range(2))
    rows = problems.even_parity(3).inputs
    a, b, c = rows.T
    program = genotype.representation.module_program(genotype, 4)
    assert (program(rows)[:, 0] == ~(c & a & b)).all()


def test_genes_from_outside_are_either_refused_or_safe():
    genotype, rng, accepted = with_modules(1, depth=2), np.random.default_rng(0), 0
    for _ in range(400):
        position, value = rng.integers(len(genotype.genes)), rng.choice([0, 1, 2, 3, 5, 9, 300])
        try:
            edited = genotype.with_gene(position, value)
        except ValueError as error:
            assert "\n" not in str(error)
            continue
        accepted += 1
        for each in (edited, edited.mutated(0)):
            assert meaning_of_program(each.program) == meaning_of_graphs(each)
    assert 0 < accepted < 400


def test_a_module_that_holds_itself_is_refused():
    call = Node(4, 1, ((0, 0), (1, 0)))
    main = Graph(5, (call,), ((5, 0),) * 3)
    module = Graph(2, (call, primitive(0, 0, 1)), ((3, 0),), 2, 4)
    with pytest.raises(ValueError, match="module 4 is outside the bounds"):
        cgp.ECGP(depth=2).from_graphs(ADDER.interface, [main, module])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"nodes": 0}, "nodes"),
        ({"max_module_size": 1}, "max_module_size"),
        ({"depth": 0}, "depth"),
        ({"compress": 1.5}, "compress"),
        ({"reading": "one_modul"}, "one_module"),
        ({"mutation": cgp.PerGene()}, "only PointMutation"),
        ({"nodes": 10**6, "max_module_size": 100}, "memory"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        replace(cgp.ECGP(), **settings).random(ADDER)


def test_apply_refuses_a_span_with_gaps_and_a_module_that_is_not_there():
    with pytest.raises(ValueError, match="step"):
        apply(four_gates(), "compress", span=range(0, 4, 2))
    with pytest.raises(ValueError, match="module"):
        apply(four_gates(), "add_input", module=4)


def test_the_bound_on_nesting_does_not_limit_flat_modules():
    genotype = cgp.ECGP(nodes=130, max_module_size=120).random(ADDER, 0)
    assert len(graphs(apply(genotype, "compress", span=range(120)))[1].nodes) == 120


def test_a_genotype_made_under_other_settings_is_checked_first():
    genotype = with_modules(0)
    assert graphs(cgp.ECGP(nodes=90).apply(genotype, "add_output", 0))[0] == graphs(genotype)[0]
    with pytest.raises(ValueError, match="not a valid ECGP genotype"):
        cgp.ECGP(nodes=2).apply(genotype, "compress")
