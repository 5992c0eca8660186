import csv
import io

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.export.files import (
    covering_most_rows,
    file_stem,
    importable,
    recipe,
    tidied_weights,
    unfinished,
    weights_csv,
    weights_table,
)
from lrcore.export.report import report
from lrcore.export.scored import ScoredFile
from lrcore.export.spreadsheet import frame_csv
from lrcore.tables.options import Reading
from tests.support import CASES, customers, file


def cells(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_text_never_runs_as_a_formula_and_negative_numbers_stay_numbers():
    risky = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "＝1", '=HYPERLINK("x", "y")']
    safe = ["-5", "-1,5", "-3.2e-05", "-24%", "-", "a=b", 'say "hi", twice\nover', "北京"]
    rows = cells(frame_csv(pd.DataFrame({"=name": risky + safe, "x": -1.5})))
    assert [row[0] for row in rows] == ["'=name", *(f"'{text}" for text in risky), *safe]
    assert {row[1] for row in rows[1:]} == {"-1.5"}


def test_the_weights_file_has_full_precision():
    fit = lrcore.fit(customers(classes=3), "y")
    written = pd.read_csv(io.BytesIO(weights_csv(fit)), float_precision="round_trip")
    pd.testing.assert_frame_equal(
        written[fit.coefficients.columns], fit.coefficients, check_exact=True
    )


@pytest.mark.parametrize(
    ("name", "stem"),
    [("../a b.csv", "a-b"), ("C:\\x\\客户.CSV", "客户"), ('"<>.csv', "data"), ("x" * 51, "x" * 50)],
)
def test_file_names(name, stem):
    assert file_stem(name) == stem


def test_the_recipe_reproduces_the_fit(tmp_path):
    path = tmp_path / "it's.csv"
    customers().rename(columns={"plan": 'the "plan"'}).to_csv(path, sep="|", index=False)
    fit = lrcore.fit(
        path, "y", crosses=[("age", 'the "plan"')], binned=["spend"], penalty="ridge", positive="no"
    )
    again = {}
    exec(recipe(fit, str(path), Reading(delimiter="|"), 0.25), again)
    assert again["model"].to_json() == fit.model.with_threshold(0.25).to_json()


def test_the_report_keeps_text_as_text():
    name = "</script><img src=x>"
    frame = customers().rename(columns={"plan": name}).replace({"pro": name, "yes": name})
    html = report(lrcore.fit(frame, "y"), lrcore.evaluate(frame, "y"), name)
    assert name not in html
    assert "&lt;/script&gt;&lt;img src=x&gt;" in html


def score(model, stream, **options):
    scored = ScoredFile(model, stream, **options)
    return scored, pd.read_csv(
        io.BytesIO(b"".join(scored.csv())), dtype="str", keep_default_na=False
    )


def test_unseen_levels_are_scored_and_noted():
    model = lrcore.fit(CASES / "03_unseen_train.csv", "churn", crosses=[("plan", "channel")]).model
    scored, rows = score(model, io.BytesIO((CASES / "03_unseen_score.csv").read_bytes()))
    np.testing.assert_allclose(rows["p_1"].astype(float)[[0, 3]], [0.2, 0.5])
    assert rows["note"].tolist() == [
        "",
        "plan: unseen level trial",
        "channel: unseen level phone",
        "",
    ]
    assert [finding.columns for finding in scored.findings] == [("plan",), ("channel",)]


def test_columns_pass_through_as_typed_and_doubts_are_noted():
    model = lrcore.fit(customers(), "y").model
    text = "note,Age,spend,plan,region\n"
    text += "007,030.50,,PRO,south\n1e5,900,lots,pro,south\nx,30,1000,pro,north\n"
    _, rows = score(model, file(text), reasons=True)
    assert rows.iloc[:, :5].to_csv(index=False, lineterminator="\n") == text
    assert list(rows.columns[5:]) == [
        "p_no",
        "p_yes",
        "prediction",
        "note (2)",
        "reason_1",
        "reason_2",
        "reason_3",
    ]
    assert rows["note (2)"].tolist() == [
        "spend: blank",
        "age: far out of range 900; spend: not a number lots",
        "",
    ]
    assert rows.loc[1, ["prediction", "reason_1", "reason_2"]].tolist() == [
        "yes",
        "age=900",
        "plan=pro",
    ]


def test_a_file_of_many_batches_scores_as_it_does_whole(monkeypatch):
    monkeypatch.setattr("lrcore.tables.cells._BATCH_BYTES", 2**14)
    monkeypatch.setattr("lrcore.scoring.rules._ROWS_AT_ONCE", 999)
    frame = customers(4_000)
    model = lrcore.fit(frame[:500], "y").model
    scored, rows = score(model, file(frame.to_csv(index=False)))
    np.testing.assert_allclose(
        rows["p_yes"].astype(float), model.predict_proba(frame)["yes"], atol=1e-12
    )
    assert scored.rows == 4_000


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("my-data-model-1f.py", "my_data_model_1f"),
        ("2024-a.py", "m2024_a"),
        ("客户½.py", "客户1_2"),
    ],
)
def test_a_python_file_can_be_imported(name, module):
    assert importable(name) == f"{module}.py"


def test_a_recipe_has_only_what_the_user_chose():
    assert recipe(lrcore.fit(customers(60), "y", smooth=["age"]), "a.csv", Reading()) == (
        "import lrcore\n\ntable = lrcore.read_table('a.csv')\n"
        "fit = lrcore.fit(\n    table,\n    'y',\n    smooth=['age'],\n)\nmodel = fit.model\n"
    )


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ({}, ""),
        ({"iterations": 1}, "unfinished"),
        ({"solver": "gd", "alpha": 1e6}, "diverged"),
        ({"features": ["copy"], "iterations": 3}, ""),  # under separation there is no optimum
    ],
)
def test_the_weights_say_if_they_are_no_optimum(options, ending):
    frame = customers(200).assign(copy=lambda rows: rows.y)
    fit = lrcore.fit(frame, "y", **{"features": ["age", "plan"], "penalty": "none"} | options)
    assert unfinished(fit) == ending
    if ending:
        note = f"training {ending}, so not an optimum"
        assert weights_table(fit)["note"].tolist() == [note, note, f"{note}; reference", note, note]


def test_the_lassos_file_has_no_zeros_and_keeps_negative_weights():
    table = weights_table(lrcore.fit(customers(), "y", penalty="lasso", strength=30))
    assert dict(zip(table["term"][1:], table["weight"][1:] > 0, strict=True)) == {
        "age": True,
        "spend": False,
    }


def test_weights_are_shown_only_where_they_differ_from_the_estimates():
    frame = customers(300, 3)
    plain, ridge = (lrcore.fit(frame, "y", penalty=each) for each in ("none", "ridge"))
    assert ("weight" in tidied_weights(plain), tidied_weights(plain)["class"].nunique()) == (
        False,
        2,
    )
    assert ("weight" in tidied_weights(ridge), tidied_weights(ridge)["class"].nunique()) == (
        True,
        3,
    )


def test_a_long_table_keeps_the_weights_of_most_rows_in_their_order():
    assert covering_most_rows(pd.DataFrame({"rows": [5, 1, 9]}), 2)["rows"].tolist() == [5, 9]


def test_a_table_with_no_rows_has_its_header_and_a_mark_only_beyond_ascii():
    assert frame_csv(pd.DataFrame({"a": [], "b": []})) == b"a,b\n"
    assert frame_csv(pd.DataFrame({"é": [1]})) == "é\n1\n".encode("utf-8-sig")
