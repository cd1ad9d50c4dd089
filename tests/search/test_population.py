"""`Population` against the same algorithm in plain Python, drawing from the same generator."""

import math

import numpy as np
import pytest

import cgplib as cgp
from cgplib import problems
from cgplib.engine import random, sorting
from cgplib.engine.compiling import kernel
from cgplib.interpreter import interpret
from cgplib.search.clock import Clock, CutShort

X = np.random.default_rng(0).uniform(-1, 1, (12, 2))
PROBLEMS = {
    "gates": problems.truth_table(
        problems.adder(1).inputs,
        problems.adder(1).outputs,
        "and not nor mux",
        care=np.arange(16).reshape(8, 2) % 5 > 0,
    ),
    "reals": problems.regression(X, np.exp(X), "add mul div sin", constants=[2]),
    "two classes": problems.classification(X, np.arange(12) % 2),
    "three classes": problems.classification(X, np.arange(12) % 3),
}
GRAPH = cgp.CGP(nodes=12, mutation=cgp.OneGene(1.0))


class Plain:
    """A generation as docs/search.md describes it, on lists."""

    def __init__(self, run):
        self.search, self.problem, self.graph = run.search, run.problem, run.representation
        self.rng = random.generator(run.random_state)
        self.parents = sorted(run.population, key=self.error)
        self.kernels = self.graph.kernels(run.problem.interface, self.rng, frozenset())

    def error(self, genotype):
        return self.problem.verify(genotype.program)[0]

    def draws(self):
        return [int(draw) for draw in random.two_draws(self.rng)]

    def below(self, n):
        return self.draws()[0] * n >> 32

    def cases(self, genotype):
        problem, program = self.problem, genotype.program
        if hasattr(problem, "care"):
            order = np.random.default_rng(0).permutation(len(problem.inputs))
            wrong = (interpret(program, problem.inputs) != problem.outputs)[order]
            return wrong.T[problem.care[order].T] * 1.0
        if hasattr(problem, "classes"):
            return (problem.predict(program, X) != problem.classes[problem.y]) * 1.0
        return abs(interpret(program, X) - problem.y).T.ravel()

    def select(self):
        parents, search = self.parents, self.search
        if search.selection != "lexicase":
            size = search.tournament_size if search.selection == "tournament" else 1
            return min((parents[self.below(len(parents))] for _ in range(size)), key=self.error)
        errors = np.array([self.cases(parent) for parent in parents])
        spread = np.median(abs(errors - np.median(errors, axis=0)), axis=0)
        real = hasattr(self.problem, "loss")
        epsilon = spread * real if search.epsilon is None else 0 * spread + search.epsilon
        pool, cases = list(range(len(parents))), list(range(errors.shape[1]))
        while len(pool) > 1 and cases:
            k = self.below(len(cases))
            cases[0], cases[k] = cases[k], cases[0]
            case = cases.pop(0)
            pool = [p for p in pool if errors[p, case] <= errors[pool, case].min() + epsilon[case]]
        return parents[pool[self.below(len(pool))]]

    def one_point(self, first, second):
        cut = 1 + self.below(len(first.genes) - 1)
        return [*first.genes[:cut], *second.genes[cut:]]

    def uniform(self, first, second):
        words = [int(random.random_bits(self.rng)) for _ in range(0, 1 + len(first.genes), 64)]
        coins = [bits >> k & 1 for bits in words for k in range(64)][1 : 1 + len(first.genes)]
        return np.where(coins, second.genes, first.genes)

    def subgraph(self, first, second):
        interface = self.problem.interface
        terminals, stride = interface.terminals, 1 + interface.arity
        ours, theirs = (
            sorted(slot for slot in each.program.active() if slot >= terminals)
            for each in (first, second)
        )
        if not ours or not theirs:
            return first.genes
        pairs = zip((ours, theirs), self.draws(), strict=True)
        last = min(nodes[0] + (draw * (nodes[-1] - nodes[0] + 1) >> 32) for nodes, draw in pairs)
        cut = (last + 1 - terminals) * stride
        genes = [*first.genes[:cut], *second.genes[cut:]]
        front, back = [n for n in ours if n <= last], [n for n in theirs if n > last]
        if front and back:
            genes[(back[0] - terminals) * stride + 1] = front[-1]

        def mend(gene, earlier):
            if genes[gene] >= terminals and genes[gene] not in front + back:
                coin, draw = self.draws()
                choices = range(terminals) if coin & 1 or not earlier else earlier
                genes[gene] = choices[draw * len(choices) >> 32]

        for k, slot in enumerate(back):
            at = (slot - terminals) * stride
            for gene in range(interface.functions[genes[at]].arity):
                mend(at + 1 + gene, front + back[:k])
        for gene in range(-len(interface.outputs), 0):
            mend(gene, front + back)
        return genes

    def child(self):
        search, child = self.search, self.select()
        if search.crossover and self.draws()[0] < search.crossover_rate * 2**32:
            genes = getattr(self, search.crossover)(child, self.select())
            child = self.graph.genotype(self.problem, genes)
        packed = child.with_room(self.kernels.length)
        self.kernels.mutate(packed)
        return cgp.Genotype.from_kernel(self.graph, self.problem.interface, packed)

    @np.errstate(over="ignore")
    def generation(self):
        offspring = [self.child() for _ in range(self.search.offspring)]
        candidates = offspring + self.parents[: self.search.elites]
        self.parents = sorted(candidates, key=self.error)[: self.search.parents]


