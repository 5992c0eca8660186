"""`evaluate`: how well a model's settings predict rows that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from lrcore import parallel
from lrcore.analysis.curves import Curves
from lrcore.analysis.metrics import Predictions, score
from lrcore.analysis.repeats import Copies, subject_findings
from lrcore.analysis.splits import Scheme, Split, split
from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.families import log_losses
from lrcore.features.cases import Cases
from lrcore.features.preparation import kept_rows, with_missing_codes
from lrcore.features.selection import NOT_KEPT, Selection, read_counts, select
from lrcore.features.target import Target, read_labels
from lrcore.findings import Finding
from lrcore.fitting.fit import fit_selection
from lrcore.fitting.footprint import check_room
from lrcore.fitting.inference import Inference
from lrcore.fitting.trained import Trained
from lrcore.fitting.training import train
from lrcore.lazy import cached_property
from lrcore.observations import Observations
from lrcore.phrases import count, quoted
from lrcore.scoring.rules import scores
from lrcore.scoring.scores import Scores
from lrcore.settings import Settings
from lrcore.solvers.solve import Monitor
from lrcore.spelling import Spellings
from lrcore.summary import Summarised, Summary
from lrcore.tables.levels import BLANK
from lrcore.tables.options import Reading
from lrcore.tables.reader import Data, read, read_table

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
        """With the accuracy of predicting the positive class from this probability up."""
        return self if threshold == self.threshold else replace(self, threshold=threshold)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """log_loss, auc, accuracy, brier × value, ci_low, ci_high, baseline."""
        return score(self.held_out, self.guesses, self.threshold)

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
    if scheme.group or scheme.order:
        return _by_split(selection, split(selection, scheme), monitor)
    plain, found = split(selection, scheme), list(subject_findings(selection))
    if copies := Copies.among(selection.cases):
        result = _by_split(selection, split(selection, scheme, copies.sets), monitor)
        if copies.confirmed_by(result.held_out):
            return replace(result, findings=[copies.finding, *found, *result.findings])
    result = _by_split(selection, plain, monitor)
    return replace(result, findings=[*found, *result.findings])


def _by_split(selection: Selection, dealt: Split, monitor: Monitor) -> Evaluation:
    cases, (folds, training, method) = selection.cases, dealt
    monitor.fraction = 0
    side_by_side = len(cases) < _MOST_ROWS_SIDE_BY_SIDE
    check_room("This evaluation", cases, selection.settings, copies=4 if side_by_side else 2)

    def hold_out(fold: int) -> _Round:
        seen, unseen = cases.dealt(folds, training[fold]), cases.dealt(folds, folds.fold == fold)
        trained = train(_present(seen), selection.settings, Monitor(interrupt=monitor.interrupt))
        monitor.fraction += 1 / len(training)
        return _scored(trained, unseen, seen.observations.class_sizes)

    rounds = parallel.each(hold_out, list(training), rows=len(cases) if side_by_side else 0)
    entries = np.flatnonzero(np.isin(folds.fold, list(training)))
    probabilities, shares = np.empty((2, len(cases.target.classes), len(entries)))
    for fold, result in zip(training, rounds, strict=True):
        held = folds.fold[entries] == fold
        probabilities[:, held], shares[:, held] = result.probabilities, result.shares
    held_out = Predictions(probabilities, folds.observations[entries])
    return Evaluation(
        method,
        cases.target,
        held_out,
        replace(held_out, probabilities=shares),
        pd.Series(
            folds.fold[entries], selection.table.index[selection.positions[folds.rows[entries]]]
        ),
        [*_unfinished(rounds), *_unranked(held_out)],
        rounds[0].curve,
    )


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
    return replace(cases, target=target, observations=seen)


def _scored(trained: Trained, testing: Cases, class_sizes: Floats) -> _Round:
    # The curve keeps only these, so that the fold's design matrix can be freed.
    family, rules_for = trained.problem.family, trained.rules_for
    snapshots, sample = trained.solution.snapshots, testing.sample(_ROWS_FOR_THE_CURVE)
    training = trained.problem.cases.sample(_ROWS_FOR_THE_CURVE)

    def predict(weights: Floats, cases: Cases) -> Floats:
        # A class that training never saw counts as half a row, so that its loss is finite.
        absent = 0.5 / class_sizes.sum()
        every = np.full((len(class_sizes), len(cases)), absent)
        every[class_sizes > 0] = family.probabilities(
            scores(rules_for(weights), cases.values, len(cases))
        )
        return every / (1 + absent * np.sum(class_sizes == 0))

    def curve() -> pd.DataFrame:
        seen, unseen, losses = training.observations, sample.observations, []
        for iteration, weights in snapshots.items():
            fitted = family.probabilities(scores(rules_for(weights), training.values, len(seen)))
            held_out = unseen.mean(log_losses(predict(weights, sample), unseen.labels))
            losses.append((iteration, seen.mean(log_losses(fitted, seen.labels)), held_out))
        return pd.DataFrame(losses, columns=["iteration", "training", "held_out"])

    # As the Train page judges it, but Newton's own test at its default is enough.
    is_certain = trained.stop == "converged" and trained.problem.settings.options.keys().isdisjoint(
        {"solver", "tolerance"}
    )
    at_optimum = is_certain or Inference(trained).at_optimum
    sizes = np.maximum(class_sizes, 0.5)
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
    model, settings = fitted.model, selection.settings
    table = read(test, Reading(), replace(model.expectation, every_row=False))
    aligned = replace(table, columns=model.match(table))
    if absent := [name for name in settings.targets if name not in aligned.columns]:
        raise InputError(f"The test file needs the target, {quoted(absent)}, to measure against.")
    if absent := [name for name in settings.where if name not in aligned.columns]:
        raise InputError(f"The test file needs {quoted(absent)}, by which rows are kept.")
    deciding = [*settings.targets, *settings.where]
    aligned = with_missing_codes(aligned, {name: selection.table[name].blanks for name in deciding})
    kept = kept_rows(aligned, settings)
    labels = read_labels(aligned, settings)
    # Some files end each label with a full stop.
    classes = Spellings({label: k for k, label in enumerate(model.classes)})
    found = [
        (classes.find(label), classes.find(label.removesuffix("."))) for label in labels.labels
    ]
    indexes = [next((k for k in pair if k is not None), -1) for pair in found]
    tally = zip(labels.labels, indexes, labels[kept].tally(), strict=True)
    if strange := [label for label, k, size in tally if k < 0 and size and label != BLANK]:
        raise InputError(
            f"The test file has the class {quoted(strange)}, but the training file has only "
            f"{quoted(model.classes)}."
        )
    every: Ints = np.array(indexes).take(labels.codes)
    counts = read_counts(aligned, settings, kept) if settings.counts in aligned.columns else None
    seen = Observations(every, len(model.classes), counts)
    rows = np.flatnonzero(kept & (every >= 0) & (seen.sizes > 0))
    if not len(rows):
        raise InputError("No row of the test file is kept and has a target to measure against.")
    scored = Scores(model, table)
    testing = Cases(scored.rows.values, model.kinds, model.target, seen)[rows]
    result = _scored(fitted.trained, testing, selection.cases.observations.class_sizes)
    held_out = Predictions(result.probabilities, testing.observations)
    guesses = replace(held_out, probabilities=np.tile(result.shares, len(rows)))
    findings = [
        *_unfinished([result]),
        *_unranked(held_out),
        *table.file_findings,
        *filter(None, [scored.finding]),
    ]
    if not kept.all():
        message = (
            f"{count((~kept).sum(), 'test row')} left out, with {NOT_KEPT}: {table.where(~kept)}."
        )
        findings.append(Finding("prepared", message, tuple(settings.where)))
    if (no_target := kept & (every < 0)).any():
        message = f"Test rows with no target were left out: {table.where(no_target)}."
        findings.append(Finding("rows-left-out", message, settings.targets, "warning"))
    folds = pd.Series(0, table.index[rows])
    return Evaluation(
        "a second file", model.target, held_out, guesses, folds, findings, result.curve
    )
