"""Each source of Newton's curvature, against the dense matrix that it stands for."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from lrcore.solvers.curvature import Kept, decrement
from lrcore.solvers.hessians import Factorised, Iterative
from lrcore.solvers.newton import line_search
from tests.support import customers


def ridge(classes, **options):
    frame = customers(900, classes).assign(shop=pd.Categorical(np.arange(900) % 11))
    return lrcore.fit(frame, "y", penalty="ridge", strength=2, **options).trained.objective


def test_a_kept_hessian_is_corrected_as_bfgs_corrects_it():
    objective = ridge(2)
    point = objective.at(objective.zeros())
    hessian, kept = objective.hessian(point.weights), Kept(objective, None, ends_exactly=False)
    for _ in range(4):
        step = kept.step(point)
        assert_allclose(step[0], np.linalg.solve(hessian, point.gradient[0]), atol=1e-12)
        assert decrement(point, step) == pytest.approx(np.sqrt(step[0] @ hessian @ step[0]))
        after = objective.at(point.weights - step)
        move, change = -step[0], (after.gradient - point.gradient)[0]
        pushed = hessian @ move
        hessian += np.outer(change, change) / (change @ move)
        hessian -= np.outer(pushed, pushed) / (pushed @ move)
        point = after


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("ends_exactly", [False, True])
def test_a_kept_hessian_is_renewed_only_when_it_is_slow_or_for_an_exact_end(classes, ends_exactly):
    def exact_steps(hessian):
        kept, point, found = Kept(objective, hessian, ends_exactly), start, []
        while not found or found[-1][0] > 1e-7:
            step = kept.step(point)
            exact = Factorised(objective, point.weights).solve(point.gradient)
            found.append((decrement(point, step), np.array_equal(step, exact)))
            point = objective.at(point.weights - step)
        return found

    objective = ridge(classes)
    start = objective.at(objective.zeros())
    (_, first), *later = exact_steps(None)
    assert first
    finishing = [size < 2e-5 for size, is_exact in later if is_exact]
    assert finishing == ([True] if ends_exactly else [])
    # The Hessian of a far stronger penalty gives steps that are too short to be of use.
    stiff = replace(objective, penalty=replace(objective.penalty, strengths=1e7 * objective.prior))
    assert any(is_exact for _, is_exact in exact_steps(Factorised(stiff, start.weights))[:6])


@pytest.mark.parametrize("classes", [2, 3])
def test_conjugate_gradients_stop_at_the_precision_that_is_asked_for(classes):
    objective = ridge(classes, crosses=[("shop", "plan")])
    point = objective.at(objective.zeros())
    exact = Factorised(objective, point.weights).solve(point.gradient)
    for precision in (1e-2, 1e-5):
        step = Iterative(objective, point.weights).solve(point.gradient, precision)
        error = np.linalg.norm(step - exact) / np.linalg.norm(exact)
        assert precision / 100 < error < 20 * precision


def test_a_hessian_that_rounding_has_made_indefinite_is_still_factorised(monkeypatch):
    objective = ridge(2, features=["age", "spend"])
    nearly_flat = np.array([[2, 0, 0], [0, 1, 1 + 1e-9], [0, 1 + 1e-9, 1]])
    monkeypatch.setattr(type(objective), "hessian", lambda *_: nearly_flat.copy())
    step = Factorised(objective, objective.zeros()).solve(np.array([[1.0, 1, 1]]))
    assert_allclose(step, [[0.5, 0.5, 0.5]], rtol=1e-6)


def test_a_step_is_halved_until_it_helps_and_dropped_if_it_never_does():
    objective = ridge(2)
    point = objective.at(objective.zeros())
    step = 64 * Factorised(objective, point.weights).solve(point.gradient)
    helpful = next(n for n in range(9) if objective.at(-step / 2**n).loss < point.loss)
    assert_allclose(line_search(objective, point, step).weights, -step / 2**helpful)
    assert line_search(objective, point, -1e12 * step) is point
