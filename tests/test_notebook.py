"""Results as a notebook shows them, and the tables of other libraries."""

import datetime
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from bs4 import BeautifulSoup
from sklearn.metrics import confusion_matrix

import lrcore
from tests.support import by_term, customers


@pytest.fixture(scope="module")
def fit():
    return lrcore.fit(customers(), "y")


@pytest.fixture(scope="module")
def evaluation():
    return lrcore.evaluate(customers(), "y")


def shown(result):
    page = BeautifulSoup(result._repr_html_(), "html.parser")
    header, *rows = ([cell.text for cell in row(["th", "td"])] for row in page("tr"))
    return pd.DataFrame(rows, columns=header).set_index(header[0])


def test_a_fit_shows_its_estimates_without_the_reference_levels(fit):
    heading, table, notes = fit.summary().split("\n\n")
    assert heading == "Log-odds of “y = yes” against “no”, from 600 rows, with penalty none."
    assert notes.startswith("Converged")
    assert str(fit) == fit.summary()
    assert repr(fit) == "<Fit of 'y' on 600 rows: converged, penalty none>"
    for cells in (pd.read_fwf(io.StringIO(table), index_col=0), shown(fit).astype(float)):
        assert len(cells) == 6
        for column in ("estimate", "std_error", "ci_low", "ci_high", "p_value"):
            np.testing.assert_allclose(cells[column], by_term(fit, column)[cells.index], rtol=1e-3)


def test_a_large_fit_shows_a_short_table_and_no_reference_class():
    fit = lrcore.fit(customers(900, 3).assign(shop=[f"s{n % 30}" for n in range(900)]), "y")
    reference = fit.model.classes[fit.model.target.reference]
    assert len(shown(fit)) == 30
    assert reference not in shown(fit).index
    assert "These are the first 30 of 70 rows." in fit.summary()


def test_a_model_an_evaluation_and_suggestions(fit, evaluation):
    model = fit.model.with_threshold(0.3)
    assert "“y = yes” from a probability of 0.3 up, with 4 columns" in model.summary()
    assert shown(model)["kind"].to_dict() == dict(model.kinds)
    np.testing.assert_allclose(shown(evaluation).astype(float), evaluation.metrics, rtol=1e-3)
    assert repr(evaluation) == evaluation.summary()
    frame = pd.DataFrame(np.random.default_rng(0).choice(["u", "v"], (200, 2)), columns=[*"ab"])
    found = lrcore.suggest(frame.assign(y=(frame.a == frame.b) ^ (frame.index % 7 == 0)), "y")
    assert float(shown(found)["gain"]["a × b"]) == pytest.approx(found.items[0].gain, rel=1e-3)
    assert repr(found).startswith("1 suggestion")


def test_users_text_stays_text():
    frame = customers().replace({"pro": "<img src=x>", "yes": "<b>\x1b"})
    fit = lrcore.fit(frame, "y", iterations=1)
    assert not BeautifulSoup(fit._repr_html_(), "html.parser")(["img", "b"])
    assert "plan=<img src=x>" in shown(fit).index
    assert "\x1b" not in fit.summary()


def test_a_fits_charts(fit):
    odds = fit.charts.odds_ratios()
    ratios = dict(zip(odds.layout.yaxis.ticktext, odds.data[1].x, strict=True))
    assert ratios["plan: pro vs basic"] == pytest.approx(np.exp(by_term(fit)["plan=pro"]))
    margins = fit.charts.margins()
    points = dict(zip(margins.layout.yaxis.ticktext, margins.data[-1].x, strict=True))
    pro, basic = (
        fit.model.predict_proba(customers().assign(plan=each)) for each in ("pro", "basic")
    )
    assert points["plan: pro vs basic"] == pytest.approx(100 * (pro - basic)["yes"].mean())
    assert fit.charts.importance().layout.yaxis.ticktext[0] == "age"
    np.testing.assert_allclose(fit.charts.training().data[0].y, fit.history["loss"])
    assert "region = south" in {each.name for each in fit.charts.effect("age", by="region").data}
    assert fit.charts.decision("age", "spend").layout.yaxis.title.text == "spend"
    with pytest.raises(lrcore.InputError, match="doesn't use “height”"):
        fit.charts.effect("height")
    with pytest.raises(lrcore.InputError, match="set against “no”"):
        fit.charts.odds_ratios("no")


def test_an_evaluations_charts(evaluation):
    charts = evaluation.with_threshold(0.3).charts
    roc = charts.roc().data[0]
    auc = evaluation.metrics.loc["auc", "value"]
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(auc, abs=0.005)
    counts = confusion_matrix(customers()["y"] == "yes", evaluation.probabilities["yes"] >= 0.3)
    assert list(charts.confusion().data[1].text) == [str(each) for each in counts.flat]
    cost = (2 * counts[0, 1] + 5 * counts[1, 0]) / 600
    assert charts.costs(2, 5).data[1].y[0] == pytest.approx(cost)
    figures = charts.precision_recall(), charts.calibration(), charts.gains(), charts.loss()
    assert len({figure.layout.xaxis.title.text for figure in figures}) == 4
    with pytest.raises(lrcore.InputError, match="two classes"):
        lrcore.evaluate(customers(100, 3), "y").charts.costs()


@pytest.mark.parametrize(
    "convert",
    [
        pa.table,
        pl.DataFrame,
        lambda frame: pl.DataFrame(frame).with_columns(pl.col("plan").cast(pl.Categorical)),
        lambda frame: pa.table(frame).to_reader(100),
    ],
)
def test_a_table_with_arrows_interface_is_read_as_its_dataframe_is(convert):
    frame = customers().assign(
        visits=pd.array(np.arange(600) % 17, "Int64"),
        paid=pd.array(np.arange(600) % 3 == 0, "boolean"),
        joined=[datetime.date(2024, 1, 1) + datetime.timedelta(n % 99) for n in range(600)],
    )
    frame.loc[::9, ["age", "plan", "visits", "paid"]] = None
    ours, theirs = (
        lrcore.fit(each, "y", kinds={"joined": "days"}) for each in (convert(frame), frame)
    )
    pd.testing.assert_series_equal(by_term(ours), by_term(theirs), check_like=True)
    pd.testing.assert_frame_equal(ours.model.score(convert(frame)), theirs.model.score(frame))


def test_a_single_column_is_refused():
    with pytest.raises(lrcore.InputError, match="table of columns"):
        lrcore.read_table(pl.Series([1, 2]))
