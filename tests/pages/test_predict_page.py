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
    offered = [button.label for button in app.open("Export the model").main.download_button]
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


def dated():
    return customers().assign(day=pd.date_range("2023-01-01", periods=600).astype("str"))


def test_a_date_order_and_a_decimal_mark_can_be_given_for_the_file_to_score():
    app = start(dated()).configure(kinds={"day": "days"}).go("predict")
    model = lrcore.fit(dated(), "y", kinds={"day": "days"}).model
    row = {"age": 30, "spend": 1.25, "plan": "pro", "region": "south", "day": "2024-04-03"}
    expected = model.predict_proba(pd.DataFrame([row]))["yes"][0]
    content = b"age\tspend\tplan\tregion\tday\n30\t1,250\tpro\tsouth\t03/04/2024\n"
    with app.expecting("could be day first or month first"):
        app.upload("File to score", content)
    assert "spend has a value that could be read in two ways" in app.set("Dates", "day first").text
    assert "two ways" not in app.set("Decimal mark", "comma: 1.234,5").text
    scored = pd.read_csv(io.BytesIO(app.download("Scored file")), sep="\t", decimal=",")
    workbook = pd.read_excel(io.BytesIO(app.download("Excel")), engine="openpyxl")
    assert_allclose([scored["p_yes"][0], workbook["p_yes"][0]], expected)
    with app.expecting("could be day first or month first"):  # another file is asked afresh
        app.upload("File to score", content + b"31\t2\tpro\tsouth\t05/06/2024\n")


def many_shops():
    return customers(7500).assign(shop=[f"shop {n % 2500}" for n in range(7500)])


def test_a_wide_model_is_offered_as_a_short_query_and_a_table():
    frame = many_shops()
    options = {"features": ["shop", "age"], "penalty": "ridge", "strength": 1}
    app = start(frame).configure(**options).go("train").press("Train")
    app.go("predict", "Export the model")
    assert "Load it as data_weights" in app.text
    query, weights = app.download("SQL query").decode(), app.download("Table for the query")
    with closing(sqlite3.connect(":memory:")) as database:
        frame[:200].to_sql("data", database)
        pd.read_csv(io.BytesIO(weights)).to_sql("data_weights", database)
        scored = pd.read_sql(query, database)
    expected = lrcore.fit(frame, "y", **options).model.predict_proba(frame[:200])
    assert_allclose(scored["p_yes"], expected["yes"], atol=1e-9)
    assert len(query) < 5000
    assert b"shop 2499" in app.set("Join a table of weights", False).download("SQL query")
    assert "Load it as" not in app.text


def test_what_if_equals_the_scored_file_for_blanks_codes_and_rare_levels():
    frame = dated().assign(shop=[f"shop {min(n // 2, 250)}" for n in range(600)])
    frame.loc[::7, "age"] = None
    frame.loc[::9, "spend"] = 9999
    options = {"kinds": {"day": "days", "shop": "category"}, "missing_codes": {"spend": [9999]}}
    app = start(frame).configure(**options, penalty="ridge", strength=0.5).go("explain", "What if")
    assert len(app.widget("shop").options) == 252
    app.set("age", None).set("spend", 9999.0).set("day", None).set("shop", "shop 249")
    app.set("plan", "").set("region", "south")
    (shown,) = app.metrics.values()
    assert "age = (blank)" in app.charts["waterfall"].layout["yaxis"]["ticktext"]
    app.go("predict").upload(
        "File to score", b"age,spend,plan,region,day,shop\n,9999,,south,,shop 249"
    )
    assert shown == f"{app.table('p_yes')['p_yes'][0]:.1%}"


def test_what_if_takes_any_options_of_a_list():
    cells = ["Email;Phone", "Post", "Phone;Web chat", "Email", "Email;Post"]
    frame = customers().assign(contact=cells * 120)
    options = {"features": ["contact"], "kinds": {"contact": "list"}, "penalty": "ridge"}
    app = start(frame).configure(**options).go("explain", "What if")
    (shown,) = app.set("contact", ["Post", "Web chat"]).metrics.values()
    assert app.widget("contact").value == ["Post", "Web chat"]
    model = lrcore.fit(frame, "y", **options).model
    assert shown == f"{model.score(pd.DataFrame({'contact': ['Web chat;Post']}))['p_yes'][0]:.1%}"


def test_the_report_takes_the_evaluation_that_is_there_and_leaves_it(monkeypatch):
    app = start(customers(200)).go("evaluate")
    auc = app.metrics["AUC"]
    monkeypatch.setattr("lrcore.dashboard.results.cross_validate", None)
    assert auc.encode() in app.go("predict", "Export the model").download("Report")
    assert app.go("evaluate").metrics["AUC"] == auc
