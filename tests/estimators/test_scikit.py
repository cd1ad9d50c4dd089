import pickle
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.model_selection import GridSearchCV, cross_validate, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import cgplib as cgp
from cgplib.budget import Budget
from cgplib.estimators import stagewise
from cgplib.estimators.model import Model
from cgplib.interpreter import interpret

RNG = np.random.default_rng(0)
X, UNSEEN = RNG.uniform(1, 5, (200, 3)), RNG.uniform(1, 5, (5000, 3))
NOISE = RNG.normal(size=len(X))
A, B, C = X.T
WAVY = np.sin(2 * A) + B / C + 0.05 * NOISE


def regressor(max_evaluations=40_000, **settings):
    return cgp.CGPRegressor(max_evaluations=max_evaluations, **settings)


def classifier(max_evaluations=40_000, **settings):
    return cgp.CGPClassifier(max_evaluations=max_evaluations, **settings)


def formula(model):
    return model.program_.to_formula().splitlines()[0]


@parametrize_with_checks([regressor(1000), classifier(1000)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("y", "law"),
    [
        (4000 * A, "y = 4000 * x0"),
        (A * B, "y = x0 * x1"),
        (2.5 * A - B - 7, "y = 2.5 * x0 - x1 - 7"),
        (6.674e-11 * A / C, "y = 6.674e-11 * (x0 / x2)"),
    ],
)
def test_a_simple_law_comes_out_as_one_would_write_it(y, law):
    model = cgp.CGPRegressor().fit(X, y)
    assert (formula(model), model.stop_reason_) == (law, "solved")


def test_constants_inside_a_function_are_fitted():
    model = cgp.CGPRegressor().fit(X, 3 * np.exp(-0.7 * A))
    assert model.predict([[9, 1, 1]]) == pytest.approx(3 * np.exp(-6.3))


def test_an_exact_law_may_have_a_pole():
    model = cgp.CGPRegressor().fit(X - 3, 1 / (A - 3))
    assert formula(model) == "y = 1 / x0"


def test_noise_is_not_modelled():
    assert regressor().fit(X, NOISE).program_.size <= 2
    model = regressor().fit(X, 4000 * A + NOISE)
    assert model.program_.size <= 4
    assert model.predict(UNSEEN) == pytest.approx(4000 * UNSEEN[:, 0], abs=1)


def test_a_few_useful_columns_are_found_among_thousands():
    wide = np.random.default_rng(2).normal(size=(200, 3000))
    model = regressor(10_000).fit(wide, wide[:, 7] - wide[:, 1234] + NOISE)
    assert {7, 1234} <= model.program_.active() and model.program_.size <= 10


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e5, 1.7e9), (1e100, 0), (1e-200, 0)])
def test_units_hardly_matter(scale, offset):
    rows, y = X * scale + offset, WAVY * scale + offset
    model = regressor(100_000).fit(rows, y)
    assert np.std((model.predict(rows) - y) / scale) < 0.25 * np.std(WAVY)


@pytest.mark.parametrize("seed", range(3))
def test_no_pole_lies_between_the_training_rows(seed):
    spiky = np.random.default_rng(seed).standard_t(1.5, len(X))  # outliers invite poles
    model = regressor(100_000, random_state=seed).fit(X - 3, spiky)
    assert np.abs(model.predict(UNSEEN - 3)).max() < 2 * np.abs(spiky).max()


def test_predictions_are_the_programs_and_survive_pickling():
    model = regressor(max_size=12).fit(X, WAVY)
    assert 0 < model.program_.size <= 12
    assert np.array_equal(model.predict(X), model.program_(X)[:, 0])
    assert model.predict(X) == pytest.approx(interpret(model.program_, X)[:, 0])
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


def test_a_seed_fixes_the_model_and_the_global_generator_is_left_alone():
    before = np.random.get_state()[1:3]
    first, again, _ = (regressor(random_state=s).fit(X, WAVY).program_ for s in (3, 3, None))
    assert first == again
    np.testing.assert_equal(np.random.get_state()[1:3], before)


