from dataclasses import replace
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import cgplib as cgp
from cgplib import problems

HEART = pd.read_csv(files("cgplib.problems") / "heart.csv", comment="#")
FOLDS = [problems.heart(fold) for fold in range(4)]


def test_the_heart_data_is_ucis():
    sums = [16495, 206, 957, 39902, 74748, 45, 300, 45331, 99, 315, 485, 201, 1425, 139]
    assert HEART.sum().tolist() == pytest.approx(sums)
    assert (len(HEART), HEART.isna().sum().sum()) == (303, 6)


def test_the_folds_partition_the_rows_with_the_classes_in_proportion():
    def rows(*tables):
        return sorted(map(tuple, np.vstack(tables).round(9).tolist()))

    everything = rows(HEART.fillna(HEART.mean()))
    held_out = [np.column_stack([fold.X_test, fold.y_test]) for fold in FOLDS]
    assert rows(*held_out) == everything
    for fold, test in zip(FOLDS, held_out, strict=True):
        assert rows(np.column_stack([fold.X, fold.y]), test) == everything
        assert abs(np.bincount(fold.y_test) - np.array([164, 139]) / 4).max() < 1


@pytest.mark.parametrize("search", [cgp.OnePlusLambda(4), cgp.Tournament()], ids=repr)
def test_held_out_rows_never_influence_selection(search):
    problem = FOLDS[2]
    spoiled = replace(problem, X_test=problem.X_test[::-1] * 3, y_test=1 - problem.y_test)
    a, b = (
        cgp.evolve(each, cgp.CGP(nodes=16), search=search, seed=0, max_generations=500)
        for each in (problem, spoiled)
    )
    assert (a.genotype, a.population) == (b.genotype, b.population)
    assert a.error == ((a.program(problem.X)[:, 0] >= 0) != problem.y).sum()
    right = (a.program(problem.X_test)[:, 0] >= 0) == problem.y_test
    assert problem.test_accuracy(a.program) == right.mean()


def test_standardising_learns_from_the_training_rows_alone():
    raw, scaled = FOLDS[0], problems.heart(0, standardised=True)
    assert scaled.X_test == pytest.approx((raw.X_test - raw.X.mean(axis=0)) / raw.X.std(axis=0))


@pytest.mark.parametrize("names", [["no", "yes"], ["ash", "elm", "oak"], [7, -1, 3.5]])
def test_labels_come_back_as_they_were_given(names):
    X = np.random.default_rng(0).normal(size=(300, len(names)))
    y = np.array(names)[X.argmax(axis=1)]
    problem = problems.classification(X, y)
    outputs = [2] if len(names) == 2 else np.argsort(names)  # x1 - x0, or a column for each class
    solution = cgp.CGP(nodes=1).genotype(problem, [1, 1, 0, *outputs])
    assert cgp.Evolution(problem, start=solution).solved
    assert (problem.predict(solution.program, X) == y).all()


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, 1, 1], "single class"),
        ([0, 1], "3 rows but y has 2"),
        ([0, 1, np.nan], "NaN"),
        (["a", "b", None], "missing labels"),
        (["a", "b", np.nan], "missing labels"),
        (np.array([0, 1, np.nan], object), "missing labels"),
        (pd.array(["a", "b", None], "string"), "missing labels"),
        (np.eye(3), "one label for each row"),
    ],
)
def test_bad_labels_are_named(y, message):
    with pytest.raises(ValueError, match=message):
        problems.classification([1, 2, 3], y)
