"""`evaluate`: how well a model's settings predict rows that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from lrcore import parallel
from lrcore.analysis import by_class
from lrcore.analysis.curves import Curves
from lrcore.analysis.metrics import Estimate, Predictions, score
from lrcore.analysis.repeats import Copies, subject_findings
from lrcore.analysis.search import searched_again
from lrcore.analysis.second_file import read_test_file
from lrcore.analysis.splits import Scheme, Split, split
from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.families import log_losses
from lrcore.features.cases import Cases
from lrcore.features.selection import Selection, select
from lrcore.features.target import Target
from lrcore.findings import Finding
from lrcore.fitting.fit import fit_selection
from lrcore.fitting.footprint import check_room
from lrcore.fitting.inference import Inference
from lrcore.fitting.trained import Trained
from lrcore.fitting.training import train
from lrcore.lazy import cached_property
from lrcore.phrases import count, quote, quoted
from lrcore.scoring.rules import scores
from lrcore.settings import Settings
from lrcore.solvers.solve import Monitor
from lrcore.summary import Summarised, Summary
from lrcore.tables.reader import Data, read_table

if TYPE_CHECKING:
    from lrcore.charts.results import EvaluationCharts

_MOST_ROWS_SIDE_BY_SIDE = 100_000  # a larger fit uses every core on its own
_ROWS_FOR_THE_CURVE = 20_000


@dataclass(frozen=True, eq=False)
class _Round:
    """One model, and its predictions for the rows held out from it."""

    probabilities: Floats
    shares: Floats  # of the classes, among its training rows
    at_optimum: bool
    curve: Callable[[], pd.DataFrame]


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Summarised):
    method: str
    target: Target
    held_out: Predictions
    guesses: Predictions  # the class shares of the rows that each model was trained on
    folds: pd.Series  # for each held-out row, which model scored it
    findings: list[Finding]
    _curve: Callable[[], pd.DataFrame]
    threshold: float = 0.5

    def __repr__(self) -> str:
        return self.summary()

    def _summary(self) -> Summary:
        heading = f"Predictions of {quoted([self.target.name])}, measured by {self.method}."
        return Summary(
            heading, self.metrics.reset_index(names="metric"), [*map(str, self.findings)]
        )

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.classes

    @cached_property
    def charts(self) -> "EvaluationCharts":
        from lrcore.charts.results import EvaluationCharts  # Plotly is slow to import

        return EvaluationCharts(self)

    def with_threshold(self, threshold: float) -> Self:
        """With the accuracy and decisions of predicting the positive class from here up."""
        return self if threshold == self.threshold else replace(self, threshold=threshold)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """log_loss, auc, accuracy, brier × value, ci_low, ci_high, baseline."""
        return score(self.held_out, self.guesses, self.threshold)

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """Sensitivity, specificity, precision, NPV and F1, at the threshold if there is one."""
        return self._by_class(partial(by_class.decisions, threshold=self.threshold))

    @cached_property
    def discrimination(self) -> pd.DataFrame:
        """AUC, Gini, KS and average precision."""
        return self._by_class(by_class.discrimination)

    @cached_property
    @parallel.single_threaded_blas()
    def calibration(self) -> pd.DataFrame:
        """The slope and the intercept."""
        return self._by_class(by_class.calibration)

    @cached_property
    def lift(self) -> pd.DataFrame:
        """Each class's tenths, from the most probable down."""
        rows = [
            (self.classes[k], *tenth)
            for k in self.held_out.rankings
            for tenth in by_class.lift(self.held_out, k)
        ]
        return pd.DataFrame(rows, columns=["class", *by_class.Tenth._fields])

    def _by_class(self, measure: Callable[[Predictions, int], dict[str, Estimate]]) -> pd.DataFrame:
        """For the positive class, or for each one against the rest."""
        rows = [
            (self.classes[k], metric, *estimate)
            for k in self.held_out.rankings
            for metric, estimate in measure(self.held_out, k).items()
        ]
        return pd.DataFrame(rows, columns=["class", "metric", *Estimate._fields])

    @cached_property
    def probabilities(self) -> pd.DataFrame:
        """A row for each held-out row, with its index in the data."""
        return pd.DataFrame(self.held_out.probabilities.T, self.folds.index, list(self.classes))

    @cached_property
    def history(self) -> pd.DataFrame:
        """Training and held-out log-loss through the iterations of the first model."""
        return self._curve()

    @cached_property
    def curves(self) -> Curves:
        return Curves(self.held_out)


