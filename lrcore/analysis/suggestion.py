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
from lrcore.analysis import splits
from lrcore.analysis.metrics import Predictions
from lrcore.analysis.screening import Screen
from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.features.cases import Cases, Selection, select
from lrcore.features.encoder import Encoder, Vocabulary
from lrcore.features.factors import Factor, Number
from lrcore.fitting.footprint import room_for
from lrcore.fitting.problem import Problem
from lrcore.fitting.strength import choose_strengths, per_weight
from lrcore.phrases import count
from lrcore.settings import Options, Searched, Settings
from lrcore.solvers import links
from lrcore.solvers.newton import newton
from lrcore.solvers.objective import Objective
from lrcore.solvers.run import Monitor, drive
from lrcore.tables.reader import Data, read_table

FEWEST_CASES = 40
MOST_COLUMNS = 300
_MOST_ROWS = 100_000
_MOST_SCREENED = 1e9  # pairs × rows × classes
_PARTS = 5  # the first is set aside, and the others are the folds
_ROUNDS_OF_CROSSES = 3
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
    return search(select(read_table(data), Settings.of(target, options)), seed, Monitor())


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
        for place in range(1 + _ROUNDS_OF_CROSSES):
            monitor.fraction = place / (1 + _ROUNDS_OF_CROSSES)
            # Bends come first, since binning a number changes what its crosses mean.
            if state.try_candidates(state.pairs() if place else state.bends()):
                state.refit()
            elif place:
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


class _Search:
    """A model for each part, trained without that part and without the part set aside."""

    def __init__(self, cases: Cases, settings: Settings, seed: int, monitor: Monitor) -> None:
        parts = splits.shuffled(cases, _PARTS, seed)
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
        self.refit()

    def bends(self) -> list[tuple[Factor, ...]]:
        settings = self.settings
        taken = {*settings.binned, *(name for pair in settings.crosses for name in pair)}
        ranges = (self.vocabulary.ranges(name)[0] for name in self.numbers if name not in taken)
        return [(each,) for each in ranges if len(each.edges) > 1]

    def pairs(self) -> list[tuple[Factor, ...]]:
        taken = {frozenset(pair) for pair in self.settings.crosses}
        pairs = (
            pair for pair in combinations(self.cases.values, 2) if frozenset(pair) not in taken
        )
        return [self.vocabulary.cross(pair, self.settings.binned) for pair in pairs]

    def refit(self) -> None:
        """Fit all the terms so far together, which trying them one at a time doesn't."""
        self.monitor.stage = f"Fitting the model with {count(len(self.found), 'suggestion')}"
        encoder = self.vocabulary.encoder(self.settings)
        objective = replace(self._objective(encoder, 0.0), counts=self.training[0])
        strengths, weights = choose_strengths(
            objective, encoder, Monitor(interrupt=self.monitor.interrupt)
        )
        objective = replace(objective, strengths=per_weight(encoder, strengths))
        self._adopt(self._fit_parts(objective, [None] * _PARTS, weights))

    def try_candidates(self, candidates: list[tuple[Factor, ...]]) -> bool:
        """Keep those that lower the held-out loss, and say whether there were any."""
        self.monitor.stage = f"Screening {count(len(candidates), 'candidate')}"
        # The more candidates there are, the better the best of them looks by chance.
        enough, before = math.log(len(candidates) + 1) + 1.5, len(self.found)
        promises = parallel.each(
            self.screen.promise, candidates, worthwhile=len(self.cases) > 20_000
        )
        ranked = sorted(zip(promises, candidates, strict=True), key=lambda pair: -pair[0].evidence)
        trials = 0
        for first_promise, factors in ranked:
            if (
                first_promise.evidence < enough
                or trials == _MOST_TRIALS
                or self.monitor.interrupt.is_set()
            ):
                break
            promise = self.screen.promise(factors)  # what was kept since may have covered it
            if promise.evidence >= enough:
                trials += 1
                self.monitor.stage = (
                    f"Trying candidate {trials}, with {len(self.found)} kept so far"
                )
                self._try(factors, promise.strength)
        return len(self.found) > before

    def loss_set_aside(self) -> float:
        return float(np.average(self.losses, weights=self.counts * (self.part == 0)))

    def _try(self, factors: tuple[Factor, ...], strength: float) -> None:
        columns = tuple(factor.column for factor in factors)
        line = [(self.numbers[columns[0]],)] if len(columns) == 1 else []
        encoder = Encoder(tuple(map(self.vocabulary.term, [(), *line, factors])))
        scores = self._fit_parts(self._objective(encoder, strength), self.scores, None)
        gains = self.losses - self._held_out_losses(scores)
        seen, error = _mean_and_error(gains, self.counts * (self.part != 0))
        if seen > error / 2:
            aside = _mean_and_error(gains, self.counts * (self.part == 0))
            self.found.append((seen, Suggestion(columns, *aside)))
            crosses, binned = self.settings.crosses, self.settings.binned
            change = {"binned": (*binned, *columns)} if line else {"crosses": (*crosses, columns)}
            self.settings = self.settings.changed(**change)
            self._adopt(scores)

    def _objective(self, encoder: Encoder, strength: float) -> Objective:
        # The slight penalty on the intercept keeps it finite when a part lacks a rare class.
        strengths = np.where(encoder.owners == len(encoder.terms) - 1, strength, 0.01)
        return Problem(self.cases, encoder).objective(strengths)

    def _fit_parts(
        self, objective: Objective, offsets: Sequence[Floats | None], start: Floats | None
    ) -> list[Floats]:
        def fit_part(part: int) -> Floats:
            own = replace(objective, counts=self.training[part], offsets=offsets[part])
            weights = drive(newton(own, start), 20, min(0.01, 1 / own.total**0.5)).point.weights
            return own.scores(weights)

        return parallel.each(fit_part, range(_PARTS), worthwhile=len(self.cases) > 10_000)

    def _adopt(self, scores: list[Floats]) -> None:
        self.scores, self.losses = scores, self._held_out_losses(scores)
        self.screen.aim(links.probabilities(scores[0]), self.cases.labels, self.training[0])

    def _held_out_losses(self, scores: list[Floats]) -> Floats:
        own = np.choose(self.part, scores)
        return Predictions(links.probabilities(own), self.cases.labels, self.counts).losses()


def _mean_and_error(values: Floats, counts: Floats) -> tuple[float, float]:
    mean = float(np.average(values, weights=counts))
    return mean, float(np.sqrt(counts @ (values - mean) ** 2) / counts.sum())
