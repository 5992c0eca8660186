"""`smooth`: what a curve looks like, and what it means under each penalty."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special

import lrcore
from lrcore.fitting.strength import tune
from lrcore.solvers.solve import Monitor
from tests.oracle import Z_95
from tests.support import by_term, customers, found

pytestmark = pytest.mark.filterwarnings("ignore::lrcore.ScoringWarning")
GRID = np.linspace(0.2, 9.8, 97)
# For table(wave), from gam(y ~ s(x, k = 20) + z + g, binomial, method = "REML") in mgcv 1.8-41.
MGCV = {
    "estimate": [0.45006, -0.13189],
    "error": [0.04382, 0.08722],
    "curve": [1.431, 1.497, 0.23, -0.956, -1.262, -0.294, 1.15, 1.446, 0.614],
    "band": [0.139, 0.142, 0.12, 0.125, 0.137, 0.123, 0.131, 0.138, 0.125],
    "aic": 3299.04,
}


def table(effect, rows=3000, seed=0):
    """x from 0 to 10 has this effect. z goes with x, and has a slope of 0.5."""
    random = np.random.default_rng(seed)
    x, g = random.uniform(0, 10, rows), random.choice(["a", "b"], rows, p=[0.6, 0.4])
    frame = pd.DataFrame({"x": x, "z": np.sin(x) / 2 + random.normal(size=rows), "g": g})
    chances = special.expit(effect(frame) + 0.5 * frame.z)
    return frame.assign(y=(random.random(rows) < chances) * 1)


def wave(frame):
    return 1.5 * np.sin(frame.x)


def log_odds(model, **columns):
    rows = pd.DataFrame({"z": 0.0, "g": "a"} | columns)
    return special.logit(model.predict_proba(rows)["1"].to_numpy())


@pytest.fixture(scope="module")
def fit():
    return lrcore.fit(table(wave), "y", smooth=["x"])


def test_a_curve_follows_the_truth_without_jumps_and_is_flat_past_the_data(fit):
    assert np.abs(log_odds(fit.model, x=GRID) - 1.5 * np.sin(GRID)).mean() < 0.13
    assert np.abs(np.diff(log_odds(fit.model, x=np.linspace(-1, 11, 12_001)))).max() < 0.002
    assert np.ptp(log_odds(fit.model, x=[10, 11, 1e300])) == 0
    assert np.ptp(log_odds(fit.model, x=[0, -1, -1e300])) == 0
    assert fit.model.score(table(wave, 1).assign(x=16))["note"][0] == "x: far out of range 16"


def test_other_terms_are_unshrunk_and_agree_with_mgcv(fit):
    assert (fit.penalty, fit.strength) == ("none", 0)
    terms = ["z", "g=b"]
    assert_allclose(by_term(fit)[terms], MGCV["estimate"], atol=0.003)
    assert_allclose(by_term(fit, "std_error")[terms], MGCV["error"], rtol=0.005)
    assert by_term(fit, "ci_low")[terms].notna().all()
    assert_allclose(log_odds(fit.model, x=np.arange(1, 10)), MGCV["curve"], atol=0.2)
    assert fit.statistics["aic"] == pytest.approx(MGCV["aic"], abs=10)
    frame = table(wave)
    residuals = frame.y - fit.model.predict_proba(frame)["1"]
    assert_allclose(residuals @ np.c_[frame.z, frame.g == "b", frame.x], 0, atol=0.01)


def test_the_data_choose_the_wiggle(fit):
    straight = lrcore.fit(table(lambda rows: 0.3 * rows.x - 1.5), "y", smooth=["x"])
    assert 4 <= straight.statistics["parameters"] < 7 < 12 < fit.statistics["parameters"] < 17
    assert np.abs(log_odds(straight.model, x=GRID) - (0.3 * GRID - 1.5)).max() < 0.25


@pytest.mark.parametrize("penalty", ["none", "firth"])
def test_without_ridge_the_wiggles_get_half_of_the_chosen_strength(fit, penalty):
    unshrunk = lrcore.fit(table(wave), "y", smooth=["x"], penalty=penalty)
    assert unshrunk.penalty == penalty
    assert_allclose(log_odds(unshrunk.model, x=GRID), log_odds(fit.model, x=GRID), atol=0.02)
    problem = unshrunk.trained.problem
    chosen = tune(problem, Monitor()).prior
    assert_allclose(unshrunk.trained.objective.prior, problem.encoder.wiggles * chosen / 2)


def test_a_given_strength_leaves_the_wiggles_at_the_chosen_one():
    chosen, given = (
        lrcore.fit(table(wave), "y", smooth=["x"], penalty="ridge", strength=each)
        for each in (None, 7)
    )
    assert given.strengths == chosen.strengths | {"main effects": 7}
    expected = np.where(given.trained.problem.encoder.wiggles, chosen.trained.objective.prior, 7)
    assert_allclose(given.trained.objective.prior, [0, *expected[1:]])


def test_ridge_draws_a_step_more_sharply_and_keeps_the_rest_flatter():
    def step(rows):
        return np.where(rows.x < 6.3, -1.5, 1.5)

    frame, truth = table(step), step(pd.DataFrame({"x": GRID}))
    sharp, smooth = (
        np.abs(log_odds(lrcore.fit(frame, "y", smooth=["x"], penalty=each).model, x=GRID) - truth)
        for each in ("ridge", "auto")
    )
    assert sharp.mean() < 0.8 * smooth.mean()


@pytest.mark.parametrize("penalty", ["none", "ridge"])
def test_skew_and_a_slip_of_entry_do_no_harm(penalty):
    frame = table(lambda rows: 0.4 * rows.x - 2)
    frame["x"] = np.exp(frame.x).mask(frame.index == 0, 1e15)
    fit = lrcore.fit(frame, "y", smooth=["x"], penalty=penalty)
    assert fit.stop == "converged"
    assert np.abs(log_odds(fit.model, x=np.exp(GRID)) - (0.4 * GRID - 2)).mean() < 0.12


def test_a_curve_may_jump_at_a_value_that_many_rows_share():
    frame = table(lambda rows: np.where(rows.x < 7, -1, 1))
    frame["x"] = (frame.x - 6.99).where(frame.x >= 7, 0)
    ours = log_odds(lrcore.fit(frame, "y", smooth=["x"]).model, x=[0, 0.05, 1, 3])
    assert_allclose(ours, [-1, 1, 1, 1], atol=0.45)


def test_a_curve_is_one_row_of_the_coefficients_and_has_a_table_of_its_own(fit):
    terms = fit.coefficients["term"].tolist()
    assert terms[:1] + terms[2:] == ["(Intercept)", "z", "g=a", "g=b"]
    low, high = map(float, terms[1].removeprefix("x (curve, from ")[:-1].split(" to "))
    assert terms[1] in fit.summary()
    assert_allclose([low, high], [2.5, 7.5], atol=0.45)
    rise = np.diff(log_odds(fit.model, x=[low, high]))[0]
    assert fit.coefficients.loc[1, ["weight", "estimate"]].tolist() == pytest.approx(
        [rise] * 2, abs=0.01
    )

    curve = fit.curves
    assert_allclose(
        curve["estimate"] + by_term(fit)["(Intercept)"], log_odds(fit.model, x=curve["value"])
    )
    assert np.interp(table(wave).x, curve["value"], curve["estimate"]).mean() == pytest.approx(
        0, abs=1e-9
    )
    errors = np.interp(range(1, 10), curve["value"], curve["ci_high"] - curve["ci_low"]) / 2 / Z_95
    assert np.all((errors > MGCV["band"]) & (errors < 1.7 * np.array(MGCV["band"])))


def test_curves_are_listed_strongest_first_and_against_the_reference_class():
    frame = customers(classes=3).assign(noise=lambda rows: np.sin(rows.index * 7))
    frame = frame[["noise", "age", "y"]]
    fit = lrcore.fit(frame, "y", smooth=["noise", "age"], reference={"y": "class 1"})
    assert fit.curves["term"].unique().tolist() == ["age", "noise"]
    assert fit.curves["class"].unique().tolist() == ["class 0", "class 2"]
    curve = fit.curves.query("term == 'age' and `class` == 'class 2'")
    chances = fit.model.predict_proba(pd.DataFrame({"age": curve["value"], "noise": 0}))
    assert_allclose(
        np.diff(curve["estimate"]), np.diff(np.log(chances["class 2"] / chances["class 1"]))
    )
    assert list(lrcore.fit(frame, "y").curves) == list(fit.curves)


def test_with_more_classes_no_class_is_special():
    frame = customers(classes=3).assign(age=lambda rows: rows.age % 25)
    options = {"smooth": ["age"], "crosses": [("age", "region")], "penalty": "none"}
    fit = lrcore.fit(frame, "y", **options)
    objective, span = fit.trained.objective, fit.trained.problem.encoder.wiggles
    assert_allclose(fit.trained.weights[:, span].sum(axis=0), 0, atol=1e-9)
    assert np.abs(fit.trained.weights[:, span]).min() > 0 == objective.prior[~span].max()
    per_class = lrcore.fit(frame, "y", solver="newton-per-class", **options)
    assert_allclose(per_class.model.predict_proba(frame), fit.model.predict_proba(frame), atol=1e-6)


def test_a_curves_test_finds_a_bend_that_has_no_trend_and_rarely_finds_noise():
    def test_of(effect, seed):
        tests = lrcore.fit(table(effect, 400, seed), "y", smooth=["x"], penalty="none").term_tests
        return tests.set_index("term").loc["x"]

    bowl = test_of(lambda rows: (rows.x - 5) ** 2 / 10 - 1, 0)
    assert bowl["p_value"] < 1e-5
    assert 3 <= bowl["df"] <= 7
    p_values = np.array([test_of(lambda _: 0, seed)["p_value"] for seed in range(30)])
    assert (p_values < 0.05).sum() <= 4
    assert 0.3 < np.median(p_values) < 0.7


def test_a_cross_gives_each_level_its_own_curve_and_an_unseen_level_their_average():
    frame = table(lambda rows: np.where(rows.g == "a", 1, -1) * np.cos(rows.x / 2) * 1.5)
    fit = lrcore.fit(frame, "y", smooth=["x"], crosses=[("g", "x")])
    a, b, new = (log_odds(fit.model, x=GRID, g=level) for level in "abc")
    assert np.abs(np.r_[a, -b] - 1.5 * np.tile(np.cos(GRID / 2), 2)).mean() < 0.15
    share = (frame.g == "a").mean()
    assert_allclose(new, share * a + (1 - share) * b, atol=1e-9)
    assert np.isnan(by_term(fit)["g × x (curve)"])
    assert fit.term_tests.set_index("term").loc["g × x", "p_value"] < 1e-20


@pytest.mark.parametrize(
    "options", [{}, {"features": [], "intercept": False}], ids=["mains", "bare"]
)
def test_two_curves_make_a_surface_with_or_without_main_effects(options):
    frame = table(lambda rows: 1 + np.cos(rows.x / 2) * np.tanh(rows.z) * 2)
    fit = lrcore.fit(frame, "y", smooth=["x", "z"], crosses=[("x", "z")], **options)
    truth = 1 + np.cos(frame.x / 2) * np.tanh(frame.z) * 2 + 0.5 * frame.z
    assert np.abs(log_odds(fit.model, x=frame.x, z=frame.z) - truth).mean() < 0.25


def test_the_model_file_is_scored_as_its_page_says():
    frame = table(wave, 500)
    frame.loc[::9, "x"] = np.nan
    model = lrcore.fit(frame, "y", features=[], smooth=["x"], crosses=[("x", "g")]).model
    saved = json.loads(model.to_json())
    curve, _ = (factor for factor in saved["factors"] if factor["form"] != "missing")
    intercept, blank, cross = (rule["weights"][0] for rule in saved["rules"])
    heights = np.reshape(cross, (3, -1))[1]
    x = np.array([-3, 0.5, 4.2, np.nan])
    by_hand = np.interp(np.nan_to_num(x, nan=frame.x.mean()), curve["knots"], heights)
    assert_allclose(log_odds(model, x=x, g="b"), by_hand + intercept + np.isnan(x) * blank)


@pytest.mark.parametrize(
    ("rows", "penalty", "ramps"),
    [
        (343, "auto", 7),
        (1000, "none", 10),
        (20_000, "auto", 24),
        (1000, "ridge", 20),
        (5000, "ridge", 32),
    ],
)
def test_more_rows_get_more_knots_spaced_by_rank_and_distance(rows, penalty, ramps):
    frame = pd.DataFrame({"x": np.linspace(0, 1, rows) ** 2, "y": np.arange(rows) % 2})
    (curve,) = lrcore.fit(frame, "y", smooth=["x"], penalty=penalty).model.factors
    ranks, distances = np.sqrt(curve.knots), np.array(curve.knots)
    assert_allclose((2 * ranks + distances) / 3, np.linspace(0, 1, ramps + 1), atol=0.011)


def test_counts_give_the_curve_of_repeated_rows():
    frame = table(wave, 400).assign(n=lambda rows: rows.index % 3 + 1)
    counted = lrcore.fit(frame, "y", smooth=["x"], counts="n")
    repeated = lrcore.fit(
        frame.loc[frame.index.repeat(frame.n)].drop(columns="n"), "y", smooth=["x"]
    )
    assert_allclose(log_odds(counted.model, x=GRID), log_odds(repeated.model, x=GRID), atol=1e-6)


@pytest.mark.parametrize("values", [[3, 8], [3], [np.nan]], ids=["two", "one", "blank"])
def test_too_few_values_give_a_bounded_line_and_say_so(values):
    frame = table(wave, 200).assign(x=np.resize(values, 200))
    fit = lrcore.fit(frame, "y", smooth=["x"], kinds={"x": "number"})
    assert found(fit, "no-curve")[0].columns == ("x",)
    assert np.ptp(log_odds(fit.model, x=[8, 80])) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"smooth": ["plan"]}, "Only numbers can be smooth"),
        ({"smooth": "age"}, "smooth must be a list"),
        ({"smooth": ["age"], "binned": ["age"]}, "smooth or binned, but not both"),
        ({"smooth": ["age"], "reference": {"age": 30}}, "no reference level"),
        ({"binned": "age"}, "a list of column names, or edges by column"),
        ({"binned": {"age": 30}}, "edges are a list of numbers"),
        ({"binned": {"age": "30"}}, "edges are a list of numbers"),
        ({"binned": {"age": [30, np.nan]}}, "edges are a list of numbers"),
        ({"binned": {"age": range(201)}}, "201 edges, and the limit is 200"),
        ({"binned": {"age": [40]}, "reference": {"age": "young"}}, "one of “< 40” and “≥ 40”"),
    ],
)
def test_bad_shapes_name_their_cause(options, message):
    with pytest.raises(lrcore.InputError, match=message):
        lrcore.fit(customers(), "y", **options)
