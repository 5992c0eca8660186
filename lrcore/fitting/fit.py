"""`fit`, and the Fit that it returns. Everything but the weights is worked out on first use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lrcore.codebook import Codebook
from lrcore.errors import InputError
from lrcore.features.margins import closeness
from lrcore.features.selection import Selection, select
from lrcore.features.target import Target
from lrcore.findings import Finding, most_serious_first
from lrcore.fitting.checks import Check, checks
from lrcore.fitting.coefficients import COLUMNS, CURVE, Coefficients
from lrcore.fitting.curves import curves
from lrcore.fitting.diagnosis import diagnose
from lrcore.fitting.diagnosis.ending import ending
from lrcore.fitting.effects import marginal
from lrcore.fitting.effects.labelling import checked, labelled_target
from lrcore.fitting.effects.odds_ratios import OddsRatios
from lrcore.fitting.effects.variables import Variable, variables
from lrcore.fitting.footprint import check_room
from lrcore.fitting.inference import Inference
from lrcore.fitting.intervals import Intervals
from lrcore.fitting.lasso import whole_path
from lrcore.fitting.term_tests import term_tests
from lrcore.fitting.trained import PathPoint, Trained
from lrcore.fitting.training import train
from lrcore.lazy import cached_property
from lrcore.model import Model
from lrcore.parallel import single_threaded_blas
from lrcore.phrases import count, quote
from lrcore.scoring.scorecard import Origin
from lrcore.settings import Settings
from lrcore.solvers.solve import Monitor, Stop
from lrcore.summary import Summarised, Summary
from lrcore.tables.reader import Data, read_table

if TYPE_CHECKING:
    from lrcore.charts.results import FitCharts


def fit(
    data: Data, target: str | Sequence[str], *, monitor: Monitor | None = None, **options: Any
) -> "Fit":
    """Fit a logistic regression of `target`: a column, or several 0/1 columns, one for each class.

    docs/python.md describes the options.
    """
    return fit_selection(
        select(read_table(data), Settings.of(target, options)), monitor or Monitor()
    )


@single_threaded_blas()
def fit_selection(selection: Selection, monitor: Monitor, like: Trained | None = None) -> "Fit":
    _check_references(selection)
    check_room("This fit", selection.cases, selection.settings)
    return Fit(selection, train(selection.cases, selection.settings, monitor, like))


def _check_references(selection: Selection) -> None:
    for name in selection.settings.reference:
        if (
            selection.cases.kinds.get(name) in ("number", "days")
            and name not in selection.settings.binned
        ):
            raise InputError(
                f"{quote(name)} is read as numbers, so it has no reference level. Make it a "
                "category with kinds."
            )


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Summarised):
    selection: Selection
    trained: Trained
    given: Codebook = field(default_factory=Codebook)

    def __post_init__(self) -> None:
        if self.settings.reference:  # refuse an unknown level now, not when the table is first read
            closeness(self.trained.problem.encoder, self.settings.reference)

    def __repr__(self) -> str:
        name = self.selection.cases.target.name
        return f"<Fit of {name!r} on {self.rows_used:,} rows: {self.stop}, penalty {self.penalty}>"

    def _summary(self) -> Summary:
        target, table = self.model.target, self.contrasts.table
        reference = target.classes[self.contrasts.reference_class]
        outcome = target.event(target.positive) if target.positive else target.name
        heading = (
            f"Log-odds of {quote(outcome)} against {quote(reference)}, from "
            f"{count(self.rows_used, 'row')}, with penalty {self.penalty}."
        )
        shown = table.loc[(table["class"] != reference) & table["note"].isin(["", CURVE]), COLUMNS]
        shown = shown.drop(columns=["class", "weight"] if target.positive else "weight")
        serious = [each for each in self.findings if each.severity != "note"]
        notes = [each.message for each in (self.ending, *serious)]
        return Summary(heading, shown.dropna(axis=1, how="all"), list(dict.fromkeys(notes)))

    @cached_property
    def charts(self) -> "FitCharts":
        from lrcore.charts.results import FitCharts  # Plotly is slow to import

        return FitCharts(self)

    @property
    def settings(self) -> Settings:
        return self.selection.settings

    @property
    def stop(self) -> Stop:
        return self.trained.stop

    @property
    def penalty(self) -> str:
        """The penalty that was used: "none", "ridge", "lasso" or "firth"."""
        return self.trained.penalty.name

    @property
    def strength(self) -> float:
        """λ on the main effects, or on the crosses where there are none; 0 if nothing is shrunk."""
        return next(iter(self.strengths.values()), 0.0)

    @property
    def strengths(self) -> dict[str, float]:
        return dict(self.trained.strengths)

    @property
    def rows_used(self) -> int:
        return self.selection.rows_used

    @property
    def log_likelihood(self) -> float:
        return self.inference.log_likelihood

    @property
    def statistics(self) -> pd.Series:
        """Log-likelihood, AIC, BIC and three kinds of pseudo R²."""
        return self.inference.statistics

    @cached_property
    def term_tests(self) -> pd.DataFrame:
        """Each whole term's likelihood-ratio or Wald test; empty where p-values aren't valid."""
        return term_tests(self.inference, Monitor())

    @cached_property
    def path(self) -> pd.DataFrame:
        """The lasso's models from the strongest λ down; empty under other penalties."""
        return self.follow_path(Monitor())

    @single_threaded_blas()
    def follow_path(self, monitor: Monitor) -> pd.DataFrame:
        points = whole_path(self.trained, monitor) if self.trained.penalty.selects else []
        return pd.DataFrame(points, columns=PathPoint._fields)

    @cached_property
    def model(self) -> Model:
        return self.model_at(None)

    @cached_property
    def history(self) -> pd.DataFrame:
        history = np.array(self.trained.solution.history)
        frame = pd.DataFrame(history, columns=["loss", "accuracy", "seconds"])
        return frame.rename_axis("iteration").reset_index()

    @cached_property
    @single_threaded_blas()
    def coefficients(self) -> pd.DataFrame:
        return self.contrasts.table[COLUMNS]

    @cached_property
    @single_threaded_blas()
    def curves(self) -> pd.DataFrame:
        """Each smooth column's own effect at its knots, between which it is straight."""
        return curves(self.contrasts)

    @cached_property
    @single_threaded_blas()
    def ending(self) -> Finding:
        return ending(self.inference, self.settings)

    @cached_property
    @single_threaded_blas()
    def model_findings(self) -> list[Finding]:
        """Those that are about neither the table nor how training ended."""
        return most_serious_first(diagnose(self.contrasts, self.settings))

    @cached_property
    def findings(self) -> list[Finding]:
        found = [*self.model_findings, *self.selection.findings()]
        if self.ending.kind != "converged" and self.stop != "separated":
            found.insert(0, self.ending)
        return most_serious_first(found)

    @cached_property
    def inference(self) -> Inference:
        return Inference(self.trained)

    @cached_property
    def intervals(self) -> Intervals:
        return Intervals(self.inference, self.settings)

    @cached_property
    def contrasts(self) -> Coefficients:
        return Coefficients(self.intervals, self.settings.reference)

    @cached_property
    def codebook(self) -> Codebook:
        return self.given.over(self.selection.table.labels)

    @property
    def named_target(self) -> Target:
        return labelled_target(self.selection.cases.target, self.codebook)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return variables(self.selection.cases, self.contrasts, self.codebook)

    @cached_property
    def odds_ratios(self) -> OddsRatios:
        return OddsRatios(self.selection, self.contrasts)

    @cached_property
    def marginal_effects(self) -> pd.DataFrame:
        return marginal.marginal_effects(self.contrasts, Monitor())

    @property
    def margins(self) -> pd.DataFrame:
        """Average marginal effects, as changes in probability."""
        return self.marginal_effects[marginal.COLUMNS]

    @cached_property
    def checks(self) -> dict[str, Check]:
        """The test of the whole model, collinearity, influential rows and linearity."""
        return checks(self.odds_ratios, self.variables, self.codebook, Monitor())

    def table(
        self,
        *,
        labels: Mapping[str, str] | None = None,
        per: Mapping[str, float] | None = None,
        at: Mapping[str, Sequence[float]] | None = None,
    ) -> pd.DataFrame:
        """Crude and adjusted odds ratios, a row for each number or level. See `labelled`."""
        labelled = self.labelled(labels=labels, per=per, at=at)
        return self.odds_ratios.table(labelled.variables, Monitor())

    def labelled(
        self,
        *,
        labels: Mapping[str, str] | None = None,
        per: Mapping[str, float] | None = None,
        at: Mapping[str, Sequence[float]] | None = None,
    ) -> "Fit":
        """The same fit in the user's words, for its table, charts, checks and methods.

        `labels` are by column or by `"column=level"`. A number's odds ratio is `per` an amount, or
        is stated `at` some values against the first of them.
        """
        given = Codebook.of(labels=labels, per=per, at=at)
        return self.with_codebook(self.given | checked(given, self.selection, self.contrasts))

    def with_codebook(self, given: Codebook) -> "Fit":
        """An entry that doesn't apply to this fit lies idle."""
        other = replace(self, given=given)
        known = {"odds_ratios": self.odds_ratios} | vars(self)  # the two then share their refits
        worded = ("given", "codebook", "variables", "checks", "charts")
        vars(other).update({name: each for name, each in known.items() if name not in worded})
        return other

    def model_at(self, iteration: int | None) -> Model:
        """The model as it was at one of `trained.solution.snapshots`."""
        table, cases = self.selection.table, self.selection.cases
        origin = Origin(tuple(table.columns), table.reading.delimiter, table.reading.decimal)
        weights = (
            self.trained.weights
            if iteration is None
            else self.trained.solution.snapshots[iteration]
        )
        rules = self.trained.rules_for(weights)
        formats = {name: self.selection.formats[name] for rule in rules for name in rule.columns}
        return Model(cases.target, rules, self.settings, origin, formats)

    def with_reference(self, reference: Mapping[str, str]) -> "Fit":
        """The same fit, reported against other reference levels."""
        selection = replace(self.selection, settings=self.settings.changed(reference=reference))
        other = replace(self, selection=selection)
        vars(other)["inference"] = self.inference  # it doesn't depend on the references
        return other
