"""A row's score depends on that row and the model alone, and a doubtful one is never silent."""

import io
import json
import re
import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from lrcore.spelling import Spellings
from tests.scoring.test_exports import check, numbered, scored_by_module, scored_by_sql
from tests.support import DATA, customers, file, found

FORMS = DATA / "forms"
EXPECTED = json.loads((FORMS / "expected.json").read_text(encoding="utf-8"))

pytestmark = pytest.mark.filterwarnings("error::lrcore.ScoringWarning")


@pytest.mark.parametrize("name", ["45", "46a", "46b"])
@pytest.mark.parametrize("read", [str, lrcore.read_table])
def test_the_forms_with_a_file_to_score(name, read):
    form = EXPECTED[name]
    model = lrcore.fit(FORMS / form["file"], form["target"], penalty="none").model
    scored = model.score(read(FORMS / form["score_file"]))
    for row, expected in zip(scored.itertuples(), form["score_probabilities"], strict=True):
        assert row.p_yes == pytest.approx(expected, abs=1e-6) or "spend" in row.note
        assert expected is None or row.p_yes == pytest.approx(expected, abs=1e-6)
        assert (row.note == "") == (name != "46b")


def spend_model(write, delimiter=","):
    frame = customers()
    text = frame.assign(spend=frame.spend.map(write)).to_csv(index=False, sep=delimiter)
    return lrcore.fit(file(text), "y", features=["spend"]).model


def spends_read(model, data):
    """Each row's number, worked back from its score, and its note."""
    scored = model.score(data)
    at_0, at_1000 = model.score(pd.DataFrame({"spend": [0, 1000]}))["p_yes"]
    log_odds = np.log([at_0, at_1000, *scored["p_yes"]]) - np.log1p(
        [-at_0, -at_1000, *-scored["p_yes"]]
    )
    spends = 1000 * (log_odds[2:] - log_odds[0]) / (log_odds[1] - log_odds[0])
    return spends.round(4).tolist(), [note.removeprefix("spend: ") for note in scored["note"]]


PLAIN, GROUPED = "{:.2f}".format, "{:,.0f}".format


@pytest.mark.parametrize(
    ("write", "delimiter", "cells", "spends", "notes"),
    [
        (GROUPED, "\t", ["1,900", "12.5"], [1900, 12.5], ["", ""]),
        (GROUPED, "\t", ["1,900", "2,45"], [1900, 2.45], ["two readings", "unusual form"]),
        (
            GROUPED,
            "\t",
            ["1,900", "2,45", "1.5", "2.5"],
            [1900, 2.45, 1.5, 2.5],
            ["", "unusual form", "", ""],
        ),
        (GROUPED, ";", ["1.900", "2,45"], [1900, 2.45], ["", ""]),
        (GROUPED, ";", ["1.900"], [1900], ["two readings"]),
        (GROUPED, ";", ["1,900", "12.5"], [1900, 12.5], ["", ""]),
        (PLAIN, ";", ["1,250", "2,45"], [1.25, 2.45], ["", ""]),
        (PLAIN, ";", ["1.250", "2.45"], [1.25, 2.45], ["", ""]),
        (PLAIN, ";", ["1.250", "2,45"], [1.25, 2.45], ["two readings", ""]),
        (PLAIN, "\t", ["1,250", "7"], [1250, 7], ["two readings", ""]),
        (PLAIN, "\t", ["12%", "€7"], [12, 7], ["unusual form", "unusual form"]),
    ],
)
def test_cells_never_vote_on_the_decimal_mark(write, delimiter, cells, spends, notes):
    model = spend_model(write)

    def read(some):
        lines = "".join(f"x{delimiter}{cell}\n" for cell in some)
        return spends_read(model, file(f"id{delimiter}spend\n{lines}"))

    together, noted = read(cells)
    assert together == spends == [read([cell])[0][0] for cell in cells]
    assert [" ".join(note.split()[:2]) for note in noted] == notes


def test_the_users_decimal_mark_settles_it():
    table = lrcore.read_table(file("id\tspend\nx\t1,900\nx\t1.900\n"), decimal=",")
    assert spends_read(spend_model(GROUPED), table) == ([1.9, 1900], ["", ""])


