"""Each way to prepare a table gives the fit that the same change in pandas does."""

import json
import sqlite3
from datetime import date

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import lrcore
from lrcore.cli import main
from lrcore.export.files import recipe
from lrcore.features.preparation import middle_cut
from lrcore.settings import Settings
from lrcore.tables.options import Reading
from tests.support import by_term, customers, file, found

FRAME = customers(900).assign(
    day=pd.Timestamp("2024-01-01 13:30") + pd.to_timedelta(np.arange(900) % 60, "D"),
    rating=np.random.default_rng(1).integers(1, 11, 900),
)
FRAME.loc[::30, "age"] = np.nan
FRAME.loc[::45, "plan"] = None
EVERYTHING = {
    "missing_codes": {"rating": [10], "spend": [float(FRAME.spend[1])]},
    "merge": {"plan": {"plus": "basic"}},
    "where": {"plan": ["basic", "pro"], "age": (30, None)},
    "cut": 7,
}


def by_hand(frame):
    frame = frame[frame.plan.notna() & (frame.age >= 30) & (frame.rating != 10)]
    return frame.assign(
        plan=frame.plan.replace("plus", "basic"),
        spend=frame.spend.replace(FRAME.spend[1], np.nan),
        rating=(frame.rating >= 7).astype(int),
    )


def as_csv(frame):
    return file(frame.to_csv(index=False))


def assert_same(ours, theirs):
    assert ours.rows_used == theirs.rows_used
    assert ours.log_likelihood == pytest.approx(theirs.log_likelihood, rel=1e-9)
    pd.testing.assert_series_equal(by_term(ours).sort_index(), by_term(theirs).sort_index())


def steps(result):
    return [finding.message for finding in found(result, "prepared")]


@pytest.mark.parametrize("form", [as_csv, lambda frame: frame], ids=["file", "frame"])
@pytest.mark.parametrize(
    ("where", "query"),
    [
        ({"plan": ["basic", "PRO "]}, "plan in ['basic', 'pro']"),
        ({"Plan": ("plus", "")}, "plan == 'plus' or plan.isna()"),
        ({"region": "north"}, "region == 'north'"),
        ({"rating": [2, 5.0]}, "rating in [2, 5]"),
        ({"rating": (2, 5)}, "2 <= rating <= 5"),
        ({"rating": np.array([2, 5])}, "rating in [2, 5]"),
        ({"age": (40, np.inf), "rating": (None, np.int64(6))}, "age >= 40 and rating <= 6"),
        ({"day": ("2024-01-10", date(2024, 2, 5))}, "'2024-01-10' <= day < '2024-02-06'"),
    ],
)
def test_keeping_rows(form, where, query):
    ours = lrcore.fit(form(FRAME), "y", where=where)
    assert_same(ours, lrcore.fit(FRAME.query(query), "y"))
    assert Settings.model_validate_json(ours.settings.model_dump_json()) == ours.settings


def test_a_column_that_the_kept_rows_make_constant_is_named():
    fit = lrcore.fit(FRAME, "y", where={"region": ["north"]})
    assert "“region” is left out: it has the same value in every row that is kept." in map(
        str, fit.findings
    )


def test_rows_that_are_not_kept_may_hold_anything():
    frame = FRAME.assign(n=np.where(FRAME.region == "north", 2, -1))
    fit = lrcore.fit(frame, "y", counts="n", where={"n": (0, None)})
    assert_same(fit, lrcore.fit(frame[frame.n > 0], "y", counts="n"))


@pytest.mark.parametrize("form", [as_csv, lambda frame: frame], ids=["file", "frame"])
def test_everything_together_and_the_rows_that_each_step_touches(form):
    fit, clean = lrcore.fit(form(FRAME), "rating", **EVERYTHING), by_hand(FRAME)
    assert_same(fit, lrcore.fit(clean, "rating"))
    assert fit.model.classes == ("< 7", "≥ 7")
    assert fit.model.target.event("≥ 7") == "rating ≥ 7"
    assert steps(fit) == [
        f"In “rating”, “10” is read as blank: {sum(FRAME.rating == 10)} rows.",
        f"In “spend”, “{FRAME.spend[1]}” is read as blank: 1 row.",
        f"In “plan”, “plus” is read as “basic”: {sum(FRAME.plan == 'plus')} rows.",
        "Rows are kept where “plan” is “basic” or “pro”. That leaves out 20 of 900 rows.",
        f"Rows are kept where “age” is at least 30. That leaves out {sum(~(FRAME.age >= 30))} of "
        "900 rows, 30 of them for a blank.",
        f"“rating” is cut in two: “≥ 7” in {clean.rating.sum()} rows, and “< 7” in "
        f"{sum(clean.rating == 0)}.",
    ]


