"""The ridge strength that the data choose."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

import lrcore
from lrcore.fitting import strength
from lrcore.solvers import hessians


def shops(seed, rows, spread, levels=150):
    random = np.random.default_rng(seed)
    a, b = random.integers(0, levels, (2, rows))
    score = random.normal(0, spread, levels)[a] + random.normal(0, spread, levels)[b]
    y = random.random(rows) < expit(score)
    return pd.DataFrame({"a": pd.Categorical(a), "b": pd.Categorical(b), "y": y * 1})


def test_cross_validation_relaxes_the_evidence_where_cells_are_nearly_separated(monkeypatch):
    frame = shops(0, 12_000, spread=6)
    training, test = frame[:2000], frame[2000:]
    chosen = lrcore.fit(training, "y", penalty="ridge")
    monkeypatch.setattr(strength, "_PENALTY_MATTERS", np.inf)
    by_evidence = lrcore.fit(training, "y", penalty="ridge")
    losses = [log_loss(test.y, fit.model.predict_proba(test)) for fit in (chosen, by_evidence)]
    steps = np.log(by_evidence.strength / chosen.strength) / np.log(2.5)
    assert steps == pytest.approx(max(1, round(steps)), abs=0.1)
    assert losses[0] < 0.97 * losses[1]


def test_a_wide_models_estimate_of_the_evidence_gives_nearly_the_exact_strength(monkeypatch):
    frame = shops(1, 6000, spread=0.7)
    exact = lrcore.fit(frame, "y", penalty="ridge").strength
    monkeypatch.setattr(hessians, "WIDE", 0)
    assert lrcore.fit(frame, "y", penalty="ridge").strength == pytest.approx(exact, rel=0.1)


@pytest.mark.parametrize(("rows", "is_relaxed"), [(19, False), (20, True)])
def test_cross_validation_needs_four_cases_for_each_fold(rows, is_relaxed, monkeypatch):
    frame = pd.DataFrame({"x": np.arange(rows) % 2 * 10 + np.arange(rows) / rows})
    frame["y"] = frame.x > 5
    chosen = lrcore.fit(frame, "y", penalty="ridge").strength
    monkeypatch.setattr(strength, "_PENALTY_MATTERS", np.inf)
    assert (chosen < lrcore.fit(frame, "y", penalty="ridge").strength) == is_relaxed
