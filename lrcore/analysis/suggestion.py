"""`suggest`: the crosses and bends that lower a model's held-out loss.

A fifth of the rows is set aside and takes no part in the search, so the gains measured on it are
not inflated. On the rest, every candidate is screened against the residuals. The promising ones
are then tried one at a time in cross-validation, and kept only if they lower its loss.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from lrcore import parallel
from lrcore.analysis.screening import Candidate, Screen
from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.families import log_losses
from lrcore.features.cases import Cases
from lrcore.features.encoder import Encoder
from lrcore.features.factors import Curve, Factor
from lrcore.features.factors.curve import ramps_for
from lrcore.features.selection import Selection, select
from lrcore.features.vocabulary import Vocabulary
from lrcore.fitting.footprint import check_room
from lrcore.fitting.problem import Problem
from lrcore.fitting.strength import by_evidence, for_folds, per_weight, roughly
from lrcore.folds import check_seed, shuffled
from lrcore.phrases import count
from lrcore.settings import Searched, Settings
from lrcore.solvers.objective import Objective
from lrcore.solvers.penalties import Penalty
from lrcore.solvers.solve import Monitor
from lrcore.summary import Summarised, Summary
from lrcore.tables.reader import Data, read_table

Factors = tuple[Factor, ...]

FEWEST_CASES = 40
MOST_COLUMNS = 300
_MOST_ROWS = 100_000
_MOST_SCREENED = 1e9  # pairs × rows × classes
_FOLDS = 5  # the first is set aside
_ROUNDS = 3
_MOST_TRIALS = 25  # in a round


@dataclass(frozen=True)
class Suggestion:
    columns: tuple[str, ...]  # two for a cross, one for a number that bends
    gain: float  # the fall in log-loss on the rows set aside, given the suggestions found before
    std_error: float

    @property
    def is_cross(self) -> bool:
        return len(self.columns) == 2

    @property
    def name(self) -> str:
        return " × ".join(self.columns)


@dataclass(frozen=True, repr=False)
class Suggestions(Summarised):
    items: tuple[Suggestion, ...]  # the strongest first
    crosses: list[tuple[str, ...]]  # those given, then those found
    smooth: list[str]
    binned: dict[str, tuple[float, ...]]
    loss_before: float  # on the rows set aside
    loss_after: float

    def __repr__(self) -> str:
        return self.summary()

    def _summary(self) -> Summary:
        heading = (
            f"{count(len(self.items), 'suggestion')}. The held-out log-loss is "
            f"{self.loss_before:.4g} before and {self.loss_after:.4g} after."
        )
        rows = [(item.name, item.gain, item.std_error) for item in self.items]
        return Summary(heading, pd.DataFrame(rows, columns=["term", "gain", "std_error"]))


def suggest(
    data: Data,
    target: str | Sequence[str],
    *,
    seed: int = 0,
    monitor: Monitor | None = None,
    **options: Any,
) -> Suggestions:
    """Find crosses and bends worth adding. Pass the result's `crosses` and `smooth` to `fit`."""
    return search(
        select(read_table(data), Settings.of(target, options)),
        check_seed(seed),
        monitor or Monitor(),
    )


@parallel.single_threaded_blas()
def search(selection: Selection, seed: int, monitor: Monitor) -> Suggestions:
    cases, given = selection.cases, selection.settings
    if (total := cases.observations.total) < FEWEST_CASES:
        raise InputError(f"A search needs at least {FEWEST_CASES} rows, and there are {total:.0f}.")
    if len(cases.values) > MOST_COLUMNS:
        raise InputError(
            f"A search takes at most {MOST_COLUMNS} columns, and there are "
            f"{len(cases.values):,}. Choose fewer features."
        )
    work = len(cases.values) ** 2 / 2 * len(cases.target.scored)
    if cases.observations.is_simple:
        cases = cases.collapsed()
    cases = cases.sample(int(np.clip(_MOST_SCREENED / (work + 1), 10_000, _MOST_ROWS)))
    check_room("This search", cases, given, copies=6)
    state = _Search(cases, given, seed, monitor)
    before = state.loss_set_aside()
    # Bends come first, as binning a number changes what its crosses mean.
    state.try_candidates(state.bends())
    for done in range(1, _ROUNDS + 1):
        monitor.fraction = done / (_ROUNDS + 1)
        if not state.try_candidates(state.pairs()):
            break
    found = [item for _, item in sorted(state.found, key=lambda pair: -pair[0])]
    crosses = [item.columns for item in found if item.is_cross]
    smooth = [item.columns[0] for item in found if not item.is_cross]
    marked = Searched if found or given.searched else list
    return Suggestions(
        tuple(found),
        marked([*given.crosses, *crosses]),
        marked([*given.smooth, *smooth]),
        given.binned,
        before,
        state.loss_set_aside(),
    )


@dataclass(frozen=True)
class _Models:
    """A model for each fold, trained without that fold and without the one set aside."""

    scores: list[Floats]  # of every row, by each model
    losses: Floats  # of every row, by the model that didn't see it


