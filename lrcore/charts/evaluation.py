"""Charts of held-out predictions. Of more than two classes, each is set against the rest."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from lrcore.analysis.curves import THRESHOLDS, Curves
from lrcore.arrays import Floats
from lrcore.charts import theme
from lrcore.charts.theme import Trace, plain, share_axis
from lrcore.features.target import Target


def _lines(
    tables: Mapping[int, pd.DataFrame], target: Target, x: str, y: str, mode: str = "lines"
) -> list[Trace]:
    return [
        theme.line(
            table[x].to_numpy(),
            table[y].to_numpy(),
            plain(f"{target.name} = {target.classes[k]}"),
            theme.class_colour(k),
            mode=mode,
            hovertemplate="%{x:.1%}, %{y:.1%}",
        )
        for k, table in tables.items()
    ]


def roc(curves: Curves, target: Target) -> go.Figure:
    traces = _lines(curves.operating_points, target, "false_alarm_rate", "recall")
    traces.append(theme.guide([0, 1], [0, 1], "Guessing"))
    return theme.figure(
        traces, share_axis("Other rows wrongly flagged"), share_axis("The class's rows found")
    )


def precision_recall(curves: Curves, target: Target) -> go.Figure:
    traces = _lines(curves.operating_points, target, "recall", "precision")
    if target.positive and traces:
        traces.append(theme.guide([0, 1], [traces[0]["y"][-1]] * 2, "Guessing"))
    return theme.figure(
        traces,
        share_axis("The class's rows found (recall)"),
        share_axis("Flagged rows that are right (precision)"),
    )


def calibration(curves: Curves, target: Target) -> go.Figure:
    traces = _lines(curves.calibration, target, "predicted", "observed", "lines+markers")
    traces.append(theme.guide([0, 1], [0, 1], "Perfect"))
    return theme.figure(traces, share_axis("Predicted probability"), share_axis("Observed share"))


def gains(curves: Curves, target: Target) -> go.Figure:
    traces = _lines(curves.operating_points, target, "flagged", "recall")
    traces.append(theme.guide([0, 1], [0, 1], "Guessing"))
    return theme.figure(
        traces, share_axis("Rows taken, most probable first"), share_axis("The class's rows found")
    )


CURVES = {
    "ROC": roc,
    "Precision and recall": precision_recall,
    "Calibration": calibration,
    "Gains": gains,
}


def confusion(cases: Floats, target: Target) -> go.Figure:
    cells = {
        "type": "heatmap",
        "z": cases / np.maximum(cases.sum(axis=1, keepdims=True), 1),
        "hoverinfo": "skip",
        "colorscale": [[0, theme.faded(theme.ACCENT, 0.05)], [1, theme.faded(theme.ACCENT, 0.6)]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
    }
    actual, predicted = (places.ravel() for places in np.indices(cases.shape))
    texts = [f"{size:,.0f}" for size in cases.flat]
    style = {"textfont": {"size": 15}, "hovertemplate": "%{text} rows<extra></extra>"}
    counts = theme.cell_texts(predicted, actual, texts, len(cases) <= 15, **style)
    last = len(cases) - 0.5
    return theme.figure(
        [cells, counts],
        theme.level_axis(f"Predicted {target.name}", target.classes, range=[-0.5, last]),
        theme.level_axis(f"Actual {target.name}", target.classes, range=[last, -0.5]),
    )


def costs(per_row: Floats, threshold: float, target: Target) -> go.Figure:
    cost = np.interp(threshold, THRESHOLDS, per_row)
    marker = {"color": theme.class_colour(1), "size": 12}
    chosen = theme.dots([threshold], [cost], marker, name="Your threshold")
    return theme.figure(
        [theme.line(THRESHOLDS, per_row, "Cost", theme.ACCENT), chosen],
        theme.axis(f"Threshold on {theme.chance_of(target)}"),
        theme.axis("Cost of errors per row", rangemode="tozero"),
    )
