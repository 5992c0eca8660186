"""Seeded jobs against a record of their results and of the work that they took.

Limits, starts and stopping rules have no right answer to be tested against, though they decide
which model a user gets, and how soon. The record holds them still. It doesn't show that a figure is
right, which the other tests do. After a deliberate change, write it again, and read the difference
before you commit it:

    APPROVE=1 pytest tests/test_recorded.py
"""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import lrcore
from benchmarks.simulations import OFFER_COLUMNS, numbers, offers
from benchmarks.workloads import make
from lrcore.features.design import Design
from lrcore.fitting.footprint import footprint
from lrcore.solvers.objective import Objective
from lrcore.solvers.solve import Monitor
from tests.support import DATA, approved

NUMBER = re.compile(r"(?<![\w.])(-?\d+\.?\d*(?:e[-+]\d+)?)(?![\w.])")
FEW = ["age", "income", "plan", "region"]


def small():
    return offers(1, 1200)


def three_classes():
    frame = small()
    return frame.assign(y=frame.y + frame.y * (frame.score + frame.visits / 4 > 0.7))


def sparse_cells():
    return make("wide", 1, 0.003).table


def slip():
    return small().assign(score=lambda rows: rows.score.mask(rows.index == 5, 4e4))


def interactions():
    frame, random = offers(2, 1500), np.random.default_rng(0)
    log_odds = frame.eval("(age - 48) / 30 * score + (visits > 1) * (plan == 'a') - abs(score) / 2")
    log_odds += random.normal(0, 0.7, 40)[frame.shop.factorize()[0]] * (frame.region < "O")
    return frame.assign(y=log_odds + random.logistic(size=1500) / 2 > 0)


ALL, WIDE = {"features": OFFER_COLUMNS}, {"crosses": [("c0", "c2"), ("c1", "c3")]}
CURVES = {"features": FEW, "smooth": ["age", "income"], "crosses": [("age", "plan")]}
FITS = {
    "default": (small, ALL),
    "crowded": (lambda: numbers(0, 150, 25).table, {}),
    "crowded_without_penalty": (lambda: numbers(0, 150, 25, large=5).table, {"penalty": "none"}),
    "slip": (slip, {"features": ["score", "age"]}),
    "ridge": (small, ALL | {"penalty": "ridge", "crosses": [("plan", "shop"), ("age", "region")]}),
    "firth": (three_classes, {"features": FEW, "penalty": "firth"}),
    "descent": (small, {"features": FEW, "solver": "gd"}),
    "per_class": (three_classes, {"features": FEW, "solver": "newton-per-class"}),
    "curves": (small, CURVES),
    "sharp_curves": (three_classes, CURVES | {"penalty": "ridge"}),
    "monotone": (small, CURVES | {"monotone": {"age": "increasing"}}),
    "ranges": (small, {"features": FEW, "binned": ["age", "income"], "crosses": [FEW[::2]]}),
    "case_weights": (small, ALL | {"case_weights": "weight", "penalty": "ridge"}),
    "clusters": (small, {"features": FEW, "cluster": "shop"}),
    "collapsed": (small, {"features": FEW[2:], "cluster": "household", "case_weights": "weight"}),
    "trials": (small, {"features": FEW, "trials": "offers", "prevalence": 0.05}),
    "lasso": (small, ALL | {"penalty": "lasso", "crosses": [("plan", "region")]}),
    "few_weights": (three_classes, ALL | {"penalty": "lasso", "max_weights": 7}),
    "elastic_net": (small, CURVES | {"penalty": "lasso", "l1_ratio": 0.5}),
    "wide": (sparse_cells, WIDE),
    "wide_lasso": (sparse_cells, WIDE | {"penalty": "lasso", "strength": 0.5}),
    "wide_of_three": (three_classes, ALL | {"crosses": [("shop", "region", "plan")]}),
    "large": (lambda: offers(3, 20_000), {"features": [*FEW, "shop"]}),
    "large_ridge": (lambda: make("mixed", 1, 0.04).table, {"penalty": "ridge", "strength": 1}),
    "large_lasso": (lambda: make("mixed", 1, 0.04).table, {"penalty": "lasso", "strength": 9}),
    "larger_ridge": (lambda: numbers(0, 140_000, 3).table, {"penalty": "ridge"}),
}
SEARCHES = {
    "search": (interactions, ALL),
    "search_of_three": (three_classes, {"features": OFFER_COLUMNS[:5], "cluster": "household"}),
}


@pytest.fixture
def work(monkeypatch):
    """A name for each pass over the rows."""
    done = []

    def spy(owner, name):
        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: done.append(name) or method(*given))

    for owner, name in [(Objective, "at"), (Design, "gram"), (Design, "total")]:
        spy(owner, name)
    return done


def written(value):
    if isinstance(value, pd.DataFrame):
        return "\n" + value.to_csv(sep="|", index=False, float_format="%.6g", lineterminator="\n")
    if isinstance(value, dict):
        return ", ".join(f"{name} {written(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        return "; ".join(map(written, value))
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def check(name, **parts):
    """Words must be the same, and numbers nearly so, as machines round differently."""
    text = "".join(f"{part}: {written(value)}".rstrip() + "\n" for part, value in parts.items())
    file = DATA / "recorded" / f"{name}.txt"
    now, before = NUMBER.split(text), NUMBER.split(approved(file, text))
    assert now[::2] == before[::2], __doc__
    assert [*map(float, now[1::2])] == pytest.approx([*map(float, before[1::2])], 1e-4, 1e-8)


@pytest.mark.parametrize("name", FITS)
def test_a_fit(name, work):
    table, options = FITS[name]
    fit = lrcore.fit(table(), "y", **options)
    solution, design = fit.trained.solution, fit.trained.problem.design
    check(
        name,
        passes=dict(sorted(Counter(work).items())),
        design=[design.rows, design.width, len(design.blocks), len(design.groups)],
        footprint=footprint(fit.selection.cases, fit.settings)._asdict(),
        limits=[solution.solver.iterations, solution.solver.tolerance],
        ending=[fit.penalty, fit.stop, len(fit.history), fit.trained.nonzero],
        strengths=fit.strengths,
        excess_losses=[loss - solution.point.loss for loss, _, _ in solution.history[:5]],
        statistics=fit.statistics.to_dict(),
        findings="".join(f"\n{each.kind}: {each.message}" for each in fit.findings),
        coefficients=fit.coefficients[:8],
        path=list(fit.trained.path),
    )


@pytest.mark.parametrize("name", SEARCHES)
def test_a_search(name, work):
    table, options = SEARCHES[name]
    monitor = Monitor()
    found = lrcore.suggest(table(), "y", monitor=monitor, **options)
    check(
        name,
        passes=dict(sorted(Counter(work).items())),
        progress=[monitor.stage, monitor.fraction],
        items="".join(f"\n{written([i.name, i.gain, i.std_error])}" for i in found.items),
    )


@pytest.mark.parametrize("held", [{}, {"group": "shop"}, {"order": "age"}], ids=str)
def test_an_evaluation(held):
    monitor = Monitor()
    result = lrcore.evaluate(three_classes(), "y", features=FEW, monitor=monitor, **held)
    check(
        "_".join(["evaluation", *held]),
        method=[result.method, monitor.fraction],
        folds=result.folds.value_counts().sort_index().to_dict(),
        metrics=result.metrics,
        history=result.history[:4],
    )