def test_a_long_table_that_was_read_by_a_vote_is_scored_by_the_model():
    cells = [*(f"1,{n:03}" for n in range(0, 600, 2)), "2,45"]
    table = lrcore.read_table(file("id\tspend\n" + "".join(f"x\t{cell}\n" for cell in cells)))
    assert table.frame["spend"][50] == 1.1
    assert spends_read(spend_model(GROUPED), table)[0] == [*range(1000, 1600, 2), 2.45]


@pytest.mark.parametrize("delimiter", [";", "\t"])
def test_a_long_column_is_read_as_a_short_one(delimiter):
    """A column of plain numbers that hardly repeat is held without its text."""
    cells = [*(f"1.{n:03}" for n in range(300)), "1.25", "0.125", "1.2510", "", "7"]
    model, header = spend_model(GROUPED), f"id{delimiter}spend\n"
    lines = [f"x{delimiter}{cell}\n" for cell in cells]
    whole = model.score(file(header + "".join(lines)))
    short = model.score(file(header + "".join(lines[-30:])))
    assert_allclose(whole["p_yes"][-30:], short["p_yes"], rtol=0)


def day_model(layout):
    days = pd.date_range("2023-01-01", periods=600).strftime(layout)
    options = {"features": ["day"], "kinds": {"day": "days"}, "binned": ["day"]}
    return lrcore.fit(customers().assign(day=days), "y", **options)


def test_cells_never_vote_on_the_date_order():
    model = day_model("%d/%m/%Y").model
    scored = model.score(pd.DataFrame({"day": ["03/04/2024", "04/30/2024", "1/1/1990", "soon"]}))
    clear = model.score(pd.DataFrame({"day": ["2024-04-03", "2024-04-30", "1990-01-01", None]}))
    assert_allclose(scored["p_yes"], clear["p_yes"])
    assert scored["note"].tolist() == [
        "day: two readings 03/04/2024 → 2024-04-03",
        "day: unusual form 04/30/2024 → 2024-04-30",
        "day: far out of range 1990-01-01",
        "day: not a date soon",
    ]


def test_an_order_that_training_never_needed_is_asked_for():
    model, rows = day_model("%Y-%m-%d").model, "day\n03/04/2024\n30/04/2024\n"
    with pytest.raises(lrcore.InputError, match="“03/04/2024” could be day first or month first"):
        model.score(file(rows))
    assert_allclose(
        model.predict_proba(lrcore.read_table(file(rows), day_first=True)),
        model.predict_proba(file("day\n2024-04-03\n2024-04-30\n")),
    )


def test_the_edges_of_binned_dates_are_dates():
    first, *middle, last = day_model("%Y-%m-%d").coefficients["term"][1:]
    day = r"202[34]-\d\d-\d\d"
    assert re.fullmatch(rf"day \(days\) < {day} day \(days\) ≥ {day}", f"{first} {last}")
    assert [bool(re.fullmatch(rf"day \(days\)={day} to {day}", each)) for each in middle] == [1, 1]


@pytest.mark.parametrize(
    ("levels", "cell", "level"),
    [
        (["No", "Yes", "No internet"], "True", "Yes"),
        (["False", "True"], "1.0", "True"),
        (["0", "1"], "false", "0"),
        (["Y", ""], "true", "Y"),
        (["WAHR", "FALSCH"], "0", "FALSCH"),
        (["F", "M"], "0", None),
        (["00501", "A"], "501", "00501"),
        (["00501", "501"], "501.0", "501"),
        (["00501", "0501"], "501", None),
        (["1.5", "10000000"], "1.0E7", "10000000"),
        (["153e2", "x"], "15300", None),
        (["9007199254740993", "1"], "9007199254740992", None),
        (["AA", "Aa"], "aa", None),
    ],
)
def test_a_level_is_found_as_a_program_may_have_stored_it(levels, cell, level):
    code = Spellings({text: code for code, text in enumerate(levels)}).find(cell)
    assert (None if code is None else levels[code]) == level


