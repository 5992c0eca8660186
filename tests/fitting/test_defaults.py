"""Someone who changes no setting gets a good model, and intervals that hold. benchmarks/defaults.py
runs the same simulations at full size.
"""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

import lrcore
from benchmarks.simulations import coverage, held_out_loss, numbers, rare_level, tuned_ridge_loss
from lrcore.solvers import leverage
from tests.support import by_term, customers, found


def test_many_small_effects_get_ridge_and_a_finding_that_leads_back():
    drawn = [numbers(seed, rows=200, columns=40) for seed in range(2)]
    fits = [lrcore.fit(each.table, "y") for each in drawn]
    ours = [held_out_loss(fit, each.test) for fit, each in zip(fits, drawn, strict=True)]
    assert np.mean(ours) < 1.03 * np.mean([tuned_ridge_loss(each) for each in drawn])
    (finding,) = found(fits[0], "overfitting")
    others = [lrcore.fit(drawn[0].table, "y", **remedy.changes) for remedy in finding.remedies]
    assert [fit.penalty for fit in (fits[0], *others)] == ["ridge", "firth", "none"]
    claimed = float(finding.message.split("estimated at ")[1].split("%")[0]) / 100
    plain, ridge = (
        lrcore.evaluate(drawn[0].table, "y", folds=40, **options).metrics["value"]["log_loss"]
        for options in ({"penalty": "none"}, {"penalty": "ridge", "strength": fits[0].strength})
    )
    assert claimed == pytest.approx(plain / ridge - 1, abs=0.05)


@pytest.mark.parametrize(("rows", "penalty"), [(250, "ridge"), (1200, "none"), (9000, "none")])
def test_likelihood_is_kept_once_there_are_rows_enough(rows, penalty):
    assert lrcore.fit(numbers(0, rows, columns=25, spread=0.3).table, "y").penalty == penalty


@pytest.mark.parametrize(("rows", "penalty"), [(300, "ridge"), (4000, "firth")])
def test_separation_gets_firths_correction_where_there_are_rows_enough(rows, penalty):
    frame = numbers(0, rows, columns=25, spread=0.05).table.assign(flag=0)
    frame.loc[:3, ["flag", "y"]] = 1
    fit = lrcore.fit(frame, "y")
    assert (fit.penalty, found(fit, "separation")[0].columns) == (penalty, ("flag",))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("options", [{"penalty": "none"}, {"penalty": "ridge", "strength": 3}])
def test_the_estimate_of_held_out_loss_is_close_to_leaving_each_row_out(
    classes, options, monkeypatch
):
    frame = customers(120, classes)[["age", "spend", "region", "y"]]
    fit, losses = lrcore.fit(frame, "y", **options), []
    for row in frame.index:
        model = lrcore.fit(frame.drop(row), "y", **options).model
        losses.append(-np.log(model.predict_proba(frame.loc[[row]])[frame.y[row]]))
    estimate = leverage.leave_one_out(fit.trained.solution)
    shares = fit.model.predict_proba(frame)
    optimism = np.mean(losses) - log_loss(frame.y, shares[sorted(shares)])
    assert estimate == pytest.approx(np.mean(losses), abs=0.1 * optimism)
    monkeypatch.setattr(leverage, "_VALUES_AT_ONCE", 64)
    assert leverage.leave_one_out(fit.trained.solution) == pytest.approx(estimate, rel=1e-12)


CROWDED = partial(numbers, rows=200, columns=30, large=6)


@pytest.mark.parametrize(
    ("draw", "options", "fewest_shown"),
    [
        (CROWDED, {}, 0),
        (CROWDED, {"penalty": "none"}, 0),
        (CROWDED, {"penalty": "ridge"}, 0),
        (CROWDED, {"penalty": "firth"}, 1),
        (partial(numbers, rows=100, columns=40, large=15), {"penalty": "firth"}, 0),
        (partial(numbers, rows=3000, columns=6, large=3), {"penalty": "ridge", "strength": 1}, 1),
        (partial(numbers, rows=3000, columns=25, large=3), {"penalty": "none"}, 1),
        (partial(rare_level, rows=400), {}, 1),
    ],
)
def test_an_interval_that_is_shown_holds(draw, options, fewest_shown):
    result = coverage(draw, range(20), **options)
    assert (result["shown"] >= fewest_shown).all()
    assert (result["shown"] * (1 - result["covers"].fillna(1)) <= 0.1).all()


@pytest.mark.parametrize("penalty", ["auto", "none", "ridge"])
def test_one_click_leads_to_intervals_and_walds_can_be_had_anyway(penalty):
    table = CROWDED(0).table
    fit = lrcore.fit(table, "y", penalty=penalty)
    (finding,) = found(fit, "no-intervals")
    assert f"so {fit.coefficients['ci_low'].isna().sum()} of 31 have no interval" in finding.message
    assert "x0" in finding.columns
    for options in (finding.remedies[0].changes, {"penalty": penalty, "intervals": "wald"}):
        other = lrcore.fit(table, "y", **options)
        assert other.coefficients["ci_low"].notna().all()
        assert not found(other, "no-intervals")