def evaluate(
    data: Data,
    target: str | Sequence[str],
    *,
    folds: int | None = None,
    group: str | None = None,
    order: str | None = None,
    test: Data | None = None,
    seed: int = 0,
    monitor: Monitor | None = None,
    **options: Any,
) -> Evaluation:
    """Measure `fit`'s model on held-out rows: folds, whole groups, later rows or `test`."""
    if sum(each is not None for each in (group, order, test)) > 1:
        raise InputError("Hold rows out in one way: give only one of group, order and test.")
    selection = select(read_table(data), Settings.of(target, options))
    if test is not None:
        return evaluate_on(selection, test, monitor or Monitor())
    return cross_validate(selection, Scheme(folds, group, order, seed), monitor or Monitor())


@parallel.single_threaded_blas()
def cross_validate(selection: Selection, scheme: Scheme, monitor: Monitor) -> Evaluation:
    if scheme.group or scheme.order or selection.settings.cluster:
        return measure(selection, split(selection, scheme), monitor)
    found = list(subject_findings(selection))
    if copies := Copies.among(selection.cases):
        result = measure(selection, split(selection, scheme, copies.sets), monitor)
        if copies.confirmed_by(result.held_out):
            return replace(result, findings=[copies.finding, *found, *result.findings])
    result = measure(selection, split(selection, scheme), monitor)
    return replace(result, findings=[*found, *result.findings])


@parallel.single_threaded_blas()
def measure(selection: Selection, dealt: Split, monitor: Monitor) -> Evaluation:
    cases, (folds, training, method) = selection.cases, dealt
    monitor.fraction = 0
    side_by_side = len(cases) < _MOST_ROWS_SIDE_BY_SIDE
    check_room("This evaluation", cases, selection.settings, copies=4 if side_by_side else 2)

    def hold_out(fold: int) -> _Round:
        seen, unseen = cases.dealt(folds, training[fold]), cases.dealt(folds, folds.fold == fold)
        present, quiet = _present(seen), Monitor(interrupt=monitor.interrupt)
        trained = train(present, searched_again(present, selection.settings, quiet), quiet)
        monitor.fraction += 1 / len(training)
        return _scored(trained, unseen, seen.observations.class_sizes)

    rounds = parallel.each(hold_out, list(training), rows=len(cases) if side_by_side else 0)
    entries = np.flatnonzero(np.isin(folds.fold, list(training)))
    probabilities, shares = np.empty((2, len(cases.target.classes), len(entries)))
    for fold, result in zip(training, rounds, strict=True):
        held = folds.fold[entries] == fold
        probabilities[:, held], shares[:, held] = result.probabilities, result.shares
    seen = folds.observations[entries].at_prevalence(selection.settings.prevalence)
    held_out = Predictions(probabilities, seen)
    return Evaluation(
        _qualified(method, selection.settings),
        cases.target,
        held_out,
        replace(held_out, probabilities=shares),
        pd.Series(
            folds.fold[entries], selection.table.index[selection.positions[folds.rows[entries]]]
        ),
        [*_unfinished(rounds), *_unranked(held_out)],
        rounds[0].curve,
    )


def _qualified(method: str, settings: Settings) -> str:
    if settings.searched:
        method += ", with the search for terms repeated on the training rows"
    if settings.case_weights:
        method += f", with rows weighted by {quote(settings.case_weights)}"
    if settings.prevalence:
        method += f", at a prevalence of {100 * settings.prevalence:g}%"
    return method


