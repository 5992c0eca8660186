"""Where intervals stop being shown, on tables whose information can be worked out by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.fitting.diagnosis.ending import more_iterations
from lrcore.fitting.fit import Fit
from tests.support import at_rates, by_term, customers, found


@pytest.mark.parametrize(
    ("rates", "size", "strength", "holds"),
    [
        # The information is 100, and the prior's share λ/(100 + λ) may be 3%.
        ([0.5, 0.5], 200, 3.05, True),
        ([0.5, 0.5], 200, 3.15, False),
        # It is 1,600, and the bias of λ·log(4)/√(1,600 + λ) errors may be a half.
        ([0.2, 0.8], 5000, 14, True),
        ([0.2, 0.8], 5000, 15, False),
    ],
)
def test_ridge_has_an_interval_while_it_pulls_little(rates, size, strength, holds):
    fit = lrcore.fit(at_rates(rates, size), "y", counts="n", penalty="ridge", strength=strength)
    assert [np.isfinite(by_term(fit, name)["x"]) for name in ("ci_low", "std_error")] == [holds] * 2
    findings = found(fit, "no-intervals")
    assert len(findings) != holds
    for finding in findings:
        assert finding.message.startswith("Ridge pulls estimates towards zero, so ")
        assert finding.message.endswith("For intervals, use Firth's correction.")
        assert (finding.columns, finding.severity) == (("x",), "note")


@pytest.mark.parametrize(
    ("singles", "pairs", "is_crowded"), [(13, 7, True), (12, 8, False), (13, 6, False)]
)
def test_firth_has_no_intervals_where_twenty_weights_add_70_percent(singles, pairs, is_crowded):
    """Each level's weight adds ½, to a loss of log(4/3) for a single row and log(4) for a pair."""
    levels = [f"v{n}" for n in [*range(singles + pairs), *range(pairs)]]
    frame = pd.DataFrame({"x": levels, "y": [1] * (singles + pairs) + [0] * pairs})
    fit = lrcore.fit(frame, "y", kinds={"x": "category"}, penalty="firth")
    message = (
        "With so many weights for these rows, estimates are too small, so 20 of 20 have no "
        "interval: it would miss the truth too often. For intervals, use fewer columns."
    )
    said = [(each.message, each.severity) for each in found(fit, "no-intervals")]
    assert said == ([(message, "warning")] if is_crowded else [])


@pytest.mark.parametrize(("numbers", "is_exact"), [(33, True), (34, False)])
def test_firth_profiles_every_weight_while_that_is_quick(numbers, is_exact):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, numbers))).add_prefix("x")
    fit = lrcore.fit(frame.assign(y=frame.index % 2), "y", penalty="firth")
    assert ("otherwise by Wald's method" not in lrcore.methods(fit)) == is_exact


@pytest.mark.parametrize(
    ("errors", "opening"),
    [(0.0095, "Reached the"), (0.0105, "Nearly at"), (0.95, "Nearly at"), (1.05, "Not at")],
)
@pytest.mark.parametrize(("size", "error"), [(200, 0.1), (2e9, 2 / 1e7**0.5)])
def test_the_optimum_is_within_a_hundredth_of_a_standard_error(errors, opening, size, error):
    """Past ten million cases, no more is asked than of that many."""
    fit = lrcore.fit(at_rates([0.5, 0.5], size), "y", counts="n", penalty="none")
    trained = fit.trained
    point = trained.objective.at(trained.weights + np.array([0, errors * error]))
    solution = replace(trained.solution, point=point, stop="iteration-limit")
    short = Fit(fit.selection, replace(trained, solution=solution))
    assert short.ending.message.startswith(opening)
    assert short.coefficients["std_error"].notna().all() == (errors < 0.01)


def test_more_iterations_are_ten_times_as_many_within_limits():
    assert [more_iterations(n) for n in (0, 11, 9_999, 20_000)] == [100, 110, 99_990, 100_000]
    options = {"solver": "gd", "alpha": 2, "iterations": 0}
    ending = lrcore.fit(customers(), "y", **options).ending
    assert ending.message.endswith("0 iterations: allow 100 iterations or use Newton.")


def test_a_run_that_overflowed_has_its_statistics_without_a_warning():
    options = {"penalty": "firth", "solver": "gd", "alpha": 800, "iterations": 5}
    statistics = lrcore.fit(customers(200, 3), "y", **options).statistics
    assert statistics["log_likelihood"] < 100 * statistics["null_log_likelihood"]


@pytest.mark.parametrize(
    ("rates", "size", "is_doubted"),
    [
        # Pearson's χ² for the bend is 15.5 and 16.7, and p = 0.001 at 16.3.
        ([0.5, 0.5, 0.7, 0.5, 0.5], 120, False),
        ([0.5, 0.5, 0.7, 0.5, 0.5], 130, True),
        # It saves 0.28% and 0.32% of the loss.
        ([0.5, 0.5, 0.578, 0.5, 0.5], 10_000, False),
        ([0.5, 0.5, 0.583, 0.5, 0.5], 10_000, True),
        # Up and down among three or four, it is enough that the column matters: χ² is 5.4 and 6.5.
        ([0.5, 0.7, 0.5], 50, False),
        ([0.5, 0.7, 0.5], 60, True),
        ([0.5, 0.7, 0.5, 0.5], 60, False),
        ([0.5, 0.7, 0.5, 0.5], 70, True),
        ([0.4, 0.42, 0.8], 50, False),
        ([0.42, 0.4, 0.8], 50, True),
        ([0.2, 0.5, 0.48, 0.8], 100, False),  # it turns, but the line says most
        ([0.5, 0.8, *[0.5] * 8], 200, True),
        ([0.5, 0.8, *[0.5] * 9], 200, False),
    ],
)
def test_how_clearly_whole_numbers_must_fit_better_as_categories(rates, size, is_doubted):
    frame = at_rates(rates, size, values=np.arange(len(rates)) + 3)
    assert bool(found(lrcore.fit(frame, "y", counts="n"), "may-be-categories")) == is_doubted


@pytest.mark.parametrize(
    ("values", "options"),
    [
        ([0, 1.5, 3], {}),
        ([0.5, 1.5, 2.5], {}),
        ([0, 1, 2], {"kinds": {"x": "number"}}),
        ([0, 1, 2], {"iterations": 1}),
    ],
)
def test_other_numbers_are_never_doubted(values, options):
    fit = lrcore.fit(at_rates([0.5, 0.9, 0.5], 200, values), "y", counts="n", **options)
    assert not found(fit, "may-be-categories")
