import json
import subprocess
import sys
from functools import reduce
from operator import getitem
from pathlib import Path

import numba
import numpy as np
import pytest

import cgplib as cgp
from cgplib import problems
from cgplib.io.saved import _checksum, _encode, to_json
from cgplib.representations.ecgp import READINGS

X = np.linspace(-1, 1, 24).reshape(12, 2)
TOURNAMENT = cgp.Tournament(6, 4)
SETTINGS = {
    "default": (problems.multiplier(4), None, None),
    "ECGP": (problems.even_parity(7), cgp.ECGP(nodes=30), None),
    "nested": (problems.even_parity(8), cgp.ECGP(nodes=20, depth=2), TOURNAMENT),
    "tape": (problems.hiff(256), cgp.CGP(nodes=4, mutation=cgp.OneGene()), None),
    "lawn": (problems.lawnmower(2048), cgp.CGP(nodes=6, mutation=cgp.PerGene(0.1)), None),
    "points": (problems.polynomial(6), cgp.CGP(nodes=5, mutation=cgp.Reorder()), None),
    "LGP": (problems.heart(1), cgp.LGP(), TOURNAMENT),
    "DCG": (problems.mexican_hat(random_points=True), cgp.DCG(), TOURNAMENT),
    "regression": (problems.regression(X, X**5, constants=[0.1]), cgp.CGP(10, 2, 3), None),
    "labels": (problems.classification(X, list("abcabcabcabc")), cgp.CGP(nodes=9), None),
}


def outcome(run):
    return run.genotype, run.population, run.error, run.evaluations, run.history.tolist()


@pytest.mark.parametrize("name", SETTINGS)
def test_a_loaded_run_goes_on_exactly_as_the_original(tmp_path, name):
    problem, representation, search = SETTINGS[name]
    generations = 3 if name == "default" else 200
    run = cgp.evolve(problem, representation, search=search, seed=3, max_generations=generations)
    cgp.save(run, tmp_path / "run.json")
    loaded = cgp.load(tmp_path / "run.json")
    assert outcome(loaded) == outcome(run) and not run.solved
    first, second = (
        cgp.evolve(start.problem, start=start, max_generations=generations)
        for start in (run, loaded)
    )
    assert outcome(first) == outcome(second)
    text = (tmp_path / "run.json").read_text()
    assert "cgplib." not in text and '"own"' not in text
    json.loads(text, parse_constant=pytest.fail)  # strict JSON has no NaN or Infinity


@pytest.mark.parametrize(
    "representation", [cgp.DCG(initial=1), cgp.LGP(initial=1, even_functions=True)], ids=repr
)
def test_other_readings_of_wilson_and_banzhaf_are_saved(tmp_path, representation):
    problem, path = problems.mexican_hat_with_kept_values(), tmp_path / "saved.json"
    run = cgp.evolve(problem, representation, seed=3, max_generations=20)
    cgp.save(run, path)
    loaded = cgp.load(path)
    assert outcome(loaded) == outcome(run) and type(loaded.problem) is type(problem)
    for program in run.program, run.program.pruned():
        cgp.save(program, path)
        assert cgp.load(path) == program


@pytest.mark.parametrize(
    "representation",
    [cgp.CGP(nodes=8, outputs="random"), *(cgp.ECGP(8, compress=1, reading=r) for r in READINGS)],
    ids=repr,
)
def test_other_readings_of_the_paper_are_saved(tmp_path, representation):
    lawn = problems.lawnmower(4096, frog_mows=False)
    run = cgp.evolve(lawn, representation, seed=3, max_generations=30)
    cgp.save(run, tmp_path / "run.json")
    loaded = cgp.load(tmp_path / "run.json")
    assert loaded.representation == representation and not loaded.problem.frog_mows
    rest = cgp.evolve(loaded.problem, start=loaded, max_generations=30)
    assert outcome(rest) == outcome(cgp.evolve(lawn, representation, seed=3, max_generations=60))


def test_a_file_of_version_1_still_loads():
    run = cgp.load(Path(__file__).with_name("run_version_1.json"))
    assert (run.representation, run.search) == (cgp.CGP(nodes=8), cgp.Tournament(3, 2))
    assert run.problem.verify(run.program) == (run.error, False)
    assert cgp.evolve(run.problem, start=run, max_generations=5).generations == 15


