"""The made-up rows that a model is asked about, and the sentences that come of them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from lrcore.analysis import explanation
from lrcore.analysis.probing import Probe
from tests.support import at_rates, customers


def probe_of(**columns):
    frame = pd.DataFrame(columns).assign(y=lambda rows: rows.index // 3 % 2)
    return Probe(lrcore.fit(frame, "y", features=list(columns), penalty="ridge", strength=1))


def sentence(frame, labels=None, **options):
    fit = lrcore.fit(frame, "y", counts="n", **{"penalty": "none"} | options)
    return explanation.effect(Probe(fit.labelled(**labels or {})), "x", "1").sentence


@pytest.mark.parametrize(
    ("values", "low", "high"),
    [
        (np.arange(1.0, 2001), 2 - 0.03 * 1996, 1998 + 0.03 * 1996),  # a thousandth off each end
        (np.arange(130) % 13, -0.36, 12.36),
        (np.arange(120) % 12, -0.77, 11.77),  # few values, whose marks need more room
        ([*[0] * 3997, 1, 2, 100], -7, 107),
    ],
)
def test_a_numbers_axis_has_a_margin_around_nearly_all_its_values(values, low, high):
    axis = probe_of(x=values).axis("x")
    assert (axis.labels, axis.is_date) == (None, False)
    assert_allclose(axis.values, np.linspace(low, high, 61))


@pytest.mark.parametrize(
    ("values", "stepped", "labels"),
    [
        ([1.23456, 7] * 20, False, ["1.235", "7"]),
        ([1, *[2] * 38, 3], True, ["1", "2", "3"]),
        ([1, *[2] * 19, *[3] * 19, 4], True, ["2", "3"]),
        (np.arange(1, 101), True, ["10", "50", "90"]),
    ],
)
def test_a_number_in_steps(values, stepped, labels):
    assert probe_of(x=values).axis("x", stepped=stepped).labels == labels


def test_a_categorys_axis_has_its_twelve_commonest_levels_in_their_order():
    levels = list("abcdefghijklmn")
    probe = probe_of(x=np.repeat(levels, [9, 2, *range(10, 21), 3]))
    assert probe.axis("x").labels == ["a", *levels[2:13]]
    assert probe.typical == {"x": "m"}


def test_cases_are_counted_at_their_level_their_nearest_value_or_their_tenth():
    frame = customers()[["age", "plan"]].assign(flag=np.arange(600) % 3 // 2 * 5.0 + 2)
    frame.loc[:9, ["age", "flag"]] = np.nan
    probe, filled = probe_of(**frame), frame.dropna()
    axes = [probe.axis("plan", 2), probe.axis("flag")]
    assert_allclose(probe.counts(axes), pd.crosstab(filled.flag, filled.plan)[["basic", "plus"]])
    cuts = np.quantile(filled.age, np.arange(1, 10) / 10, method="inverted_cdf")
    tenths = filled.age.groupby(np.digitize(filled.age, cuts, right=True))
    positions, cases = probe.observed([probe.axis("age")])
    assert_allclose([positions, cases.sum(axis=(0, 1))], [tenths.mean(), tenths.size()])


def test_an_empty_cell_has_no_band_unless_a_penalty_fills_it():
    frame = customers(2000).query("plan != 'pro' or region != 'south'")
    options = {"features": ["plan", "region"], "crosses": [("plan", "region")]}
    for penalty, lacking in (({}, [[1, 2]]), ({"penalty": "ridge", "intervals": "wald"}, [])):
        probe = Probe(lrcore.fit(frame, "y", **options, **penalty))
        band = probe.band([probe.axis("plan"), probe.axis("region")])
        assert np.argwhere(np.isnan(band[0, 1])).tolist() == lacking


@pytest.mark.parametrize(
    ("rate", "figures"),
    [
        (0.6, "1.50 (1.26 to 1.79)."),
        (0.52, "1.08 (0.91 to 1.29), which could be chance."),
        (0.48, "0.92 (0.77 to 1.10), which could be chance."),
        (0.5, "1.00 (0.84 to 1.19), which could be chance."),
        (0.9, "9.00 (7.07 to 11)."),
        (0.1, "0.11 (0.087 to 0.14)."),
        (0.99, "99 (52 to 187)."),
    ],
)
def test_a_ratio_has_woolfs_interval_and_says_if_it_could_be_chance(rate, figures):
    assert sentence(at_rates([0.5, rate], 1000, ["a", "b"])) == (
        f"“x = b” rather than “a” multiplies the odds of “y = 1” by {figures}"
    )


@pytest.mark.parametrize(("rate", "is_chance"), [(0.6, True), (0.7, False)])
def test_without_an_interval_the_standard_error_says_if_it_could_be_chance(rate, is_chance):
    text = sentence(at_rates([0.5, rate], 100), penalty="ridge", strength=10)
    assert ("(" in text, text.endswith("could be chance.")) == (False, is_chance)


@pytest.mark.parametrize(("rare", "named"), [(100, "b"), (400, "c")])
def test_of_many_levels_the_sentence_takes_one_that_is_far_and_common(rare, named):
    """The log odds ratios are 0.41 and 0.85, and each counts by the root of its cases."""
    frame = at_rates([0.5, 0.6, 0.7], np.array([2000, 1000, rare]), list("abc"))
    assert sentence(frame).startswith(f"“x = {named}” rather than “a”")


def test_a_curves_sentence_runs_from_its_lowest_stated_value_to_its_highest():
    frame = at_rates([0.7, 0.5, 0.2, 0.6, 0.8], 10_000, [10, 20, 30, 40, 50])
    assert sentence(frame, smooth=["x"]).startswith(
        "Along its curve, taking “x” from 30 to 50 multiplies the odds of “y = 1” by 16 ("
    )
    line = at_rates([0.2, 0.5, 0.8], 100, [10, 20, 30])
    for labels, opening, ratio in (
        ({"at": {"x": [30, 20]}}, "Taking “x” from 20 to 30", "4.00"),
        ({"per": {"x": 5}}, "Each extra 5 of “x”", "2.00"),
    ):
        assert sentence(line, labels).startswith(
            f"{opening} multiplies the odds of “y = 1” by {ratio}"
        )


def test_a_crossed_columns_sentence_takes_the_stratum_that_differs_most():
    strata = [("p", 10, 0.6), ("q", 10, 0.7), ("r", 10, 0.2), ("p", 20, 0.6)]
    frame = pd.concat(
        at_rates([0.5, rate], 1000, ["a", "b"]).assign(g=g, z=z) for g, z, rate in strata
    )
    text = sentence(frame, crosses=[("x", "g"), ("x", "z")], binned={"z": [15]})
    assert text.endswith(
        "by 1.50 (1.26 to 1.79) where “g = p”, and by 0.25 (0.21 to 0.30) where “g = r”, given "
        "“z < 15”."
    )


def test_clear_effects_come_before_more_important_ones_that_could_be_chance():
    probe = Probe(lrcore.fit(customers(), "y"))
    ranking = pd.Series([4, 3, 2, 1], ["region", "spend", "age", "plan"])
    found = [explanation.main_effects(probe, ranking, "yes", most) for most in (1, 4)]
    assert [[each.column for each in effects] for effects in found] == [
        ["spend"],
        ["spend", "age", "plan", "region"],
    ]


def test_a_column_of_many_levels_takes_four_rows_before_the_next_has_a_turn():
    rates = [0.5, 0.51, 0.9, 0.2, 0.7, 0.55, 0.4]
    frame = pd.concat(at_rates(rates, 1000, list("abcdefg")).assign(z=z) for z in "pq")
    fit, ranking = lrcore.fit(frame, "y", counts="n"), pd.Series([2, 1], ["x", "z"])
    levels = [
        "".join(explanation.odds_ratios(fit, ranking, "1", most)["level"]) for most in (4, 5, 6)
    ]
    assert levels == ["cdeg", "cdegq", "cdefgq"]
    margins = explanation.margins_in_words(fit, fit.marginal_effects, ranking, "1", 2)
    assert margins["term"].tolist() == ["x: c vs a", "x: d vs a"]
    assert_allclose(margins["effect"], [40, -30])


def test_importance_follows_the_cases_and_not_the_rows():
    """Shuffling changes x in 2 · 0.9 · 0.1 of the cases, and the probability then by 0.6."""
    frame = at_rates([0.2, 0.8], np.array([900, 100]))
    ranking = explanation.importance(Probe(lrcore.fit(frame, "y", counts="n")))
    assert ranking["x"] == pytest.approx(0.18 * 0.6, rel=0.1)
