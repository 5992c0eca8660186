"""A column of lists is an indicator for each option, from the fit to every export."""

import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import lrcore
from lrcore.analysis import explanation
from lrcore.analysis.probing import Probe
from tests.scoring.test_exports import check, numbered, scored_by_module, scored_by_sql
from tests.support import by_term, customers, found, read

pytestmark = pytest.mark.filterwarnings("ignore::lrcore.ScoringWarning")

OPTIONS = ["Chat", "Chat bot", "O'Brien's 100%", "Téléphone"]


def survey(options=OPTIONS, separator=";", classes=2):
    """The table, and its twin with a 0/1 column for each option."""
    rows = customers(500, classes).drop(columns=["spend", "plan"])
    random = np.random.default_rng(1)
    ticks = random.random((len(rows), len(options))) < 0.35
    ticks[:, 1] = random.random(len(rows)) < np.where(rows.y == rows.y.max(), 0.7, 0.2)
    cells = [separator.join(np.array(options)[row]) for row in ticks]
    return rows.assign(how=cells), rows.join(pd.DataFrame(ticks * 1.0, columns=options))


@pytest.mark.parametrize(
    ("options", "separator"), [(OPTIONS, ";"), (OPTIONS, ", "), (OPTIONS, "|"), (list("1234"), ",")]
)
def test_each_option_has_the_slope_of_its_indicator(options, separator):
    rows, twin = survey(options, separator)
    fit = lrcore.fit(read(rows.to_csv(index=False)), "y", features=["age", "how"], penalty="none")
    theirs = sm.Logit(twin.y == "yes", sm.add_constant(twin[["age", *options]])).fit(disp=0)
    terms = [f"how has {option}" for option in options]
    np.testing.assert_allclose(by_term(fit)[terms], theirs.params[options], rtol=1e-6)
    np.testing.assert_allclose(by_term(fit, "std_error")[terms], theirs.bse[options], rtol=1e-6)
    assert found(fit, "decimal-mark") == []


@pytest.mark.parametrize("partner", ["age", "region"])
def test_a_cross_is_one_for_each_option(partner):
    rows, twin = survey(classes=3)
    ours = lrcore.fit(rows, "y", crosses=[("how", partner)], penalty="none")
    theirs = lrcore.fit(twin, "y", crosses=[(each, partner) for each in OPTIONS], penalty="none")
    np.testing.assert_allclose(
        ours.model.predict_proba(rows), theirs.model.predict_proba(twin), atol=1e-6
    )
    estimates = (np.sort(fit.coefficients["estimate"]) for fit in (ours, theirs))
    np.testing.assert_allclose(*estimates, atol=1e-5)


def test_every_form_of_the_model_scores_alike(engine):
    model = lrcore.fit(survey()[0], "y", crosses=[("how", "region")]).model
    cells = [
        "Chat bot",
        " Téléphone ; Chat;",
        "Chat;Téléphone",
        "Chat;Fax",
        "Chat",
        None,
        "None",
        OPTIONS[2],
    ]
    rows = pd.DataFrame({"age": 40.0, "region": "north", "how": cells})
    expected = model.score(rows)
    shares = expected["p_yes"]
    assert (shares[1], shares[3], shares[5]) == (shares[2], shares[4], shares[6])
    assert shares.nunique() == 5
    assert expected["note"].tolist() == ["", "", "", "how: unseen option Fax", "", "", "", ""]
    check(lrcore.load(io.BytesIO(model.to_json().encode())).score(rows), expected)
    check(scored_by_module(model, rows.to_dict("records")), expected)
    check(scored_by_sql(engine, model, numbered(rows)), expected)


def test_single_codes_may_be_stored_as_numbers(engine):
    model = lrcore.fit(survey(list("1234"), ",")[0], "y", features=["how"]).model
    expected = model.score(pd.DataFrame({"how": ["2", "4", ""]}))
    stored = pd.DataFrame({"how": [2, 4, np.nan]})
    check(model.score(stored), expected)
    check(scored_by_sql(engine, model, numbered(stored)), expected)


def test_spellings_merges_and_rare_options():
    rows, _ = survey()
    rows.loc[:3, "how"] = ["CHAT;Fax", "Pigeon;Chat", "Tel;Chat", "Tel"]
    fit = lrcore.fit(rows, "y", merge={"how": {"Tel": "Téléphone"}}, min_count=5)
    assert [option.option for option in fit.model.options["how"]] == [*OPTIONS, "(other)"]
    cells = pd.DataFrame(
        {"age": 40, "region": "north", "how": ["Tel;CHAT;Fax", "Chat;Téléphone;Pigeon"]}
    )
    assert fit.model.predict_proba(cells)["yes"].nunique() == 1


def test_a_lone_rare_option_has_none_to_be_pooled_with():
    rows, _ = survey()
    rows.loc[0, "how"] = "Chat;Fax"
    options = lrcore.fit(rows, "y", min_count=5).model.options["how"]
    assert sorted(option.option for option in options) == sorted([*OPTIONS, "Fax"])


def test_the_sentence_is_about_the_option_that_matters_most():
    fit = lrcore.fit(survey()[0], "y", penalty="none")
    effect = explanation.effect(Probe(fit), "how", "yes")
    assert effect.sentence.startswith("“Chat bot” in “how” multiplies")
    assert f"by {np.exp(by_term(fit)['how has Chat bot']):.2f}" in effect.sentence


def test_evaluating_and_searching():
    rows, twin = survey()
    ours, theirs = (lrcore.evaluate(each, "y", penalty="none").metrics for each in (rows, twin))
    np.testing.assert_allclose(ours["value"], theirs["value"], atol=1e-6)
    assert all("how" not in pair for pair in lrcore.suggest(rows, "y").crosses)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reference": {"how": "Chat"}}, "no reference level"),
        ({"merge": {"how": {"Chat;Chat bot": "Chat"}}}, "Merge single options"),
        ({"kinds": {"age": "list"}}, "different options, and the limit is 100"),
    ],
)
def test_what_makes_no_sense_is_refused(options, cause):
    with pytest.raises(lrcore.InputError, match=cause):
        lrcore.fit(survey()[0], "y", **options)


@pytest.mark.parametrize(
    "cells",
    [
        "Paris, France|Lyon, France|Nice, France|Bonn, Germany|Köln, Germany|Monaco",
        "1|1,5|2|2,5|3|3,5|4|4,5|5",
        "1|1,3|1,7|2|2,3|2,7|3",
        "200|500|800|1,200|1,500|1,800|2,200|2,500",
        "1,2%|1,3%|2,3%|1,4%|2%|3%|4%",
    ],
)
def test_other_commas_make_no_list(cells):
    assert not lrcore.read_table(pd.DataFrame({"x": cells.split("|") * 9}))["x"].guess.are_lists
