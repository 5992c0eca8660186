"""Which rows are held out: at random, as whole groups, or as the future."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lrcore.arrays import Ints, Mask
from lrcore.errors import InputError
from lrcore.features.selection import Selection
from lrcore.folds import Folds, check_seed, clustered, ordered, shuffled, shuffled_sets
from lrcore.phrases import count, quote
from lrcore.tables.levels import BLANK

FEWEST_CASES = 10
ONE_SPLIT_FROM = 200_000  # rows; a fifth of that many measures a model well enough
_FOLDS = 5


@dataclass(frozen=True)
class Scheme:
    """How rows are held out."""

    folds: int | None = None
    group: str | None = None
    order: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.folds is not None and not (
            isinstance(self.folds, int | np.integer) and self.folds >= 2
        ):
            raise InputError("folds must be a whole number, 2 or more.")
        check_seed(self.seed)


class Split(NamedTuple):
    folds: Folds
    training: dict[int, Mask]  # for each fold that is held out, the entries that its model sees
    method: str


def split(selection: Selection, scheme: Scheme, copies: Ints | None = None) -> Split:
    """`copies` numbers the sets of rows that must stay together."""
    seen, fewest = selection.cases.observations, max(FEWEST_CASES, scheme.folds or 0)
    if seen.total < fewest or np.sort(seen.class_sizes)[-2] < 2:
        raise InputError(
            f"This table is too small to hold rows out. It has {count(seen.total, 'row')}, and "
            f"needs at least {fewest}, with two in each of two classes."
        )
    once, wanted = scheme.folds is None and len(seen) >= ONE_SPLIT_FROM, scheme.folds or _FOLDS
    if scheme.order:
        periods, first = (1, 0.8) if once else (wanted, 0.5)
        folds = _by_order(selection, scheme.order, periods, first)
        training = {fold: folds.fold < fold for fold in range(1, folds.fold.max() + 1)}
        later = count(len(training), "later period")
        method = f"{later} of {quote(scheme.order)}, predicted from earlier rows"
        return Split(folds, training, method)
    if scheme.group:
        folds = _by_group(selection, scheme.group, wanted, scheme.seed)
    elif copies is not None:
        folds = shuffled_sets(seen, copies, wanted, scheme.seed)
    else:
        folds = shuffled(seen, wanted, scheme.seed)
    training = {fold: folds.fold != fold for fold in range(1 if once else folds.fold.max() + 1)}
    method = "a held-out fifth of the rows" if once else f"{len(training)}-fold cross-validation"
    if scheme.group:
        method += f", keeping each {quote(scheme.group)} whole"
    elif copies is not None:
        method += ", keeping the copies of a row together"
    return Split(folds, training, method)


def _by_group(selection: Selection, name: str, folds: int, seed: int) -> Folds:
    levels = selection.table[name].levels[selection.positions]
    groups = levels.codes.astype(np.int64)
    if BLANK in levels.labels:  # rows with no group have nothing in common
        blank = groups == levels.labels.index(BLANK)
        groups[blank] = len(levels.labels) + np.arange(blank.sum())
    if groups.min() == groups.max():
        raise InputError(f"{quote(name)} has only one group, so none can be held out.")
    return clustered(selection.cases.observations, groups, folds, seed)


def _by_order(selection: Selection, name: str, periods: int, first: float) -> Folds:
    table, column = selection.table, selection.table[name]
    every = column.days(table.reading.day_first) if column.guess.kind == "date" else column.numbers
    moments = every[selection.positions]
    if np.isnan(moments).any():
        raise InputError(
            f"To order the rows, {quote(name)} needs a date or a number in each, and it has none "
            f"on {table.where(np.isnan(every))}."
        )
    folds = ordered(selection.cases.observations, moments, periods, first)
    if not folds.fold.any():
        values = count(len(np.unique(moments)), "value")
        raise InputError(f"{quote(name)} has {values}, too few to set later rows aside.")
    return folds
