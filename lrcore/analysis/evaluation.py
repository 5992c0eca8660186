"""`evaluate`: how well a model's settings predict rows that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lrcore import parallel
from lrcore.analysis.curves import Curves
from lrcore.analysis.metrics import Predictions, score
from lrcore.analysis.splits import Scheme, split
from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.families import log_losses
from lrcore.features.cases import Cases
from lrcore.features.preparation import kept_rows, with_missing_codes
from lrcore.features.selection import NOT_KEPT, Selection, read_counts, select
from lrcore.features.target import read_labels
from lrcore.findings import Finding
from lrcore.fitting.fit import fit_selection
from lrcore.fitting.footprint import check_room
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
from lrcore.tables.levels import BLANK
from lrcore.tables.options import Reading
from lrcore.tables.reader import Data, read, read_table

_MOST_ROWS_SIDE_BY_SIDE = 100_000  # a larger fit uses every core on its own
_ROWS_FOR_THE_CURVE = 20_000


@dataclass(frozen=True, eq=False)
class _Round:
    """One model, and its predictions for the rows held out from it."""

    probabilities: Floats
    shares: Floats  # of the classes, among its training rows
    stop: str
    curve: Callable[[], pd.DataFrame]


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    method: str
    classes: tuple[str, ...]
    held_out: Predictions
    metrics: pd.DataFrame  # log_loss, auc, accuracy, brier × value, ci_low, ci_high, baseline
    folds: pd.Series  # for each held-out row, which model scored it
    findings: list[Finding]
    _curve: Callable[[], pd.DataFrame]

    def __repr__(self) -> str:
        return f"<Evaluation by {self.method}>\n{self.metrics}"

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
    **options: Any,
) -> Evaluation:
    """Measure `fit`'s model on held-out rows: folds, whole groups, later rows or `test`."""
    if sum(each is not None for each in (group, order, test)) > 1:
        raise InputError("Hold rows out in one way: give only one of group, order and test.")
    selection = select(read_table(data), Settings.of(target, options))
    if test is not None:
        return evaluate_on(selection, test, Monitor())
    return cross_validate(selection, Scheme(folds, group, order, seed), Monitor())


@parallel.single_threaded_blas()
def cross_validate(selection: Selection, scheme: Scheme, monitor: Monitor) -> Evaluation:
    cases, (folds, training, method) = selection.cases, split(selection, scheme)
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
        cases.target.classes,
        held_out,
        score(held_out, replace(held_out, probabilities=shares)),
        pd.Series(
            folds.fold[entries], selection.table.index[selection.positions[folds.rows[entries]]]
        ),
        _unfinished(rounds),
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
    family, rules_for, snapshots = (
        trained.problem.family,
        trained.rules_for,
        trained.solution.snapshots,
    )
    objective, sample = trained.objective, testing.sample(_ROWS_FOR_THE_CURVE)
    training_losses = [
        trained.solution.history[iteration][0] - objective.penalty_at(weights) / objective.total
        for iteration, weights in snapshots.items()
    ]

    def predict(weights: Floats, cases: Cases) -> Floats:
        # A class that training never saw counts as half a row, so that its loss is finite.
        absent = 0.5 / class_sizes.sum()
        every = np.full((len(class_sizes), len(cases)), absent)
        every[class_sizes > 0] = family.probabilities(
            scores(rules_for(weights), cases.values, len(cases))
        )
        return every / (1 + absent * np.sum(class_sizes == 0))

    def curve() -> pd.DataFrame:
        seen = sample.observations
        losses = [
            seen.mean(log_losses(predict(w, sample), seen.labels)) for w in snapshots.values()
        ]
        return pd.DataFrame(
            {"iteration": list(snapshots), "training": training_losses, "held_out": losses}
        )

    sizes = np.maximum(class_sizes, 0.5)
    return _Round(
        predict(trained.weights, testing), sizes[:, None] / sizes.sum(), trained.stop, curve
    )


def _unfinished(rounds: list[_Round]) -> list[Finding]:
    if not (unfinished := sum(each.stop != "converged" for each in rounds)):
        return []
    message = f"{unfinished} of the {count(len(rounds), 'fit')} measured here did not converge."
    return [Finding("not-converged", message, severity="warning")]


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
    findings = [*_unfinished([result]), *table.file_findings, *filter(None, [scored.finding])]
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
        "a second file",
        model.classes,
        held_out,
        score(held_out, guesses),
        folds,
        findings,
        result.curve,
    )
