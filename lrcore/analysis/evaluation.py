"""`evaluate`: how well a model's settings predict rows that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np
import pandas as pd

from lrcore import parallel
from lrcore.analysis import splits
from lrcore.analysis.curves import Curves
from lrcore.analysis.metrics import Predictions, score
from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.features.cases import Cases, Selection, read_counts, select
from lrcore.features.parts import Parts, check_seed, shuffled
from lrcore.features.target import read_labels
from lrcore.findings import Finding
from lrcore.fitting.fit import fit_cases, fit_selection
from lrcore.fitting.footprint import room_for
from lrcore.fitting.training import Trained
from lrcore.lazy import cached_property
from lrcore.phrases import count, quote, quoted
from lrcore.scoring.rules import scores
from lrcore.settings import Options, Settings
from lrcore.solvers import links
from lrcore.solvers.run import Monitor
from lrcore.spelling import level_key
from lrcore.tables.levels import BLANK
from lrcore.tables.reader import Data, read_table

FEWEST_CASES = 10
ONE_SPLIT_FROM = 200_000  # rows; a fifth of that many measures a model well enough
_FOLDS = 5
_ROWS_FOR_THE_CURVE = 20_000


@dataclass(frozen=True)
class Scheme:
    """How rows are held out."""

    folds: int | None = None
    group: str | None = None
    order: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.folds is not None and not (isinstance(self.folds, int) and self.folds >= 2):
            raise InputError("folds must be a whole number, 2 or more.")
        check_seed(self.seed)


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
    **options: Unpack[Options],
) -> Evaluation:
    """Measure `fit`'s model on held-out rows: folds, whole groups, later rows or `test`."""
    if sum(each is not None for each in (group, order, test)) > 1:
        raise InputError("Hold rows out in one way: give only one of group, order and test.")
    selection = select(read_table(data), Settings.of(target, options))
    if test is not None:
        return evaluate_on(selection, test, Monitor())
    return cross_validate(selection, Scheme(folds, group, order, seed), Monitor())


def cross_validate(selection: Selection, scheme: Scheme, monitor: Monitor) -> Evaluation:
    cases = selection.cases
    parts, held, method = _split(selection, scheme)

    def one_round(part: int) -> _Round:
        earlier = parts.part < part if scheme.order else parts.part != part
        training = parts.cases(cases, np.flatnonzero(earlier))
        testing = parts.cases(cases, np.flatnonzero(parts.part == part))
        result = _fit_and_score(training, testing, selection.settings, monitor)
        monitor.fraction += 1 / len(held)
        return result

    together = len(held) > 1 and 10_000 < len(cases) < 100_000  # larger fits use every core anyway
    with room_for("This evaluation", selection, monitor, copies=4 if together else 2):
        rounds = parallel.each(one_round, held, rows=len(cases) if together else 0)

    entries = np.flatnonzero(np.isin(parts.part, held))
    probabilities, shares = np.empty((2, len(cases.target.classes), len(entries)))
    for part, result in zip(held, rounds, strict=True):
        own = parts.part[entries] == part
        probabilities[:, own], shares[:, own] = result.probabilities, result.shares
    rows = parts.rows[entries]
    counts = np.ones(len(rows)) if parts.counts is None else parts.counts[entries]
    groups = None if parts.groups is None else parts.groups[entries]
    held_out = Predictions(probabilities, cases.labels[rows], counts, groups)
    folds = pd.Series(parts.part[entries], selection.table.index[selection.positions[rows]])
    metrics = score(held_out, replace(held_out, probabilities=shares))
    return Evaluation(
        method, cases.target.classes, held_out, metrics, folds, _unfinished(rounds), rounds[0].curve
    )


def _split(selection: Selection, scheme: Scheme) -> tuple[Parts, list[int], str]:
    """The parts, those that are held out in turn, and the method in words."""
    cases = selection.cases
    if cases.total < max(FEWEST_CASES, scheme.folds or 0) or np.sort(cases.class_sizes)[-2] < 2:
        raise InputError(
            f"This table is too small to hold rows out. It has {count(cases.total, 'row')}, and "
            f"needs at least {max(FEWEST_CASES, scheme.folds or 0)}, with two in each of "
            "two classes."
        )
    once = scheme.folds is None and len(cases) >= ONE_SPLIT_FROM
    wanted = scheme.folds or _FOLDS
    if scheme.order:
        periods, first_share = (1, 0.8) if once else (wanted, 0.5)
        parts = splits.by_order(selection, scheme.order, periods, first_share)
        later = list(range(1, parts.part.max() + 1))
        method = (
            f"{count(len(later), 'later period')} of {quote(scheme.order)}, predicted from "
            "earlier rows"
        )
        return parts, later, method
    if scheme.group:
        parts = splits.by_group(selection, scheme.group, wanted, scheme.seed)
    else:
        parts = shuffled(cases.labels, cases.counts, wanted, scheme.seed)
    held = [0] if once else list(range(parts.part.max() + 1))
    method = "a held-out fifth of the rows" if once else f"{len(held)}-fold cross-validation"
    return (
        parts,
        held,
        method + (f", keeping each {quote(scheme.group)} whole" if scheme.group else ""),
    )


