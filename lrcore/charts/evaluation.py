"""Charts of held-out predictions. Of more than two classes, each is set against the rest."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from lrcore.analysis.curves import Curves
from lrcore.arrays import Floats
from lrcore.charts import theme
from lrcore.charts.theme import Trace, plain, share_axis
from lrcore.features.target import Target

_SMALL_THRESHOLD = 0.03


def _lines(
    tables: Mapping[int, pd.DataFrame], target: Target, x: str, y: str, mode: str = "lines"
) -> list[Trace]:
    return [
        theme.line(
            table[x].to_numpy(),
            table[y].to_numpy(),
            plain(target.event(target.classes[k])),
            theme.class_colour(k),
            mode=mode,
            hovertemplate="%{x:.3~p}, %{y:.3~p}",
        )
        for k, table in tables.items()
    ]


def roc(curves: Curves, target: Target) -> go.Figure:
    traces = _lines(curves.operating_points, target, "false_alarm_rate", "recall")
    traces.append(theme.guide([0, 1], [0, 1], "Guessing"))
    return theme.figure(
        traces,
        share_axis("False positive rate (1 - specificity)"),
        share_axis("True positive rate (sensitivity)"),
    )


def precision_recall(curves: Curves, target: Target) -> go.Figure:
    traces = _lines(curves.operating_points, target, "recall", "precision")
    if target.positive and traces:
        traces.append(theme.guide([0, 1], [traces[0]["y"][-1]] * 2, "Guessing"))
    return theme.figure(traces, share_axis("Recall (sensitivity)"), share_axis("Precision"))


def calibration(curves: Curves, target: Target) -> go.Figure:
    traces = _lines(curves.calibration, target, "predicted", "observed", "lines+markers")
    # A rare class's shares are all small, and the axes end just past them.
    top = min(1.0, 1.15 * max((max(*each["x"], *each["y"]) for each in traces), default=1))
    traces.append(theme.guide([0, top], [0, top], "Perfect"))
    scale = {"range": [-0.02 * top, 1.02 * top], "tickformat": ".3~p"}
    return theme.figure(
        traces, theme.axis("Predicted probability", **scale), theme.axis("Observed share", **scale)
    )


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


def costs(
    curves: Curves, false_alarm: float, miss: float, threshold: float, target: Target
) -> go.Figure:
    best = curves.best_threshold(false_alarm, miss)
    thresholds = np.union1d(curves.thresholds, [best, threshold])
    per_row = curves.costs(false_alarm, miss, thresholds)
    chosen = {
        "type": "scatter",
        "mode": "markers",
        "name": "Your threshold",
        "x": [threshold],
        "y": per_row[thresholds == threshold],
        "marker": {"color": theme.class_colour(1), "size": 12},
    }
    across = theme.axis(f"Threshold on {theme.chance_of(target)}")
    if 0 < best < _SMALL_THRESHOLD:
        across |= {"type": "log", "dtick": 1, "tickformat": "~g"}
    return theme.figure(
        [theme.line(thresholds, per_row, "Cost", theme.ACCENT), chosen],
        across,
        theme.axis("Cost of errors per row", rangemode="tozero"),
    )
