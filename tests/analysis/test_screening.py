"""The search's cheap evidence for a term, against the Bayes factor by dense algebra."""

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.analysis.screening import Screen
from lrcore.features.factors import Ranges
from lrcore.features.vocabulary import Vocabulary
from tests.oracle import Oracle
from tests.support import customers

STRENGTHS = [0.25, 1, 4, 16, 64, 256, 1024, 4096]


def standardised(values):
    return ((values - values.mean()) / values.std(ddof=0)).to_numpy()[:, None]


def indicators(values):
    return pd.get_dummies(values, dtype=float).to_numpy()


def log_bayes_factor(added, known, residuals, variances, strength, prior, charged):
    """Of the columns `added`, once the model's `known` ones, with this prior, have adjusted."""
    weighted = variances[:, None] * known
    explained = np.linalg.solve(
        weighted.T @ known + prior * np.eye(known.shape[1]), weighted.T @ added
    )
    left = added - known @ explained
    hessian, slope = (variances[:, None] * left).T @ added, left.T @ residuals
    identity = np.eye(len(slope))
    size = np.linalg.slogdet(identity + hessian / strength)[1]
    return (slope @ np.linalg.solve(hessian + strength * identity, slope) - charged * size) / 2


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "names", [("age",), ("age", "spend"), ("age", "plan"), ("plan", "region"), ("shop", "street")]
)
def test_the_evidence_is_the_best_log_bayes_factor_over_the_strengths(classes, names):
    frame = customers(classes=classes)
    frame["spend"] += 40 * frame.age
    frame["shop"] = "s" + (frame.index % 50).astype(str)
    frame["street"] = "t" + (frame.index % 60).astype(str)
    is_planted = (frame.age > 52) & (frame.plan == "plus") & (frame.region == "north")
    frame.loc[is_planted | (frame.age < 27), "y"] = frame.y.max()
    shares = Oracle(frame).probabilities(frame)
    selection = lrcore.fit(frame, "y", penalty="ridge", strength=1, iterations=0).selection
    vocabulary = Vocabulary(selection.cases, selection.settings)
    screen = Screen(vocabulary.rows, vocabulary.numbers)
    screen.aim(shares.to_numpy().T, selection.cases.observations)
    ranges = Ranges.learn(vocabulary.numbers["age"], vocabulary.spread("age"), (), 12)
    factors = [ranges] if len(names) == 1 else map(vocabulary.plain, names)
    candidate = screen.score(tuple(factors))

    scored = shares.columns[1:] if classes == 2 else shares.columns
    residuals = (shares - pd.get_dummies(frame.y))[scored].to_numpy(float).T
    variances = (shares * (1 - shares))[scored].to_numpy().T
    variances = variances * min(1, (residuals**2).sum() / variances.sum())
    ones, age, plans = np.ones((len(frame), 1)), standardised(frame.age), indicators(frame.plan)
    if names == ("age",):
        added = (frame.age.to_numpy()[:, None] >= ranges.edges) * 1.0
        known, prior, charged = np.hstack([ones, age]), 0, 1
    elif names == ("age", "spend"):
        added, known, prior, charged = age * standardised(frame.spend), ones, 0, 1
    elif names == ("age", "plan"):
        added, known, prior, charged = age * plans, plans, 1, 2 / 3
    else:
        added, known, prior = indicators(frame[names[0]] + frame[names[1]]), ones[:, :0], 0
        levels = np.hstack([variances @ indicators(frame[name]) for name in names])
        charged = 1 - (np.sum(levels / (levels + 1)) - len(scored)) / (len(scored) * added.shape[1])
    evidence = [
        (classes - 1)
        * np.mean(
            [
                log_bayes_factor(added, known, *own, strength, prior, charged)
                for own in zip(residuals, variances, strict=True)
            ]
        )
        for strength in STRENGTHS
    ]
    assert candidate.evidence == pytest.approx(max(evidence), rel=1e-4, abs=1e-6)
    assert candidate.strength == STRENGTHS[np.argmax(evidence)]