@pytest.mark.parametrize("name", SETTINGS)
def test_every_kind_of_run_saved_as_version_1_still_loads(name):
    """These files are never regenerated: they stand for the ones that users hold."""
    run = cgp.load(Path(__file__).with_name("version_1") / f"{name}.json")
    problem, representation, search = SETTINGS[name]
    assert type(run.problem) is type(problem) and run.problem.interface == problem.interface
    assert representation in (None, run.representation) and search in (None, run.search)
    assert run.problem.verify(run.program)[0] == pytest.approx(run.error)
    assert cgp.evolve(run.problem, start=run, max_generations=1).generations == 4


def test_a_version_1_file_opens_though_its_primitive_raises_on_some_rows():
    def modulo(a, b):
        return float(int(a) % int(b))

    path = Path(__file__).with_name("version_1") / "raising.json"
    assert cgp.load(path, [modulo])([[7, 4]]).tolist() == [[3]]
    with pytest.raises(ValueError, match="'modulo' no longer gives"):
        cgp.load(path, {"modulo": lambda a, b: float(int(a) // int(b))})


def cube(x):
    return x * x * x


def test_a_users_function_is_asked_for_by_name_in_a_new_process(tmp_path):
    problem = problems.regression(X, X[:, 0] ** 3 - X[:, 1], ["sub", cube])
    run = cgp.evolve(problem, cgp.CGP(nodes=8), seed=1, max_generations=200)
    cgp.save(run, path := tmp_path / "run.json")
    with pytest.raises(ValueError, match="needs your own 'cube'"):
        cgp.load(path)
    with pytest.raises(ValueError, match="'cube' no longer gives"):
        cgp.load(path, {"cube": lambda x: min(x * x * x, 1e6)})
    script = "import cgplib\ndef cube(x): return x * x * x\n"
    script += f"print(cgplib.load('run.json', [cube]).program({X.tolist()}).tolist())"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert json.loads(printed) == run.program(X).tolist()


def test_a_users_operator_and_fitness(tmp_path):
    def first_gene(genes, tools):
        tools.change(genes, tools.below(len(genes)))

    def spread(outputs):
        return -outputs.std()

    representation = cgp.CGP(nodes=5, mutation=first_gene)
    for function in spread, numba.njit(spread):
        run = cgp.evolve(problems.fitness(function, X), representation, seed=1, max_generations=9)
        cgp.save(run, path := tmp_path / "run.json")
        with pytest.raises(ValueError, match="needs your own 'first_gene'"):
            cgp.load(path, [function])
        loaded = cgp.load(path, [function, first_gene])
        ends = [cgp.evolve(r.problem, start=r, max_generations=9).genotype for r in (run, loaded)]
        assert ends[0] == ends[1]


@pytest.mark.parametrize("labels", [np.array([1, 2], "datetime64[D]"), np.array([b"a", b"bc"])])
def test_classes_that_are_dates_or_bytes(tmp_path, labels):
    problem = problems.classification(X, np.tile(labels, 6))
    cgp.save(cgp.evolve(problem, seed=1, max_generations=1), tmp_path / "run.json")
    assert np.array_equal(cgp.load(tmp_path / "run.json").problem.classes, labels)


def test_a_program_alone(tmp_path):
    program = cgp.DCG().random(problems.mexican_hat(), 1).program
    cgp.export(program, tmp_path / "program.json")
    assert cgp.load(tmp_path / "program.json") == program


def test_a_damaged_or_foreign_file_is_refused(file):
    text = Path(__file__).with_name("run_version_1.json").read_text()

    def resealed(old, new):
        document = json.loads(text.replace(old, new, 1))
        return json.dumps(document | {"checksum": _checksum(document)})

    for changed, message in [
        (text[:-40], "damaged"),
        (text.replace('"seed": 1', '"seed": 2'), "checksum"),
        ("[1, 2]", "not a run"),
        (resealed('"version": 1', '"version": 2'), "version 2"),
        (resealed('"Tournament"', '"os.system"'), "'os.system', which .* does not know"),
        (resealed('"genes": "', '"genes": "99'), "gene 0 is 99"),
        (resealed('"|b1"', '"O"'), "must hold numbers"),
    ]:
        with pytest.raises(ValueError, match=f"run.json: .*{message}"):
            cgp.load(file("run.json", changed))


@pytest.mark.parametrize(
    ("name", "place", "value", "message"),
    [
        ("ECGP", "content.evaluations", 2**63, "evaluations must be"),
        ("ECGP", "content.generations", -1, "generations must be"),
        ("ECGP", "content.random_state", 2**64, "random_state must be"),
        ("ECGP", "content.seed", None, "Run.seed cannot be None"),
        ("ECGP", "content.seconds", -1, "seconds cannot be -1"),
        ("ECGP", "content.solved", "yes", "Run.solved"),
        ("ECGP", "content.error", {"type": "float", "value": "nan"}, "error cannot be NaN"),
        ("ECGP", "content.history", np.zeros(4), "history must be rows"),
        ("ECGP", "content.history", np.zeros((0, 2)), "history must lie"),
        ("ECGP", "content.search", 3, "Run.search"),
        ("ECGP", "content.population", [1], "Run.population"),
        ("ECGP", "content.problem.care", None, "TruthTable.care"),
        ("ECGP", "content.problem.care", np.full((128, 1), 7, "u1").view(bool), "only 0 and 1"),
        ("labels", "content.problem.classes.values", ["a", None, "c"], "text or numbers"),
        ("ECGP", "content", 3, "neither a Run nor a Program"),
        ("ECGP", "interface.inputs", list(range(7)), "Interface.inputs"),
        ("LGP", "content.genotype.representation.mutation.probability", 0.5, "differ in repr"),
        ("program", "content.passes", 2**31, "passes must be"),
        ("program", "content.outputs", np.array([0.5]), "whole numbers"),
        ("program", "content.outputs", np.array([10**9]), "slot or output"),
    ],
)
def test_a_value_out_of_range_is_refused_by_name(file, name, place, value, message):
    run = Path(__file__).with_name("version_1") / f"{name.replace('program', 'DCG')}.json"
    text = to_json(cgp.load(run).program) if name == "program" else run.read_text()
    *outer, key = place.split(".")
    reduce(getitem, outer, document := json.loads(text))[key] = (
        _encode(value) if isinstance(value, np.ndarray) else value
    )
    with pytest.raises(ValueError, match=f"damaged.*{message}"):
        cgp.load(file("run.json", json.dumps(document | {"checksum": _checksum(document)})))


def test_a_failed_save_leaves_the_earlier_file(file, monkeypatch):
    path, write = file("run.json", "earlier"), Path.write_bytes

    def disk_fills(path, data):
        write(path, data[:9])
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", disk_fills)
    with pytest.raises(OSError, match="No space"):
        cgp.save(cgp.CGP().random(problems.adder(1), 1), path)
    assert list(path.parent.iterdir()) == [path] and path.read_text() == "earlier"


def operator_of(chance):
    def flip(genes, tools):
        tools.change(genes, tools.below(len(genes)))
        if tools.uniform() < chance:
            tools.redraw(genes, 0)

    return cgp.Operator(flip)


def test_an_operator_is_known_by_its_offspring_however_it_is_given(tmp_path):
    operator = operator_of(0.1)
    representation = cgp.CGP(nodes=5, mutation=operator)
    run = cgp.evolve(problems.even_parity(4), representation, seed=1, max_generations=9)
    cgp.save(run, path := tmp_path / "run.json")
    for given in operator, [operator], [operator.function], [representation], {"flip": operator}:
        assert cgp.load(path, given).genotype == run.genotype
    with pytest.raises(ValueError, match="operator 'flip' no longer makes the offspring"):
        cgp.load(path, [operator_of(0.2)])


def test_an_operator_with_a_generator_of_its_own_can_still_be_loaded(tmp_path):
    def stray(genes, tools):
        tools.change(genes, np.random.randint(len(genes)))

    run = cgp.evolve(problems.even_parity(4), cgp.CGP(mutation=stray), max_generations=9)
    cgp.save(run, path := tmp_path / "run.json")
    assert cgp.load(path, [stray]).genotype == run.genotype


def test_lambdas_are_told_apart(tmp_path):
    own = [lambda x: x * x, lambda outputs: outputs.std(), lambda genes, t: t.change(genes, 0)]
    problem = problems.fitness(own[1], X, ["add", own[0]])
    run = cgp.evolve(problem, cgp.CGP(nodes=5, mutation=own[2]), seed=1, max_generations=9)
    cgp.save(run, path := tmp_path / "run.json")
    for given in own, own[::-1], [run]:
        assert outcome(cgp.load(path, given)) == outcome(run)
    with pytest.raises(ValueError, match="several of your functions are named 'lambda'"):
        cgp.load(path, [*own, lambda outputs: outputs.sum()])