def test_evaluation_its_test_file_and_the_search_are_prepared_too():
    train, test = FRAME[:600], FRAME[600:]
    for ours, theirs in [({}, {}), ({"test": as_csv(test)}, {"test": by_hand(test)})]:
        pd.testing.assert_frame_equal(
            lrcore.evaluate(train, "rating", **EVERYTHING, **ours).metrics,
            lrcore.evaluate(by_hand(train), "rating", **theirs).metrics,
        )
    ours, theirs = (
        lrcore.suggest(FRAME, "rating", **EVERYTHING),
        lrcore.suggest(by_hand(FRAME), "rating"),
    )
    assert ours.loss_before == pytest.approx(theirs.loss_before)


def test_a_test_file_may_hold_classes_that_are_not_kept_but_needs_the_columns():
    frame = customers(classes=3)
    options = {"features": ["age"], "where": {"y": ["class 0", "class 2"], "region": ["north"]}}
    result = lrcore.evaluate(frame, "y", test=frame, **options)
    kept = frame.query("y != 'class 1' and region == 'north'")
    assert list(result.probabilities.index) == list(kept.index)
    assert steps(result)[0].startswith(f"{600 - len(kept)} test rows left out")
    with pytest.raises(lrcore.InputError, match="needs “region”, by which rows are kept"):
        lrcore.evaluate(frame, "y", test=frame.drop(columns="region"), **options)


def test_codes_and_merges_travel_with_the_model():
    raw = FRAME.drop(columns="day").assign(
        region=FRAME.region.mask(FRAME.index % 7 == 0, "refused")
    )
    raw = raw.assign(age=raw.age.fillna(0), plan=raw.plan.fillna("old"))
    clean = raw.replace(
        {"age": {0: np.nan}, "region": {"refused": None}, "plan": {"old": "basic", "plus": "basic"}}
    )
    codes, merge = {"age": [0], "region": ["Refused"]}, {"plan": {"old": "plus", "plus": "basic"}}
    fit = lrcore.fit(raw, "y", missing_codes=codes, merge=merge, where={"rating": (3, None)})
    wanted = lrcore.fit(clean.query("rating >= 3"), "y").model.predict_proba(clean)["yes"]

    model = lrcore.load(file(fit.model.to_json()))
    assert model.settings == fit.settings
    np.testing.assert_allclose(model.predict_proba(as_csv(raw))["yes"], wanted)
    exec(model.to_python(), module := {})
    rows = raw.to_dict("records")
    np.testing.assert_allclose([module["predict_proba"](row)["yes"] for row in rows], wanted)
    raw.to_sql("rows", database := sqlite3.connect(":memory:"))
    np.testing.assert_allclose(pd.read_sql(model.to_sql("rows"), database)["p_yes"], wanted)


def test_a_word_marked_as_missing_lets_a_column_be_numbers():
    frame = FRAME.assign(rating=FRAME.rating.astype(str).mask(FRAME.index % 3 == 0, "refused"))
    fit = lrcore.fit(frame, "y", missing_codes={"rating": ["refused"]})
    assert_same(fit, lrcore.fit(FRAME.assign(rating=FRAME.rating.mask(FRAME.index % 3 == 0)), "y"))


@pytest.mark.parametrize("one_hot", [False, True])
def test_merging_classes(one_hot):
    frame = customers(classes=3)
    wanted = lrcore.fit(frame.replace({"y": {"class 1": "class 2"}}), "y")
    target, name = (sorted(set(frame.y)), "class") if one_hot else ("y", "y")
    if one_hot:
        frame = pd.get_dummies(frame, columns=["y"], prefix="", prefix_sep="", dtype=int)
    fit = lrcore.fit(frame, target, merge={name: {"CLASS 1": "Class 2"}})
    assert fit.model.classes == wanted.model.classes
    assert_same(fit, wanted)


