"""Term tests that start from the whole model's fit, against statsmodels' fits from nothing."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import lrcore
from lrcore.fitting.term_tests import term_tests
from lrcore.solvers.solve import Monitor
from tests.support import customers


def log_likelihood(columns, y):
    return sm.GLM(y, sm.add_constant(columns), sm.families.Binomial()).fit(tol=1e-12).llf


def test_effects_so_strong_that_the_parabola_is_a_poor_start():
    random = np.random.default_rng(0)
    columns = pd.DataFrame(random.normal(size=(1500, 4)), columns=list("abcd"))
    columns["b"] += 3 * columns.a
    y = random.logistic(size=1500) < columns @ np.array([40, -15, 3, 0])
    fit = lrcore.fit(columns.assign(y=y), "y", penalty="none")
    whole = log_likelihood(columns, y)
    expected = [2 * (whole - log_likelihood(columns.drop(columns=name), y)) for name in columns]
    np.testing.assert_allclose(fit.term_tests["statistic"], expected, rtol=1e-7, atol=1e-7)


def test_a_redundant_column_takes_the_place_of_a_dropped_one():
    frame = customers()
    frame["pro"] = (frame.plan == "pro") * 1.0
    fit = lrcore.fit(frame, "y", features=["plan", "pro", "age"], penalty="none")
    y, plus = frame.y == "yes", (frame.plan == "plus") * 1.0
    rest = frame[["pro", "age"]]
    statistic = 2 * (log_likelihood(rest.assign(plus=plus), y) - log_likelihood(rest, y))
    assert list(fit.term_tests["df"]) == [1, 0, 1]
    assert fit.term_tests["statistic"][0] == pytest.approx(statistic)


def test_a_smaller_model_takes_few_steps():
    fit = lrcore.fit(customers(5000), "y")
    nested = fit.inference.nested
    assert len(nested.solved(nested.free([4]), fit.trained.penalty).history) <= 3


def test_the_tests_can_be_stopped():
    monitor = Monitor()
    monitor.interrupt.set()
    with pytest.raises(lrcore.InputError, match="stopped"):
        term_tests(lrcore.fit(customers(), "y").inference, monitor)


def test_a_start_from_which_no_step_is_accepted_is_given_up(monkeypatch):
    expected = lrcore.fit(customers(), "y", penalty="firth").term_tests["statistic"]
    monkeypatch.setattr("lrcore.fitting.nested.newton", lambda _, start, __: [(start, 1e6)] * 200)
    found = lrcore.fit(customers(), "y", penalty="firth").term_tests["statistic"]
    assert found.tolist() == pytest.approx(expected.tolist(), abs=1e-5)
