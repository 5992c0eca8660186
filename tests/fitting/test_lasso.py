"""The lasso through `fit`: against scikit-learn, and against cross-validation done by hand."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import lrcore
from lrcore.fitting import lasso
from lrcore.fitting.strength import tuning_folds
from lrcore.solvers.solve import Monitor
from tests.support import by_term, customers, found


def noisy(rows=600, classes=2, seed=0):
    random = np.random.default_rng(seed + 100)
    noise = {f"noise {j}": random.normal(size=rows) for j in range(4)}
    shop = random.choice(list("abcdefg"), rows)
    return customers(rows, classes, seed).assign(**noise, shop=shop)


def matrix_of(frame):
    numbers = frame.select_dtypes("number")
    levels = pd.get_dummies(frame[["plan", "region", "shop"]], prefix_sep="=", dtype=float)
    return pd.concat([(numbers - numbers.mean()) / numbers.std(ddof=0), levels], axis=1)


def saga(matrix, labels, strength, l1_ratio=1.0):
    options = {"solver": "saga", "tol": 1e-9, "max_iter": 10**5, "random_state": 0}
    return LogisticRegression(C=1 / strength, l1_ratio=l1_ratio, **options).fit(matrix, labels)


def fitted(frame, **options):
    return lrcore.fit(frame, "y", penalty="lasso", **options)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("l1_ratio", [1.0, 0.4])
def test_it_agrees_with_scikit_learn(classes, l1_ratio):
    frame, strength = noisy(300, classes), 5 / l1_ratio
    matrix = matrix_of(frame)
    fit = fitted(frame, strength=strength, l1_ratio=l1_ratio)
    theirs = saga(matrix, frame.y, strength, l1_ratio)
    assert (fit.penalty, fit.strength, fit.stop) == ("lasso", strength, "converged")
    assert_allclose(fit.model.predict_proba(frame), theirs.predict_proba(matrix), atol=1e-6)
    for label, weights in zip(theirs.classes_[-len(theirs.coef_) :], theirs.coef_, strict=True):
        for name, weight in zip(frame.select_dtypes("number"), weights, strict=False):
            ours = by_term(fit, "weight", label)[name] * frame[name].std(ddof=0)
            assert ours == (pytest.approx(weight, abs=1e-6) if weight else 0)
    assert fit.coefficients[["std_error", "ci_low", "p_value"]].isna().all(axis=None)
    assert fit.term_tests.empty
    assert fit.statistics["parameters"] == fit.trained.nonzero + classes - 1


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("seed", range(4))
def test_of_equally_good_models_it_gives_one_on_independent_columns(classes, seed, monkeypatch):
    frame = noisy(800, classes, seed).assign(
        twin=lambda f: f.plan + "!", months=lambda f: 12 * f.age
    )
    options = {"strength": 0.5, "crosses": [("plan", "region"), ("region", "shop")]}
    fit = fitted(frame, **options)
    assert not {"twin", "months"} & fit.model.kinds.keys()
    design, weights = fit.trained.problem.design, fit.trained.weights
    matrix = design.times(np.eye(design.width))
    shifts = np.eye(len(weights)) - (classes > 2) / classes
    columns = np.array([np.kron(shifts[k], matrix[j]) for k, j in np.argwhere(weights)])
    assert np.linalg.matrix_rank(columns) == len(columns) - (classes > 2)  # the intercepts' shift

    monkeypatch.setattr(lasso.ties, "sparsest", lambda problem, weights: weights)
    tied = fitted(frame, **options)
    assert_allclose(fit.model.predict_proba(frame), tied.model.predict_proba(frame), atol=1e-9)
    assert np.abs(weights[:, 1:]).sum() <= np.abs(tied.trained.weights[:, 1:]).sum() + 1e-9


def test_the_elastic_net_shares_a_weight_between_equal_columns():
    weights = by_term(
        fitted(noisy().assign(twin=lambda f: f.age), strength=5, l1_ratio=0.5), "weight"
    )
    assert weights["age"] == pytest.approx(weights["twin"], rel=1e-4)
    assert weights["age"] > 0


@pytest.mark.parametrize("classes", [2, 3])
def test_the_path_is_a_cross_validation(classes):
    frame = noisy(400, classes)
    fit, matrix = fitted(frame), matrix_of(frame).to_numpy()
    path, labels = fit.path, np.unique(frame.y, return_inverse=True)[1]
    assert list(path.columns) == ["strength", "nonzero", "loss", "std_error"]
    assert_allclose(path.strength.to_numpy()[1:] / path.strength[:-1], 0.75, rtol=0.01)
    assert path.nonzero[0] == 0 < fitted(frame, strength=0.97 * path.strength[0]).trained.nonzero
    best = path.loc[path.loss.idxmin()]
    assert 0 < best.name < len(path) - 2
    assert (fit.strength, fit.trained.nonzero) == (best.strength, best.nonzero)
    assert fitted(frame, strength=fit.strength).path.equals(path)

    folds, losses = tuning_folds(fit.trained.objective), np.empty(len(frame))
    for fold in range(5):
        held, rest = folds.rows[folds.fold == fold], folds.rows[folds.fold != fold]
        theirs = saga(matrix[rest], labels[rest], best.strength * len(rest) / len(frame))
        losses[held] = -theirs.predict_log_proba(matrix[held])[np.arange(len(held)), labels[held]]
    assert best.loss == pytest.approx(losses.mean(), rel=1e-3)
    assert best.std_error == pytest.approx(losses.std(ddof=1) / 20, rel=0.02)


@pytest.mark.parametrize("classes", [2, 3])
def test_max_weights_is_kept_to_and_used_up(classes):
    frame = noisy(1_000, classes)
    whole = fitted(frame)
    for most in (0, 2, 3):
        fit = fitted(frame, max_weights=most)
        assert fit.trained.nonzero == most
        assert fitted(frame, strength=0.97 * fit.strength).trained.nonzero > most
        assert {*whole.path.strength, fit.strength} == set(fit.path.strength)
        assert fit.path.strength.is_monotonic_decreasing
    assert fitted(frame, max_weights=1_000).strength == whole.strength


def test_a_path_that_ends_too_late_is_stepped_back(monkeypatch):
    too_weak = [lasso.PathPoint(20.0, 1, 0.5, 0.1)]
    assert fitted(noisy(), strength=20).trained.nonzero > 1
    monkeypatch.setattr(lasso.LassoFits, "path", lambda *_: too_weak)
    assert fitted(noisy(), max_weights=1).trained.nonzero <= 1


def test_rare_levels_are_reached_long_after_the_numbers():
    random = np.random.default_rng(0)
    x, shop = random.normal(size=12_000), random.integers(0, 1_300, 12_000)
    chances = special.expit(2 * x + random.normal(0, 2, 1_300)[shop])
    frame = pd.DataFrame(
        {"x": x, "shop": pd.Categorical(shop), "y": random.random(12_000) < chances}
    )
    assert fitted(frame).trained.nonzero > 500


def test_a_class_of_one_row_does_not_end_the_path():
    frame = noisy(150)
    frame.loc[0, "y"] = "odd"
    fit = fitted(frame)
    assert fit.stop == "converged"
    assert "age" in fit.model.kinds
    assert fit.path.loss.max() < 0.8


def test_a_class_that_a_fold_never_saw_costs_as_one_row_in_all():
    frame = pd.DataFrame({"y": ["odd"] + ["no", "yes"] * 50})
    expected = (100 * np.log(2) + np.log(101)) / 101
    assert fitted(frame, features=[]).path.loss[0] == pytest.approx(expected, rel=0.015)


@pytest.mark.parametrize(
    ("strength", "nonzero", "last", "ends"),
    [
        (50, 2, 0.5, False),  # a plateau, with rare levels still to come
        (0.9, 2, 0.5, True),
        (50, 10, 0.5, True),
        (50, 2, 0.503, True),
        (0.9, 10, 0.4999, False),
        (0.011, 2, 0.4, True),
    ],
)
def test_where_the_path_ends(strength, nonzero, last, ends):
    fits = lasso.LassoFits(fitted(noisy(), strength=1).trained.problem)  # of 19 weights
    points = [lasso.PathPoint(strength, nonzero, loss, 0) for loss in (0.5, 0.5, 0.5, last)]
    assert fits._is_long_enough(points) == ends


def test_counts_give_the_fit_of_the_copied_rows():
    frame = noisy(200).assign(n=np.arange(200) % 3 + 1)
    counted = fitted(frame, counts="n")
    copied = fitted(frame.loc[frame.index.repeat(frame.n)].drop(columns="n"))
    assert counted.strength == copied.strength
    assert_allclose(counted.coefficients.weight, copied.coefficients.weight, atol=1e-6)


def test_the_order_of_the_rows_makes_no_difference():
    frame = noisy()
    first, second = fitted(frame), fitted(frame.sample(frac=1, random_state=0))
    assert_allclose(first.path, second.path, rtol=1e-6)
    assert_allclose(first.coefficients.weight, second.coefficients.weight, atol=1e-7)


def test_a_finding_says_what_was_kept_and_dropped():
    (finding,) = found(fitted(noisy(), max_weights=2), "selected")
    assert "by cross-validation) kept 2 of 18 weights" in finding.message
    assert set(finding.columns) == set(noisy().columns) - {"age", "spend", "y"}
    (finding,) = found(fitted(noisy(), strength=0.01), "selected")
    assert finding.message.startswith("The lasso (λ = 0.01) kept")
    assert "Scoring" not in finding.message


def test_a_test_file_needs_only_the_columns_that_were_kept():
    options = {"penalty": "lasso", "strength": 20, "solver": "gd", "alpha": 3}
    frame = noisy().assign(echo=lambda f: f.age - 8 * f["noise 0"])
    fit = lrcore.fit(frame, "y", **options)
    assert "echo" in fit.model_at(1).kinds.keys() - fit.model.kinds.keys()
    test = noisy(seed=1)[[*fit.model.kinds, "y"]]
    evaluation = lrcore.evaluate(frame, "y", test=test, **options)
    loss = log_loss(test.y, fit.model.predict_proba(test))
    assert evaluation.history["held_out"].iloc[-1] == pytest.approx(loss)


def test_stop_ends_the_path():
    monitor = Monitor()
    monitor.interrupt.set()
    assert len(fitted(noisy(), monitor=monitor).trained.path) == 1


def test_other_penalties_have_no_path():
    fit = lrcore.fit(noisy(), "y")
    assert fit.path.empty
    with pytest.raises(lrcore.InputError, match="Only the lasso"):
        fit.charts.path()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"max_weights": 3}, "max_weights belongs to the lasso"),
        ({"penalty": "ridge", "l1_ratio": 0.5}, "l1_ratio belongs to the lasso"),
        ({"penalty": "lasso", "l1_ratio": 0}, "l1_ratio can't be 0"),
        ({"penalty": "lasso", "l1_ratio": 1.1}, "l1_ratio can't be 1.1"),
        ({"penalty": "lasso", "max_weights": -1}, "max_weights can't be -1"),
        ({"penalty": "lasso", "max_weights": 0, "strength": 1}, "Give one of the two"),
        ({"penalty": "lasso", "intervals": "wald"}, "no intervals"),
        ({"penalty": "lasso", "solver": "newton-per-class"}, "from one class to another"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(lrcore.InputError, match=words):
        lrcore.fit(customers(60, 3), "y", **options)