def test_column_names_are_kept():
    frame = pd.DataFrame(X, columns=["flow rate", "exec", "a<b>"])
    model = regressor().fit(frame, pd.Series(A * B, name="temp_%"))
    interface = model.program_.interface
    assert (interface.inputs, interface.outputs) == (tuple(frame), ("temp_%",))
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[frame.columns[::-1]])


def test_a_pipeline_in_a_grid_search():
    grid = {"cgpregressor__functions": [["add"], ["mul", "div", "sin"]]}
    search = GridSearchCV(make_pipeline(StandardScaler(), regressor()), grid, cv=2).fit(X, WAVY)
    assert search.best_params_ == {"cgpregressor__functions": ["mul", "div", "sin"]}


def test_a_function_of_ones_own():
    def ramp(x):
        return x if x > 0 else 0.0

    model = regressor(functions=["mul", ramp]).fit(X - 3, np.maximum(A - 3, 0) * (B - 3))
    assert model.stop_reason_ == "solved" and "ramp(" in formula(model)


@pytest.mark.parametrize("value", [0.0, 0.1, -3e-20, 7e200])
@pytest.mark.parametrize("rows", [1, 200])
def test_a_constant_target(rows, value):
    model = regressor().fit(X[:rows], np.full(rows, value))
    assert model.program_.size == 0 and model.predict(UNSEEN[:2]).tolist() == [value] * 2


def test_constant_columns():
    assert formula(regressor().fit(np.column_stack([np.full(200, 0.1), A]), 2 * A)) == "y = 2 * x1"
    model = regressor().fit(np.ones((200, 2)), A)
    assert model.stop_reason_ == "stalled" and model.predict([[5, 5]]) == pytest.approx(A.mean())


def test_few_rows_are_not_joined_up():
    assert formula(regressor().fit([[1], [2]], [4000, 8000])) == "y = 4000 * x0"
    for rows in (3, 5, 8):
        assert regressor().fit(X[:rows], NOISE[:rows]).stop_reason_ == "max_evaluations"


def test_an_exact_fit_to_a_sample_is_not_called_solved():
    x = np.arange(300_000.0)
    assert regressor().fit(x[:, None], np.where(x == 777, 0, x)).stop_reason_ != "solved"


@pytest.mark.parametrize("budget", [0, 1, 5, 6, 4321])
def test_the_budget_is_never_exceeded(budget):
    model = regressor(budget).fit(X, WAVY)
    assert budget - 5 < model.evaluations_ <= budget and model.stop_reason_ == "max_evaluations"


def test_small_rows_count_towards_solved():
    x = np.arange(60.0)
    model = regressor().fit(x[:, None], y := np.exp(x) + 100 * x)
    assert model.stop_reason_ != "solved" or model.predict(x[:, None]) == pytest.approx(y)


@pytest.mark.parametrize("terminal", [False, True])
def test_the_progress_bar_is_for_a_terminal(capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    regressor(100, verbose=True).fit(X, WAVY)
    assert ("evaluations" in capsys.readouterr().err) == terminal


@pytest.mark.parametrize("seconds", [0.1, 5, 200])
def test_every_stage_of_a_fit_is_on_the_clock(monkeypatch, seconds):
    """On this clock each least-squares fit takes a second, and nothing else any time."""
    now, fit_weights = [0], Model._fit_weights
    monkeypatch.setattr(Model, "_fit_weights", lambda m: (now.append(now[-1] + 1), fit_weights(m)))
    monkeypatch.setattr(Budget, "__enter__", lambda b: setattr(b, "began", now[-1]) or b)
    monkeypatch.setattr(Budget, "__exit__", lambda *_: None)
    monkeypatch.setattr(Budget, "seconds_left", property(lambda b: b.seconds + b.began - now[-1]))
    rows = np.random.default_rng(1).normal(size=(1000, 40))
    model = cgp.CGPClassifier(max_seconds=seconds).fit(rows, rows.argmax(axis=1))
    assert model.stop_reason_ == "max_seconds" and now[-1] <= seconds + 4
    shares = np.bincount(rows.argmax(axis=1)) / len(rows)
    assert model.predict_proba(rows).mean(axis=0) == pytest.approx(shares, rel=0.5)


def test_ctrl_c_raises_and_leaves_the_best_so_far(monkeypatch):
    rounds = []

    def evolve(*arguments, **settings):
        if len(rounds) == 10:
            raise KeyboardInterrupt
        rounds.append(cgp.evolve(*arguments, **settings))
        return rounds[-1]

    monkeypatch.setattr(stagewise, "evolve", evolve)
    model = cgp.CGPRegressor()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, WAVY)
    assert model.stop_reason_ == "interrupted"
    assert model.evaluations_ == sum(run.evaluations for run in rounds)
    monkeypatch.undo()
    assert model.score(X, WAVY) > regressor(0).fit(X, WAVY).score(X, WAVY)


