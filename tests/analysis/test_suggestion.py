import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import lrcore
from tests.support import found


def additive(seed, rows=3000, classes=2):
    """Twenty columns, and scores that are a straight sum of their effects."""
    random = np.random.default_rng(seed)
    frame, scores = pd.DataFrame(), random.gumbel(size=(rows, classes))
    for j in range(10):
        frame[f"x{j}"] = random.normal(size=rows)
        codes = random.integers(0, 2 + j % 4, rows)
        frame[f"c{j}"] = np.array(list("abcde"))[codes]
        scores += (
            np.outer(frame[f"x{j}"], random.normal(0, 0.2, classes))
            + random.normal(0, 0.2, (5, classes))[codes]
        )
    return frame, scores


def labelled(frame, scores, planted=0):
    scores = scores.copy()
    scores[:, -1] += planted
    return frame.assign(y=scores.argmax(axis=1))


PLANTED = {
    ("c2", "c7"): lambda frame: 1.5 * ((frame.c2 == "a") == (frame.c7 < "c")),
    ("x3", "c5"): lambda frame: 1.0 * frame.x3 * (frame.c5 == "b"),
    ("x1", "x8"): lambda frame: 0.6 * frame.x1 * frame.x8,
}


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("pair", PLANTED)
def test_a_planted_interaction_ranks_first(pair, classes):
    frame, scores = additive(0, classes=classes)
    suggested = lrcore.suggest(labelled(frame, scores, PLANTED[pair](frame)), "y")
    assert suggested.items[0].columns == suggested.crosses[0] == pair


@pytest.mark.parametrize("pair", [("x0", "x1"), ("c0", "c4")])
def test_xor_ranks_first(pair):
    frame, _ = additive(1, 1000)
    first, second = (frame[name] > (0 if name[0] == "x" else "a") for name in pair)
    assert lrcore.suggest(frame.assign(y=first ^ second), "y").crosses[0] == pair


def test_the_options_hold_all_that_was_given_and_found():
    frame, scores = additive(2)
    frame = labelled(frame, scores, 1.5 * frame.x4.abs() - 1)
    options = lrcore.suggest(frame, "y", crosses=[("c0", "c1")], min_count=2).options
    assert options == {
        "crosses": [("c0", "c1")],
        "smooth": ["x4"],
        "min_count": 2,
        "penalty": "ridge",
        "searched": [["x4"]],
    }
    for given in ({"penalty": "none"}, {"intervals": "wald"}):
        kept = lrcore.suggest(frame, "y", features=["x4"], **given).options
        assert (kept["smooth"], kept.get("penalty")) == (["x4"], given.get("penalty"))
    passed_on = json.loads(json.dumps(options))
    assert "optimistic" in found(lrcore.fit(frame, "y", **passed_on), "searched")[0].message
    assert not found(lrcore.fit(frame, "y", smooth=["x4"]), "searched")


def test_a_second_search_remembers_what_the_first_found():
    frame, scores = additive(2, 1500)
    frame = labelled(frame, scores, frame.x1 * frame.x2 + frame.x3 * frame.x4)
    columns = ["x1", "x2", "x3", "x4"]
    first = {"features": columns, "crosses": [("x1", "x2")], "searched": True}
    second = lrcore.suggest(frame, "y", **first)
    assert second.options["searched"] == [["x1", "x2"], ["x3", "x4"]]
    by_hand = lrcore.evaluate(frame, "y", features=columns, crosses=[("x1", "x2")])
    assert second.loss_before == pytest.approx(loss(by_hand), abs=0.003)
    assert second.loss_after < second.loss_before - 0.03


def test_nothing_is_suggested_for_additive_data():
    assert sum(not lrcore.suggest(labelled(*additive(seed)), "y").items for seed in range(20)) >= 19


def loss(evaluation):
    return evaluation.metrics["value"]["log_loss"]


def test_the_losses_before_and_after_are_those_that_evaluate_gives():
    frame, scores = additive(3, 600)
    frame = labelled(frame, scores, 1.5 * frame.x1 * frame.x8)[["x1", "x8", "c0", "y"]]
    suggested = lrcore.suggest(frame, "y")
    before, after = (lrcore.evaluate(frame, "y", **each) for each in ({}, suggested.options))
    assert [suggested.loss_before, suggested.loss_after] == pytest.approx(
        [loss(before), loss(after)]
    )
    assert "search for terms repeated" in after.method
    ratios = np.log(after.probabilities / before.probabilities).sort_index()
    gains = ratios.to_numpy()[np.arange(600), frame.y]
    assert suggested.losses.std_error == pytest.approx(gains.std(ddof=1) / 600**0.5)


def test_evaluate_gives_no_credit_for_terms_that_were_picked_from_noise():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(400, 20))).add_prefix("x")
    signs = random.choice([-1, 1], 400)
    luck = {pair: abs(frame[pair[0]] * frame[pair[1]] @ signs) for pair in combinations(frame, 2)}
    lucky = sorted(luck, key=luck.get)[-8:]
    frame["y"] = signs
    plain, flattered, honest = (
        loss(lrcore.evaluate(frame, "y", penalty="none", **options))
        for options in ({}, {"crosses": lucky}, {"crosses": lucky, "searched": True})
    )
    assert flattered < plain - 0.01
    assert honest >= plain


def test_evaluate_keeps_terms_chosen_by_hand_and_leaves_out_those_declined():
    frame, scores = additive(4, 1500)
    frame = labelled(frame, scores, 1.5 * (frame.x1 * frame.x2 + frame.x3 * frame.x4))
    frame = frame[["x1", "x2", "x3", "x4", "c3", "c7", "y"]]
    taken, declined, by_hand = ("x2", "x1"), ("x3", "x4"), ("c3", "c7")
    expected, repeated = (
        loss(lrcore.evaluate(frame, "y", crosses=[taken, by_hand], penalty="none", searched=each))
        for each in (False, [("x1", "x2"), declined])
    )
    assert repeated == pytest.approx(expected, abs=0.002)


@pytest.mark.journey
def test_the_gain_is_not_inflated_by_the_search():
    """A weak interaction is found mostly when the searched rows happen to flatter it."""
    claimed, real = [], []
    for seed in range(40):
        frame, scores = additive(seed, 22_000)
        frame = labelled(frame, scores, 0.25 * frame.x1 * frame.x8)
        training, test = frame[:2000], frame[2000:]
        if (suggested := lrcore.suggest(training, "y")).crosses == [("x1", "x8")]:
            before, after = (
                loss(lrcore.evaluate(training, "y", test=test, crosses=crosses))
                for crosses in ([], suggested.crosses)
            )
            claimed.append(suggested.items[0].gain)
            real.append(before - after)
    assert len(claimed) >= 10
    assert np.mean(claimed) < np.mean(real) + 2 * np.std(claimed) / len(claimed) ** 0.5
