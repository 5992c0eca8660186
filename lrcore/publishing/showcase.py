"""All that a model-only app shows beside its model: sentences, figures and charts, but no rows."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd
import plotly.graph_objects as go
from pydantic import BaseModel

from lrcore.analysis import explanation, readable
from lrcore.analysis.curves import Curves
from lrcore.analysis.evaluation import Evaluation
from lrcore.analysis.probing import ModelProbe, Probe, Value
from lrcore.analysis.verdict import verdict
from lrcore.charts import evaluation as evaluation_charts
from lrcore.charts import explanation as explanation_charts
from lrcore.charts import profiles, theme
from lrcore.charts.results import MOST_RATIOS
from lrcore.codebook import Codebook
from lrcore.features.terms import Rows
from lrcore.fitting.effects.variables import Point, Variable, variables
from lrcore.fitting.fit import Fit
from lrcore.lazy import cached_property
from lrcore.model import Model
from lrcore.publishing.disclosure import FAR_FROM_WHOLE
from lrcore.publishing.redaction import FEWEST_ROWS, Redaction, common_levels
from lrcore.tables.levels import BLANK, shown

Chart = dict[str, Any]  # a Plotly figure

_MOST_SENTENCES = 6
_MOST_PROFILES = 50
# A finding's own message may quote cells and lines, so only its kind goes out.
_CAUTIONS = {
    "leakage": "A column may give the answer away, so these results may be too good to hold.",
    "searched": "Terms were found by a search of the same rows, so the intervals are optimistic.",
}
_NOT_CONVERGED = "Training did not reach an optimum, so the weights are not final."


class Effects(BaseModel):
    """On the odds of one class."""

    sentences: list[str]
    ratios: Chart | None


class _PublicCurves(Curves):
    @property
    def calibration(self) -> dict[int, pd.DataFrame]:
        """A bin of one row would be that row's own prediction and class."""
        bins = Curves(self.held_out).calibration
        common = {k: table[table["cases"] >= FEWEST_ROWS] for k, table in bins.items()}
        return {k: table for k, table in common.items() if len(table)}


class HeldOut(BaseModel):
    verdict: str
    metrics: dict[str, dict[str, float | None]]  # by column, then by metric
    charts: dict[str, Chart]
    tables: list[dict[str, list[str]]]  # rounded, by column

    @classmethod
    def of(cls, evaluation: Evaluation) -> Self:
        curves, target = _PublicCurves(evaluation.held_out), evaluation.target
        charts = {name: draw(curves, target) for name, draw in evaluation_charts.CURVES.items()}
        at = f" at a threshold of {evaluation.threshold:g}" if target.positive else ""
        charts[f"Right and wrong{at}"] = evaluation.charts.confusion()
        tables = readable.decisions(evaluation), readable.ranking_and_calibration(evaluation)
        return cls(
            verdict=verdict(evaluation),
            metrics=evaluation.metrics.to_dict(),
            tables=[table.to_dict("list") for table in tables],
            charts={name: _saved(chart) for name, chart in charts.items()},
        )


class Showcase(BaseModel):
    title: str
    notes: str
    rows: int
    rows_scored_differently: int
    cautions: list[str]
    reference_class: int
    columns: list[str]  # the most important first
    codebook: Codebook
    typical: dict[str, Value]
    importance: Chart
    effects: dict[str, Effects]  # by class
    profiles: dict[str, Chart]  # by column
    held_out: HeldOut | None


class PublishedProbe(ModelProbe):
    def __init__(self, model: Model, showcase: Showcase) -> None:
        super().__init__(model, model.kinds, showcase.reference_class)
        self._typical, self.codebook = showcase.typical, showcase.codebook

    @property
    def typical(self) -> dict[str, Value]:
        return self._typical


