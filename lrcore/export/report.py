"""One HTML file about a fit, which opens offline. The template escapes all text."""

import jinja2
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from lrcore.analysis import explanation
from lrcore.analysis.curves import Curves
from lrcore.analysis.evaluation import Evaluation
from lrcore.analysis.probing import Probe
from lrcore.analysis.summaries import summarise_column
from lrcore.analysis.verdict import METRIC_NAMES, verdict
from lrcore.charts import evaluation as evaluation_charts
from lrcore.charts import explanation as explanation_charts
from lrcore.charts import grids, theme
from lrcore.export.files import covering_most_rows, weights_table
from lrcore.features.target import Target
from lrcore.fitting.fit import Fit
from lrcore.phrases import figure

_MOST_ROWS = 500
_MOST_CLASSES = 4
_MOST_SENTENCES = 8


def report(
    fit: Fit,
    held_out: Evaluation | str,
    file_name: str,
    threshold: float = 0.5,
    costs: tuple[float, float] = (1, 1),
) -> str:
    """`held_out` may be the reason why there is none. `costs` are of a false alarm and a miss."""
    probe, target, table = Probe(fit), fit.model.target, fit.selection.table
    importance, reference = explanation.importance(probe), fit.contrasts.reference_class
    labels = [label for k, label in enumerate(target.classes) if k != reference][:_MOST_CLASSES]
    effects = {
        label: (
            [
                each.sentence
                for each in explanation.main_effects(probe, importance, label, _MOST_SENTENCES)
            ],
            explanation_charts.forest(
                explanation.odds_ratios(fit, label, 20),
                target.odds(label, reference, theme.plain),
                theme.class_colour(target.classes.index(label)),
            ),
        )
        for label in labels
    }
    charts: dict[str, go.Figure] = {}
    if isinstance(held_out, Evaluation):
        held_out = held_out.with_threshold(threshold)
        charts = _held_out_charts(held_out.curves, target, threshold, costs)
    weights = weights_table(fit)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("lrcore.export", ""), autoescape=True
    )
    templates.filters |= {
        "chart": _chart,
        "figure": lambda value: "" if pd.isna(value) else figure(value, 4),
    }
    return templates.get_template("report.html.jinja").render(
        fit=fit,
        penalty=fit.trained.penalty.title,
        target=target,
        file_name=file_name,
        plotly=Markup(get_plotlyjs()),
        balance=grids.class_balance(target, fit.selection.cases.observations.class_sizes),
        columns=[
            (name, kind, summarise_column(table, name, kind))
            for name, kind in fit.model.kinds.items()
        ],
        held_out=held_out,
        verdict=verdict(held_out) if isinstance(held_out, Evaluation) else None,
        costs=_about_costs(held_out.curves, threshold, costs)
        if isinstance(held_out, Evaluation)
        else None,
        metrics=held_out.metrics.rename(METRIC_NAMES) if isinstance(held_out, Evaluation) else None,
        charts=charts,
        importance=explanation_charts.importance_chart(importance.rename(probe.title)),
        effects=effects,
        weights=covering_most_rows(weights, _MOST_ROWS),
        all_weights=len(weights),
    )


def _held_out_charts(
    curves: Curves, target: Target, threshold: float, costs: tuple[float, float]
) -> dict[str, go.Figure]:
    charts = {name: draw(curves, target) for name, draw in evaluation_charts.CURVES.items()}
    at = f" at a threshold of {threshold:g}" if target.positive else ""
    charts[f"Right and wrong{at}"] = evaluation_charts.confusion(
        curves.confusion(threshold), target
    )
    if curves.has_threshold:
        charts["Cost by threshold"] = evaluation_charts.costs(curves, *costs, threshold, target)
    return charts


def _about_costs(curves: Curves, threshold: float, costs: tuple[float, float]) -> str | None:
    if not curves.has_threshold:
        return None
    best = curves.best_threshold(*costs)
    now, least = curves.costs(*costs, np.array([threshold, best]))
    return (
        f"If a false alarm costs {costs[0]:,g} and a miss {costs[1]:,g}, the threshold of "
        f"{threshold:g} costs {figure(now)} a row. The cheapest, {best:g}, costs {figure(least)}."
    )


def _chart(chart: go.Figure) -> Markup:
    chart.update_layout(template="plotly_white")
    config = {"displayModeBar": False, "responsive": True}
    return Markup(chart.to_html(full_html=False, include_plotlyjs=False, config=config))