@pytest.mark.parametrize(("trained", "stored"), [("None", None), ("NA", None), (None, "None")])
def test_none_and_a_blank_stand_in_for_each_other(engine, trained, stored):
    frame = customers()
    model = lrcore.fit(frame.assign(plan=frame.plan.mask(frame.plan == "pro", trained)), "y").model
    rows = frame[:30].assign(plan=frame.plan.mask(frame.plan == "pro", stored))
    expected = lrcore.fit(frame, "y").model.score(frame[:30])
    check(model.score(rows), expected, 1e-7)
    check(scored_by_module(model, rows.to_dict("records")), expected, 1e-7)
    check(scored_by_sql(engine, model, numbered(rows)), expected, 1e-7)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (["0,25", "1,5", "2"], [0.25, 1.5, 2]),
        (["0.1", "0.2", "29.7"], np.float32([0.1, 0.2, 29.7])),
        (["2024-01-01", "2024-02-01", "2024-03-01"], pd.date_range("2024", periods=3, freq="MS")),
    ],
)
def test_levels_that_are_fractions_or_dates_may_be_stored_as_such(engine, typed, stored):
    frame = customers()
    codes = frame.plan.astype("category").cat.codes
    text = frame.assign(plan=np.take(typed, codes)).to_csv(sep=";", index=False)
    model = lrcore.fit(file(text), "y", kinds={"plan": "category"}).model
    rows, expected = frame.assign(plan=pd.Index(stored)[codes]), model.score(file(text))
    check(model.score(rows), expected)
    check(scored_by_module(model, rows.to_dict("records")), expected)
    check(scored_by_sql(engine, model, numbered(rows)), expected)


def test_a_categorical_of_floats_has_no_thousands_marks():
    model = spend_model(lambda spend: f"{spend:,.0f}".replace(",", "."), ";")
    assert spends_read(model, pd.DataFrame({"spend": pd.Categorical([1.125])})) == ([1.125], [""])


def test_codes_for_blank_and_merges_travel_with_the_model(engine):
    clean = customers().assign(day=pd.date_range("2020-01-01", periods=600).astype("str"))
    clean.loc[::5, ["age", "region", "day"]] = None
    coded = clean.fillna({"age": 999, "region": "Refused", "day": "1900-01-01"})
    coded.loc[(coded.plan == "pro") & (coded.index % 2 == 0), "plan"] = "premium"
    options = {"kinds": {"day": "month"}, "penalty": "none"}
    codes = {"age": [999], "region": ["refused"], "day": ["1900-01-01"]}
    merge = {"plan": {"premium": "pro"}}
    fitted = lrcore.fit(coded, "y", missing_codes=codes, merge=merge, **options)
    model = lrcore.load(io.BytesIO(fitted.model.to_json().encode()))
    expected = lrcore.fit(clean, "y", **options).model.score(clean[:40])
    rows = coded[:40].assign(day=pd.to_datetime(coded.day))
    check(model.score(rows), expected, 1e-7)
    check(scored_by_module(model, rows.to_dict("records")), expected, 1e-7)
    check(scored_by_sql(engine, model, numbered(rows)), expected, 1e-7)


def test_a_workbooks_percent_cells_and_the_csv_saved_from_it():
    frame, book, saved = customers(), openpyxl.Workbook(), io.BytesIO()
    percents = frame.age.round().astype(int)
    book.active.append(["discount", "y"])
    for percent, label in zip(percents, frame.y, strict=True):
        book.active.append([percent / 100, label])
        book.active.cell(book.active.max_row, 1).number_format = "0%"
    book.save(saved)
    model = lrcore.fit(saved, "y").model
    csv = file("discount\n" + "".join(f"{percent}%\n" for percent in percents))
    expected = lrcore.fit(frame.assign(age=percents), "y", features=["age"]).model
    assert_allclose(model.predict_proba(csv), expected.predict_proba(frame.assign(age=percents)))
    assert_allclose(model.predict_proba(saved), model.predict_proba(csv))


