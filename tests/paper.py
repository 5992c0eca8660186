"""A synthetic study, R's answers for it, and a reader of the Word table."""

import io
import json

import docx
import numpy as np
import pandas as pd
import pytest

import lrcore
from tests.support import DATA

R = json.loads((DATA / "paper" / "answers.json").read_text(encoding="utf-8"))
PATIENTS = pd.read_csv(DATA / "paper" / "patients.csv")
FEATURES = ["age", "dose", "arm", "sex", "smoker", "bmi"]
SURVEY = {"case_weights": "w", "cluster": "site"}


def study(frame=PATIENTS, target="y", **options):
    return lrcore.fit(frame, target, **{"features": FEATURES, "penalty": "none"} | options)


def word_rows(content):
    (table,) = docx.Document(io.BytesIO(content)).tables
    return [[cell.text for cell in row.cells] for row in table.rows]


def check_printed(rows, answers):
    """Every figure of a printed table of main effects is R's, to the digits that are shown."""
    expected = {(each["column"], each["level"]): each["figures"] for each in answers}
    by_column = {each["column"]: each["figures"] for each in answers}
    for heading, cases, events, *ratios in rows[1:]:
        if not cases:
            column = heading
            assert ratios[0] == ratios[2] == ""
            _check(ratios[1], by_column[column][8])
            _check(ratios[3], by_column[column][13])
            continue
        is_number = heading.endswith(", per unit")
        r = expected.pop(
            (heading.removesuffix(", per unit"), "") if is_number else (column, heading)
        )
        assert [cases, events] == [f"{r[0]:,} ({r[1]:.1f})", f"{r[2]:,} ({r[3]:.1f})"]
        for (ratio, p), values in ((ratios[:2], r[4:8]), (ratios[2:], r[9:13])):
            if values[1] is None:
                assert (ratio, p) == ("1 (reference)", "")
                continue
            texts = [*ratio.replace("(", "").replace(")", "").replace("–", " ").split(), p]
            for text, value in zip(texts, values, strict=True):
                _check(text, value)
    assert not expected


def _check(text, value):
    if text[0] in "<>":
        assert np.sign(value - float(text[1:])) == (1 if text[0] == ">" else -1)
    else:
        assert float(text) == pytest.approx(value, abs=0.501 * 0.1 ** len(text.partition(".")[2]))
        assert len(text.replace(".", "").lstrip("0")) >= 2 or text.startswith("0.00")
