"""A code for missing is a blank in training and in every scorer, in each kind of column."""

import io
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from tests.support import customers

CLEAN = customers(1500).assign(day=pd.date_range("2020-01-01", periods=1500))
IS_CODED = CLEAN.index % 7 == 0


@pytest.mark.parametrize("is_file", [False, True])
@pytest.mark.parametrize(
    ("name", "cells", "typed", "code", "kind"),
    [
        ("spend", CLEAN.spend, -1, -1, "number"),
        ("spend", CLEAN.spend, "-1.00", -1, "number"),
        ("spend", CLEAN.spend.map("${:,.2f}".format), "$9.00", 9, "number"),
        ("spend", CLEAN.spend, "Refused", "refused", "number"),
        ("age", CLEAN.age.clip(18).astype(int), 0, 0, "number"),
        ("plan", CLEAN.plan, "Unknown", "unknown", "category"),
        ("plan", CLEAN.plan, "99.0", 99, "category"),
        ("day", CLEAN.day, pd.Timestamp("1900-01-01"), "1900-01-01", "days"),
        ("day", CLEAN.day.astype(str), "never", "never", "days"),
    ],
    ids=lambda each: "" if np.ndim(each) else str(each),
)
def test_a_code_scores_as_a_blank(name, cells, typed, code, kind, is_file):
    def fit(frame, **options):
        data = io.BytesIO(frame.to_csv(index=False).encode()) if is_file else frame
        return lrcore.fit(data, "y", features=[name], kinds={name: kind}, **options).model

    coded = CLEAN.assign(**{name: cells.astype(object).mask(IS_CODED, typed).infer_objects()})
    blanked = CLEAN.assign(**{name: cells.mask(IS_CODED)})
    expected = fit(blanked).predict_proba(blanked)["yes"][:50]
    saved = fit(coded, missing_codes={name: [code]}).to_json()
    model, rows = lrcore.load(io.BytesIO(saved.encode())), coded[[name]][:50]
    assert_allclose(model.predict_proba(rows)["yes"], expected)
    exec(model.to_python(), module := {"__name__": "model"})
    scored = [module["predict_proba"](row)["yes"] for row in rows.to_dict("records")]
    assert_allclose(scored, expected)
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("rows", database, index=False)
        assert_allclose(pd.read_sql(model.to_sql("rows", "sqlite"), database)["p_yes"], expected)