def showcase(
    fit: Fit, redaction: Redaction, held_out: Evaluation | None, title: str, notes: str
) -> Showcase:
    model = redaction.model
    ranking = explanation.importance(Probe(fit))
    ranking = ranking[ranking.index.isin(model.kinds)]
    probe = _public_probe(fit, model)
    # Intervals come from the whole fit, so they would tell of a cross's withheld cells.
    whole = ranking[~ranking.index.isin(redaction.thinned)]
    # With one level left, a category has nothing to compare.
    whole = whole.drop(
        [n for n, each in model.categories.items() if len(each.levels) < 2], errors="ignore"
    )

    def effects(label: str) -> Effects:
        found = explanation.main_effects(probe, whole, label, _MOST_SENTENCES)
        return Effects(
            sentences=[each.sentence for each in found], ratios=_ratios(probe, whole, label)
        )

    def profile(name: str) -> Chart:
        partners = probe.fit.settings.partners_of(name)
        band_for = model.target.positive if name in whole else None
        chart = profiles.curves(probe, [name, *partners[:1]], model, band_for=band_for)
        chart.data = [trace for trace in chart.data if not trace.name.startswith("observed, ")]
        return _saved(chart)

    kinds = {finding.kind for finding in fit.model_findings}
    cautions = [] if fit.ending.kind == "converged" else [_NOT_CONVERGED]
    if redaction.is_far_from_whole:
        cautions.append(FAR_FROM_WHOLE)
    reference = model.classes[probe.reference_class]
    return Showcase(
        title=title,
        notes=notes,
        rows=round(redaction.rows),
        rows_scored_differently=round(redaction.rows_scored_differently),
        cautions=[*cautions, *(text for kind, text in _CAUTIONS.items() if kind in kinds)],
        reference_class=probe.reference_class,
        columns=list(ranking.index),
        codebook=_public_labels(probe),
        typical={name: probe.typical[name] for name in model.kinds},
        importance=_saved(explanation_charts.importance_chart(ranking.rename(probe.title))),
        effects={label: effects(label) for label in model.classes if label != reference},
        profiles={name: profile(name) for name in ranking.index[:_MOST_PROFILES]},
        held_out=HeldOut.of(held_out) if held_out else None,
    )


@dataclass(frozen=True, eq=False, repr=False)
class _RedactedFit(Fit):
    public: Model = field(kw_only=True)

    @property
    def model(self) -> Model:
        return self.public

    @cached_property
    def variables(self) -> dict[str, Variable]:
        seen = self.selection.cases.observations.unweighted

        def is_rare(point: Point) -> bool:
            if point.option:
                return seen.count(Rows(values, len(seen)).product([point.option]) > 0) < FEWEST_ROWS
            return point.rows is not None and seen.count(point.rows()) < FEWEST_ROWS

        values = self.selection.cases.values
        every = variables(self.selection.cases, self.contrasts, self.codebook)
        return {name: variable.without(is_rare) for name, variable in every.items()}


def _public_probe(fit: Fit, model: Model) -> Probe:
    """One that knows only the common levels and the public crosses, and so can name no other."""
    whole = Probe(fit).categories
    reference = {
        name: level
        for name, level in fit.settings.reference.items()
        if name not in whole
        or whole[name].counts[whole[name].reference({name: level})] >= FEWEST_ROWS
    }
    crossed = {frozenset(rule.columns) for rule in model.rules}
    crosses = [cross for cross in fit.settings.crosses if frozenset(cross) in crossed]
    settings = fit.settings.model_copy(update={"reference": reference, "crosses": tuple(crosses)})
    probe = Probe(
        _RedactedFit(
            replace(fit.selection, settings=settings), fit.trained, fit.given, public=model
        )
    )
    for name, factor in whole.items():
        common = common_levels(factor)
        probe.categories[name] = (
            common if common.levels else replace(factor, levels=(BLANK,), counts=(1,), aliases={})
        )
    return probe


def _public_labels(probe: Probe) -> Codebook:
    """Of the target and the public columns, and of no withheld level."""
    model, given = probe.model, probe.codebook.labels
    levels = {name: list(map(shown, factor.levels)) for name, factor in model.categories.items()}
    levels |= {name: [each.option for each in found] for name, found in model.options.items()}
    levels[model.target.name] = list(model.classes)
    for name in model.kinds.keys() - levels.keys():  # a number of two values may have labels
        levels[name] = [
            point.term.removeprefix(f"{name}=") for point in probe.fit.variables[name].points
        ]
    keys = [f"{name}={level}" for name in levels for level in levels[name]]
    titles = {name: title for name in levels if (title := probe.title(name)) != name}
    return Codebook(labels=titles | {key: given[key] for key in keys if key in given})


def _ratios(probe: Probe, ranking: pd.Series, label: str) -> Chart | None:
    fit, target = probe.fit, probe.model.target
    public = [
        name
        for name in ranking.index
        if probe.model.kinds.keys() >= set(fit.contrasts.partners_of(name))
    ]
    ratios = explanation.odds_ratios(fit, ranking[public], label, MOST_RATIOS)
    ratios = ratios[~(ratios["cases"] < FEWEST_ROWS)]
    if ratios.empty:
        return None
    odds = probe.odds(label, theme.plain)
    colour = theme.class_colour(target.classes.index(label))
    return _saved(explanation_charts.forest(ratios, odds, colour))


def _saved(chart: go.Figure) -> Chart:
    saved: Chart = json.loads(chart.to_json())
    saved["layout"].pop("template", None)
    return saved
