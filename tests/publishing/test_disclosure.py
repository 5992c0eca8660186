"""What an author is told, word for word, and how much a model-only app shows."""

import sys

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import lrcore
from lrcore.limits import MB
from lrcore.publishing import disclosure, folder
from lrcore.publishing.redaction import redact
from lrcore.publishing.showcase import HeldOut, showcase
from lrcore.tables.table import Table
from tests.figures import Chart
from tests.support import customers

QUICK = {"penalty": "ridge", "strength": 1}


def test_all_that_is_public_and_withheld_is_listed():
    frame = customers(200).assign(tags=["web;mail", "mail", "web", "shop;web"] * 50, flag=0)
    frame.loc[0, ["plan", "flag"]] = "rare", 1
    options = {"crosses": [("plan", "region")], "kinds": {"tags": "list"}}
    assert disclosure.of_model_only(redact(lrcore.fit(frame, "y", **options, **QUICK)))[1:] == [
        "The target “y”, its classes, the rows in each, and the threshold.",
        "The model's weights and their penalty, with its effects and their intervals.",
        "Of “age” and “spend”: the name, label and unit, any codes for missing, the mean, spread "
        "and percentiles, and the lowest and highest value. Each such value is some row's, but "
        "nothing says which.",
        "Of “plan”, “region” and “tags”: the name and label, any codes for missing, and 8 levels "
        "by name, with the rows in each.",
        "Of each cross, the combinations that 5 rows or more have.",
        "The held-out figures with their intervals, their curves and the counts of right and "
        "wrong predictions, with the name of any column that rows were held out by.",
        "Nothing else: no row, and neither the file's name nor its other columns.",
        "Withheld, as each would point at fewer than 5 rows: 1 level, 1 combination and 1 column. "
        "Rows with such values score as if training never saw them, which changes the scores of 1 "
        "of the 200 training rows (0.5%).",
    ]


@pytest.mark.parametrize(
    ("sheets", "named"), [(1, ""), (2, ", and the sheets “0” and “1”"), (31, "“29” and 1 more")]
)
def test_the_other_sheets_are_named(sheets, named):
    table = Table({}, pd.RangeIndex(3), sheets=[str(n) for n in range(sheets)])
    told = disclosure.with_data("a.xlsx", table)[0]
    assert f"{named or '3 rows and 0 columns'}. That includes" in told


@pytest.mark.parametrize("rare", [20, 21])
def test_a_model_is_far_from_whole_once_over_a_tenth_of_its_rows_differ(rare):
    frame = customers(200).assign(shop=[f"s{n}" if n < rare else "ab"[n % 2] for n in range(200)])
    redaction = redact(lrcore.fit(frame, "y", features=["shop", "age"], **QUICK))
    assert redaction.is_far_from_whole == (rare == 21)
    assert redaction.model.origin.columns == (
        "age",
        "unused 2",
        "unused 3",
        "unused 4",
        "y",
        "shop",
    )


def test_a_wide_model_shows_its_most_important_columns(monkeypatch):
    monkeypatch.setattr("lrcore.charts.profiles.curves", lambda *_, **__: go.Figure())
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 51))).add_prefix("x")
    fit = lrcore.fit(frame.assign(y=frame.index % 2), "y", **QUICK)
    shown = showcase(fit, redact(fit), None, "", "")
    (effects,) = shown.effects.values()
    assert (len(shown.columns), list(shown.profiles)) == (51, shown.columns[:50])
    assert len(effects.sentences) == 6
    assert len(Chart(effects.ratios).layout["yaxis"]["tickvals"]) == 25
    assert "template" not in shown.importance["layout"]


@pytest.mark.parametrize(("classes", "title"), [(2, " at a threshold of 0.5"), (3, "")])
def test_the_counts_of_right_and_wrong_name_any_threshold(classes, title):
    held_out = HeldOut.of(lrcore.evaluate(customers(90, classes), "y", folds=2, **QUICK))
    assert list(held_out.charts)[-1] == f"Right and wrong{title}"


def test_a_file_may_be_as_large_as_github_allows(monkeypatch):
    monkeypatch.setattr(folder, "_read", lambda *_: {})
    readme = folder.with_data(bytes(100 * MB), ["One", "Two"])["README.md"].decode()
    assert "```text\n- One\n- Two\n```" in readme
    assert "Choose Python {}.{} in".format(*sys.version_info) in readme
    with pytest.raises(
        lrcore.InputError, match="file of 100 MB, and GitHub takes none over 100 MB"
    ):
        folder.with_data(bytes(100 * MB + 1), [])


@pytest.mark.parametrize("rows", [4, 5])
def test_a_level_or_an_option_is_compared_once_five_rows_have_it(rows):
    few = np.arange(200) < rows
    frame = customers(200).assign(
        shop=np.where(few, "kiosk", "mall"), tags=np.where(few, "web;fax", ["web", "mail"] * 100)
    )
    options = {"kinds": {"tags": "list"}, "reference": {"shop": "kiosk"}}
    fit = lrcore.fit(frame, "y", features=["shop", "tags"], **options, **QUICK)
    (effects,) = showcase(fit, redact(fit), None, "", "").effects.values()
    drawn = str(effects.ratios)
    assert ("kiosk" in drawn, "mall" in drawn, "fax" in drawn) == (rows == 5,) * 3
    assert any("kiosk" in sentence for sentence in effects.sentences) == (rows == 5)


def test_a_model_with_nothing_left_to_compare_has_no_ratios():
    frame = customers(200).assign(shop=["kiosk", *["mall"] * 199])
    fit = lrcore.fit(frame, "y", features=["shop"], **QUICK)
    (effects,) = showcase(fit, redact(fit), None, "", "").effects.values()
    assert (effects.sentences, effects.ratios) == ([], None)


def test_a_crossed_column_is_drawn_by_its_first_partner():
    fit = lrcore.fit(customers(), "y", crosses=[("age", "plan"), ("age", "region")], **QUICK)
    drawn = str(showcase(fit, redact(fit), None, "", "").profiles["age"])
    assert ("basic" in drawn, "south" in drawn) == (True, False)
