"""Public files with their quirks, read where they lie: `make test-shared`."""

import json

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

import lrcore
from lrcore.export.scored import ScoredFile
from lrcore.tables import cells, sniffing
from lrcore.tables.layout import Layout
from tests.support import SHARED, by_term, check_against_r, found

pytestmark = pytest.mark.shared

REAL = SHARED / "real"
FILES = {  # target, rows, and the columns that are left out
    "adult.data": ("column 15", 32561, []),
    "adult.test": ("column 15", 16281, []),
    "agaricus-lepiota.data": ("column 1", 8124, ["column 17"]),
    "amazon_access_train.csv": ("ACTION", 32769, []),
    "avazu_sample.csv": ("click", 100, ["id", "hour", "device_ip", "device_model"]),
    "bank.csv": ("y", 4521, []),
    "breast-cancer-wisconsin.data": ("column 11", 699, ["column 1"]),
    "car.data": ("column 7", 1728, []),
    "criteo_sample.csv": ("label", 200, None),
    "Default.csv": ("default", 10000, []),
    "endometrial.csv": ("HG", 79, []),
    "hsbdemo.csv": ("prog", 200, ["id"]),
    "iris.data": ("column 5", 150, []),
    "nursery.data": ("column 9", 12960, []),
    "penguins.csv": ("species", 344, []),
    "penguins_raw.csv": ("Species", 344, ["Region", "Stage", "Individual ID", "Date Egg"]),
    "SAheart.csv": ("chd", 462, ["row.names"]),
    "sex2.csv": ("case", 239, []),
    "Telco-Customer-Churn.csv": ("Churn", 7043, ["customerID"]),
    "titanic_train.csv": ("Survived", 891, ["PassengerId", "Name", "Ticket", "Cabin"]),
    "titanic_test.csv": ("Sex", 418, ["PassengerId", "Name", "Ticket", "Cabin"]),
    "UCBAdmissions.csv": ("Admit", 24, []),
    "ucla_binary.csv": ("admit", 400, []),
    "winequality-red.csv": ("quality", 1599, []),
    "winequality-white.csv": ("quality", 4898, []),
}


def fit(name):
    return lrcore.fit(REAL / name, FILES[name][0])


def test_every_file_is_listed():
    assert {path.name for path in REAL.iterdir()} == set(FILES)


@pytest.mark.parametrize("name", FILES)
def test_defaults(name):
    _, rows, left_out = FILES[name]
    result = fit(name)
    assert (result.stop, result.rows_used) == ("converged", rows)
    assert left_out is None or [each.columns[0] for each in found(result, "left-out")] == left_out
    assert np.isfinite(result.model.predict_proba(REAL / name)).all(axis=None)


@pytest.mark.parametrize(
    "path", sorted((SHARED / "reference").glob("*.json")), ids=lambda path: path.stem
)
def test_rs_answers(path):
    check_against_r(json.loads(path.read_text()), SHARED)


def test_integers_that_are_codes():
    assert lrcore.evaluate(REAL / "amazon_access_train.csv", "ACTION").metrics["value"]["auc"] > 0.8
    assert (
        fit("adult.data").model.kinds["column 11"]
        == fit("bank.csv").model.kinds["balance"]
        == "number"
    )
    assert {fit("criteo_sample.csv").model.kinds[f"C{n}"] for n in (1, 5, 9)} == {"category"}


def test_telco_names_its_repeats_and_its_blanks():
    result = fit("Telco-Customer-Churn.csv")
    assert found(result, "redundant")[0].message.count("=No internet service") == 6
    assert "“TotalCharges is missing” (11 rows)" in found(result, "separation")[0].message
    assert by_term(result, "p_value")[["tenure", "TotalCharges", "Contract=Two year"]].max() < 1e-5


def test_adult_names_its_five_levels():
    result = fit("adult.data")
    for level in ("Preschool", "Without-pay", "Never-worked", "Holand", "Outlying"):
        assert level in found(result, "separation")[0].message
    assert by_term(result, "p_value").notna().sum() > 85


def test_other_causes_are_named_and_a_clean_table_raises_no_alarm():
    assert found(fit("agaricus-lepiota.data"), "separation")[0].columns[0] == "column 6"
    assert found(fit("endometrial.csv"), "separation")[0].columns == ("NV",)
    assert fit("ucla_binary.csv").findings == []


@pytest.mark.parametrize(
    ("training", "name"), [("titanic_train.csv", "titanic_test.csv"), ("adult.data", "adult.test")]
)
def test_test_files_score_in_full(training, name):
    with (REAL / name).open("rb") as stream:
        scored = ScoredFile(fit(training).model, stream)
        assert b"".join(scored.csv()).count(b"\n") - 1 == scored.rows == FILES[name][1]


def test_adults_own_test_file():
    result = lrcore.evaluate(REAL / "adult.data", "column 15", test=REAL / "adult.test")
    assert result.metrics["value"]["accuracy"] == pytest.approx(0.853, abs=0.002)


