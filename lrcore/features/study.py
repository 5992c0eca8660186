"""What a table's rows stand for: counts, events out of trials, case weights and clusters."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from lrcore.arrays import Floats, Ints, Mask
from lrcore.errors import InputError
from lrcore.findings import RemediableError, Remedy
from lrcore.observations import Observations
from lrcore.phrases import quote
from lrcore.settings import Settings
from lrcore.tables.column import Column, NumberColumn, holds_integers
from lrcore.tables.levels import BLANK, Levels
from lrcore.tables.table import Table

TRIAL_CLASSES = ("no", "yes")


@dataclass(frozen=True, eq=False)
class Study:
    """For every row of a table. None for what the settings don't name."""

    counts: Floats | None
    trials: Floats | None
    events: Floats | None
    case_weights: Floats | None
    clusters: Ints | None

    @classmethod
    def read(cls, table: Table, settings: Settings, wanted: Mask) -> Self:
        """Only the `wanted` rows need make sense."""
        counts = _counts(table, settings.counts, wanted) if settings.counts else None
        trials = events = None
        if settings.trials:
            trials, events = _trials(table, settings.trials, settings.target_name, wanted)
        name = settings.case_weights
        weights = _case_weights(table, name, wanted) if name else None
        clusters = group_codes(table[settings.cluster]) if settings.cluster else None
        return cls(counts, trials, events, weights, clusters)

    @property
    def empty_rows(self) -> dict[str, Mask]:
        """Those that stand for nothing, by reason."""
        sizes = {
            "a count of 0": self.counts,
            "no trials": self.trials,
            "a case weight of 0": self.case_weights,
        }
        return {reason: each == 0 for reason, each in sizes.items() if each is not None}

    def observe(self, rows: Ints | slice, labels: Levels) -> tuple[Ints | slice, Observations]:
        """These rows' observations, with the codes of `labels` as classes, and the row of each.

        A row of trials becomes two, for its events and for the rest, unless it lacks either.
        """
        counts = None if self.counts is None else self.counts[rows]
        codes = labels.codes[rows]
        if self.trials is not None and self.events is not None:
            pairs = np.column_stack([self.trials - self.events, self.events])[rows]
            places, codes = np.nonzero(pairs)
            counts = pairs[places, codes] * (1 if counts is None else counts[places])
            rows = np.arange(len(labels))[rows][places]
        clusters = None if self.clusters is None else self.clusters[rows]
        weights = None if self.case_weights is None else self.case_weights[rows]
        return rows, Observations(codes, len(labels.labels), counts, clusters, weights).normalised()


def trial_labels(events: Column) -> Levels:
    """Whether each row had any event. `Study.observe` then tells its trials apart."""
    numbers = events.as_entered.numbers
    codes = np.where(events.as_entered.is_blank, 2, numbers > 0).astype(np.int8)
    return Levels(codes, [*TRIAL_CLASSES, BLANK])


def group_codes(column: Column) -> Ints:
    """A code for each value, in the values' order. Rows without one have nothing in common."""
    column = column.as_entered
    if holds_integers(column) and column.values.min() >= 0 and column.values.max() < 2**20:
        return (np.cumsum(np.bincount(column.values) > 0) - 1).take(column.values)  # no sorting
    blank = lacks_group(column)
    if isinstance(column, NumberColumn):
        codes, _ = pd.factorize(column.values, sort=True)
    elif column.guess.unusable:  # two IDs may differ only in letter case
        spellings = column.spellings
        codes = pd.factorize(pd.array(spellings.labels, "str"), sort=True)[0][spellings.codes]
    else:
        codes = column.levels.codes.astype(np.intp)
    codes[blank] = codes.max() + 1 + np.arange(blank.sum())
    return np.asarray(codes)


def lacks_group(column: Column) -> Mask:
    """Among a few named groups, "NA" may well be one."""
    column = column.as_entered
    if isinstance(column, NumberColumn) or column.guess.kind != "category" or column.guess.unusable:
        return column.is_blank
    return np.array([label == BLANK for label in column.levels.labels]).take(column.levels.codes)


def _are_whole(values: Floats) -> Mask:
    return (values >= 0) & (values == np.floor(values)) & (values < 2**53)


def _counts(table: Table, name: str, wanted: Mask) -> Floats:
    counts = np.where(wanted, table[name].as_entered.numbers, 0)
    if not (bad := ~_are_whole(counts)).any():
        return counts
    message = (
        f"Row counts must be whole numbers, 0 or more, but {quote(name)} holds something else on "
        f"{table.where(bad)}."
    )
    if not (counts >= 0).all():
        raise InputError(message)
    raise RemediableError(
        f"{message} If those are sampling weights, give the column as case_weights.",
        Remedy("Use as case weights", {"counts": None, "case_weights": name}),
    )


def _trials(table: Table, name: str, target: str, wanted: Mask) -> tuple[Floats, Floats]:
    trials, events = (np.where(wanted, table[n].as_entered.numbers, 0) for n in (name, target))
    for what, column, values in (("Trials", name, trials), ("Events", target, events)):
        if (bad := ~_are_whole(values)).any():
            are_shares = values is events and np.all((values >= 0) & (values <= 1))
            raise InputError(
                f"{what} are counted in whole numbers, 0 or more, but {quote(column)} holds "
                f"something else on {table.where(bad)}."
                + (f" If those are shares, multiply them by {quote(name)}." if are_shares else "")
            )
    if (excess := events > trials).any():
        raise InputError(
            f"There are more events in {quote(target)} than trials in {quote(name)}, on "
            f"{table.where(excess)}. The trials are the events and the failures together."
        )
    return trials, events


def _case_weights(table: Table, name: str, wanted: Mask) -> Floats:
    weights = np.where(wanted, table[name].as_entered.numbers, 0)
    if (negative := weights < 0).any():
        raise InputError(
            f"Case weights can't be negative, but {quote(name)} is on {table.where(negative)}."
        )
    if (blank := np.isnan(weights)).any():
        leave_out = Remedy("Leave those rows out", {"where": {name: (0, None)}})
        raise RemediableError(
            f"Each row needs a case weight, but {quote(name)} has no number on "
            f"{table.where(blank)}.",
            *([leave_out] if (weights > 0).any() else []),
        )
    return weights
