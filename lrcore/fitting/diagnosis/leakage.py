"""Columns that give the target away."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.findings import Finding
from lrcore.fitting.diagnosis.remedies import leave_out
from lrcore.fitting.trained import Trained
from lrcore.observations import Observations
from lrcore.phrases import quote
from lrcore.settings import Settings
from lrcore.tables.column import Values
from lrcore.tables.levels import Levels


def leakage(trained: Trained, settings: Settings) -> Iterator[Finding]:
    """A column that alone removes nearly every error of guessing the largest class."""
    seen = trained.problem.observations
    missed = 1 - seen.class_sizes.max() / seen.total
    is_far_from_perfect = 1 - trained.solution.point.accuracy > missed / 2
    if seen.total * missed < 15 or (trained.stop == "converged" and is_far_from_perfect):
        return
    sample = trained.problem.cases.sample(5_000)
    seen = sample.observations.unweighted
    errors = seen.total - seen.class_sizes.max()
    for name, values in sample.values.items():
        if _errors_left(values, seen) < 0.02 * errors:
            yield Finding(
                "leakage",
                f"{quote(name)} gives the target away: it alone predicts nearly every row. If it "
                "is only known after the outcome, leave it out, or the model will fail in use.",
                (name,),
                "problem",
                (leave_out((name,), settings),),
            )


def _errors_left(values: Values, seen: Observations) -> float:
    """The cases that a lookup by level, or one cut between each two classes, gets wrong."""
    codes = values.codes if isinstance(values, Levels) else _cut_between_classes(values, seen)
    key = codes.astype(np.intp) * seen.classes + seen.labels
    table = seen.tally(key, (int(codes.max()) + 1) * seen.classes).reshape(-1, seen.classes)
    # A level met only once is right by construction, which proves nothing.
    return float(seen.total - table.max(axis=1)[table.sum(axis=1) > 1].sum())


def _cut_between_classes(values: Floats, seen: Observations) -> Ints:
    present = ~np.isnan(values)
    by_class = (values[present & (seen.labels == k)] for k in range(seen.classes))
    groups = sorted(filter(len, by_class), key=np.median)
    cuts = [_best_cut(low, high) for low, high in pairwise(groups)]
    return np.where(present, np.searchsorted(np.sort(cuts), values), len(groups))


def _best_cut(low: Floats, high: Floats) -> float:
    """The value up to which the most of `low` lie, and the fewest of `high`."""
    low = np.sort(low)
    strays = np.searchsorted(np.sort(high), low, side="right")
    return float(low[np.argmax(np.arange(len(low)) - strays)])
