"""The chosen ridge strength, against the one that maximises the marginal likelihood."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import lrcore
from lrcore.fitting import evidence
from lrcore.solvers import hessians
from lrcore.solvers.penalties import Penalty
from lrcore.solvers.solve import Monitor


def shops(classes, spread, rows=3000, levels=40):
    random = np.random.default_rng(0)
    shop = random.integers(0, levels, rows)
    scores = random.normal(0, spread, (levels, classes))[shop] + random.gumbel(size=(rows, classes))
    return pd.DataFrame({"shop": pd.Categorical(shop), "y": scores.argmax(axis=1)})


@pytest.mark.parametrize("spread", [0.15, 0.8])
def test_the_strength_maximises_laplaces_approximation(spread):
    frame = shops(2, spread)
    design = pd.get_dummies(frame.shop, dtype=float).to_numpy()

    def minus_log_evidence(log_strength):
        strength = np.exp(log_strength)
        fit = LogisticRegression(C=1 / strength, solver="newton-cholesky").fit(design, frame.y)
        shares, whole = fit.predict_proba(design), np.column_stack([design, np.ones(len(frame))])
        hessian = whole.T * shares.prod(axis=1) @ whole + np.diag([*[strength] * 40, 0])
        loss = log_loss(frame.y, shares, normalize=False) + strength * np.sum(fit.coef_**2) / 2
        return loss + (np.linalg.slogdet(hessian)[1] - 40 * log_strength) / 2

    best = minimize_scalar(minus_log_evidence, bounds=(-3, 7), options={"xatol": 0.01}).x
    assert lrcore.fit(frame, "y", penalty="ridge").strength == pytest.approx(np.exp(best), rel=0.1)


def test_a_wide_model_of_three_classes_gets_nearly_the_exact_strength(monkeypatch):
    frame = shops(3, 0.4, levels=150)
    exact = lrcore.fit(frame, "y", penalty="ridge").strength
    monkeypatch.setattr(hessians, "WIDE", 0)
    assert lrcore.fit(frame, "y", penalty="ridge").strength == pytest.approx(exact, rel=0.15)


def test_heavy_tails_give_each_weight_the_precision_that_students_t_expects(monkeypatch):
    """EM for a t prior: E[precision] = (ν + 1) / (ν + λ·E[w²]), with E[w²] from Laplace."""
    frame = shops(2, 0.2, levels=12).assign(x=np.arange(3000) % 50)
    frame["y"] |= (frame.x > 40) & (frame.index % 3 > 0)
    problem = lrcore.fit(frame, "y", smooth=["x"], penalty="ridge").trained.problem
    monkeypatch.setattr(evidence, "_SETTLED", 1e-5)
    objective, encoder = problem.objective(Penalty()), problem.encoder
    tuning = evidence.by_evidence(objective, encoder, Monitor(), {}, rounds=300, heavy_tails=True)
    design, weights = problem.design.times(np.eye(encoder.width)), tuning.weights[0]
    chances = expit(weights @ design)
    hessian = design * chances * (1 - chances) @ design.T + np.diag(tuning.prior)
    squares = weights**2 + np.linalg.inv(hessian).diagonal()
    expected = 4 / (3 + evidence.per_weight(encoder, tuning.strengths) * squares)
    np.testing.assert_allclose(tuning.multiples[1:], expected[1:], rtol=1e-3)
    assert tuning.multiples.min() < 0.1