def follows_plain_python(problem, graph, search, generations=6):
    evolution = cgp.Evolution(problem, graph, search=search, seed=3)
    plain, lowest = Plain(evolution.result()), evolution.error
    for _ in range(generations):
        evolution.advance()
        plain.generation()
        lowest = min(lowest, plain.error(plain.parents[0]))
        assert list(evolution.result().population) == plain.parents
        assert evolution.error == lowest
        if evolution.solved:
            break
    assert evolution.evaluations == search.parents + evolution.generations * search.offspring


@pytest.mark.parametrize("keep", [True, False, 2])
@pytest.mark.parametrize("selection", ["truncation", "tournament"])
@pytest.mark.parametrize("problem", ["gates", "reals"])
def test_the_best_survive_and_a_tie_goes_to_the_younger(problem, selection, keep):
    follows_plain_python(PROBLEMS[problem], GRAPH, cgp.Population(5, 7, keep, selection))


@pytest.mark.parametrize(("parents", "offspring"), [(1, 1), (9, 1), (70, 150)])
def test_any_numbers_of_parents_and_offspring(parents, offspring):
    follows_plain_python(PROBLEMS["gates"], GRAPH, cgp.Population(parents, offspring), 2)


@pytest.mark.parametrize("crossover", ["one_point", "uniform", "subgraph"])
@pytest.mark.parametrize("problem", ["gates", "reals"])
@pytest.mark.parametrize("outputs", ["random", "last"])
def test_crossovers(problem, crossover, outputs):
    search = cgp.Population(6, 12, False, crossover=crossover, crossover_rate=0.8)
    follows_plain_python(PROBLEMS[problem], cgp.CGP(nodes=20, outputs=outputs), search)


@pytest.mark.parametrize("crossover", ["uniform", "subgraph"])
@pytest.mark.parametrize("nodes", [60, 61, 62, 125, 300])
def test_crossovers_across_the_words_of_a_set_of_bits(crossover, nodes):
    search = cgp.Population(6, 12, False, crossover=crossover)
    follows_plain_python(PROBLEMS["gates"], cgp.CGP(nodes=nodes, outputs="random"), search, 3)


def test_subgraph_crossover_with_more_terminals_than_a_word_has_bits():
    wide = problems.regression(np.tile(X, 35), np.exp(X), "add mul sin")
    search = cgp.Population(6, 12, False, crossover="subgraph")
    follows_plain_python(wide, cgp.CGP(nodes=150), search, 3)


@pytest.mark.parametrize(
    ("problem", "epsilon"), [*((name, None) for name in PROBLEMS), ("reals", 0), ("reals", 0.3)]
)
def test_lexicase(problem, epsilon):
    search = cgp.Population(6, 5, 1, "lexicase", epsilon=epsilon)
    follows_plain_python(PROBLEMS[problem], GRAPH, search, 4)


@pytest.mark.parametrize(
    ("graph", "crossover"),
    [
        (cgp.LGP(), "uniform"),
        (cgp.DCG(), "one_point"),
        (cgp.ECGP(20), None),
        (cgp.CGP(12, rows=3, levels_back=1), "uniform"),
    ],
)
def test_other_representations(graph, crossover):
    search = cgp.Population(4, 4, 1, "lexicase", crossover)
    follows_plain_python(PROBLEMS["reals"], graph, search, 3)


