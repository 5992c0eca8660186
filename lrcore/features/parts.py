"""Deals cases into parts at random, for cross-validation."""

from dataclasses import dataclass, replace

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.features.cases import Cases

_MOST_EXPANDED = 5_000_000


@dataclass(frozen=True)
class Parts:
    """The cases dealt into parts. A counted row may be shared among several."""

    rows: Ints
    part: Ints
    counts: Floats | None
    groups: Ints | None = None  # entries of one group are not independent

    def cases(self, cases: Cases, entries: Ints) -> Cases:
        chosen = cases[self.rows[entries]]
        return chosen if self.counts is None else replace(chosen, counts=self.counts[entries])


def check_seed(seed: int) -> int:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError("seed must be a whole number, 0 or more.")
    return seed


def shuffled(labels: Ints, counts: Floats | None, parts: int, seed: int) -> Parts:
    """Each class is spread evenly. Counted rows are dealt exactly as their copies would be."""
    random, rows = np.random.default_rng(seed), np.arange(len(labels))
    if counts is None:
        return Parts(rows, _deal(labels, parts, random), None)
    if counts.sum() <= _MOST_EXPANDED:
        copies = np.repeat(rows, counts.astype(np.int64))
        dealt = _deal(labels[copies], parts, random)
        shares = np.bincount(copies * parts + dealt, minlength=len(rows) * parts)
    else:
        shares = random.multinomial(counts.astype(np.int64), np.full(parts, 1 / parts)).ravel()
    held = np.flatnonzero(shares)
    return Parts(held // parts, held % parts, shares[held].astype(float))


def _deal(labels: Ints, parts: int, random: np.random.Generator) -> Ints:
    order = random.permutation(len(labels))
    order = order[np.argsort(labels.astype(np.int8)[order], kind="stable")]
    part = np.empty(len(labels), np.int32)
    part[order] = np.arange(len(labels)) % parts
    return part
