"""What the search tries, in which order, and how weak an effect it still finds."""

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.analysis.suggestion import search
from lrcore.solvers.solve import Monitor


def table(effect, seed=0, rows=4000):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 8)), columns=list("abcdefgh"))
    return frame.assign(y=frame.eval(effect) + random.logistic(size=rows) > 0)


def test_the_strongest_come_first_and_their_gains_add_up():
    found = lrcore.suggest(table("0.5 * a * b + c * d + 1.5 * abs(e) - 1"), "y")
    assert [item.name for item in found.items] == ["c × d", "e", "a × b"]
    assert (found.crosses, found.smooth) == ([("c", "d"), ("a", "b")], ["e"])
    fall = found.loss_before - found.loss_after
    assert sum(item.gain for item in found.items) == pytest.approx(fall, rel=0.1)


def test_what_was_given_is_not_tried_again_and_a_crossed_number_is_not_smoothed():
    frame = table("a * b + 1.5 * abs(a) + 1.5 * abs(c) - 2")
    found = lrcore.suggest(frame, "y", crosses=[("b", "a")], smooth=["c"])
    assert (found.items, found.crosses, found.smooth) == ((), [("b", "a")], ["c"])
    assert not lrcore.fit(frame, "y", crosses=found.crosses).settings.searched


def test_more_crosses_than_one_round_tries_are_found_in_later_rounds():
    frame = table("a", rows=6000)
    numbers = frame.drop(columns="y")
    pairs = (numbers.sum(axis=1) ** 2 - (numbers**2).sum(axis=1)) / 2
    frame["y"] = 0.4 * pairs + np.random.default_rng(1).logistic(size=len(frame)) > 0
    assert len(lrcore.suggest(frame, "y").crosses) == 28


def test_a_weak_cross_needs_less_evidence_beside_others_than_alone():
    def times_found(effect):
        suggested = (lrcore.suggest(table(effect, seed, 2000), "y") for seed in range(20))
        return sum(("a", "b") in each.crosses for each in suggested)

    # About 3.5 standard errors from nothing, which is near the bar for one of 28 pairs.
    alone = times_found("0.17 * a * b")
    assert 6 <= alone <= 12
    assert times_found("0.17 * a * b + 0.4 * (c * d + e * f)") >= alone + 3


def test_the_seed_decides_the_rows_that_are_set_aside():
    frame = table("a * b", rows=500)
    losses = [
        lrcore.suggest(frame, "y", **seed).loss_before for seed in ({}, {"seed": 0}, {"seed": 1})
    ]
    assert losses[0] == losses[1] != losses[2]


def test_a_search_that_is_stopped_keeps_nothing_untried():
    monitor = Monitor()
    monitor.interrupt.set()
    found = search(lrcore.fit(table("a * b"), "y").selection, 0, monitor)
    assert (found.items, found.loss_after) == ((), found.loss_before)
    assert 0 < monitor.fraction < 0.5
