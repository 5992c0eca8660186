"""Random options at once: each is refused with a reason, or reaches every result and export."""

import io
import re
import sqlite3
from contextlib import closing, suppress
from itertools import count

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from lrcore.export.files import weights_csv
from lrcore.export.report import report
from tests.support import customers

pytestmark = pytest.mark.filterwarnings("ignore::lrcore.ScoringWarning", "ignore:.*never saw")

CHOICES = {
    "crosses": [
        [("plan", "region")],
        [("age", "plan")],
        [("age", "plan", "region"), ("age", "spend")],
    ],
    "smooth": [["age"], ["age", "spend"]],
    "binned": [["spend"], {"spend": [700, 1200]}],
    "monotone": [{"age": "increasing"}, {"spend": "increasing"}],
    "counts": ["n"],
    "case_weights": ["w"],
    "cluster": ["family"],
    "prevalence": [0.05],
    "reference": [{"plan": "pro"}],
    "intercept": [False],
    "missing": ["drop"],
    "min_count": [40],
    "where": [{"age": (25, None)}],
    "solver": ["gd", "newton-per-class"],
    "intervals": ["wald", "profile"],
}
PENALTIES = [
    {},
    {},
    {"penalty": "none"},
    {"penalty": "firth"},
    {"penalty": "ridge"},
    {"penalty": "lasso", "max_weights": 3},
    {"penalty": "lasso", "strength": 2, "l1_ratio": 0.5},
]


def drawn(seed):
    random = np.random.default_rng(seed)
    rows, classes = random.choice([60, 300]), random.choice([2, 2, 3])
    frame = customers(rows, classes, seed).assign(
        n=random.integers(0, 4, rows), w=random.gamma(2, 1, rows), family=np.arange(rows) // 3
    )
    frame.loc[random.random(rows) < random.choice([0, 0.1]), ["spend", "region"]] = None
    options = {"features": ["age", "spend", "plan", "region"]}
    for name, values in CHOICES.items():
        if random.random() < (0.4 if name in ("crosses", "smooth") else 0.17):
            options[name] = values[random.integers(len(values))]
    return frame, options | PENALTIES[random.integers(len(PENALTIES))]


def check(frame, options):
    fit = lrcore.fit(frame, "y", **options)
    model = lrcore.load(io.BytesIO(fit.model.to_json().encode()))
    shares = model.predict_proba(frame).to_numpy()

    # The saved model, scoring the table afresh, has the likelihood that the solver reported.
    cases = fit.selection.cases
    population = model.probabilities(cases.values, len(cases))
    assert_allclose(shares[fit.selection.positions], population.T, atol=1e-12)
    if "prevalence" not in options and fit.stop == "converged":
        own = population[cases.observations.labels, np.arange(len(cases))]
        assert cases.observations.sum(np.log(own)) == pytest.approx(fit.log_likelihood, rel=1e-6)

    module = {}
    exec(model.to_python(), module)
    assert_allclose(
        pd.DataFrame(map(module["predict_proba"], frame.to_dict("records"))), shares, atol=1e-9
    )
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("rows", database)
        assert_allclose(
            pd.read_sql(model.to_sql("rows"), database).filter(regex="^p_"), shares, atol=1e-9
        )

    for table in (fit.coefficients, fit.margins):
        has_interval = table[table["ci_low"].notna()]
        middle = has_interval["effect" if "effect" in table else "estimate"]
        assert (has_interval["ci_low"] <= middle).all()
        assert (middle <= has_interval["ci_high"]).all()
    assert len(fit.table()) >= len(model.kinds)
    assert weights_csv(fit)
    assert fit.ending.message in fit.summary()
    evaluation = "It was refused."
    with suppress(lrcore.InputError):
        evaluation = lrcore.evaluate(frame, "y", **options)
        assert np.isfinite(evaluation.metrics["value"]["log_loss"])
    words = [lrcore.methods(fit), *(each.message for each in fit.findings)]
    assert not re.search(r"\b(nan|inf)\b", " ".join(words))
    assert "</html>" in report(fit, evaluation, "customers.csv")


@pytest.mark.parametrize("start", range(0, 80, 10))
def test_options_work_together(start):
    check(*next(filter(is_accepted, map(drawn, count(start)))))


def is_accepted(case):
    with suppress(lrcore.InputError):
        return lrcore.fit(case[0], "y", **case[1])
