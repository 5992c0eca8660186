"""Each file in data/forms gives its clean twin's fit, or a message that names the cause."""

import json

import numpy as np
import pytest

import lrcore
from tests.support import DATA, found

FORMS = DATA / "forms"
EXPECTED = json.loads((FORMS / "expected.json").read_text(encoding="utf-8"))
# The finding that each of these must give. The last three can't be mended without the user.
FINDINGS = {
    "25": "missing-codes",
    "27b": "limits",
    "27c": "limits",
    "34a": "merged-spellings",
    "35a": "missing-codes",
    "47": "missing-codes",
    "49": "false-zeros",
    "30": "events-and-trials",
    "32b": "merged-cells",
    "40b": "blank-beside-target",
}
NEED_THE_USER = ["30", "32b", "40b"]
NEED_THE_REMEDY = ["27b", "27c", "49"]


def fitted(case, **options):
    target = case.get("file_target", case["target"])
    return lrcore.fit(FORMS / case["file"], target, penalty="none", **options)


@pytest.mark.parametrize("name", [name for name in EXPECTED if name not in NEED_THE_USER])
def test_the_fit_is_the_twins(name):
    case = EXPECTED[name]
    fit = fitted(case, missing="drop" if name == "47" else "keep")
    if name in NEED_THE_REMEDY:
        remedies = [finding.remedies[0].changes for finding in found(fit, FINDINGS[name])]
        codes = {column: own for each in remedies for column, own in each["missing_codes"].items()}
        fit = fitted(case, missing_codes=codes)
    assert (fit.rows_used, fit.model.classes[1]) == (case["rows"], case["positive"])
    assert fit.log_likelihood == pytest.approx(case["log_likelihood"], abs=1e-6)
    for column, slope in case["slopes"].items():
        if not column.endswith("past_limit"):  # the twin measures that from the limit
            assert np.isclose(fit.coefficients["estimate"].abs(), abs(slope), rtol=1e-5).any()
    if "score_file" in case:
        scores = fit.model.score(FORMS / case["score_file"])[f"p_{case['positive']}"]
        for ours, theirs in zip(scores, case["score_probabilities"], strict=True):
            assert theirs is None or ours == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize("name", FINDINGS)
def test_a_finding_names_the_cause(name):
    messages = " ".join(map(str, found(fitted(EXPECTED[name]), FINDINGS[name])))
    assert [word for word in EXPECTED[name]["mention"] if word not in messages] == []


@pytest.mark.parametrize("name", ["27b", "27c"])
def test_a_limit_is_read_as_its_number(name):
    expected = EXPECTED[name]["log_likelihood_without_flag"]
    assert fitted(EXPECTED[name]).log_likelihood == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", EXPECTED)
def test_no_rule_fires_on_the_twin(name):
    case = EXPECTED[name]
    fit = lrcore.fit(FORMS / case["clean"], case["target"], penalty="none")
    assert {finding.kind for finding in fit.findings}.isdisjoint(FINDINGS.values())
    assert not fit.selection.table.left_out
