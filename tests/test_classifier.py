"""The scikit-learn estimator."""

import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import lrcore
from lrcore import Classifier, parallel
from lrcore.settings import Settings
from tests.support import customers


def split(frame):
    return frame.drop(columns="y"), frame["y"]


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast", "ignore:Skipping check")
def test_scikit_learns_own_checks():
    check_estimator(Classifier())
    check_dataframe_column_names_consistency("Classifier", Classifier())


def test_it_has_every_option_but_those_that_make_the_labels():
    options = Settings.model_fields.keys() - {"target", "cut", "trials"}
    assert Classifier().get_params().keys() == options


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame])
def test_text_and_blanks_give_the_librarys_model(convert):
    frame = customers(400, 3)
    frame.loc[::7, ["age", "plan"]] = None
    rows, y = split(frame)
    estimator = Classifier(crosses=[("plan", "region")]).fit(convert(rows), y)
    expected = lrcore.fit(frame, "y", crosses=[("plan", "region")]).model.predict_proba(frame)
    np.testing.assert_allclose(estimator.predict_proba(convert(rows)), expected)
    assert list(estimator.feature_names_in_) == list(rows)


@pytest.mark.parametrize(
    "labels",
    [
        (-1, 1),
        (True, False),
        ("yes", "zero"),
        ("NA", "EU"),
        ("Yes", "yes"),
        ("", " "),
        ("1", "1.0"),
    ],
)
def test_the_callers_own_labels_come_back(labels):
    rows, y = split(customers(200))
    mine = np.where(y == "yes", *labels)
    plain, estimator = Classifier().fit(rows, y), Classifier().fit(rows, mine)
    predicted = estimator.predict(rows)
    assert predicted.dtype == mine.dtype
    assert (predicted == np.where(plain.predict(rows) == "yes", *labels)).all()
    assert estimator.fit_.rows_used == 200
    signs = [np.sign(each.fit_.coefficients["estimate"][1]) for each in (plain, estimator)]
    assert (signs[0] == signs[1]) == (labels[0] > labels[1])


@pytest.mark.parametrize("weights", [None, np.arange(300) % 4])
def test_an_arrays_numbers_are_taken_as_they_are(weights):
    rows, y = split(customers(300))
    coded = np.where(np.arange(300) % 10, rows["age"].round(), 999)
    array = np.column_stack([np.arange(300) + 1, coded, rows["spend"]])
    ours = Classifier(penalty="none").fit(array, y, weights)
    theirs = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(
        array, y, weights
    )
    np.testing.assert_allclose(ours.predict_proba(array), theirs.predict_proba(array), atol=1e-7)


@pytest.mark.parametrize(("classes", "positive"), [(2, None), (2, "no"), (3, None)])
def test_the_decision_function_is_scikit_learns(classes, positive):
    rows, y = split(customers(300, classes)[["age", "spend", "y"]])
    ours = Classifier(penalty="none", positive=positive).fit(rows, y)
    theirs = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(rows, y)
    expected = theirs.decision_function(rows) if classes == 2 else theirs.predict_log_proba(rows)
    np.testing.assert_allclose(ours.decision_function(rows), expected, atol=1e-6)
    assert np.isfinite(ours.decision_function(rows * 1e9)).all()


def test_a_class_whose_rows_are_all_left_out_has_no_probability():
    rows, y = split(customers(200, 3))
    probabilities = Classifier().fit(rows, y, 1 * (y != "class 1")).predict_proba(rows)
    assert (probabilities[:, 1] == 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_lists_keep_their_numbers_and_a_reference_class_is_heeded():
    rows, y = split(customers(100).assign(age=range(100)))  # as text, they would be row numbers
    estimator = Classifier(reference={"y": "yes"}).fit(rows.to_numpy().tolist(), y)
    assert list(estimator.model_.kinds.values()) == ["number", "number", "category", "category"]
    assert estimator.model_.classes == ("yes", "no")
    assert estimator.predict_proba(rows.to_numpy()).flags.writeable


def test_fractional_weights_are_case_weights():
    rows, y = split(customers(300))
    numbers, weights = rows[["age", "spend"]], np.random.default_rng(0).gamma(2, 0.3, 300)
    weights[:2] = 0, 1
    ours = Classifier(penalty="none").fit(numbers, y, weights)
    theirs = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    expected = theirs.fit(numbers, y, weights).predict_proba(numbers)
    np.testing.assert_allclose(ours.predict_proba(numbers), expected, atol=1e-7)
    assert not ours.fit_.settings.has_likelihood


def test_columns_with_the_names_that_it_adds():
    rows, y = split(customers(200))
    clashing = rows.set_axis(["y", "sample_weight", "plan", "region"], axis=1)
    ours, plain = (Classifier().fit(each, y, np.arange(200) % 3) for each in (clashing, rows))
    np.testing.assert_allclose(ours.predict_proba(clashing), plain.predict_proba(rows))
    assert list(clashing) == ["y", "sample_weight", "plan", "region"]


def test_a_pickle_scores_alike_and_holds_no_rows():
    rows, y = split(customers(5000))
    estimator = Classifier().fit(rows, y)
    expected = estimator.predict_proba(rows)
    assert len(content := pickle.dumps(estimator)) < 20_000
    assert (pickle.loads(content).predict_proba(rows) == expected).all()
    assert estimator.fit_.rows_used == 5000


def test_what_goes_wrong_is_said():
    rows, y = split(customers(100))
    with pytest.warns(ConvergenceWarning, match="after 1 iteration") as caught:
        Classifier(iterations=1).fit(rows, y)
    assert caught[0].filename == __file__
    with pytest.raises(lrcore.InputError, match="takes the place of counts"):
        Classifier(counts="n").fit(rows.assign(n=2), y, np.ones(100))
    with pytest.raises(lrcore.InputError, match="0 or more"):
        Classifier().fit(rows, y, -np.ones(100))


@pytest.mark.journey
def test_a_search_in_two_processes_shares_the_cores():
    pipeline = make_pipeline(FunctionTransformer(), Classifier(penalty="ridge"))
    grid = {"classifier__strength": [1e6, 1.0]}
    search = GridSearchCV(pipeline, grid, n_jobs=2, scoring="neg_log_loss", error_score="raise")
    assert search.fit(*split(customers())).best_params_ == {"classifier__strength": 1.0}
    threads = joblib.Parallel(2)(joblib.delayed(parallel.thread_count)() for _ in range(2))
    assert max(threads) <= max(1, joblib.cpu_count() // 2)


def test_an_absent_scikit_learn_is_named_and_other_names_are_absent_as_usual(monkeypatch):
    monkeypatch.setitem(sys.modules, "lrcore.classifier", None)
    with pytest.raises(ImportError, match="pip install -U scikit-learn"):
        _ = lrcore.Classifier
    assert not any(hasattr(lrcore, name) for name in ("Booster", "Regressor"))


@pytest.mark.journey
def test_without_scikit_learn_only_the_classifier_is_missing():
    code = "import sys; sys.modules['sklearn'] = None; import lrcore; lrcore.Classifier"
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert error.endswith("needs scikit-learn 1.6 or later: pip install -U scikit-learn\n")