@pytest.mark.parametrize("trained_as", [np.float32, np.float64])
def test_single_precision_keeps_a_value_in_its_range(trained_as):
    frame = customers(3000).assign(age=lambda rows: (rows.age / 50).round(1))
    training = frame.astype({"age": trained_as})
    model = lrcore.fit(training, "y", features=["age"], binned=["age"]).model
    single = frame.astype({"age": np.float32})
    assert_allclose(model.predict_proba(single), model.predict_proba(frame), atol=1e-12)
    widened = single.astype({"age": np.float64})
    assert_allclose(model.predict_proba(widened), model.predict_proba(frame), atol=1e-6)


def doubtful():
    rows = customers(30, seed=1).astype({"age": object})
    rows.loc[:2, "plan"], rows.loc[5:6, "age"] = "trial", "old"
    return rows


COUNTS = "“age” has an unreadable number in 2 rows .*“plan” has an unseen level in 3 rows"


@pytest.mark.parametrize("method", ["predict_proba", "predict"])
def test_one_warning_counts_them_by_column(method):
    model = lrcore.fit(customers(), "y").model
    with pytest.warns(lrcore.ScoringWarning, match=COUNTS) as caught:
        getattr(model, method)(doubtful())
    assert [each.filename for each in caught] == [__file__]


def test_evaluate_has_one_finding_and_reads_the_target_by_its_classes():
    frame = customers().assign(y=lambda rows: rows.y == "yes")
    test = doubtful().assign(y=lambda rows: (rows.y == "yes").astype(int))
    result = lrcore.evaluate(frame, "y", test=test)
    (finding,) = found(result, "unseen-or-unreadable")
    assert finding.columns == ("age", "plan")
    assert pd.Series([finding.message]).str.contains(COUNTS).all()
    assert result.held_out.observations.labels.tolist() == test.y.tolist()


def test_score_keeps_the_index_and_agrees_with_predict():
    model, rows = lrcore.fit(customers(), "y").model.with_threshold(0.3), doubtful()[::-1]
    scored = model.score(rows)
    assert list(scored) == ["p_no", "p_yes", "prediction", "note"]
    assert scored["note"].loc[[0, 5, 9]].tolist() == [
        "plan: unseen level trial",
        "age: not a number old",
        "",
    ]
    with warnings.catch_warnings(action="ignore"):
        assert scored["prediction"].to_dict() == model.predict(rows).to_dict()
        assert_allclose(scored[["p_no", "p_yes"]], model.predict_proba(rows), rtol=0)


def test_a_far_value_scores_as_ridge_was_trained_on_it(engine):
    frame = customers()
    usual = frame.age[1:]
    slipped = frame.assign(age=[48_000, *usual])
    model = lrcore.fit(slipped, "y", penalty="ridge", crosses=[("age", "plan")]).model
    rows = frame[:4].assign(age=[48_000, -1e9, 40, np.nan])
    expected = model.score(rows.assign(age=[usual.max(), usual.min(), 40, np.nan]))
    check(lrcore.load(file(model.to_json())).score(rows), expected)
    check(scored_by_module(model, rows.to_dict("records")), expected)
    check(scored_by_sql(engine, model, numbered(rows)), expected)


def dated(strays):
    days = [f"2024-{1 + row % 12:02}-{1 + row % 28:02}" for row in range(100)]
    frame = customers(100)[["y"]].assign(day=["99/99/9999"] * strays + days[strays:])
    return lrcore.fit(frame, "y", features=["day"], kinds={"day": "days"}).model


def test_a_tenth_of_a_columns_dates_may_be_unreadable():
    assert [factor.name for factor in dated(10).rules[-1].factors] == ["day is missing"]
    with pytest.raises(lrcore.InputError, match="one is “99/99/9999”"):
        dated(11)


def test_a_date_with_only_one_reading_is_read_so_whatever_the_order(engine):
    model = dated(0)
    rows = pd.DataFrame({"day": ["05/13/2024", "13/05/2024", "12/12/2024"]})
    expected = model.score(pd.DataFrame({"day": ["2024-05-13", "2024-05-13", "2024-12-12"]}))
    check(scored_by_module(model, rows.to_dict("records")), expected)
    check(scored_by_sql(engine, model, numbered(rows)), expected)