class _Search:
    def __init__(self, cases: Cases, settings: Settings, seed: int, monitor: Monitor) -> None:
        folds = shuffled(cases.observations, _FOLDS, seed)
        self.cases, self.fold = (
            replace(cases[folds.rows], observations=folds.observations),
            folds.fold,
        )
        self.settings, self.monitor = settings, monitor
        self.set_aside, self.searched = np.flatnonzero(self.fold == 0), np.flatnonzero(self.fold)
        sizes = folds.observations.sizes * (self.fold != 0)
        self.training = [sizes * (self.fold != fold) for fold in range(_FOLDS)]
        self.vocabulary = Vocabulary(self.cases, settings)
        self.screen = Screen(self.vocabulary.rows, self.vocabulary.numbers)
        self.found: list[tuple[float, Suggestion]] = []  # with the gain that the search saw
        self.strengths: dict[str, float] = {}
        self._refit()

    def bends(self) -> list[Factors]:
        settings = self.settings
        taken = {*settings.shaped, *(name for pair in settings.crosses for name in pair)}
        names = (name for name in self.vocabulary.numbers if name not in taken)
        ramps = ramps_for(self.cases.observations.total)
        curves = (self.vocabulary.curve(name, ramps) for name in names)
        return [(each,) for each in curves if isinstance(each, Curve)]

    def pairs(self) -> list[Factors]:
        taken = {frozenset(pair) for pair in self.settings.crosses}
        # A cross with a list is several terms, and the search tries one at a time.
        names = [name for name in self.cases.values if name not in self.vocabulary.options]
        pairs = (pair for pair in combinations(names, 2) if frozenset(pair) not in taken)
        return [each for pair in pairs for each in self.vocabulary.crosses(pair, self.settings)]

    def loss_set_aside(self) -> float:
        return self.cases.observations[self.set_aside].mean(self.models.losses[self.set_aside])

    def try_candidates(self, products: list[Factors]) -> bool:
        """Add each promising candidate on top of the scores so far. Says whether any was kept."""
        self.monitor.stage = f"Screening {count(len(products), 'candidate')}"
        screened = parallel.each(self.screen.score, products, rows=len(self.cases))
        before = len(self.found)
        for first_look in sorted(screened, key=lambda each: -each.evidence)[:_MOST_TRIALS]:
            candidate = self.screen.score(first_look.factors)  # what was kept since may cover it
            is_promising = candidate.evidence >= self._bar(candidate.factors, len(products))
            if is_promising and not self.monitor.interrupt.is_set():
                self.monitor.stage = f"Trying candidates, with {len(self.found)} kept so far"
                trial = self._trial(candidate)
                gain, error = self._gain(trial, self.searched)
                if gain > error:
                    self._keep(candidate.factors, trial, gain)
        if len(self.found) > before:
            self._refit()
        return len(self.found) > before

    def _bar(self, factors: Factors, candidates: int) -> float:
        """The evidence that a candidate needs.

        The best of many looks good by chance, so the first of a kind must beat the odds against
        it with room to spare. Each one found makes it likelier that there are more.
        """
        alike = sum(len(item.columns) == len(factors) for _, item in self.found)
        return max(1.0, math.log((candidates + 1) / (alike + 1)) + (-0.5 if alike else 1.5))

    def _trial(self, candidate: Candidate) -> _Models:
        factors = candidate.factors
        encoder = Encoder(tuple(map(self.vocabulary.term, [(), factors])))
        strengths = candidate.strength * (encoder.owners == len(encoder.terms) - 1)
        objective = Problem(self.cases, encoder, self.settings).objective(for_folds(strengths))
        return self._fit(objective, offsets=self.models.scores)

    def _gain(self, trial: _Models, rows: Ints) -> tuple[float, float]:
        seen, gains = self.cases.observations[rows], (self.models.losses - trial.losses)[rows]
        return seen.mean(gains), seen.standard_error(gains)

    def _keep(self, factors: Factors, trial: _Models, gain: float) -> None:
        columns = tuple(factor.column for factor in factors)
        found = Suggestion(columns, *self._gain(trial, self.set_aside))
        self.found.append((gain, found))
        if found.is_cross:
            self.settings = self.settings.changed(crosses=(*self.settings.crosses, found.columns))
        else:
            self.settings = self.settings.changed(smooth=(*self.settings.smooth, *found.columns))
        self._adopt(trial)

    def _adopt(self, models: _Models) -> None:
        self.models = models
        seen = self.cases.observations.resized(self.training[0])
        self.screen.aim(self.cases.target.family.probabilities(models.scores[0]), seen)

    def _refit(self) -> None:
        """Fit all the terms so far together, which adding them one at a time doesn't."""
        self.monitor.stage = f"Fitting the model with {count(len(self.found), 'suggestion')}"
        encoder = self.vocabulary.encoder(self.settings)
        objective = (
            Problem(self.cases, encoder, self.settings)
            .objective(Penalty())
            .counting(self.training[0])
        )
        quiet = Monitor(interrupt=self.monitor.interrupt)
        self.strengths, point = by_evidence(objective, encoder, quiet, self.strengths)
        objective = replace(objective, penalty=for_folds(per_weight(encoder, self.strengths)))
        self._adopt(self._fit(objective, start=point.weights))

    def _fit(
        self, objective: Objective, offsets: list[Floats] | None = None, start: Floats | None = None
    ) -> _Models:
        def hold_out(fold: int) -> Floats:
            training = replace(objective, offsets=offsets[fold] if offsets else None)
            return training.scores(roughly(training.counting(self.training[fold]), start).weights)

        scores = parallel.each(hold_out, range(_FOLDS), rows=len(self.cases))
        probabilities = objective.family.probabilities(np.choose(self.fold, scores))
        return _Models(scores, log_losses(probabilities, self.cases.observations.labels))
