"""The search's evidence for a term, against the Bayes factor by dense algebra."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import beta, logsumexp

import lrcore
from lrcore.analysis.screening import Screen
from lrcore.analysis.search import chances
from lrcore.features.design import Block, Design
from lrcore.features.vocabulary import Vocabulary
from tests.oracle import Oracle
from tests.support import customers

STRENGTHS = [0.25, 1, 4, 16, 64, 256, 1024, 4096]


def standardised(values):
    return ((values - values.mean()) / values.std(ddof=0)).to_numpy()[:, None]


def indicators(values):
    return pd.get_dummies(values, dtype=float).to_numpy()


class Fitted:
    """A table with an interaction, the residuals of a model without it, and a screen on them."""

    def __init__(self, classes):
        frame = self.frame = customers(classes=classes)
        frame["shop"] = "s" + (frame.index % 50).astype(str)
        frame["street"] = "t" + (frame.index % 60).astype(str)
        is_planted = (frame.age > 52) & (frame.plan == "plus") & (frame.region == "north")
        frame.loc[is_planted | (frame.age < 27), "y"] = frame.y.max()
        shares = Oracle(frame).probabilities(frame)
        selection = lrcore.fit(frame, "y", penalty="ridge", strength=1, iterations=0).selection
        vocabulary = Vocabulary(selection.cases, selection.settings)
        self.forms = {name: (vocabulary.plain(name),) for name in selection.cases.values}
        self.screen = Screen(vocabulary)
        self.screen.aim(shares.to_numpy().T)
        scored = shares.columns[1:] if classes == 2 else shares.columns
        self.residuals = (shares - pd.get_dummies(frame.y))[scored].to_numpy(float).T
        variances = (shares * (1 - shares))[scored].to_numpy().T
        self.variances = variances * min(1, (self.residuals**2).sum() / variances.sum())
        self.share = (classes - 1) / len(scored)

    def parts(self, added, known, prior, strength):
        """Twice the fit, the size and the fit's variance, once the known columns have adjusted."""
        total = np.zeros(3)
        for residuals, variances in zip(self.residuals, self.variances, strict=True):
            weighted = variances[:, None] * known
            left = added - known @ np.linalg.solve(
                weighted.T @ known + prior * np.eye(known.shape[1]), weighted.T @ added
            )
            hessian = (variances[:, None] * left).T @ added
            slope, identity = left.T @ residuals, np.eye(len(hessian))
            step = np.linalg.solve(hessian + strength * identity, slope)
            size = np.linalg.slogdet(identity + hessian / strength)[1]
            total += slope @ step, size, step @ hessian @ step
        return self.share * total

    def check(self, evidence, added, known, prior, charged=1):
        parts = np.array([self.parts(added, known, prior, each) for each in STRENGTHS])
        factors = (parts[:, 0] - charged * parts[:, 1]) / 2
        best = factors.argmax()
        expected = logsumexp(factors, b=1 / 8), STRENGTHS[best], parts[best, 0] / 2
        assert evidence == pytest.approx([*expected, parts[best, 2] ** 0.5], rel=1e-3, abs=1e-4)


@pytest.fixture(scope="module", params=[2, 3])
def fitted(request):
    return Fitted(request.param)


def test_the_exact_evidence_allows_for_the_terms_beside_it(fitted):
    frame = fitted.frame
    known = np.hstack([indicators(frame.plan), standardised(frame.age)])
    added = indicators(frame.plan) * standardised(frame.age)
    design, scales = Design([Block(np.hstack([known, added]).T)]), np.array([0, 0, 0, 0, 1, 1, 3])
    evidence = fitted.screen.exactly(design, scales, np.full(7, 30.0), np.zeros(7))
    fitted.check(evidence, added * scales[4:], known, 30)


def test_a_wide_cross_is_charged_only_for_what_its_columns_do_not_cover(fitted):
    frame, forms = fitted.frame, fitted.forms
    added = indicators(frame.shop + frame.street)
    levels = fitted.variances @ np.hstack([indicators(frame.shop), indicators(frame.street)])
    charged = 1 - (np.sum(levels / (levels + 1)) - len(levels)) / (len(levels) * added.shape[1])
    evidence = fitted.screen.by_cells([forms["shop"], forms["street"]])
    fitted.check(evidence, added, added[:, :0], 0, charged)


def test_a_wide_category_has_a_slope_for_each_level(fitted):
    shops, forms = indicators(fitted.frame.shop), fitted.forms
    evidence = fitted.screen.by_cells([forms["age"], forms["shop"]])
    fitted.check(evidence, standardised(fitted.frame.age) * shops, shops, 1)


def test_extensions_are_scored_along_each_columns_principal_directions(fitted):
    def directions(name):
        values = fitted.frame[name]
        if name in ("age", "spend"):
            return standardised(values).T
        u, sizes, _ = np.linalg.svd(indicators(values) - indicators(values).mean(axis=0), False)
        return (u * sizes).T[:-1]

    parents = [("age",), ("plan", "region"), ("shop",)]
    scored = fitted.screen.extensions(parents, fitted.forms)
    assert list(scored) == parents[:2]
    assert set(scored["age",]) == {"age", "spend", "plan", "region"}
    for parent, name in [(("age",), "spend"), (("age",), "plan"), (("plan", "region"), "age")]:
        columns = [np.prod(each, axis=0) for each in product(*map(directions, (*parent, name)))]
        none = np.zeros((len(fitted.frame), 0))
        parts = [
            sum(fitted.parts(c[:, None], none, 0, each) for c in columns) for each in STRENGTHS
        ]
        expected = logsumexp([(fit - size) / 2 for fit, size, _ in parts], b=1 / 8)
        assert scored[parent][name] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("known", [0, 2])
def test_the_chances_are_those_of_every_subset_under_a_flat_prior_on_its_share(known):
    factors = np.array([3.0, 0.4, -0.5, -2.0])
    subsets = np.array(list(product([0, 1], repeat=4)))
    sizes = subsets.sum(axis=1)
    weights = beta(sizes + known + 1, 5 - sizes) * (known + 1) * np.exp(subsets @ factors)
    real, some = chances(factors, known)
    assert real == pytest.approx(weights @ subsets / weights.sum(), abs=1e-3)
    assert some == pytest.approx(np.log(weights.sum()), abs=1e-3)