SEARCHES = [
    cgp.Population(),
    cgp.Population(8, 8, False, "tournament", "subgraph"),
    cgp.Population(8, 6, 2, "lexicase", "uniform"),
]
LONGER = [problems.multiplier(3), problems.polynomial(6, points=300)]


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("problem", LONGER)
def test_a_saved_run_goes_on_as_if_it_had_never_stopped(problem, search, tmp_path):
    whole = cgp.evolve(problem, cgp.CGP(), search=search, seed=1, max_generations=60)
    half = cgp.evolve(problem, cgp.CGP(), search=search, seed=1, max_generations=25)
    cgp.save(half, tmp_path / "run.json")
    rest = cgp.evolve(problem, start=cgp.load(tmp_path / "run.json"), max_generations=35)
    assert (rest.population, rest.genotype) == (whole.population, whole.genotype)
    assert rest.history.tolist() == whole.history.tolist()


def test_a_stop_reaches_lexicase_within_a_generation():
    class StopAtLastLook(Clock):
        looks = math.inf

        def stop_reason(self):
            self.looks -= 1
            return "interrupted" if self.looks < 0 else None

    # Four circuits are scored at once, with no look at the clock: any look is the selection's.
    search, clock = cgp.Population(2000, 2000, False, "lexicase"), StopAtLastLook()
    runs = [cgp.Evolution(LONGER[0], GRAPH, search=search, seed=1, clock=c) for c in (clock, None)]
    clock.looks = 1
    with pytest.raises(CutShort):
        runs[0].advance()
    assert runs[0].generations == 0
    clock.looks = math.inf
    for each in runs:
        each.advance()
    assert runs[0].result().population == runs[1].result().population
    assert clock.countdown == Clock().countdown  # which is scoring's own, and would overflow


@pytest.mark.parametrize("graph", [cgp.CGP(), cgp.ECGP(30)])
@pytest.mark.parametrize("problem", [*LONGER, problems.even_parity(10), problems.hiff(32)])
def test_shortcuts_change_nothing(problem, graph):
    ends = []
    for shortcuts in (True, False):
        run = cgp.Evolution(problem, graph, search=SEARCHES[0], seed=2, shortcuts=shortcuts)
        run.advance(150)
        ends.append((run.result().population, run.error))
    assert ends[0] == ends[1]


@pytest.mark.parametrize("count", [1, 63, 64, 65, 200, 1000])
def test_sorting_keeps_ties_in_order(count):
    keys = np.random.default_rng(count).choice([0, 1.5, 2, np.inf], count)
    order, spare = np.zeros((2, count), np.uint32)
    SORT(keys, order, spare)
    assert order.tolist() == np.argsort(keys, kind="stable").tolist()


SORT = kernel(sorting.argsort.py_func)


def run(problem=PROBLEMS["gates"], graph=GRAPH, **settings):
    return cgp.evolve(problem, graph, search=cgp.Population(**settings), max_generations=1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"parents": 0}, "number of parents"),
        ({"keep_parents": 5}, "keep_parents must be a whole number from 0 to 4"),
        ({"offspring": 3, "keep_parents": False}, "cannot make up 4 parents"),
        ({"offspring": 4, "keep_parents": False}, "truncation would select nothing"),
        ({"parents": 1, "crossover": "uniform"}, "crossover needs at least 2"),
        ({"parents": 1, "selection": "lexicase"}, "selection needs at least 2"),
        ({"selection": "lexicas"}, "did you mean 'lexicase'"),
        ({"crossover": "one-point"}, "did you mean 'one_point'"),
        ({"crossover_rate": 0.5}, "needs a crossover"),
        ({"tournament_size": 2}, 'needs selection="tournament"'),
        ({"epsilon": 0.1}, 'needs selection="lexicase"'),
        ({"epsilon": 0.1, "selection": "lexicase"}, "epsilon is for real errors"),
        ({"graph": cgp.ECGP(), "crossover": "uniform"}, "no meaning for ECGP"),
        ({"graph": cgp.LGP(), "crossover": "subgraph"}, "needs CGP"),
        ({"graph": cgp.CGP(levels_back=3), "crossover": "subgraph"}, "no levels_back"),
        ({"problem": problems.lawnmower(64), "selection": "lexicase"}, "table of cases"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(settings, message):
    with pytest.raises(ValueError, match=message):
        run(**settings)
