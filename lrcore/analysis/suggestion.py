"""`suggest`: the crosses and bends that lower a model's held-out loss.

A fifth of the rows is set aside and takes no part in the search, so the gains measured on it are
not inflated. On the rest, every candidate is screened against the residuals. The promising ones
are then tried one at a time in cross-validation, and kept only if they lower its loss.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Unpack

import numpy as np

from lrcore import parallel
from lrcore.analysis.screening import Screen
from lrcore.arrays import Floats, Mask
from lrcore.errors import InputError
from lrcore.features.cases import Cases, Selection, select
from lrcore.features.encoder import Encoder, Vocabulary
from lrcore.features.factors import Factor, Number
from lrcore.features.parts import check_seed, shuffled
from lrcore.fitting.footprint import room_for
from lrcore.fitting.problem import Problem
from lrcore.fitting.strength import by_evidence, for_folds, mean_and_error, per_weight, roughly
from lrcore.phrases import count
from lrcore.settings import Options, Searched, Settings
from lrcore.solvers import links
from lrcore.solvers.objective import Objective
from lrcore.solvers.run import Monitor
from lrcore.tables.reader import Data, read_table

Factors = tuple[Factor, ...]

FEWEST_CASES = 40
MOST_COLUMNS = 300
_MOST_ROWS = 100_000
_MOST_SCREENED = 1e9  # pairs × rows × classes
_PARTS = 5  # the first is set aside, and the others are the folds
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


@dataclass(frozen=True)
class Suggestions:
    items: tuple[Suggestion, ...]  # the strongest first
    crosses: list[tuple[str, str]]  # those given, then those found
    binned: list[str]
    loss_before: float  # on the rows set aside
    loss_after: float


def suggest(
    data: Data, target: str | Sequence[str], *, seed: int = 0, **options: Unpack[Options]
) -> Suggestions:
    """Find crosses and bends worth adding. Pass the result's `crosses` and `binned` to `fit`."""
    return search(
        select(read_table(data), Settings.of(target, options)), check_seed(seed), Monitor()
    )


def search(selection: Selection, seed: int, monitor: Monitor) -> Suggestions:
    cases, given = selection.cases, selection.settings
    if cases.total < FEWEST_CASES:
        raise InputError(
            f"A search needs at least {FEWEST_CASES} rows, and there are {cases.total:.0f}."
        )
    if len(cases.values) > MOST_COLUMNS:
        raise InputError(
            f"A search takes at most {MOST_COLUMNS} columns, and there are "
            f"{len(cases.values):,}. Choose fewer features."
        )
    work = len(cases.values) ** 2 / 2 * len(cases.target.scored)
    cases = cases.collapsed().sample(int(np.clip(_MOST_SCREENED / (work + 1), 10_000, _MOST_ROWS)))
    with room_for("This search", replace(selection, cases=cases), monitor, copies=6):
        state = _Search(cases, given, seed, monitor)
        before = state.loss_set_aside()
        # Bends come first, as binning a number changes what its crosses mean.
        state.try_candidates(state.bends())
        for place in range(1, _ROUNDS + 1):
            monitor.fraction = place / (_ROUNDS + 1)
            if not state.try_candidates(state.pairs()):
                break
    found = [item for _, item in sorted(state.found, key=lambda pair: -pair[0])]
    crosses = [(item.columns[0], item.columns[1]) for item in found if item.is_cross]
    binned = [item.columns[0] for item in found if not item.is_cross]
    marked = Searched if found or given.searched else list
    return Suggestions(
        tuple(found),
        marked([*given.crosses, *crosses]),
        marked([*given.binned, *binned]),
        before,
        state.loss_set_aside(),
    )


@dataclass(frozen=True)
class _Models:
    """A model for each part, trained without that part and without the part set aside."""

    scores: list[Floats]  # of every row, by each model
    losses: Floats  # of every row, by the model that didn't see it


