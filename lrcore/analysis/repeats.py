"""Rows that aren't independent, and would flatter a model if some were held out and some not."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore.analysis.metrics import Predictions
from lrcore.arrays import Floats, Ints
from lrcore.features import hints
from lrcore.features.cases import Cases
from lrcore.features.selection import Selection
from lrcore.findings import Finding, Remedy
from lrcore.observations import Observations
from lrcore.phrases import count, quote
from lrcore.tables.column import Values
from lrcore.tables.levels import Levels

_FEWEST_COPIES = 0.02  # of the cases; fewer can't move a figure


@dataclass(frozen=True)
class Copies:
    """Sets of rows that are equal in every feature, and too alike to be different cases.

    Equal rows are natural where columns have few values, but then they are about as common as
    independent columns would make them, or they disagree on the class as often as chance says.
    """

    sets: Ints  # for each row
    extra: float  # the cases beyond one in each set

    @classmethod
    def among(cls, cases: Cases) -> "Copies | None":
        seen, sets = cases.observations.unweighted, _equal_rows(cases)
        sizes = seen.tally(sets)
        extra = seen.total - len(sizes)
        shares = seen.class_sizes[:, None] / seen.total
        if extra < _FEWEST_COPIES * seen.total or not _agree_too_well(seen, sets, shares):
            return None
        by_chance = np.prod([_pairs(seen, _codes(values)) for values in cases.values.values()])
        return cls(sets, extra) if _pairs(seen, sets) > 2 * by_chance else None

    @staticmethod
    def confirmed_by(held_out: Predictions) -> bool:
        """Equal rows also agree where the features all but decide the class, as a model shows."""
        seen = held_out.observations.unweighted
        assert seen.clusters is not None
        _, first, sets = np.unique(seen.clusters, return_index=True, return_inverse=True)
        return _agree_too_well(seen, sets, held_out.probabilities[:, first])

    @property
    def finding(self) -> Finding:
        return Finding(
            "repeated-rows",
            f"{count(self.extra, 'row')} repeat another in every feature, too many to be chance, "
            "so copies were held out together. If they aren't separate cases, remove them: "
            "intervals and p-values count each as one.",
            severity="warning",
        )


def _codes(values: Values) -> Ints:
    return values.codes if isinstance(values, Levels) else pd.factorize(values)[0] + 1


def _equal_rows(cases: Cases) -> Ints:
    """Numbers the sets in the order of their first rows. A row that is alone is settled at once."""
    firsts, rows = np.arange(len(cases)), np.arange(len(cases))
    sets = np.zeros(len(cases), np.int64)
    for values in sorted(cases.values.values(), key=lambda each: isinstance(each, Levels)):
        codes = _codes(values[rows])
        sets = pd.factorize(sets * (int(codes.max(initial=0)) + 1) + codes)[0]
        shared = np.bincount(sets)[sets] > 1
        rows, sets = rows[shared], sets[shared]
    firsts[rows] = len(cases) + sets
    return pd.factorize(firsts)[0]


def _pairs(seen: Observations, codes: Ints) -> float:
    """The share of all pairs of cases that have the same code."""
    sizes = seen.tally(codes)
    return float(sizes @ (sizes - 1)) / (seen.total * (seen.total - 1))


def _agree_too_well(seen: Observations, sets: Ints, probabilities: Floats) -> bool:
    """Whether far fewer sets hold two classes than these probabilities would lead one to expect."""
    expected = np.sum(1 - (probabilities ** seen.tally(sets)).sum(axis=0))
    some_label = np.zeros(sets.max() + 1, seen.labels.dtype)
    some_label[sets] = seen.labels
    mixed = np.count_nonzero(np.bincount(sets, seen.labels != some_label[sets]))
    return bool(mixed + 1 < expected / 5)


def subject_findings(selection: Selection) -> Iterator[Finding]:
    """Offers to hold rows out by a column that looks like the ID of a repeated subject."""
    table, settings = selection.table, selection.asked
    if found := hints.repeated_subjects(table, settings, selection.positions, skipping=set()):
        name, subjects = found
        by_group = Remedy(f"Hold out by {quote(name)}", {"group": name})
        yield Finding(
            "repeated-subjects",
            f"{quote(name)} looks like an ID with several rows for each of its {subjects:,} "
            "values. These figures hold for further rows of the same ones. To test the model on "
            "new ones, hold rows out by it, or make it the cluster, which also mends the p-values.",
            (name,),
            "warning",
            (by_group, hints.as_cluster(name, settings)),
        )
