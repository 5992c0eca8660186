"""Corners of fitting: each limit from both sides, and branches that usual tables don't reach."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from lrcore.features.design import cut_into_blocks
from lrcore.features.selection import select
from lrcore.fitting import problem as problems
from lrcore.fitting.problem import Problem
from lrcore.observations import Observations
from lrcore.settings import Settings
from lrcore.solvers import hessians
from lrcore.solvers.descent import round_down, safe_alpha
from lrcore.solvers.penalties import Ridge
from tests.support import by_term, customers, found


def problem_of(levels, classes):
    rows = np.arange(3 * max(levels, classes))
    frame = pd.DataFrame({"shop": pd.Categorical(rows % levels), "y": rows % classes})
    options = {"features": ["shop"], "kinds": {"y": "category"}}
    selection = select(lrcore.read_table(frame), Settings.of("y", options))
    return Problem.of(selection.cases, selection.settings)


@pytest.mark.parametrize(
    ("levels", "classes", "is_wide", "can_pin"),
    [
        (1199, 2, False, True),
        (1200, 2, True, True),
        (599, 3, False, True),
        (3999, 2, True, True),
        (4000, 2, True, False),
        (2, 40, False, True),
        (2, 41, True, True),
    ],
)
def test_where_a_model_counts_as_wide(levels, classes, is_wide, can_pin):
    problem = problem_of(levels, classes)
    assert (problem.is_wide, problem.can_pin) == (is_wide, can_pin)


@pytest.mark.parametrize(
    ("levels", "classes", "formed"),
    [(1199, 2, True), (400, 3, False), (2, 40, True), (2, 41, False)],
)
def test_where_ridge_stops_forming_its_hessian(levels, classes, formed):
    problem = problem_of(levels, classes)
    ridge = problem.objective(Ridge(np.ones(levels + 1)))
    assert hessians.can_factorise(ridge) == formed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": "firth"}, "Firth's correction takes at most 4,000 weights. Use ridge."),
        ({"monotone": {"age": "increasing"}}, "at most 4,000 weights, and this one has 8."),
    ],
)
def test_what_needs_the_whole_hessian_is_refused_without_it(options, message, monkeypatch):
    monkeypatch.setattr(problems, "MOST_EXACT", 7)
    with pytest.raises(lrcore.InputError, match=message):
        lrcore.fit(customers(), "y", **options)


@pytest.mark.parametrize(
    ("rows", "numbers", "cells", "blocks"),
    [
        (65_536, 0, 0, 1),
        (65_537, 16, 0, 2),
        (140_000, 1, 0, 4),  # an even number, for two cores
        (16_384, 64, 0, 1),
        (16_385, 64, 0, 2),
        (1024, 5000, 0, 1),
        (1025, 5000, 0, 2),
        (100_000, 1, 100_000, 1),
    ],
)
def test_rows_are_cut_into_equal_blocks(rows, numbers, cells, blocks):
    cuts = cut_into_blocks(rows, numbers, cells)
    sizes = [cut.stop - cut.start for cut in cuts]
    assert (len(cuts), sum(sizes), cuts[-1].stop) == (blocks, rows, rows)
    assert np.ptp(sizes) <= 1


@pytest.mark.parametrize(("classes", "steepest"), [(2, 1 / 4), (3, 1 / 2)])
def test_the_safe_alpha_is_one_over_bohnings_bound(classes, steepest):
    fit = lrcore.fit(customers(300, classes), "y", penalty="ridge", strength=40)
    matrix = fit.trained.problem.design.times(np.eye(8))
    bound = steepest * np.linalg.eigvalsh(matrix @ matrix.T)[-1] + 40
    assert safe_alpha(fit.trained.objective) == pytest.approx(300 / bound, rel=1e-3)


def test_alpha_is_rounded_down_to_one_two_or_five():
    values = [0.0019999999, 0.00199, 0.5, 0.49, 1, 9.9, 20, 4999]
    assert [*map(round_down, values)] == [0.002, 0.001, 0.5, 0.2, 1, 5, 20, 2000]


def test_after_a_slip_of_entry_new_rows_are_kept_within_the_others_range():
    frame = customers(300)[["age", "y"]]
    frame.loc[0, "age"] = 1e6
    model, highest = lrcore.fit(frame, "y", penalty="ridge").model, frame.age[1:].max()
    below, edge, beyond = model.score(pd.DataFrame({"age": [40, highest, 1e5]}))["p_yes"]
    assert below < edge == beyond


@pytest.mark.parametrize(("values", "bends"), [(2, False), (3, True)])
def test_three_values_are_enough_to_bend(values, bends):
    frame = customers(300).assign(visits=np.arange(300) % values)
    fit = lrcore.fit(frame, "y", features=["visits"], smooth=["visits"])
    assert (len(fit.curves) == 3, not found(fit, "no-curve")) == (bends, bends)


def test_the_target_is_found_in_any_letter_case_for_its_merges_too():
    frame = customers(300, 3)
    fit = lrcore.fit(frame, "Y", merge={"Y": {"class 2": "class 1"}})
    assert set(fit.model.classes) == {"class 0", "class 1"}


def test_without_an_intercept_the_first_category_takes_the_numbers_means():
    frame = customers()
    options = {"features": ["age", "plan"], "crosses": [("plan", "region")], "penalty": "none"}
    with_one, without = (
        lrcore.fit(frame, "y", intercept=each, **options) for each in (True, False)
    )
    assert by_term(without)["plan=basic"] == pytest.approx(by_term(with_one)["(Intercept)"])
    alone = lrcore.fit(frame, "y", features=["age"], crosses=[("plan", "region")], intercept=False)
    assert alone.trained.problem.encoder.constant is None


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5])
def test_the_lassos_last_snapshot_is_its_model_and_only_it_drops_equal_columns(l1_ratio):
    frame = customers().assign(twin=lambda rows: rows.age)
    fit = lrcore.fit(frame, "y", penalty="lasso", strength=1, l1_ratio=l1_ratio)
    iteration, weights = list(fit.trained.solution.snapshots.items())[-1]
    assert (iteration, weights is fit.trained.weights) == (len(fit.history) - 1, True)
    assert (~fit.trained.objective.free).sum() == (l1_ratio == 1)


@pytest.mark.parametrize(("solver", "stop"), [("gd", "iteration-limit"), ("newton", "separated")])
def test_a_monotone_fit_of_separated_classes_ends_as_its_solver_does(solver, stop):
    frame = pd.DataFrame({"x": [-9, -8, 8, 9], "y": [0, 0, 1, 1]})
    options = {"monotone": {"x": "increasing"}, "penalty": "none", "iterations": 50}
    options |= {"alpha": 100, "tolerance": 0} if solver == "gd" else {}
    assert lrcore.fit(frame, "y", solver=solver, **options).trained.solution.stop == stop


def test_rows_that_are_collapsed_twice_still_know_where_each_case_went():
    seen = Observations(np.array([0, 0, 1, 1, 1]), 2, clusters=np.arange(5))
    once = seen.collapsed(np.array([1, 0, 2, 2, 3]), np.array([0, 0, 1, 1]))
    twice = once.collapsed(np.array([0, 0, 1, 1]), np.array([0, 1]))
    assert twice.uncollapsed[0] is seen
    assert_allclose(twice.uncollapsed[1], seen.labels)
    assert_allclose(twice.counts, [2, 3])


def test_a_search_needs_forty_rows_and_ten_clusters():
    frame = customers(40).assign(town=np.arange(40) % 10)
    assert lrcore.suggest(frame, "y", cluster="town").items == ()
    with pytest.raises(lrcore.InputError, match="at least 40 rows, and there are 39"):
        lrcore.suggest(frame[1:], "y")
    with pytest.raises(lrcore.InputError, match="at least 10 clusters, and there are 9"):
        lrcore.suggest(frame.assign(town=frame.town % 9), "y", cluster="town")
