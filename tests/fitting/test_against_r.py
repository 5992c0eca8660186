import json

import numpy as np
import pytest

import lrcore
from tests.support import CASES, DATA, by_term, check_against_r, found

EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", EXPECTED)
def test_case(case):
    expected = EXPECTED[case]
    fit = check_against_r(expected, DATA)
    if "score_file" in expected:
        scored = fit.model.predict_proba(DATA / expected["score_file"])
        np.testing.assert_allclose(
            scored[expected["positive"]], expected["score_probabilities"], rtol=1e-6
        )
    for name, value in expected.get("pseudo_r2", {}).items():
        assert fit.statistics[name] == pytest.approx(value, rel=1e-6)
    for term in expected.get("not_estimable", []):
        assert np.isnan(by_term(fit)[term.replace(":", " × ")])
        assert term.replace(":", " × ") in found(fit, "empty-cells")[0].message


@pytest.mark.parametrize("case", sorted(set(EXPECTED) - {"03", "07b", "08a_firth", "10", "11"}))
def test_defaults_give_rs_likelihood(case):
    expected = EXPECTED[case]
    fit = lrcore.fit(DATA / expected["file"], expected["target"])
    assert fit.log_likelihood == pytest.approx(expected["log_likelihood"], rel=1e-9)


def test_constant_columns_are_left_out_and_named():
    fit = lrcore.fit(CASES / "06_constant_columns.csv", "passed")
    assert [each.columns[0] for each in found(fit, "left-out")] == [
        "fee_rate",
        "refunds",
        "country",
        "comment",
    ]


def test_the_units_of_time_make_no_difference():
    for name, per_second in (("epoch_ms", 1000), ("created_at", 1 / 86_400)):
        fit = lrcore.fit(CASES / "10_timestamps.csv", "clicked", features=[name])
        assert fit.log_likelihood == pytest.approx(EXPECTED["10"]["log_likelihood"], rel=1e-9)
        assert by_term(fit).iloc[1] * per_second == pytest.approx(1.35403163754639e-06, rel=1e-6)