@pytest.mark.parametrize("penalty", ["auto", "ridge"])
@pytest.mark.parametrize("error", [48_000, -48_000, 1e8, -1e12])
def test_one_slip_of_entry_costs_next_to_nothing_and_is_named(error, penalty):
    drawn = numbers(1, rows=400, columns=4, large=1)
    clean, test = (each.assign(x0=1 + each.x0 / 5) for each in (drawn.table, drawn.test))
    fit = lrcore.fit(clean.assign(x0=clean.x0.mask(clean.index == 7, error)), "y", penalty=penalty)
    reference = held_out_loss(lrcore.fit(clean, "y", penalty=penalty), test)
    assert held_out_loss(fit, test) < 1.03 * reference
    assert not found(fit, "separation")
    assert any(each.columns == ("x0",) and each.severity == "warning" for each in fit.findings)


def test_a_long_tail_is_left_as_it_is():
    for seed in range(20):
        frame = numbers(seed, rows=400, columns=2, large=1).table
        fit = lrcore.fit(frame.assign(x0=np.exp(10 + 1.3 * frame.x0)), "y", penalty="ridge")
        assert not found(fit, "pulled-in")


def test_a_strength_under_auto_applies_to_ridge_and_is_otherwise_reported():
    assert found(lrcore.fit(customers(), "y", strength=2), "unused-option")
    crowded = lrcore.fit(CROWDED(0).table, "y", strength=2)
    assert (crowded.strength, found(crowded, "unused-option")) == (2, [])


@pytest.mark.parametrize("classes", [2, 3])
def test_small_whole_numbers_that_name_groups_are_noticed(classes):
    frame = customers(1200, classes)
    coded = frame.assign(plan=frame.plan.map({"basic": 1, "pro": 2, "plus": 3}))
    (finding,) = found(lrcore.fit(coded, "y"), "may-be-categories")
    mended = lrcore.fit(coded, "y", **finding.remedies[0].changes)
    assert (mended.findings, "plan=2" in by_term(mended)) == ([], True)


def test_small_whole_numbers_with_a_straight_effect_or_none_are_seldom_doubted():
    alarms = 0
    for seed in range(60):
        frame = numbers(seed, rows=300, columns=2).table
        random = np.random.default_rng(seed)
        frame["stars"] = random.integers(1, 4 + seed % 3, 300)
        frame["y"] = (random.logistic(size=300) < (seed % 2) * 0.4 * (frame.stars - 3)) * 1
        alarms += bool(found(lrcore.fit(frame, "y"), "may-be-categories"))
    assert alarms <= 3


def test_with_counts_an_id_is_judged_by_cases():
    frame = customers(60).assign(n=40, town=[f"t{row % 45}" for row in range(60)], line=range(60))
    assert "town" not in lrcore.fit(frame.drop(columns="n"), "y").model.kinds
    assert set(lrcore.fit(frame, "y", counts="n").model.kinds) & {"town", "line"} == {"town"}


def test_nine_findings_of_a_kind_are_one():
    random = np.random.default_rng(0)
    codes = {f"dept {j} code": random.integers(1, 9, 600) for j in range(9)}
    (finding,) = found(lrcore.fit(customers().assign(**codes), "y"), "codes")
    assert finding.columns == tuple(codes)
    assert finding.message.startswith("Each of “dept 0 code”, “dept 1 code”, ")
    assert "and “dept 8 code” holds whole numbers" in finding.message
    assert [each.changes for each in finding.remedies] == [
        {"kinds": dict.fromkeys(codes, "number")}
    ]


def test_a_number_gives_the_target_away_though_a_few_rows_are_mislabelled():
    frame = customers(2000)
    frame["refund"] = np.where(frame.y == "yes", 100 + frame.age, frame.age / 10)
    frame.loc[frame.index[frame.y == "yes"][:12], "y"] = "no"
    assert found(lrcore.fit(frame, "y"), "leakage")[0].columns == ("refund",)


def test_complete_separation_gets_ridge_even_where_firth_seems_to_fit_better():
    random = np.random.default_rng(1)
    size, shape = random.normal(size=(2, 160))
    frame = pd.DataFrame({"length": size, "width": size + shape / 30, "y": shape > 0})
    assert lrcore.fit(frame, "y").penalty == "ridge"


@pytest.mark.parametrize(("rows", "is_slight"), [(1500, False), (20_000, True)])
def test_the_bias_is_what_firth_removes_and_is_skipped_where_slight(rows, is_slight):
    table = numbers(0, rows, columns=12, large=4).table
    plain, firth = (lrcore.fit(table, "y", penalty=name) for name in ("none", "firth"))
    errors = np.sqrt(plain.inference.covariance.diagonal())
    removed = (plain.trained.weights - firth.trained.weights).ravel() / errors
    assert (np.abs(removed).max() < 0.1) == is_slight
    expected = 0 * removed if is_slight else removed
    assert plain.inference.bias.ravel() / errors == pytest.approx(expected, abs=0.01)


def test_among_few_weights_only_the_biased_ones_lose_their_interval():
    table = numbers(0, rows=100, columns=14, large=4).table
    plain, firth = (lrcore.fit(table, "y", penalty=name).coefficients for name in ("none", "firth"))
    bias = (plain["estimate"] - firth["estimate"]).abs() / plain["std_error"]
    assert set(plain["ci_low"][bias > 0.55].isna()) == {True}
    assert set(plain["ci_low"][bias < 0.35].isna()) == {False}
    assert plain["p_value"].notna().all()