def _present(cases: Cases) -> Cases:
    """The cases, with only the classes that they hold."""
    seen, target = cases.observations, cases.target
    present = np.flatnonzero(seen.class_sizes)
    if len(present) < 2:
        raise InputError(
            "With these rows held out, only one class is left to learn from. Hold rows out in "
            "another way."
        )
    target = replace(target, classes=tuple(target.classes[k] for k in present), reference=0)
    seen = replace(seen, labels=np.searchsorted(present, seen.labels), classes=len(present))
    return replace(cases, target=target, observations=seen.normalised())


def _scored(trained: Trained, testing: Cases, class_sizes: Floats) -> _Round:
    # The curve keeps only these, so that the fold's design matrix can be freed.
    family, rules_for = trained.problem.family, trained.rules_for
    snapshots, sample = trained.solution.snapshots, testing.sample(_ROWS_FOR_THE_CURVE)
    training = trained.problem.cases.sample(_ROWS_FOR_THE_CURVE)
    prevalence = trained.problem.settings.prevalence

    def predict(weights: Floats, cases: Cases) -> Floats:
        # A class that training never saw counts as half a row, so that its loss is finite.
        absent = 0.5 / class_sizes.sum()
        every = np.full((len(class_sizes), len(cases)), absent)
        every[class_sizes > 0] = family.probabilities(
            scores(rules_for(weights), cases.values, len(cases))
        )
        return every / (1 + absent * np.sum(class_sizes == 0))

    def curve() -> pd.DataFrame:
        seen, unseen = (each.observations.at_prevalence(prevalence) for each in (training, sample))
        losses = []
        for iteration, weights in snapshots.items():
            rules = rules_for(weights)
            if any(name not in sample.values for rule in rules for name in rule.columns):
                continue  # the lasso dropped a column later on, so the test file needn't have it
            fitted = family.probabilities(scores(rules, training.values, len(seen)))
            held_out = unseen.mean(log_losses(predict(weights, sample), unseen.labels))
            losses.append((iteration, seen.mean(log_losses(fitted, seen.labels)), held_out))
        return pd.DataFrame(losses, columns=["iteration", "training", "held_out"])

    # As the Train page judges it, but Newton's own test at its default is enough.
    is_certain = trained.stop == "converged" and trained.problem.settings.options.keys().isdisjoint(
        {"solver", "tolerance"}
    )
    at_optimum = is_certain or Inference(trained).at_optimum
    sizes = np.where(class_sizes, class_sizes, 0.5)
    if prevalence:
        sizes = np.array([1 - prevalence, prevalence])
    return _Round(
        predict(trained.weights, testing), sizes[:, None] / sizes.sum(), at_optimum, curve
    )


def _unfinished(rounds: list[_Round]) -> list[Finding]:
    if not (unfinished := sum(not each.at_optimum for each in rounds)):
        return []
    message = (
        f"{unfinished} of the {count(len(rounds), 'fit')} measured here did not reach the optimum."
    )
    return [Finding("not-converged", message, severity="warning")]


def _unranked(held_out: Predictions) -> list[Finding]:
    if held_out.rankings:
        return []
    message = "The held-out rows are all of one class, so there is no AUC and there are no curves."
    return [Finding("one-class", message, severity="warning")]


def evaluate_on(selection: Selection, test: Data, monitor: Monitor) -> Evaluation:
    """Train on all of the selection, and measure on a second table."""
    fitted = fit_selection(selection, monitor)
    testing, settings, index, findings = read_test_file(test, fitted.model, selection.table)
    result = _scored(fitted.trained, testing, selection.cases.observations.class_sizes)
    seen = testing.observations.at_prevalence(settings.prevalence)
    held_out = Predictions(result.probabilities, seen)
    return Evaluation(
        _qualified("a second file", settings),
        fitted.model.target,
        held_out,
        replace(held_out, probabilities=np.tile(result.shares, len(seen))),
        pd.Series(0, index),
        [*_unfinished([result]), *_unranked(held_out), *findings],
        result.curve,
    )
