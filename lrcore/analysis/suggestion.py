"""`suggest`: the curves and crosses that a search finds, and what they are worth.

The search sees every row, so no row can judge what it found. The losses before and after are
therefore those of the method: the search is run again without the rows that are held out.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from lrcore.analysis.draft import Columns, with_terms
from lrcore.analysis.evaluation import measure
from lrcore.analysis.search import Suggestion, sampled, search
from lrcore.analysis.splits import Scheme, split
from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.families import log_losses
from lrcore.features.selection import Selection, select
from lrcore.fitting.footprint import check_room
from lrcore.lazy import cached_property
from lrcore.phrases import count
from lrcore.settings import Settings
from lrcore.solvers.solve import Monitor
from lrcore.summary import Summarised, Summary
from lrcore.tables.reader import Data, read_table

FEWEST_CASES = 40
FEWEST_CLUSTERS = 10
MOST_COLUMNS = 300
COPIES = 4  # of the given model's memory, which leaves room for the terms that are added
_ENOUGH_HELD_OUT = 4_000  # cases


class Losses(NamedTuple):
    """Mean log-losses on rows that neither the search nor the fit saw."""

    before: float
    after: float
    std_error: float  # of their difference


@dataclass(frozen=True, eq=False, repr=False)
class Suggestions(Summarised):
    items: tuple[Suggestion, ...]  # the strongest first
    _given: Settings
    _selection: Selection
    _scheme: Scheme

    @cached_property
    def settings(self) -> Settings:
        return self._added_to(self._given)

    @property
    def options(self) -> dict[str, Any]:
        """For `fit` and `evaluate`: all that was given and found."""
        options = self.settings.options
        return options | {"crosses": self.crosses} if self.crosses else options

    @property
    def crosses(self) -> list[Columns]:
        """Those given, then those found."""
        return list(self.settings.crosses)

    @property
    def smooth(self) -> list[str]:
        return list(self.settings.smooth)

    @property
    def binned(self) -> dict[str, tuple[float, ...]]:
        """As given: the search makes no ranges."""
        return dict(self.settings.binned)

    @property
    def loss_before(self) -> float:
        return self.losses.before

    @property
    def loss_after(self) -> float:
        return self.losses.after

    @cached_property
    def losses(self) -> Losses:
        return self.measured(Monitor())

    def measured(self, monitor: Monitor) -> Losses:
        """In as many of Evaluate's folds as it takes to hold enough cases out."""
        selection, given = self._selection, self._selection.settings
        dealt = split(selection, self._scheme)
        wanted = math.ceil(len(dealt.training) * _ENOUGH_HELD_OUT / dealt.folds.observations.units)
        dealt = dealt._replace(training=dict(list(dealt.training.items())[:wanted]))
        found = self._added_to(given)
        losses: list[Floats] = []
        # A term that is listed as found, but is not in use, is left out in each fold too.
        for settings in [given.changed(searched=found.searched), found][: 1 + bool(self.items)]:
            monitor.stage = f"Testing {'with' if losses else 'without'} the suggestions"
            held_out = measure(replace(selection, settings=settings), dealt, monitor).held_out
            losses.append(log_losses(held_out.probabilities, held_out.observations.labels))
        monitor.check()
        seen, before, after = held_out.observations, losses[0], losses[-1]
        return Losses(seen.mean(before), seen.mean(after), seen.standard_error(before - after))

    def _added_to(self, settings: Settings) -> Settings:
        if not (terms := [item.columns for item in self.items]):
            return settings
        return accepted(settings, self.items).changed(searched=[*settings.found, *terms])

    def __repr__(self) -> str:
        return self.summary()

    def _summary(self) -> Summary:
        heading = (
            f"{count(len(self.items), 'suggestion')}. The held-out log-loss is "
            f"{self.loss_before:.4g} before and {self.loss_after:.4g} after."
        )
        rows = [(item.name, item.gain, item.std_error) for item in self.items]
        return Summary(heading, pd.DataFrame(rows, columns=["term", "gain", "std_error"]))


def accepted(settings: Settings, items: Sequence[Suggestion]) -> Settings:
    """With curves `auto` gives way to ridge, as p-values that don't hold are worth no loss."""
    settings = with_terms(settings, [item.columns for item in items])
    is_open = settings.penalty == "auto" and settings.intervals is None
    if is_open and not all(item.is_cross for item in items):
        return settings.changed(penalty="ridge")
    return settings


def suggest(
    data: Data,
    target: str | Sequence[str],
    *,
    seed: int = 0,
    monitor: Monitor | None = None,
    **options: Any,
) -> Suggestions:
    """Find curves and crosses worth adding. Pass the result's `options` to `fit`."""
    given, scheme = Settings.of(target, options), Scheme(seed=seed)
    found = suggestions(select(read_table(data), given), monitor or Monitor())
    return replace(found, _given=given, _scheme=scheme)


def suggestions(selection: Selection, monitor: Monitor) -> Suggestions:
    cases, settings = selection.cases, selection.settings
    if (total := cases.observations.unweighted.total) < FEWEST_CASES:
        raise InputError(f"A search needs at least {FEWEST_CASES} rows, and there are {total:.0f}.")
    if (clusters := cases.observations.units) < FEWEST_CLUSTERS:
        raise InputError(
            f"A search needs at least {FEWEST_CLUSTERS} clusters, and there are {clusters:.0f}."
        )
    if len(cases.values) > MOST_COLUMNS:
        raise InputError(
            f"A search takes at most {MOST_COLUMNS} columns, and there are "
            f"{len(cases.values):,}. Choose fewer features."
        )
    cases = sampled(cases)
    check_room("This search", cases, settings, copies=COPIES)
    return Suggestions(tuple(search(cases, settings, monitor)), settings, selection, Scheme())
