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


def test_a_bend_is_found_and_marks_the_p_values():
    frame, scores = additive(2)
    frame = labelled(frame, scores, 1.5 * frame.x4.abs() - 1)
    suggested = lrcore.suggest(frame, "y", crosses=[("c0", "c1")])
    assert (suggested.smooth, suggested.crosses) == (["x4"], [("c0", "c1")])
    assert (
        "optimistic"
        in found(lrcore.fit(frame, "y", smooth=suggested.smooth), "searched")[0].message
    )
    assert not found(lrcore.fit(frame, "y", smooth=["x4"]), "searched")


def test_nothing_is_suggested_for_additive_data():
    assert sum(not lrcore.suggest(labelled(*additive(seed)), "y").items for seed in range(20)) >= 18


def test_the_gain_is_not_inflated_by_the_search():
    """A weak interaction is found mostly when the searched rows happen to flatter it."""
    claimed, real = [], []
    for seed in range(40):
        frame, scores = additive(seed, 22_000)
        frame = labelled(frame, scores, 0.25 * frame.x1 * frame.x8)
        training, test = frame[:2000], frame[2000:]
        if (suggested := lrcore.suggest(training, "y")).crosses == [("x1", "x8")]:
            before, after = (
                lrcore.evaluate(training, "y", test=test, crosses=crosses).metrics["value"][
                    "log_loss"
                ]
                for crosses in ([], suggested.crosses)
            )
            claimed.append(suggested.items[0].gain)
            real.append(before - after)
    assert len(claimed) >= 10
    assert np.mean(claimed) < np.mean(real) + 2 * np.std(claimed) / len(claimed) ** 0.5
