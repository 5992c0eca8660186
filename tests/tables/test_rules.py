"""Codes for missing, limits, answers spelled in several ways, and a spreadsheet's dates."""

import io

import numpy as np
import pandas as pd
import pytest

import lrcore
from tests.support import customers, file, found, read

ROWS = customers(200)


def planted(name, *values):
    column = ROWS[name].astype(object)
    column[: len(values)] = values
    return ROWS.assign(**{name: column})


def as_csv(frame, **options):
    return file(frame.to_csv(index=False, **options))


@pytest.mark.parametrize("saved", [as_csv, pd.DataFrame.infer_objects])
def test_a_code_is_blank_in_training_and_scoring_until_it_is_undone(saved):
    coded, clean = planted("age", *[999] * 9), planted("age", *[np.nan] * 9)
    fit, twin = lrcore.fit(saved(coded), "y"), lrcore.fit(saved(clean), "y")
    model = lrcore.load(io.BytesIO(fit.model.to_json().encode()))
    np.testing.assert_allclose(
        model.predict_proba(saved(coded[:1])), twin.model.predict_proba(clean[:1])
    )
    (finding,) = found(fit, "missing-codes")
    assert "9 rows" in finding.message
    undone = lrcore.fit(saved(coded), "y", **finding.remedies[0].changes)
    assert undone.selection.cases.numbers("age").max() == 999
    assert found(undone, "missing-codes") + found(undone, "far-values") == []


def test_a_file_to_score_is_not_searched_for_codes():
    model, coded = lrcore.fit(ROWS, "y").model, planted("age", *[999] * 9)
    alone = model.predict_proba(coded[:1])
    for data in (as_csv(coded), lrcore.read_table(coded)):
        np.testing.assert_allclose(model.predict_proba(data)[:1], alone)


@pytest.mark.parametrize("code", ["99", "-9", "#NV", "#¡VALOR!", "#Н/Д", "#DEEL/0!"])
def test_a_code_or_an_error_in_the_target_is_no_class(code):
    rows = planted("y", code, code)
    fit = lrcore.fit(as_csv(rows), "y")
    assert (fit.model.classes, fit.rows_used) == (("no", "yes"), 198)
    assert "lines 2 and 3" in found(fit, "missing-codes")[0].message
    assert lrcore.evaluate(as_csv(rows), "y", test=as_csv(rows[:30])).metrics is not None


def test_hashtags_and_colours_are_no_errors():
    assert read("x,y\n" + "#NBA,1\n#FFF,0\n#A00,1\n" * 4).frame.x.notna().all()


def test_a_row_may_count_999_cases():
    frame = pd.DataFrame(
        {"x": list("ab") * 6, "y": list("uuvv") * 3, "n": [1, 2, 3] * 3 + [4, 5, 999]}
    )
    assert lrcore.fit(frame, "y", counts="n").selection.cases.observations.total == frame.n.sum()


def test_a_far_value_is_named_and_its_remedy_keeps_the_codes_found():
    rows = planted("age", 999, 999, 999, -5432.1)
    (finding,) = found(lrcore.fit(as_csv(rows), "y"), "far-values")
    assert "-5432.1 lies far" in finding.message
    assert "line 5" in finding.message
    mended = lrcore.fit(as_csv(rows), "y", **finding.remedies[0].changes)
    assert np.isnan(mended.selection.cases.numbers("age")).sum() == 4


@pytest.mark.parametrize(("cell", "value"), [("<5,5", 5.5), ("≤ 5", 5), (">=90", 90), ("90+", 90)])
def test_a_limit_is_that_number_in_the_library_and_in_python(cell, value):
    rows = ROWS.assign(age=[cell] * 20 + [f"{age}".replace(".", ",") for age in ROWS.age[20:]])
    fit = lrcore.fit(as_csv(rows, sep=";", decimal=","), "y")
    assert fit.selection.cases.numbers("age")[0] == value
    assert "20 rows" in found(fit, "limits")[0].message
    exec(fit.model.to_python(), module := {})
    expected = fit.model.predict_proba(ROWS[:1].assign(age=value)).iloc[0].to_dict()
    assert module["predict_proba"](rows.iloc[0].to_dict()) == pytest.approx(expected)


def levels(*cells):
    return read("x,y\n" + "".join(f"{cell},1\n" for cell in cells), header=True).frame.x


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        ("Yes Yes Y y No No N", "Yes Yes Yes Yes No No No"),
        ("Yes Yes Y No Maybe", "Yes Yes Yes No Maybe"),
        ("True True 1 False False 0", "True True True False False False"),
        ("WAHR WAHR TRUE FALSCH FALSCH FALSE", "WAHR WAHR WAHR FALSCH FALSCH FALSCH"),
        ("Ja Ja J Nein Nein N", "Ja Ja Ja Nein Nein Nein"),
        ("Male Male M Female Female F", "Male Male Male Female Female Female"),
    ],
)
def test_answers_given_in_several_ways_are_one_level(cells, meant):
    assert levels(*cells.split()).tolist() == meant.split()


@pytest.mark.parametrize(
    "cells",
    [
        "T F N",
        "Y N T F E",
        "A Absent Present",
        "A B AB O",
        "N North None South",
        "0+ 1+ 2+ <0",
        "S M Small Smart",
    ],
)
def test_codes_that_only_look_alike_stay_apart(cells):
    assert levels(*cells.split() * 3).tolist() == cells.split() * 3


@pytest.mark.parametrize("name", ["Date", "order_date", "Geburtsdatum", "created at", "joined"])
def test_serial_dates_are_left_out_and_read_on_request(name):
    days = pd.date_range("2023-11-20", periods=len(ROWS), freq="36h")
    rows = ROWS.assign(**{name: (days - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)})
    for data in (as_csv(rows), as_csv(rows.round()[:100]), rows):
        assert name not in lrcore.fit(data, "y").model.kinds
    assert lrcore.read_table(rows).frame[name].tolist() == days.tolist()
    dated = ROWS.assign(**{name: days})
    ours, theirs = (
        lrcore.fit(each, "y", kinds={name: "month"}).model for each in (as_csv(rows), dated)
    )
    for data in (rows, dated):
        np.testing.assert_allclose(ours.predict_proba(data), theirs.predict_proba(dated))


@pytest.mark.parametrize(
    ("name", "start"),
    [("salary", 45_000), ("candidate", 45_000), ("earned", 60_000), ("date", 1990)],
)
def test_other_numbers_are_no_dates(name, start):
    assert lrcore.read_table(ROWS.age.add(start).to_frame(name))[name].guess.kind == "number"


def test_one_decimal_comma_among_thousands_of_whole_numbers():
    cells = [str(n % 50) for n in range(9000)]
    cells[700] = "2,5"
    assert read("x;y\n" + "".join(f"{cell};a\n" for cell in cells)).frame.x[700] == 2.5


def test_many_events_out_of_trials_are_named_in_the_refusal():
    sown = np.random.default_rng(0).integers(20, 200, len(ROWS))
    rows = ROWS.assign(sown=sown, grew=np.random.default_rng(1).binomial(sown, 0.97))
    with pytest.raises(lrcore.InputError, match="events out of the trials in “sown”"):
        lrcore.fit(rows, "grew")
