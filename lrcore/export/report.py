"""One HTML file about a fit, which opens offline. The template escapes all text."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from lrcore.analysis import explanation, readable
from lrcore.analysis.curves import Curves
from lrcore.analysis.evaluation import Evaluation
from lrcore.analysis.probing import Probe
from lrcore.analysis.summaries import summarise_column
from lrcore.analysis.verdict import METRIC_NAMES, verdict
from lrcore.charts import evaluation as evaluation_charts
from lrcore.charts import explanation as explanation_charts
from lrcore.charts import grids
from lrcore.charts.results import MOST_RATIOS, FitCharts
from lrcore.export.files import covering_most_rows, tidied_weights
from lrcore.export.paper.layout import Layout
from lrcore.export.paper.markup import templates
from lrcore.features.target import Target
from lrcore.fitting.fit import Fit
from lrcore.fitting.inference import STATISTIC_NAMES
from lrcore.phrases import figure, p_value
from lrcore.solvers.solve import Monitor

_MOST_ROWS = 500
_MOST_CLASSES = 4
_MOST_SENTENCES = 8
_LEADING_COLUMNS, _MOST_CURVES = 6, 60


def report(
    fit: Fit,
    held_out: Evaluation | str,
    file_name: str,
    threshold: float = 0.5,
    costs: tuple[float, float] = (1, 1),
    title: str = "",
) -> str:
    """`held_out` may be the reason why there is none. `costs` are of a false alarm and a miss."""
    charts, classes, table = FitCharts(fit), fit.model.classes, fit.selection.table
    probe, ranking = charts.probe, charts.ranking
    compared = [classes[k] for k in fit.contrasts.compared_classes]
    explained = compared[:_MOST_CLASSES] if len(ranking) else []
    weights = tidied_weights(fit)
    weights = weights[weights["class"].isin(compared)]
    sizes = fit.selection.cases.observations.unweighted.class_sizes
    environment = templates()
    environment.filters |= {
        "chart": _chart,
        "figure": lambda value, digits=4: "" if pd.isna(value) else figure(value, digits),
        "p_value": p_value,
    }
    return environment.get_template("report.html.jinja").render(
        fit=fit,
        title=title,
        target=fit.named_target,
        file_name=file_name,
        plotly=Markup(get_plotlyjs()),
        explanation=explanation,
        effects=[_effects(charts, label) for label in explained],
        importance=charts.importance(),
        layout=Layout.of(fit, Monitor()),
        curves=_curves(probe, ranking, explained[0]) if explained else [],
        statistics=fit.statistics[list(STATISTIC_NAMES)].rename(STATISTIC_NAMES).dropna(),
        held_out=held_out
        if isinstance(held_out, str)
        else _held_out(held_out.with_threshold(threshold), fit.named_target, costs),
        balance=grids.class_balance(fit.named_target, sizes),
        columns=[
            (fit.codebook.with_name(name), kind, summarise_column(table, name, kind))
            for name, kind in fit.model.kinds.items()
        ],
        weights=covering_most_rows(weights, _MOST_ROWS),
        all_weights=len(weights),
    )


def _held_out(evaluation: Evaluation, target: Target, costs: tuple[float, float]) -> dict[str, Any]:
    curves, threshold = evaluation.curves, evaluation.threshold
    at = f" at a threshold of {threshold:g}" if target.positive else ""
    charts = {name: draw(curves, target) for name, draw in evaluation_charts.CURVES.items()}
    confusion = curves.confusion(threshold)
    charts[f"Right and wrong{at}"] = evaluation_charts.confusion(confusion, target)
    if curves.has_threshold:
        charts["Cost by threshold"] = evaluation_charts.costs(curves, *costs, threshold, target)
    tables = {
        f"Decisions{at}": readable.decisions(evaluation),
        "Ranking and calibration": readable.ranking_and_calibration(evaluation),
    }
    for label in evaluation.lift["class"].unique()[:_MOST_CLASSES]:
        event = target.event(target.classes[evaluation.classes.index(label)])
        tables[f"Lift by tenths, for {event}"] = readable.lift(evaluation, label)
    return {
        "verdict": verdict(evaluation),
        "findings": evaluation.findings,
        "metrics": evaluation.metrics.rename(METRIC_NAMES),
        "costs": _about_costs(curves, threshold, costs),
        "tables": tables,
        "charts": charts,
    }


def _effects(charts: FitCharts, label: str) -> dict[str, Any]:
    """What is said of one class."""
    fit, probe, ranking = charts.probe.fit, charts.probe, charts.ranking
    return {
        "odds": probe.odds(label, str),
        "event": probe.event(label, str),
        "sentences": explanation.main_effects(probe, ranking, label, _MOST_SENTENCES),
        "forest": charts.odds_ratios(label),
        "margins": explanation.margins_in_words(
            fit, fit.marginal_effects, ranking, label, 2 * MOST_RATIOS
        ),
    }


def _curves(probe: Probe, ranking: pd.Series, label: str) -> list[go.Figure]:
    """A chart for each leading column and each curve, the most important first."""
    leading, smooth = ranking.index[:_LEADING_COLUMNS], probe.fit.settings.smooth
    names = [name for name in ranking.index if name in leading or name in smooth]
    return [explanation_charts.small_curve(probe, name, label) for name in names[:_MOST_CURVES]]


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
