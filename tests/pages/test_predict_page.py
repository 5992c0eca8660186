"""The numbers on the Predict page and in its downloads, against statsmodels."""

import io
import sqlite3
import zipfile
from contextlib import closing

import pandas as pd
from numpy.testing import assert_allclose

import lrcore
from tests import checks
from tests.oracle import MAIN_EFFECTS, Oracle, column
from tests.pages.driver import start
from tests.support import customers


def test_a_file_is_scored_tallied_and_previewed(frame, oracle):
    rows = customers(250, seed=1).drop(columns="y")
    app = start(frame).go("predict")
    assert "Scored 1,200 rows of mine.csv" in app.text
    app.upload("File to score", rows, "new.csv")
    shares = oracle.probabilities(rows)
    tally = shares.idxmax(axis=1).value_counts().sort_index()
    *first, last = (f"{size} as y = {label}" for label, size in tally.items())
    at = " at a threshold of 0.5" if "yes" in shares else ""
    assert f"Scored 250 rows of new.csv{at}: {', '.join(first)} and {last}." in app.text
    preview, scored = app.table("prediction"), pd.read_csv(io.BytesIO(app.download("Scored file")))
    assert list(preview) == [*("p_" + shares.columns), "prediction", "note", *rows]
    assert_allclose(preview["p_" + shares.columns], shares[:100], atol=1e-6)
    assert_allclose(scored["p_" + shares.columns], shares, atol=1e-6)
    assert scored["prediction"].tolist() == shares.idxmax(axis=1).tolist()


def test_the_reasons_are_the_columns_that_speak_most_for_the_prediction(frame, oracle):
    preview = start(frame).go("predict").set("Give reasons", True).table("prediction")
    assert list(preview)[-8:] == ["reason_1", "reason_2", "reason_3", *frame]
    weights = oracle.coefficients["estimate"].unstack().reindex(oracle.classes, fill_value=0)
    centred = pd.DataFrame({term: column(frame, term) for term in MAIN_EFFECTS})
    centred -= centred.mean()
    for place, row in preview.iterrows():
        towards = weights.loc[row.prediction] - weights.drop(row.prediction).mean()
        pushes = (towards * centred.loc[place]).groupby(lambda term: term.split("=")[0]).sum()
        given = [reason.split("=")[0] for reason in row.filter(like="reason") if reason]
        assert given == list(pushes[pushes > 0].nlargest(3).index)


def test_the_threshold_and_doubtful_rows_are_counted():
    frame, rows = customers(), customers(40, seed=1)
    app = start(frame).go("evaluate").set("Threshold", 0.3).go("predict")
    flagged = (Oracle(frame).probabilities(frame)["yes"] >= 0.3).sum()
    assert f"threshold of 0.3: {600 - flagged} as y = no and {flagged} as y = yes." in app.text
    rows.loc[:5, "plan"], rows.loc[7:8, "age"], rows.loc[9, "spend"] = list("abcdef"), None, 1e6
    app.upload("File to score", rows)
    assert "In 6 rows, plan has a level that training never saw" in app.text
    assert "(such as a, b, c and d)." in app.text
    assert "In 2 rows, age has a blank" in app.text
    assert "In 1 row, spend has a value far outside" in app.text
    assert len(app.warning) == 2
    with app.expecting("can't be scored"):
        app.upload("File to score", rows.drop(columns="age"))


def test_a_saved_model_scores_in_place_of_the_current_one(frame, oracle):
    saved = lrcore.fit(frame, "y").model.to_json().encode()
    app = start().go("predict").upload("Saved model", saved, "mine.json")
    assert "using mine.json, which predicts y" in app.text
    assert "Upload a file for this model to score." in app.text
    preview = app.upload("File to score", frame[:50]).table("prediction")
    assert_allclose(preview.filter(like="p_"), oracle.probabilities(frame[:50]), atol=1e-6)
    offered = [button.label for button in app.open("Export the model").download_button]
    assert offered == ["Everything (zip)", "Model (JSON)", "Python module", "SQL query"]
    assert app.download("Model (JSON)") == saved
    assert app.press("Use the current model").download("Model (JSON)") != saved


def test_every_export_holds_the_same_model(frame, oracle, tmp_path, monkeypatch):
    app = start(frame).go("predict", "Export the model").set("SQL table", " main..rows ")
    with zipfile.ZipFile(io.BytesIO(app.download("Everything"))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    shares = oracle.probabilities(frame)
    assert files["model.py"] == app.download("Python module")
    assert b"5-fold cross-validation" in files["report.html"]
    checks.check_coefficients(pd.read_csv(io.BytesIO(files["weights.csv"])), oracle)
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("rows", database)
        scored = pd.read_sql(files["model.sql"].decode(), database)
    assert_allclose(scored["p_" + shares.columns], shares, atol=1e-6)
    monkeypatch.chdir(tmp_path)
    frame.to_csv("mine.csv", index=False)
    exec(files["refit.py"], refitted := {})
    for model in (refitted["model"], lrcore.load(io.BytesIO(files["model.json"]))):
        assert_allclose(model.predict_proba(frame), shares, atol=1e-6)
