"""What is said of scored rows: their reasons, their notes, and the refusals."""

import io

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.export.scored import ScoredFile
from tests.oracle import Oracle
from tests.scoring.test_exports import scored_by_module
from tests.support import customers, file

FRAME = customers(300)


@pytest.fixture(scope="module")
def model():
    return lrcore.fit(FRAME, "y").model


def reasons_of(model, rows):
    content = ScoredFile(model, file(rows.to_csv(index=False)), reasons=True).whole()
    return (
        pd.read_csv(io.BytesIO(content), na_filter=False).filter(like="reason_").to_numpy().tolist()
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_reasons_are_the_columns_that_most_favour_the_prediction(classes):
    frame = customers(400, classes)
    oracle, rows = Oracle(frame), frame.drop(columns="y")[:40]
    chosen = oracle.probabilities(rows).to_numpy().argmax(axis=1)

    def lead(rows):
        """Of the predicted class's score over the mean of all."""
        scores = np.log(oracle.probabilities(rows).to_numpy())
        return scores[np.arange(len(rows)), chosen] - scores.mean(axis=1)

    support = {}
    for name in rows:
        is_number = name in ("age", "spend")
        usual = {frame[name].mean(): 1} if is_number else frame[name].value_counts(normalize=True)
        average = sum(share * lead(rows.assign(**{name: x})) for x, share in usual.items())
        support[name] = lead(rows) - average
    expected = [
        [name if size > 0 else "" for name, size in row.nlargest(3).items()]
        for _, row in pd.DataFrame(support).iterrows()
    ]
    found = reasons_of(lrcore.fit(frame, "y", penalty="none").model, rows)
    assert [[reason.partition("=")[0] for reason in row] for row in found] == expected


def test_a_blank_may_be_all_that_the_lasso_keeps_of_a_number():
    frame = FRAME[["spend", "y"]].assign(spend=(FRAME.index % 7.0).where(FRAME.y == "no"))
    model = lrcore.fit(frame, "y", penalty="lasso", max_weights=1).model
    assert [factor.name for factor in model.factors] == ["spend is missing"]
    rows = pd.DataFrame({"id": ["a", "b"], "spend": [np.nan, 3]})
    assert reasons_of(model, rows) == [["spend=(blank)", "", ""], ["", "", ""]]


def test_the_findings_count_rows_and_give_four_examples_across_batches(model, monkeypatch):
    monkeypatch.setattr("lrcore.tables.cells._BATCH_BYTES", 64)
    lines = [f"40,900,{plan},north" for plan in "abcdefgh"] + [",900,pro,north"] * 3
    lines += ["40,€9,pro,north", "40,€9,pro,north", "40,9e9,pro,north"]
    scored = ScoredFile(model, file("\n".join(["age,spend,plan,region", *lines])))
    scored.whole()
    assert [(each.severity, each.message) for each in scored.findings] == [
        (
            "warning",
            "In 8 rows, “plan” has a level that training never saw, scored as the column's average "
            "(such as “a”, “b”, “c” and “d”).",
        ),
        ("note", "In 3 rows, “age” has a blank, scored as missing."),
        (
            "warning",
            "In 2 rows, “spend” has a value that isn't written as in training (such as “€9 → 9”). "
            "If the file has another decimal mark or date order, say so.",
        ),
        (
            "warning",
            "In 1 row, “spend” has a value far outside the training range, so the score is an "
            "extrapolation (such as “9000000000”).",
        ),
    ]


def test_the_warning_gives_the_first_example_of_each_kind(model):
    rows = FRAME[:4].assign(age=["old", "young", "€30", None], plan=["a", "b", "pro", "pro"])
    with pytest.warns(lrcore.ScoringWarning) as caught:
        model.predict(rows)
    assert str(caught[0].message) == (
        "Some scores rest on a stand-in or a guess: “age” has an unreadable number in 2 rows (such "
        "as “old”) and a value not written as in training in 1 row (such as “€30 → 30”); “plan” "
        "has an unseen level in 2 rows (such as “a”). An unseen level scores as its column's "
        "average, or as zero under the lasso, and an unreadable value as a blank. `score` notes "
        "each row."
    )


def test_three_rows_of_nothing_but_text_are_no_numbers(model):
    rows = FRAME[:3].assign(age=["old", "young", "young"])
    assert model.score(rows[:2])["note"].tolist() == [
        "age: not a number old",
        "age: not a number young",
    ]
    message = "The model needs numbers in “age”, but here it holds text such as “old”."
    with pytest.raises(lrcore.InputError, match=message):
        model.score(rows)


def test_a_column_never_stands_in_for_another_that_differs_in_case():
    frame = FRAME.rename(columns={"spend": "Age"})
    model, rows = lrcore.fit(frame, "y").model, frame.drop(columns="Age")[:2]
    with pytest.raises(lrcore.InputError, match="needs “Age”, which this table lacks"):
        model.score(rows)
    with pytest.raises(KeyError, match="no 'Age'"):
        scored_by_module(model, rows.to_dict("records"))


def test_of_columns_that_differ_in_case_the_exact_one_is_taken_or_else_the_first(model):
    rows, expected = FRAME[:2], model.score(FRAME[:2])
    assert model.score(rows.assign(AGE=0)[["AGE", *rows]]).equals(expected)
    assert model.score(rows.rename(columns={"age": "Age"}).assign(AGE=0)).equals(expected)


def test_a_refusal_names_ten_columns_of_each_table():
    frame = pd.DataFrame(np.random.default_rng(0).random((30, 11))).add_prefix("a")
    model = lrcore.fit(frame.assign(y=frame.index % 2), "y", penalty="ridge", strength=1).model
    with pytest.raises(lrcore.InputError, match=r"“a9” and 1 more, .* “ba9” and 1 more\.$"):
        model.score(frame.add_prefix("b"))


@pytest.mark.parametrize(
    "text", ["30,900,pro,south,\n41,800,pro,north,\n", "30,900,pro,south\n" * 2]
)
def test_a_file_with_no_header_may_leave_its_last_column_for_the_target(model, text):
    assert model.score(file(text))["p_yes"][0] == pytest.approx(
        model.score(file("age,spend,plan,region\n30,900,pro,south\n"))["p_yes"][0]
    )


def test_a_summary_names_three_terms_of_a_column():
    crosses = [("age", other) for other in ("spend", "plan", "region")]
    model = lrcore.fit(FRAME, "y", crosses=crosses).model.with_threshold(0.25)
    assert repr(model) == "<Model of 'y' from 4 columns>"
    assert "from a probability of 0.25 up, with 4 columns." in model.summary()
    assert "age, age × spend, age × plan and 1 more" in model.summary()
