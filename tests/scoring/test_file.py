import datetime
import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lrcore
from tests.support import DATA

pytestmark = pytest.mark.filterwarnings("ignore::lrcore.ScoringWarning")

FOLDER = DATA / "format-1"
SAVED = (FOLDER / "two-classes.json").read_bytes()


@pytest.mark.parametrize("name", ["two-classes", "three-classes"])
def test_a_version_1_file_opens_whole(name):
    """These files stand for those that users have saved. They must never be edited."""
    model = lrcore.load(FOLDER / f"{name}.json")
    expected = pd.read_csv(FOLDER / f"{name}-probabilities.csv")
    np.testing.assert_allclose(
        model.predict_proba(FOLDER / "rows.csv")[expected.columns], expected, atol=1e-12
    )
    old, new = json.loads((FOLDER / f"{name}.json").read_bytes()), json.loads(model.to_json())
    assert {factor.pop("bounded", False) for factor in new["factors"]} == {False}
    for part in ("target", "threshold", "factors", "rules"):
        assert new[part] == old[part]
    assert new["settings"].items() >= old["settings"].items()
    assert (new["format_version"], new["origin"]["columns"]) == (2, old["origin"]["columns"])
    assert lrcore.load(io.BytesIO(model.to_json().encode())).to_json() == model.to_json()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SAVED[:500], "cut short"),
        (b"\x80\x04pickle", "isn't valid JSON"),
        (b"[1, 2]", "not an lrcore model"),
        (b'{"learner": {}}', "not an lrcore model"),
        (SAVED.replace(b'"format_version": 1', b'"format_version": 3'), "newer lrcore"),
        (SAVED.replace(b'"threshold": 0.35', b'"threshold": NaN'), "damaged.*threshold"),
        (SAVED.replace(b'"weights": [[', b'"weights": [[1, ', 1), "wrong number of weights"),
        (SAVED.replace(b'"scale": ', b'"scale": -', 1), "inconsistent"),
    ],
    ids=range(8),
)
def test_a_bad_file_gets_a_clear_error(content, cause):
    with pytest.raises(lrcore.InputError, match=cause):
        lrcore.load(io.BytesIO(content))


@given(
    st.sampled_from([SAVED, lrcore.load(io.BytesIO(SAVED)).to_json()]),
    st.randoms(use_true_random=False),
    st.sampled_from([None, -1, 0, 99, 1e308, "x", "month", [], {}, [[]]]),
)
def test_any_damage_gives_an_input_error_or_a_model_that_works(saved, random, junk):
    document = parent = json.loads(saved)
    while True:
        key = random.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if not isinstance(parent[key], dict | list) or not parent[key] or random.random() < 0.2:
            break
        parent = parent[key]
    parent[key] = junk
    try:
        scored = lrcore.load(io.BytesIO(json.dumps(document).encode())).predict_proba(
            FOLDER / "rows.csv"
        )
    except lrcore.InputError:
        return
    np.testing.assert_allclose(scored.sum(axis=1, skipna=False), 1)


@pytest.mark.parametrize("name", ["semicolons", "three-classes", "dollars"])
def test_a_version_1_model_still_reads_cells_as_people_type_them(name):
    """Currencies, units, decimal commas and dates, with the probabilities that 0.1.0 gave."""
    folder = DATA / "format-1-typed"
    found = lrcore.load(folder / f"{name}.json").predict_proba(folder / f"{name}-rows.csv")
    np.testing.assert_allclose(found, pd.read_csv(folder / f"{name}-probabilities.csv"), atol=1e-12)


@pytest.mark.parametrize(
    ("column", "change", "cause"),
    [
        ("joined", {"zone": "Mars/Olympus"}, "no time zone"),
        ("joined", {"zone": "../x"}, "no time zone"),
        ("joined", {"kind": "month"}, "inconsistent"),
        ("joined", {"first_year": 0}, "inconsistent"),
        ("joined", {"first_year": 9901}, "inconsistent"),
        ("age", {"decimal": ",", "formatted": False}, "inconsistent"),
        ("age", {"units": [""]}, "inconsistent"),
        ("age", {"column": "spend"}, "don't match"),
    ],
)
def test_a_damaged_format_is_refused(column, change, cause):
    document = json.loads(lrcore.load(io.BytesIO(SAVED)).to_json())
    next(each for each in document["formats"] if each["column"] == column).update(change)
    with pytest.raises(lrcore.InputError, match=cause):
        lrcore.load(io.BytesIO(json.dumps(document).encode()))


@pytest.mark.parametrize(("mean", "grouped"), [(999.5, False), (1000, True), (-1000, True)])
def test_version_1_took_a_lone_mark_for_thousands_among_large_numbers(mean, grouped):
    saved = json.loads(SAVED)
    for factor in saved["factors"]:
        if "mean" in factor:
            factor["mean"] = mean
    model = lrcore.load(io.BytesIO(json.dumps(saved).encode()))
    assert model.formats["age"].grouped == grouped
    assert model.formats["joined"].first_year == datetime.date.today().year - 50