class _Search:
    def __init__(self, cases: Cases, settings: Settings, seed: int, monitor: Monitor) -> None:
        parts = shuffled(cases.labels, cases.counts, _PARTS, seed)
        self.cases = parts.cases(cases, np.arange(len(parts.rows)))
        self.part, self.settings, self.monitor = parts.part, settings, monitor
        self.counts = np.ones(len(self.cases)) if parts.counts is None else parts.counts
        self.training = [
            self.counts * ((self.part != 0) & (self.part != own)) for own in range(_PARTS)
        ]
        self.vocabulary = Vocabulary(self.cases, settings)
        self.numbers = {n: f for n, f in self.vocabulary.plain.items() if isinstance(f, Number)}
        self.screen = Screen(self.vocabulary.rows, self.numbers)
        self.found: list[tuple[float, Suggestion]] = []  # with the gain that the search saw
        self.strengths: dict[str, float] = {}
        self._refit()

    def bends(self) -> list[Factors]:
        settings = self.settings
        taken = {*settings.binned, *(name for pair in settings.crosses for name in pair)}
        ranges = (self.vocabulary.ranges(name)[0] for name in self.numbers if name not in taken)
        return [(each,) for each in ranges if len(each.edges) > 1]

    def pairs(self) -> list[Factors]:
        taken = {frozenset(pair) for pair in self.settings.crosses}
        pairs = (
            pair for pair in combinations(self.cases.values, 2) if frozenset(pair) not in taken
        )
        return [self.vocabulary.cross(pair, self.settings.binned) for pair in pairs]

    def loss_set_aside(self) -> float:
        return float(np.average(self.models.losses, weights=self.counts * (self.part == 0)))

    def try_candidates(self, candidates: list[Factors]) -> bool:
        """Add each promising candidate on top of the scores so far. Says whether any was kept."""
        self.monitor.stage = f"Screening {count(len(candidates), 'candidate')}"
        promises = parallel.each(self.screen.promise, candidates, rows=len(self.cases))
        ranked = sorted(zip(promises, candidates, strict=True), key=lambda pair: -pair[0].evidence)
        before = len(self.found)
        for _, factors in ranked[:_MOST_TRIALS]:
            promise = self.screen.promise(factors)  # what was kept since may have covered it
            if (
                promise.evidence >= self._bar(factors, len(candidates))
                and not self.monitor.interrupt.is_set()
            ):
                self.monitor.stage = f"Trying candidates, with {len(self.found)} kept so far"
                trial = self._trial(factors, promise.strength)
                gain, error = self._gain(trial, self.part != 0)
                if gain > error:
                    self._keep(factors, trial)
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

    def _trial(self, factors: Factors, strength: float) -> _Models:
        line = [(self.numbers[factors[0].column],)] if len(factors) == 1 else []
        encoder = Encoder(tuple(map(self.vocabulary.term, [(), *line, factors])))
        strengths = strength * (encoder.owners == len(encoder.terms) - 1)
        return self._fit(self._objective(encoder, strengths), offsets=self.models.scores)

    def _gain(self, trial: _Models, rows: Mask) -> tuple[float, float]:
        return mean_and_error(self.models.losses - trial.losses, self.counts * rows)

    def _keep(self, factors: Factors, trial: _Models) -> None:
        found = Suggestion(
            tuple(factor.column for factor in factors), *self._gain(trial, self.part == 0)
        )
        self.found.append((self._gain(trial, self.part != 0)[0], found))
        if found.is_cross:
            self.settings = self.settings.changed(crosses=(*self.settings.crosses, found.columns))
        else:
            self.settings = self.settings.changed(binned=(*self.settings.binned, *found.columns))
        self._adopt(trial)

    def _adopt(self, models: _Models) -> None:
        self.models = models
        self.screen.aim(links.probabilities(models.scores[0]), self.cases.labels, self.training[0])

    def _refit(self) -> None:
        """Fit all the terms so far together, which adding them one at a time doesn't."""
        self.monitor.stage = f"Fitting the model with {count(len(self.found), 'suggestion')}"
        encoder = self.vocabulary.encoder(self.settings)
        objective = self._objective(encoder, np.zeros(encoder.width))
        quiet = Monitor(interrupt=self.monitor.interrupt)
        self.strengths, point = by_evidence(objective, encoder, quiet, self.strengths)
        objective = replace(objective, strengths=per_weight(encoder, self.strengths))
        self._adopt(self._fit(objective, start=point.weights))

    def _objective(self, encoder: Encoder, strengths: Floats) -> Objective:
        objective = Problem(self.cases, encoder).objective(strengths)
        return replace(objective, counts=self.training[0])

    def _fit(
        self, objective: Objective, offsets: list[Floats] | None = None, start: Floats | None = None
    ) -> _Models:
        def fit_part(part: int) -> Floats:
            own = replace(
                for_folds(objective),
                counts=self.training[part],
                offsets=offsets[part] if offsets else None,
            )
            return own.scores(roughly(own, start).weights)

        scores = parallel.each(fit_part, range(_PARTS), rows=len(self.cases))
        return _Models(scores, links.losses(np.choose(self.part, scores), self.cases.labels))
