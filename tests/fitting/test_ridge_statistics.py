"""A ridge fit's log-likelihood, effective degrees of freedom and criteria, by dense algebra."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import lrcore
from tests.support import customers


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("strength", [0.5, 40])
def test_the_statistics_count_effective_degrees_of_freedom(classes, strength):
    frame = customers(classes=classes)
    numbers = frame[["age", "spend"]].apply(lambda own: (own - own.mean()) / own.std(ddof=0))
    design = numbers.join(pd.get_dummies(frame[["plan", "region"]], dtype=float))
    theirs = LogisticRegression(C=1 / strength, solver="newton-cg", tol=1e-10).fit(design, frame.y)
    shares = theirs.predict_proba(design)
    scored = shares[:, 1:] if classes == 2 else shares
    information = sum(
        np.kron(np.diag(p) - np.outer(p, p), np.outer(x, x))
        for p, x in zip(scored, design.assign(one=1).to_numpy(), strict=True)
    )
    prior = np.diag(np.tile([*[strength] * design.shape[1], 0], scored.shape[1]))
    degrees = np.trace(np.linalg.pinv(information + prior, rtol=1e-10) @ information)
    deviance = 2 * log_loss(frame.y, shares, normalize=False)
    statistics = lrcore.fit(frame, "y", penalty="ridge", strength=strength).statistics
    assert statistics[["log_likelihood", "parameters", "aic", "bic"]].tolist() == pytest.approx(
        [-deviance / 2, degrees, deviance + 2 * degrees, deviance + np.log(600) * degrees], rel=1e-5
    )
