"""Terms of three factors, against statsmodels. No option builds one yet, so settings are forged."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import lrcore
from lrcore.features import terms
from lrcore.features.cases import Cases
from lrcore.features.selection import select
from lrcore.fitting.fit import Fit
from lrcore.fitting.training import train
from lrcore.settings import Settings
from lrcore.solvers.solve import Monitor
from tests.support import by_term, customers

FRAME = customers(3000).assign(pet=np.random.default_rng(5).choice(["cat", "dog", "cat"], 3000))


def fit_with(names, **options):
    crosses = (*combinations(names, 2), names)
    selection = select(lrcore.read_table(FRAME), Settings.of("y", {"features": names, **options}))
    settings = selection.settings.model_copy(update={"crosses": crosses})
    return Fit(selection, train(selection.cases, settings, Monitor()))


@pytest.mark.parametrize("options", [{"penalty": "none"}, {"penalty": "ridge", "strength": 1e-7}])
@pytest.mark.parametrize(
    "names", [("plan", "region", "pet"), ("age", "plan", "region"), ("age", "spend", "region")]
)
def test_a_three_way_cross(names, options):
    fit = fit_with(names, **options)
    frame = FRAME.assign(y=(FRAME.y == "yes") * 1)
    theirs = smf.logit("y ~ " + "*".join(names), frame).fit(disp=0)

    def parts(label):
        label = label.replace("[T.", "=").replace("]", "").replace("(Intercept)", "Intercept")
        return frozenset(label.replace(" × ", ":").split(":"))

    ours = by_term(fit).rename(parts)
    np.testing.assert_allclose(ours[list(map(parts, theirs.params.index))], theirs.params, 1e-5)
    np.testing.assert_allclose(fit.model.predict_proba(FRAME)["yes"], theirs.predict(), atol=1e-7)


def test_an_unseen_level_in_a_three_way_cross_gets_its_columns_average():
    model = fit_with(("plan", "region", "pet"), penalty="none").model

    def log_odds(pet):
        shares = model.predict_proba(FRAME[:30].assign(pet=pet))
        return np.log(shares["yes"] / shares["no"])

    shares = FRAME.pet.value_counts(normalize=True)
    np.testing.assert_allclose(log_odds("eel"), sum(s * log_odds(p) for p, s in shares.items()))


def test_hashed_cells_give_what_a_grid_gives(monkeypatch):
    frame = FRAME.assign(shop=pd.Categorical(np.arange(3000) % 401))
    options = {"crosses": [("shop", "plan")], "penalty": "ridge", "strength": 1}
    plain = lrcore.fit(frame[:2000], "y", **options).model.predict_proba(frame)
    monkeypatch.setattr(terms, "_LARGEST_GRID", 0)
    hashed = lrcore.fit(frame[:2000], "y", **options).model.predict_proba(frame)
    pd.testing.assert_frame_equal(hashed, plain, check_exact=True)


def test_identical_rows_collapse_without_changing_the_fit(monkeypatch):
    options = {"features": ["plan", "region", "pet"], "crosses": [("plan", "pet")]}
    collapsed = lrcore.fit(FRAME, "y", **options)
    monkeypatch.setattr(Cases, "collapsed", lambda cases: cases)
    plain = lrcore.fit(FRAME, "y", **options)
    assert [fit.trained.problem.design.rows for fit in (collapsed, plain)] == [24, 3000]
    pd.testing.assert_frame_equal(collapsed.coefficients, plain.coefficients, atol=1e-10)