def _fit_and_score(training: Cases, testing: Cases, settings: Settings, monitor: Monitor) -> _Round:
    sizes, target = training.class_sizes, training.target
    present = np.flatnonzero(sizes)
    if len(present) < 2:
        raise InputError(
            "With these rows held out, only one class is left to learn from. Hold rows out in "
            "another way."
        )
    if len(present) < len(sizes):
        fewer = replace(target, classes=tuple(target.classes[k] for k in present), reference=0)
        training = replace(training, target=fewer, labels=np.searchsorted(present, training.labels))
    trained = fit_cases(training, settings, Monitor(interrupt=monitor.interrupt))
    return _scored(trained, testing, sizes)


def _scored(trained: Trained, testing: Cases, sizes: Floats) -> _Round:
    run, rules_for = trained.run, trained.rules_for

    def predict(weights: Floats, rows: Cases) -> Floats:
        # A class that training never saw counts as half a row, so that its loss is finite.
        absent = 0.5 / sizes.sum()
        every = np.full((len(sizes), len(rows)), absent)
        every[sizes > 0] = links.probabilities(scores(rules_for(weights), rows.values, len(rows)))
        return every / (1 + absent * np.sum(sizes == 0))

    sample, objective = testing.sample(_ROWS_FOR_THE_CURVE), trained.objective
    counts = np.ones(len(sample)) if sample.counts is None else sample.counts
    # The curve keeps only these, so that the fold's design matrix can be freed.
    training_losses = [
        run.history[iteration][0] - objective.penalty(weights) / objective.total
        for iteration, weights in run.snapshots.items()
    ]

    def curve() -> pd.DataFrame:
        held_out = (
            Predictions(predict(w, sample), sample.labels, counts) for w in run.snapshots.values()
        )
        losses = [each.mean(each.losses()) for each in held_out]
        return pd.DataFrame(
            {"iteration": list(run.snapshots), "training": training_losses, "held_out": losses}
        )

    shares = np.maximum(sizes, 0.5)
    return _Round(
        predict(trained.weights, testing), (shares / shares.sum())[:, None], trained.stop, curve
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
    table = model.read(test)
    aligned = replace(table, columns=model.match(table))
    if absent := [name for name in settings.targets if name not in aligned.columns]:
        raise InputError(f"The test file needs the target, {quoted(absent)}, to measure against.")
    labels = read_labels(aligned, settings)
    # Some files end each label with a full stop.
    known = {level_key(label): place for place, label in enumerate(model.classes)}
    places = [
        known.get(key, known.get(key.removesuffix("."), -1))
        for key in map(level_key, labels.labels)
    ]
    tally = zip(labels.labels, places, labels.tally(), strict=True)
    if strange := [label for label, place, size in tally if place < 0 and size and label != BLANK]:
        raise InputError(
            f"The test file has the class {quoted(strange)}, but the training file has only "
            f"{quoted(model.classes)}."
        )
    every: Ints = np.array(places).take(labels.codes)
    counts = read_counts(aligned, settings) if settings.counts in aligned.columns else None
    counts = np.ones(len(table)) if counts is None else counts
    rows = np.flatnonzero((every >= 0) & (counts > 0))
    if not len(rows):
        raise InputError("No row of the test file has a target to measure against.")
    testing = Cases(model.values(table), model.kinds, model.target, every, counts)[rows]
    result = _scored(fitted.trained, testing, selection.cases.class_sizes)
    held_out = Predictions(result.probabilities, testing.labels, counts[rows])
    guesses = replace(held_out, probabilities=np.tile(result.shares, len(rows)))
    findings = [*_unfinished([result]), *table.file_findings]
    if (every < 0).any():
        message = f"Test rows with no target were left out: {table.where(every < 0)}."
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
