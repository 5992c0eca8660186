"""Ways to deal observations into folds: at random, by cluster, or in order of time."""

from dataclasses import dataclass, replace

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.observations import Observations

_MOST_EXPANDED = 5_000_000


@dataclass(frozen=True)
class Folds:
    """An entry for each row in each fold that it is in: a counted row may be in several."""

    rows: Ints
    fold: Ints
    observations: Observations  # of the entries

    def sizes_without(self, fold: int, rows: int) -> Floats:
        """What is left of each of so many rows to train on, while this fold is held out."""
        kept = self.observations.sizes * (self.fold != fold)
        return np.bincount(self.rows, kept, rows).astype(float)


def check_seed(seed: int) -> int:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError("seed must be a whole number, 0 or more.")
    return seed


def shuffled(observations: Observations, folds: int, seed: int) -> Folds:
    """Each class is spread evenly, unless there are clusters to keep whole.

    Counted rows are dealt exactly as their copies would be.
    """
    if observations.clusters is not None and observations.units > 1:
        return clustered(observations, observations.clusters, folds, seed)
    random, rows = np.random.default_rng(seed), np.arange(len(observations))
    if observations.counts is None:
        return Folds(rows, _deal(observations.labels, folds, random), observations)
    counts = observations.counts.astype(np.int64)
    if observations.total <= _MOST_EXPANDED:
        copies = np.repeat(rows, counts)
        dealt = _deal(observations.labels[copies], folds, random)
        counts = np.bincount(copies * folds + dealt, minlength=len(rows) * folds)
    else:
        counts = random.multinomial(counts, np.full(folds, 1 / folds)).ravel()
    entries = np.flatnonzero(counts)
    rows, fold = np.divmod(entries, folds)
    return Folds(rows, fold, replace(observations[rows], counts=counts[entries].astype(float)))


def shuffled_sets(observations: Observations, sets: Ints, folds: int, seed: int) -> Folds:
    """Small sets of rows, numbered from 0 and mostly of one class, are dealt as single rows are."""
    labels = np.zeros(sets.max() + 1, np.int8)
    labels[sets] = observations.labels
    fold = _deal(labels, folds, np.random.default_rng(seed))[sets]
    return Folds(np.arange(len(sets)), fold, replace(observations, clusters=sets))


def _deal(labels: Ints, folds: int, random: np.random.Generator) -> Ints:
    order = random.permutation(len(labels))
    order = order[np.argsort(labels.astype(np.int8)[order], kind="stable")]
    fold = np.empty(len(labels), np.int32)
    fold[order] = np.arange(len(labels)) % folds
    return fold


def clustered(observations: Observations, clusters: Ints, folds: int, seed: int) -> Folds:
    """Clusters stay whole, and go largest first to the fold that is smallest so far."""
    sizes = observations.unweighted.tally(clusters)
    present = np.random.default_rng(seed).permutation(np.flatnonzero(sizes))
    filled, fold_of = [0.0] * min(folds, len(present)), np.zeros(len(sizes), np.int32)
    order = present[np.argsort(-sizes[present], kind="stable")]
    for cluster, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        fold_of[cluster] = smallest = filled.index(min(filled))
        filled[smallest] += size
    rows = np.arange(len(observations))
    return Folds(rows, fold_of[clusters], replace(observations, clusters=clusters))


def ordered(observations: Observations, moments: Floats, periods: int, first: float) -> Folds:
    """Fold 0 is the earliest share, `first`, of the cases. Rows of one moment stay together."""
    rank = np.unique(moments, return_inverse=True)[1]
    sizes = observations.unweighted.tally(rank)
    middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    period = np.searchsorted(np.linspace(first, 1, periods + 1)[:-1], middles)
    fold = np.unique(period, return_inverse=True)[1][rank]
    return Folds(np.arange(len(observations)), fold, observations)
