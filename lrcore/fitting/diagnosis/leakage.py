"""Columns that give the target away."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.features.cases import Cases
from lrcore.findings import Finding
from lrcore.fitting.diagnosis.remedies import leave_out
from lrcore.fitting.training import Trained
from lrcore.phrases import quote
from lrcore.settings import Settings
from lrcore.tables.column import Values
from lrcore.tables.levels import Levels


def leakage(trained: Trained, settings: Settings) -> Iterator[Finding]:
    """A column that alone removes nearly every error of guessing the largest class."""
    cases = trained.problem.cases
    missed = 1 - cases.class_sizes.max() / cases.total
    if cases.total * missed < 15 or (
        trained.stop == "converged" and 1 - trained.run.point.accuracy > missed / 2
    ):
        return
    sample = cases.sample(5_000)
    errors = sample.total - sample.class_sizes.max()
    for name, values in sample.values.items():
        if _errors_left(values, sample) < 0.02 * errors:
            yield Finding(
                "leakage",
                f"{quote(name)} gives the target away: it alone predicts nearly every row. If it "
                "is only known after the outcome, leave it out, or the model will fail in use.",
                (name,),
                "problem",
                (leave_out((name,), settings),),
            )


def _errors_left(values: Values, cases: Cases) -> float:
    """The cases that a lookup by level, or one cut between each two classes, gets wrong."""
    codes = values.codes if isinstance(values, Levels) else _cut_between_classes(values, cases)
    classes = len(cases.target.classes)
    key = codes.astype(np.intp) * classes + cases.labels
    table = np.bincount(key, cases.counts, (int(codes.max()) + 1) * classes).reshape(-1, classes)
    # A level met only once is right by construction, which proves nothing.
    return float(cases.total - table.max(axis=1)[table.sum(axis=1) > 1].sum())


def _cut_between_classes(values: Floats, cases: Cases) -> Ints:
    present = ~np.isnan(values)
    groups = [
        own
        for k in range(len(cases.target.classes))
        if len(own := values[present & (cases.labels == k)])
    ]
    groups.sort(key=np.median)
    cuts = [
        (np.quantile(low, 0.995) + np.quantile(high, 0.005)) / 2 for low, high in pairwise(groups)
    ]
    return np.where(present, np.searchsorted(np.sort(cuts), values), len(groups))