def test_ctrl_c_inside_a_round_stops_a_cross_validation(monkeypatch):
    monkeypatch.setattr(cgp.Evolution, "advance", lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        cross_validate(regressor(), X, WAVY, cv=2)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"max_evaluations": -1}, "max_evaluations"),
        ({"max_seconds": 0}, "max_seconds"),
        ({"max_size": 1.5}, "max_size"),
        ({"functions": ["sine"]}, "did you mean 'sin'"),
    ],
)
def test_bad_settings_are_named(setting, message):
    with pytest.raises(ValueError, match=message):
        regressor(**setting).fit(X, A)


def test_masked_cells_and_missing_dates_are_not_taken_for_numbers():
    masked = np.ma.masked_greater(X, 4.9)
    dates = np.array([["2020-01-01"], ["NaT"], ["2020-01-03"]], "datetime64[D]")
    for action in (
        lambda: regressor().fit(masked, A),
        lambda: regressor().fit(X, masked[:, 0]),
        lambda: classifier().fit(dates, [0, 1, 1]),
        lambda: regressor(0).fit(X, A).predict(masked),
    ):
        with pytest.raises(ValueError, match="missing values"):
            action()


def test_two_classes_go_by_the_sign():
    rows, inner = datasets.make_circles(400, noise=0.08, factor=0.5, random_state=0)
    rows, labels = rows * [1000, 0.01] + 50, np.where(inner, "in", "out")
    model = classifier().fit(rows[:200], labels[:200])
    assert model.score(rows[200:], labels[200:]) > 0.95
    assert np.array_equal(model.predict(rows) == "out", model.program_(rows)[:, 0] >= 0)


def test_more_classes_go_by_the_largest_output():
    iris = datasets.load_iris()
    split = train_test_split(iris.data, iris.target_names[iris.target], random_state=0)
    train, test, labels, answers = split
    model = classifier().fit(train, labels)
    assert model.program_.interface.outputs == tuple(iris.target_names)
    assert np.array_equal(model.predict(test), model.classes_[model.program_(test).argmax(axis=1)])
    assert model.score(test, answers) > 0.85


def test_probabilities_of_a_rare_class_hold_though_rows_are_sampled():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(200_000, 1))
    chance = 1 / (1 + np.exp(6 - x[:, 0]))
    model = classifier(0).fit(x, rng.random(len(x)) < chance)
    assert model.predict_proba(x)[:, 1].mean() == pytest.approx(chance.mean(), rel=0.1)


@pytest.mark.parametrize(("classes", "message"), [(1, "one class"), (300, "limit is 256")])
def test_too_few_or_too_many_classes(classes, message):
    with pytest.raises(ValueError, match=message):
        classifier().fit(UNSEEN, np.arange(len(UNSEEN)) % classes)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_a_million_rows_fit_in_a_gigabyte():
    script = """
import pathlib, cgplib, sklearn.datasets
X, y = sklearn.datasets.make_friedman1(1_000_000, 10, noise=1, random_state=0)
assert cgplib.CGPRegressor(max_evaluations=100_000).fit(X, y).score(X, y) > 0.85
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""
    kilobytes = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert int(kilobytes.stdout) < 1_000_000
