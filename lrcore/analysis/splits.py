"""Which rows are held out: at random, as whole groups, or as the future."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lrcore.arrays import Floats, Ints, Mask
from lrcore.errors import InputError
from lrcore.features.selection import Selection
from lrcore.features.study import group_codes
from lrcore.folds import Folds, check_seed, clustered, ordered, shuffled, shuffled_sets
from lrcore.phrases import count, quote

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
    cases, whole = seen.unweighted, scheme.group or selection.settings.cluster
    if cases.total < fewest or np.sort(cases.class_sizes)[-2] < 2:
        raise InputError(
            f"This table is too small to hold rows out. It has {count(cases.total, 'row')}, and "
            f"needs at least {fewest}, with two in each of two classes."
        )
    once, wanted = scheme.folds is None and len(seen) >= ONE_SPLIT_FROM, scheme.folds or _FOLDS
    if scheme.order:
        periods, first = (1, 0.8) if once else (wanted, 0.5)
        folds = _by_order(selection, scheme.order, periods, first)
        training = {fold: folds.fold < fold for fold in range(1, folds.fold.max() + 1)}
        later = count(len(training), "later period")
        method = f"{later} of {quote(scheme.order)}, predicted from earlier rows"
        if whole:
            method += f", keeping each {quote(whole)} whole in the period of its first row"
        return Split(folds, training, method)
    if scheme.group:
        folds = _by_group(selection, scheme.group, wanted, scheme.seed)
    elif copies is not None:
        folds = shuffled_sets(seen, copies, wanted, scheme.seed)
    else:
        folds = shuffled(seen, wanted, scheme.seed)
    training = {fold: folds.fold != fold for fold in range(1 if once else folds.fold.max() + 1)}
    method = "a held-out fifth of the rows" if once else f"{len(training)}-fold cross-validation"
    if whole:
        method += f", keeping each {quote(whole)} whole"
    elif copies is not None:
        method += ", keeping the copies of a row together"
    return Split(folds, training, method)


def _by_group(selection: Selection, name: str, folds: int, seed: int) -> Folds:
    seen = selection.cases.observations
    groups = group_codes(selection.table[name])[selection.positions]
    if groups.min() == groups.max():
        raise InputError(f"{quote(name)} has only one group, so none can be held out.")
    if seen.clusters is not None and np.any(_least(groups, seen.clusters) != groups):
        raise InputError(
            f"A cluster stays in one fold, but some {quote(str(selection.settings.cluster))} is in "
            f"more than one {quote(name)}. Hold rows out by groups of whole clusters."
        )
    return clustered(seen, groups, folds, seed)


def _least(values: Floats | Ints, clusters: Ints) -> Floats:
    """For each row, the least value in its cluster."""
    least = np.full(clusters.max() + 1, np.inf)
    np.minimum.at(least, clusters, values)
    return least[clusters]


def _by_order(selection: Selection, name: str, periods: int, first: float) -> Folds:
    table, column = selection.table, selection.table[name]
    every = column.days(table.reading.day_first) if column.guess.kind == "date" else column.numbers
    moments = every[selection.positions]
    if np.isnan(moments).any():
        raise InputError(
            f"To order the rows, {quote(name)} needs a date or a number in each, and it has none "
            f"on {table.where(np.isnan(every))}."
        )
    seen, among = selection.cases.observations, ""
    if seen.clusters is not None:
        moments, among = _least(moments, seen.clusters), " among the clusters' first rows"
    folds = ordered(seen, moments, periods, first)
    if not folds.fold.any():
        values = count(len(np.unique(moments)), "value")
        raise InputError(f"{quote(name)} has {values}{among}, too few to set later rows aside.")
    return folds