@pytest.mark.parametrize(
    ("name", "goal"),
    [
        ("adult.data", 0.283),
        ("bank.csv", 0.240),
        ("Telco-Customer-Churn.csv", 0.423),
        ("car.data", 0.030),
        ("amazon_access_train.csv", 0.160),
    ],
)
def test_suggestions_reach_their_held_out_loss(name, goal):
    frame, target = lrcore.read_table(REAL / name).frame, FILES[name][0]
    training, test = frame[frame.index % 5 > 0], frame[frame.index % 5 == 0]
    suggested = lrcore.suggest(training, target)
    result = lrcore.evaluate(training, target, test=test, **suggested.options)
    print(name, result.metrics["value"]["log_loss"])
    assert result.metrics["value"]["log_loss"] <= goal


@pytest.mark.parametrize(
    "answer", sorted(SHARED.glob("csv-format/*/json/*.json")), ids=lambda path: path.stem
)
def test_valid_csv_is_split_into_the_expected_cells(answer):
    (path,) = answer.parents[1].glob(f"csv*/{answer.stem}.csv")
    content, expected = (
        pa.BufferReader(path.read_bytes()),
        json.loads(answer.read_text(encoding="utf-8")),
    )
    encoding = sniffing.detect_encoding(content)
    head = sniffing.head_text(content, encoding)
    delimiter = sniffing.detect_delimiter(head)
    first = sniffing.head_records(head, delimiter)[0]
    width = max(1, len(first.cells))
    content.seek(0)
    batches = cells.split(
        content, encoding, delimiter, Layout(None, first, first, {}, width, width)
    )
    rows = [batch.row(place) for batch in batches for place in range(len(batch.lines))]
    if not expected or isinstance(expected[0], dict):
        rows = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    assert rows == expected


def test_firths_profile_intervals_are_those_of_logistf():
    case = json.loads((SHARED / "inference.json").read_text())["sex2_firth_profile"]
    expected = pd.DataFrame(case["expect"]["coefficients"]).set_index("term")
    ours = lrcore.fit(SHARED / case["file"], case["target"], **case["options"]).coefficients
    np.testing.assert_allclose(ours.set_index("term")[expected.columns], expected, rtol=1e-6)


@pytest.mark.parametrize("name", ["ucla_binary.csv", "SAheart.csv", "Default.csv", "hsbdemo.csv"])
def test_textbook_tables_keep_plain_maximum_likelihood(name):
    options = {"features": ["ses", "write"]} if name == "hsbdemo.csv" else {}
    result = lrcore.fit(REAL / name, FILES[name][0], **options)
    assert result.penalty == "none"
    assert result.coefficients["ci_low"].count() == result.coefficients["std_error"].count()


@pytest.mark.parametrize("name", ["titanic_train.csv", "car.data", "breast-cancer-wisconsin.data"])
def test_equal_rows_in_public_tables_are_natural(name):
    assert not found(lrcore.evaluate(REAL / name, FILES[name][0]), "repeated-rows")


@pytest.mark.parametrize(
    "name", ["Telco-Customer-Churn.csv", "titanic_train.csv", "bank.csv", "amazon_access_train.csv"]
)
def test_sql_on_a_file_as_duckdb_loads_it(name):
    """It makes booleans of Telco's Yes and No."""
    model = fit(name).model
    weights = model.weights_table()
    with duckdb.connect() as database:
        database.register("weights", weights)
        load = "CREATE TABLE t AS SELECT row_number() OVER () AS line, * FROM read_csv(?)"
        database.execute(load, [str(REAL / name)])
        found = database.execute(f"{model.to_sql('t', 'duckdb', 'weights')} ORDER BY line").df()
    expected = model.score(REAL / name).drop(columns="note")
    pd.testing.assert_frame_equal(
        found[expected.columns], expected, check_dtype=False, atol=1e-9, rtol=0
    )


@pytest.mark.parametrize("name", ["saheart_lasso", "saheart_elastic_net"])
def test_the_lasso_is_glmnets(name):
    case = json.loads((SHARED / "inference.json").read_text())[name]
    expected = pd.DataFrame(case["expect"]["coefficients"])
    ours = lrcore.fit(SHARED / case["file"], case["target"], **case["options"]).coefficients
    assert list(ours["term"]) == list(expected["term"])
    np.testing.assert_allclose(ours["weight"], expected["weight"], rtol=1e-5, atol=0)


def test_a_thousand_weights_predict_amazon():
    frame = pd.read_csv(REAL / "amazon_access_train.csv")
    training, held = train_test_split(frame, test_size=0.25, random_state=0, stratify=frame.ACTION)
    fit = lrcore.fit(training, "ACTION", penalty="lasso", max_weights=1_000)
    assert np.count_nonzero(fit.coefficients["weight"][1:]) <= 1_000
    assert roc_auc_score(held.ACTION, fit.model.score(held)["p_1"]) >= 0.855
