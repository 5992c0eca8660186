"""A run that is taken up again, and which runs an onlooker is shown."""

from unittest import mock

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from lrcore.fitting.fit import fit_selection
from lrcore.solvers.objective import Objective
from lrcore.solvers.solve import Monitor
from tests.support import customers


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("penalty", ["auto", "none", "ridge", "firth"])
@pytest.mark.parametrize("solver", ["gd", "newton", "newton-per-class"])
def test_a_continued_run_is_the_longer_run(classes, penalty, solver):
    frame, options = customers(300, classes=classes), {"penalty": penalty, "solver": solver}
    short, long = (lrcore.fit(frame, "y", iterations=n, tolerance=0, **options) for n in (2, 20))
    continued = fit_selection(long.selection, Monitor(earlier=short.trained.solution))
    assert continued.history["seconds"][:2].equals(short.history["seconds"][:2])
    assert continued.history["seconds"].is_monotonic_increasing
    assert_allclose(continued.history["loss"], long.history["loss"], rtol=1e-5)
    assert_allclose(continued.trained.weights, long.trained.weights, atol=1e-7)
    assert list(continued.trained.solution.snapshots) == list(long.trained.solution.snapshots)
    assert len(short.history) == len(short.trained.solution.history) == 3


@pytest.mark.parametrize(
    "options", [{"penalty": "lasso", "max_weights": 2}, {"monotone": {"age": "decreasing"}}]
)
def test_a_run_with_zeros_or_a_direction_is_continued_too(options):
    frame, options = customers(300), options | {"solver": "gd", "alpha": 0.1}
    short, long = (lrcore.fit(frame, "y", iterations=n, **options) for n in (10, 30))
    continued = fit_selection(long.selection, Monitor(earlier=short.trained.as_solved))
    assert continued.history["seconds"][:10].equals(short.history["seconds"][:10])
    assert_allclose(continued.history["loss"], long.history["loss"])


def test_continuing_takes_only_the_steps_that_are_left():
    options = {"solver": "gd", "penalty": "ridge", "strength": 1, "tolerance": 0}
    short, long = (lrcore.fit(customers(), "y", iterations=n, **options) for n in (50, 60))
    with mock.patch.object(Objective, "at", autospec=True, side_effect=Objective.at) as passes:
        fit_selection(long.selection, Monitor(earlier=short.trained.solution))
    assert 10 <= passes.call_count <= 12


@pytest.mark.parametrize("other", [{"strength": 50}, {"features": ["age"]}])
def test_a_run_of_another_objective_is_not_taken_up(other):
    options = {"solver": "gd", "penalty": "ridge", "strength": 1, "iterations": 5}
    earlier = lrcore.fit(customers(), "y", **options).trained.solution
    fresh = lrcore.fit(customers(), "y", **options | other)
    continued = fit_selection(fresh.selection, Monitor(earlier=earlier))
    assert continued.history["loss"].equals(fresh.history["loss"])


@pytest.mark.parametrize("penalty", ["auto", "none", "ridge"])
def test_the_fits_that_choose_the_penalty_are_not_shown_as_the_run(penalty):
    shown = []

    class Onlooker(Monitor):
        def __setattr__(self, name, value):
            if name == "solution" and value:
                shown.append((self.stage, value))
            super().__setattr__(name, value)

    selection = lrcore.fit(customers(), "y", solver="gd", iterations=5, penalty=penalty).selection
    fit = fit_selection(selection, Onlooker())
    assert shown == [("Fitting", fit.trained.solution)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"penalty": "ridge"},
        {"prevalence": 0.1},
        {"monotone": {"age": "decreasing"}},
        {"penalty": "lasso", "max_weights": 2},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    "solvers",
    [({}, {"solver": "gd"}), ({"iterations": 2}, {}), ({"solver": "gd"}, {"iterations": 2})],
)
def test_a_fit_that_borrows_its_penalty_from_a_like_one_is_the_same(options, solvers):
    frame = customers(200)
    before, fresh = (lrcore.fit(frame, "y", **options, **each) for each in solvers)
    fit = fit_selection(fresh.selection, Monitor(), before.trained)
    pd.testing.assert_frame_equal(fit.coefficients, fresh.coefficients)
    assert fit.history["loss"].equals(fresh.history["loss"])
    assert (fit.strengths, fit.ending) == (fresh.strengths, fresh.ending)
    if not options:
        assert fit.trained.objective is before.trained.objective


def test_a_large_fit_that_borrows_its_ridge_takes_the_same_first_step():
    frame = customers(20_000)  # enough rows for Newton to start from the tuning's weights
    whole, short = (lrcore.fit(frame, "y", penalty="ridge", iterations=n) for n in (None, 1))
    fit = fit_selection(short.selection, Monitor(), whole.trained)
    assert_allclose(fit.trained.weights, short.trained.weights, atol=1e-10)
