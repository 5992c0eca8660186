"""The app's charts, from a fit or an evaluation: `fit.charts` and `evaluation.charts`."""

from html import escape
from textwrap import wrap
from typing import Literal

import pandas as pd
import plotly.graph_objects as go

from lrcore.analysis import explanation
from lrcore.analysis.evaluation import Evaluation
from lrcore.analysis.optimiser.race import Race, race
from lrcore.analysis.optimiser.routes import weight_named
from lrcore.analysis.optimiser.surface import Landscape
from lrcore.analysis.probing import Probe
from lrcore.charts import decision, optimiser, theme, training
from lrcore.charts import evaluation as evaluation_charts
from lrcore.charts import explanation as explanation_charts
from lrcore.charts.path import path_chart
from lrcore.charts.profiles import curves
from lrcore.errors import InputError
from lrcore.fitting.effects.marginal import marginal_effects
from lrcore.fitting.fit import Fit
from lrcore.lazy import cached_property
from lrcore.phrases import quote, quoted
from lrcore.solvers.solve import Monitor

MOST_RATIOS = 25


class FitCharts:
    """A `label` is a class to set against the reference class; by default, the first other one."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit

    def importance(self) -> go.Figure:
        """How far shuffling each column moves the predictions."""
        return explanation_charts.importance_chart(self.ranking.rename(self.probe.title))

    def odds_ratios(self, label: str | None = None) -> go.Figure:
        """A forest plot of the most important columns."""
        fit, target, label = self._fit, self._fit.model.target, self._class(label)
        return explanation_charts.forest(
            explanation.odds_ratios(fit, self.ranking, label, MOST_RATIOS),
            self.probe.odds(label, theme.plain),
            theme.class_colour(target.classes.index(label)),
        )

    def margins(self, label: str | None = None) -> go.Figure:
        """The leading average marginal effects, in percentage points."""
        fit, label = self._fit, self._class(label)
        effects = marginal_effects(fit.contrasts, Monitor())
        rows = explanation.margins_in_words(fit, effects, self.ranking, label, MOST_RATIOS)
        colour = theme.class_colour(fit.model.classes.index(label))
        return explanation_charts.marginal_chart(rows, self.probe.event(label, theme.plain), colour)

    def effect(self, column: str, by: str | None = None, label: str | None = None) -> go.Figure:
        """Predictions along one column, split by another, with a band and the observed rates."""
        names = self._columns(column, by)
        return curves(self.probe, names, self._fit.model, band_for=self._class(label))

    def decision(self, x: str, y: str | None = None) -> go.Figure:
        """Which class is predicted where, as one or two columns vary."""
        return decision.decision_chart(self.probe, self._columns(x, y), self._fit.model)

    def training(self) -> go.Figure:
        """Loss and accuracy through the iterations."""
        history = training.thinned(self._fit.trained.solution.history)
        return training.history_chart([(1, "This fit", history)])

    def path(self) -> go.Figure:
        """The lasso's held-out loss against its number of weights."""
        if self._fit.path.empty:
            raise InputError("Only the lasso has a path. Fit with penalty='lasso'.")
        return path_chart(self._fit.path, self._fit.trained.nonzero)

    def surface(self, x: str | None = None, y: str | None = None) -> go.Figure:
        """The loss and the solvers' paths, over two weights or the plane that shows them best."""
        pair = [weight_named(self._fit, name) for name in (x, y) if name is not None]
        if pair and len(set(pair)) != 2:
            raise InputError("Name two different weights, or none for the best plane.")
        surface = self._landscape.surface(pair)
        caption = {
            "text": "<br>".join(wrap(escape(surface.caption, quote=False), 90)),
            "font": {"size": 12},
        }
        place = {"x": 0, "y": 0.96, "yanchor": "top"}
        figure = optimiser.surface_chart(surface)
        return figure.update_layout(title=caption | place, margin_t=110, height=520)

    def race(self, against: Literal["iteration", "seconds"] = "iteration") -> go.Figure:
        """Every solver's distance from the optimum."""
        if against not in ("iteration", "seconds"):
            raise InputError(f"against can't be {against!r}, only 'iteration' or 'seconds'.")
        return optimiser.race_chart(self._race, against)

    @cached_property
    def _landscape(self) -> Landscape:
        return Landscape(self._fit)

    @cached_property
    def _race(self) -> Race:
        return race(self._landscape)

    @cached_property
    def probe(self) -> Probe:
        return Probe(self._fit)

    @cached_property
    def ranking(self) -> pd.Series:
        """The columns by importance."""
        return explanation.importance(self.probe)

    def _columns(self, *names: str | None) -> list[str]:
        given, used = [str(name) for name in names if name is not None], self._fit.model.kinds
        if absent := [name for name in given if name not in used]:
            raise InputError(f"The model doesn't use {quoted(absent)}, only {quoted(used, 12)}.")
        return list(dict.fromkeys(given))

    def _class(self, label: str | None) -> str:
        classes, reference = self._fit.model.classes, self._fit.contrasts.reference_class
        others = [each for each in classes if each != classes[reference]]
        if label is not None and str(label) not in others:
            raise InputError(
                f"{quote(str(label))} is not among the classes that are set against "
                f"{quote(classes[reference])}: {quoted(others, 12)}."
            )
        return others[0] if label is None else str(label)


class EvaluationCharts:
    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._curves, self._target = evaluation.curves, evaluation.target

    def roc(self) -> go.Figure:
        return evaluation_charts.roc(self._curves, self._target)

    def precision_recall(self) -> go.Figure:
        return evaluation_charts.precision_recall(self._curves, self._target)

    def calibration(self) -> go.Figure:
        return evaluation_charts.calibration(self._curves, self._target)

    def gains(self) -> go.Figure:
        return evaluation_charts.gains(self._curves, self._target)

    def confusion(self) -> go.Figure:
        """At the evaluation's threshold."""
        cases = self._curves.confusion(self._evaluation.threshold)
        return evaluation_charts.confusion(cases, self._target)

    def costs(self, false_alarm: float = 1, miss: float = 1) -> go.Figure:
        """The cost of errors at each threshold."""
        if not self._curves.has_threshold:
            raise InputError("A threshold needs two classes, with held-out rows of both.")
        threshold = self._evaluation.threshold
        return evaluation_charts.costs(self._curves, false_alarm, miss, threshold, self._target)

    def loss(self) -> go.Figure:
        """Training and held-out loss through the iterations."""
        return training.held_out_chart(self._evaluation.history)