def test_a_step_that_touches_no_row_is_a_warning():
    fit = lrcore.fit(FRAME, "y", merge={"plan": {"pluss": "pro"}}, missing_codes={"age": [999]})
    assert [finding.severity for finding in found(fit, "prepared")] == ["warning", "warning"]


@pytest.mark.parametrize(
    "values", [FRAME.spend, FRAME.spend / -1e7, FRAME.spend.mask(FRAME.rating < 9, 0)]
)
def test_the_refusal_of_a_continuous_target_offers_an_even_cut(values):
    frame = FRAME.assign(spend=values)
    with pytest.raises(lrcore.InputError, match="set a cut, such as") as refusal:
        lrcore.fit(frame, "spend")
    (remedy,) = refusal.value.remedies
    best = min(abs((values >= each).mean() - 0.5) for each in values)
    assert abs((values >= remedy.changes["cut"]).mean() - 0.5) <= best + 0.05
    assert lrcore.fit(frame, "spend", **remedy.changes).model.classes[1].startswith("≥")


def test_the_upper_side_of_a_cut_is_positive_unless_told_otherwise():
    assert lrcore.fit(FRAME, "rating", cut=2).model.classes == ("< 2", "≥ 2")
    assert lrcore.fit(FRAME, "rating", cut=2, positive="< 2").model.classes == ("≥ 2", "< 2")


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("y", {"where": {"plan": ["basic", "gold"]}}, "No row has “gold” in “plan”"),
        ("y", {"where": {"plan": []}}, "keep no rows"),
        ("y", {"where": {"plan": (1, 2)}}, "“plan” holds no numbers"),
        ("y", {"where": {"age": [18, None]}}, "a range is a tuple"),
        ("y", {"where": {"age": (None, None)}}, "needs one or two numbers"),
        ("y", {"where": {"age": (50, 40)}}, "runs backwards"),
        ("y", {"where": {"age": (500, None)}}, "No rows are left"),
        ("y", {"where": {"age": ("2024-01-01", None)}}, "“age” holds no dates"),
        ("y", {"where": {"day": (1, 2)}}, "“day” holds dates"),
        ("y", {"where": {"size": [1]}}, "no column “size”"),
        ("y", {"where": {"y": ["yes"]}}, "only one class"),
        ("y", {"cut": 1}, "Only a number can be cut"),
        ("rating", {"cut": 11}, "Every row of “rating” is “< 11”"),
        ("rating", {"cut": 5, "merge": {"rating": {1: 2}}}, "one of cut and merge"),
        ("y", {"merge": {"age": {1: 2}}}, "no levels to merge"),
        ("y", {"merge": {"plan": {"pro": "plus", "plus": "pro"}}}, "in a circle"),
        ("y", {"missing_codes": {"size": [1]}}, "no column “size”"),
    ],
)
def test_refusals(target, options, cause):
    with pytest.raises(lrcore.InputError, match=cause):
        lrcore.fit(FRAME, target, **options)


def test_the_recipe_json_and_the_command_repeat_the_fit(tmp_path):
    FRAME.to_csv(path := tmp_path / "rows.csv", index=False)
    fit = lrcore.fit(path, "rating", **EVERYTHING)
    exec(recipe(fit, str(path), Reading()), repeated := {})
    assert repeated["fit"].settings == fit.settings
    options = json.loads(json.dumps(fit.settings.options))
    assert lrcore.fit(path, "rating", **options).settings == fit.settings

    flags = (
        "--target rating --cut 7 --merge plan plus basic --keep plan basic --keep plan pro "
        f"--between age 30 - --missing-code rating 10 --missing-code spend {FRAME.spend[1]}"
    )
    result = CliRunner().invoke(main, ["fit", str(path), *flags.split(), "--out", tmp_path / "m"])
    assert lrcore.load(tmp_path / "m").settings == fit.settings
    assert all(step in result.stderr for step in steps(fit))


@pytest.mark.parametrize(("low", "cut"), [(150, 200), (146, 200), (143, 190), (91, 140)])
def test_the_offered_cut_is_the_roundest_within_five_points_of_the_evenest(low, cut):
    assert middle_cut(low + np.arange(100.0), np.ones(100)) == cut
