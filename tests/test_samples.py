"""The generated samples show what they are said to show, and never change under a shared link."""

import hashlib
import io

import pandas as pd
import pytest

from lrcore.samples import SAMPLES
from tests.oracle import Oracle


def rows_of(name):
    return pd.read_csv(io.BytesIO(SAMPLES[name].content()))


@pytest.mark.parametrize(
    ("name", "digest"), [("churn", "c814349a783b4b0d"), ("xor", "f668f105a36aec3c")]
)
def test_a_sample_is_the_one_that_was_released(name, digest):
    assert hashlib.sha256(SAMPLES[name].content()).hexdigest().startswith(digest)


def test_support_calls_matter_mostly_on_monthly_contracts():
    frame = rows_of("churn").rename(columns={"churned": "y"})
    terms = ["tenure_months", "monthly_fee", "contract=monthly", "support_calls"]
    weights = Oracle(frame, [*terms, "support_calls × contract=monthly"]).coefficients.loc["yes"]
    assert weights["ci_low"].iloc[-1] > weights["ci_high"]["support_calls"]


def test_neither_feature_of_xor_says_anything_alone():
    frame = rows_of("xor").rename(columns={"y": "z", "colour": "y"})
    assert Oracle(frame, ["x", "z"]).result.llr_pvalue > 0.05
    assert Oracle(frame, ["x × z"]).result.prsquared > 0.6
