import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf
from scipy.special import logit

import lrcore
from lrcore.analysis import explanation, summaries
from lrcore.analysis.probing import Probe
from lrcore.features.vocabulary import Vocabulary
from tests.support import SAMPLES, customers

FRAME = customers(2000)


@pytest.fixture(scope="module")
def probe():
    return Probe(lrcore.fit(FRAME, "y", crosses=[("age", "plan")]))


@pytest.fixture(scope="module")
def theirs():
    frame = FRAME.assign(y=(FRAME.y == "yes") * 1)
    return smf.logit("y ~ age * plan + spend + region", frame).fit(disp=0)


def test_a_numbers_sentence_is_in_the_users_units(probe, theirs):
    ratio, low, high = np.exp(
        100 * np.array([theirs.params["spend"], *theirs.conf_int().loc["spend"]])
    )
    assert explanation.effect(probe, "spend", "yes").sentence == (
        f"Each extra 100 of “spend” multiplies the odds of “y = yes” by {ratio:.2f} "
        f"({low:.2f} to {high:.2f})."
    )


def test_a_crossed_columns_sentence_says_where_it_holds(probe, theirs):
    effect, age = explanation.effect(probe, "plan", "yes"), probe.quantiles("age", [0.1])[0]
    ratio = np.exp(theirs.params["plan[T.pro]"] + age * theirs.params["age:plan[T.pro]"])
    assert re.search(rf"by {ratio:.2f} \([^)]*\) where “age = {age:g}”", effect.sentence)
    slope = np.exp(10 * theirs.params["age"])
    assert re.search(
        rf"by {slope:.2f} .* where “plan = basic”, and by .* where “plan = p",
        explanation.effect(probe, "age", "yes").sentence,
    )


def test_the_curves_and_their_band_are_the_real_models(probe, theirs):
    axes = [probe.axis("age"), probe.axis("plan")]
    rows = pd.DataFrame(probe.typical | {"age": axes[0].values, "plan": "plus"})
    linear = theirs.get_prediction(rows, which="linear")
    np.testing.assert_allclose(logit(probe.surface(axes)[1, 1]), linear.predicted, atol=1e-7)
    np.testing.assert_allclose(logit(probe.band(axes)[:, 1, 1]).T, linear.conf_int(), atol=1e-6)
    assert (
        probe.observed(axes)[1].sum(axis=(0, 2)).tolist()
        == FRAME.plan.value_counts().sort_index().tolist()
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_the_shares_add_up_to_the_prediction(classes):
    fit = lrcore.fit(customers(classes=classes), "y", crosses=[("plan", "region")], binned=["age"])
    row, reference = (
        {"age": 71.0, "spend": 10.0, "plan": "pro", "region": "south"},
        fit.model.classes[fit.contrasts.reference_class],
    )
    label = next(each for each in fit.model.classes if each != reference)
    breakdown, shares = (
        explanation.break_down(Probe(fit), row, label),
        fit.model.predict_proba(pd.DataFrame([row])),
    )
    assert breakdown.base + breakdown.shares.sum() == pytest.approx(
        np.log(shares[label] / shares[reference])[0]
    )


def test_a_column_with_no_effect_is_least_important(probe):
    assert list(explanation.importance(probe).index[[0, -1]]) == ["age", "region"]


def test_the_five_row_sample_shows_its_whole_grid():
    fit = lrcore.fit(SAMPLES / "gender_interest.csv", "y", features=[], crosses=[("性别", "兴趣")])
    matrix, width = summaries.encoded_rows(fit.trained.problem.encoder, fit.selection.cases, 100)
    assert (matrix.shape, width, (matrix.sum() == 0).sum()) == ((5, 8), 8, 3)
    assert matrix.idxmax(axis=1)[0] == "性别=男 × 兴趣=体育"


def test_a_cross_table_counts_as_pandas_does(probe):
    selection = probe.fit.selection
    table = summaries.cross_table(
        Vocabulary(selection.cases, selection.settings), ("plan", "region")
    )
    np.testing.assert_array_equal(
        table.cases.ravel(), FRAME.groupby(["y", "plan", "region"]).size()
    )


def test_a_tiny_effect_still_shows_its_direction():
    cells = pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "n": [1e7, 1e7, 1e7, 1.003e7]})
    fit = lrcore.fit(cells, "y", counts="n")
    assert "by 1.0030 (1.0018 to 1.0042)" in explanation.effect(Probe(fit), "x", "1").sentence


def test_a_summary_counts_ids_as_typed_and_levels_as_merged():
    ids = [*(f"user{n}" for n in range(40)), "Bob", "BOB", "", " "]
    table = lrcore.read_table(pd.DataFrame({"id": ids, "won": ["yes", "YES", "no", ""] * 11}))
    counted = [summaries.summarise_column(table, name, "category") for name in table.columns]
    assert [(each.distinct, each.blanks) for each in counted] == [(42, 2), (2, 11)]


def test_a_level_too_rare_for_the_ranking_still_gets_its_sentence():
    cells = pd.DataFrame({"g": list("aabb"), "y": [0, 1, 0, 1], "n": [1e7, 1e7, 20, 1]})
    probe = Probe(lrcore.fit(cells, "y", counts="n"))
    (effect,) = explanation.main_effects(probe, explanation.importance(probe), "1", 5)
    assert "by 0.05 (" in effect.sentence


def test_a_variables_label_names_it_unless_it_is_long_or_shared(tmp_path):
    frame = FRAME[["age", "plan", "y"]].assign(a=FRAME["age"] ** 2, b=FRAME["age"] ** 0.5)
    labels = {"age": "Age, years", "plan": "p" * 41, "a": "Twin", "b": "Twin"}
    pyreadstat.write_sav(frame, tmp_path / "survey.sav", column_labels=labels)
    probe = Probe(lrcore.fit(tmp_path / "survey.sav", "y"))
    assert [probe.axis(name).name for name in labels] == ["Age, years", "plan", "a", "b"]
    label = probe.fit.model.classes[1]
    assert (
        "Each extra 10 years of “Age” multiplies"
        in explanation.effect(probe, "age", label).sentence
    )
