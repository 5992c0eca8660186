"""What the search tries, in which order, and how weak an effect it still finds."""

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore import limits
from lrcore.solvers.solve import Monitor


def table(effect, seed=0, rows=4000, columns="abcdefgh"):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, len(columns))), columns=list(columns))
    return frame.assign(y=frame.eval(effect) + random.logistic(size=rows) > 0)


def names(frame, **options):
    return [item.name for item in lrcore.suggest(frame, "y", **options).items]


def test_the_strongest_come_first_and_their_gains_add_up():
    found = lrcore.suggest(table("0.5 * a * b + c * d + 1.5 * abs(e) - 1"), "y")
    assert [item.name for item in found.items] == ["c × d", "e", "a × b"]
    assert (found.crosses, found.smooth) == ([("c", "d"), ("a", "b")], ["e"])
    fall = found.loss_before - found.loss_after
    assert sum(item.gain for item in found.items) == pytest.approx(fall, rel=0.25)


def test_what_was_given_is_not_tried_again():
    frame = table("a * b + 1.5 * abs(c) + (d > 0) - 2")
    given = {"crosses": [("b", "a")], "smooth": ["c"], "binned": {"d": [0.0]}}
    found = lrcore.suggest(frame, "y", **given)
    assert (found.items, found.options, found.binned) == ((), given, {"d": (0,)})
    assert found.loss_before == found.loss_after


def test_more_crosses_than_one_round_adds_are_found_in_later_rounds():
    frame = table("0.4 * (a * (b + c + d + e) + b * (c + d + e) + c * (d + e) + d * e)", 1, 3000)
    crosses = lrcore.suggest(frame, "y", features=list("abcde")).crosses
    assert sum(len(cross) == 2 for cross in crosses) == 10


@pytest.mark.parametrize(
    ("effect", "expected"),
    [
        ("0.7 * a * c * e", ["a × c × e"]),
        ("a * c + 0.6 * a * c * e + 0.5 * a * c * e * g", ["a × c", "a × c × e", "a × c × e × g"]),
    ],
)
def test_crosses_of_more_columns_are_found_with_or_without_a_pair_to_lead_to_them(effect, expected):
    assert names(table(effect))[: len(expected)] == expected


def test_the_parity_of_three_categories_is_found_for_three_classes():
    codes = np.random.default_rng(0).integers(0, 3, (900, 6))
    frame = pd.DataFrame(np.array(list("xyz"))[codes], columns=list("abcdef"))
    assert names(frame.assign(y=codes[:, 1:4].sum(axis=1) % 3))[0] == "b × c × d"


def test_a_bent_column_is_crossed_as_a_curve():
    assert sorted(names(table("(abs(a) - 0.8) * (1.5 + 1.5 * b)"))) == ["a", "a × b"]


def test_many_slight_bends_are_found_where_one_alone_is_not():
    bends = [f"0.22 * abs({name})" for name in "abcdefgh"]
    assert names(table(f"{bends[0]} - 0.2")) == []
    assert "a" in names(table(" + ".join(bends) + " - 1.4"))


@pytest.mark.journey
def test_a_weak_cross_needs_less_evidence_beside_others_than_alone():
    def times_found(effect):
        return sum("a × b" in names(table(effect, seed, 2000)) for seed in range(20))

    # About 3.5 standard errors from nothing, which is near the bar for one of 28 pairs.
    alone = times_found("0.16 * a * b")
    assert 5 <= alone <= 12
    assert times_found("0.16 * a * b + 0.4 * (c * d + e * f)") >= alone + 4


def test_a_few_surprising_rows_make_no_cross():
    frame = table("4 * a - 5", rows=2000, columns="ab")
    lowest = frame.a.nsmallest(400).index
    frame["c"], frame["d"] = (np.where(frame.index % n == 0, "rare", "usual") for n in (13, 11))
    frame.loc[lowest[lowest % 143 == 0][:1], "y"] = True
    assert not lrcore.suggest(frame, "y").crosses


def test_blanks_lists_ranges_and_wide_categories_are_crossed():
    frame, random = table("a", rows=3000, columns="abc"), np.random.default_rng(1)
    shop, by_phone = random.integers(0, 120, 3000), random.random(3000) < 0.5
    score = random.normal(0, 1.5, 120)[shop] * frame.a + 2 * by_phone * np.sign(frame.b)
    frame = frame.assign(
        y=score + random.logistic(size=3000) > 0,
        a=frame.a.mask(frame.index % 20 == 0),
        shop=[f"s{each}" for each in shop],
        contact=np.where(by_phone, "phone;", "") + random.choice(["mail", "post"], 3000),
    )
    found = names(frame, kinds={"contact": "list"}, binned=["b"])
    assert set(found[:2]) == {"a × shop", "b × contact"}
    held = names(frame, kinds={"contact": "list"}, monotone={"b": "increasing"})
    assert "a × shop" in held
    assert "b × contact" not in held


def test_counts_and_trials_give_what_a_row_for_each_case_does():
    frame = table("0.5 * a * b + abs(c) - 1", columns="abc").round(0)
    counted = frame.value_counts().reset_index(name="n")
    trials = frame.groupby(list("abc")).y.agg(y="sum", n="size").reset_index()
    expected = lrcore.suggest(frame, "y").items
    assert len(expected) >= 2
    for found in lrcore.suggest(counted, "y", counts="n"), lrcore.suggest(trials, "y", trials="n"):
        assert [item.name for item in found.items] == [item.name for item in expected]
        assert found.items[0].gain == pytest.approx(expected[0].gain, rel=0.02)


def test_copies_within_a_cluster_and_uneven_case_weights_are_no_evidence():
    copied = pd.concat([table("a", rows=300).reset_index()] * 8)
    assert names(copied.drop(columns="index"))
    assert names(copied, cluster="index") == []
    frame = table("a").assign(weight=np.random.default_rng(1).lognormal(0, 1.2, 4000))
    assert names(frame, case_weights="weight") == []
    frame["y"] = table("a + b * c").y
    assert names(frame, case_weights="weight")[0] == "b × c"


def test_nothing_is_suggested_that_the_fit_would_refuse(monkeypatch):
    random = np.random.default_rng(0)
    a, b = random.integers(0, 70, (2, 20_000))
    frame = pd.DataFrame({"a": pd.Categorical(a), "b": pd.Categorical(b), "y": (a + b) % 2})
    assert (names(frame), names(frame, penalty="firth")) == (["a × b"], [])
    monkeypatch.setattr(limits, "max_weights", lambda: 6000)
    assert names(frame) == []


def test_no_cross_gets_more_curves_than_it_may_have():
    frame = table("a * b * c * (1 + d) + 2 * abs(d) - 1.6", rows=1500, columns="abcd")
    for cross in ("abc", "abcd"):
        found = lrcore.suggest(frame, "y", smooth=list("abc"), crosses=[tuple(cross)])
        assert ("d" in found.smooth) != (tuple("abcd") in found.crosses)


def test_the_seed_deals_the_folds_and_does_not_change_what_is_found():
    frame = table("a * b", rows=500, columns="abc")
    first, second, third = (lrcore.suggest(frame, "y", **s) for s in ({}, {"seed": 0}, {"seed": 1}))
    assert first.loss_before == second.loss_before != third.loss_before
    assert first.items == third.items


def test_a_search_that_is_stopped_keeps_nothing_untried():
    monitor = Monitor()
    monitor.interrupt.set()
    assert lrcore.suggest(table("a * b"), "y", monitor=monitor).items == ()
