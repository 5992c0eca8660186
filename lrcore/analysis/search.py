"""The search for curves and crosses.

Each round scores the terms that the model lacks against its residuals, adds those whose Bayes
factor beats the odds against them, and refits. The odds come from a prior under which any share of
the candidates may be real (Scott and Berger, 2010), so each find makes the next one likelier. What
is added is shrunk by its own λ, and a doubtful term does little harm.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from scipy.special import expit, logit, logsumexp, softmax

from lrcore import limits, parallel
from lrcore.analysis.draft import Columns, Draft, with_terms
from lrcore.analysis.screening import Evidence, Forms, is_wide
from lrcore.arrays import Floats
from lrcore.features.cases import Cases
from lrcore.features.terms import grid_shape
from lrcore.phrases import count
from lrcore.settings import Settings
from lrcore.solvers.solve import Monitor

MOST_ROWS = 100_000
_MOST_SCREENED = 1e9  # pairs × rows × classes
_ROUNDS = 5
_SHORTLIST = 14  # crosses that get a closer look in a round
_MOST_ADDED = 6  # of those
_MOST_CROSSED = 4  # columns
_MOST_COMBINATIONS = 10**10  # of their levels
_MOST_PAIRS = 200  # that are extended though they are not in the model
_MOST_PRODUCTS = 5e8  # that extending those may take
# On the log scale, what evidence must exceed the odds by. The first margin keeps noise quiet, and
# also holds for a cross that nothing in the model leads to.
_FIRST, _LATER = 0.25, -1.0
_ENOUGH_CHANCE = 0.25  # of a bend: a needless curve fades to its line, and a missing one is a loss


@dataclass(frozen=True)
class Suggestion:
    columns: Columns  # one for a curve, and more for a cross
    gain: float  # its log Bayes factor for each case, given what was found before it
    std_error: float

    @property
    def is_cross(self) -> bool:
        return len(self.columns) > 1

    @property
    def name(self) -> str:
        return " × ".join(self.columns)


def sampled(cases: Cases) -> Cases:
    """As many rows as a search has time for."""
    work = len(cases.values) ** 2 / 2 * len(cases.target.scored)
    if cases.observations.is_simple:
        cases = cases.collapsed()
    return cases.sample(int(np.clip(_MOST_SCREENED / (work + 1), 10_000, MOST_ROWS)))


@parallel.single_threaded_blas()
def search(cases: Cases, settings: Settings, monitor: Monitor) -> list[Suggestion]:
    """What to add to these settings, the strongest first. Once stopped, what was found so far."""
    state = _Search(Draft(cases, settings, monitor), monitor)
    for done in range(_ROUNDS):
        monitor.fraction = done / _ROUNDS
        state.add_curves()
        is_growing = state.add_crosses(state.terms(), _LATER if state.found else _FIRST)
        if not is_growing and not state.add_crosses(state.likely_pairs(), _FIRST):
            break
    return sorted(state.found, key=lambda item: -item.gain)


def searched_again(cases: Cases, settings: Settings, monitor: Monitor) -> Settings:
    """With what a search of these cases finds, in place of what one of all the rows found.

    Terms that were chosen by hand stay, and those that were found but not taken stay out.
    """
    found, in_use = (set(map(frozenset, each)) for each in (settings.found, settings.searchable))
    if found.isdisjoint(in_use):
        return settings
    by_hand = [term for term in settings.searchable if frozenset(term) not in found]
    given = with_terms(settings.changed(crosses=(), smooth=()), by_hand)
    declined = found - in_use
    items = search(sampled(cases), given, monitor)
    again = with_terms(given, [i.columns for i in items if frozenset(i.columns) not in declined])
    return again if again.features or again.crosses else again.changed(intercept=True)


def chances(log_factors: Floats, known: int) -> tuple[Floats, float]:
    """Each candidate's chance of being real, and the log Bayes factor of some against none.

    The share that is real has a flat prior, and `known` others are real already.
    """
    shares = (np.arange(100)[:, None] + 0.5) / 100
    each = np.logaddexp(np.log1p(-shares), np.log(shares) + log_factors)
    prior = known * np.log(shares[:, 0])
    likelihood = each.sum(axis=1) + prior - logsumexp(prior)
    real = softmax(likelihood) @ expit(logit(shares) + log_factors)
    return real, float(logsumexp(likelihood))


class _Search:
    def __init__(self, draft: Draft, monitor: Monitor) -> None:
        self.draft, self.monitor = draft, monitor
        self.names = list(draft.cases.values)
        self.found: list[Suggestion] = []
        self._rough: dict[Columns, float] = {}  # the latest screening

    def add_curves(self) -> None:
        """They are judged together, since many slight bends are evidence for each other."""
        if not self._begin("curves"):
            return
        settings, vocabulary = self.draft.settings, self.draft.vocabulary
        names = [
            name
            for name in settings.features or ()
            if name in vocabulary.numbers
            and name not in settings.shaped
            and len(vocabulary.spread(name).values) > 2
        ]
        scored = [self.draft.evidence((name,)) for name in names]
        real, some = chances(np.array([each.log_factor for each in scored]), len(settings.smooth))
        if some > (0 if self.found else _FIRST):
            for name, evidence, chance in zip(names, scored, real, strict=True):
                if chance > _ENOUGH_CHANCE and self._may_bend(name):
                    self.draft.add_curve(name)
                    self._note((name,), evidence)

    def terms(self) -> list[Columns]:
        """The columns and crosses in the model, which a new cross may extend by one column."""
        crosses = (cross for cross in self.draft.settings.crosses if len(cross) < _MOST_CROSSED)
        return [*((name,) for name in self.names), *crosses]

    def likely_pairs(self) -> list[Columns]:
        """Three columns may matter together where no two do. As many pairs as there is time for."""
        screen, forms = self.draft.screen, {name: self.draft.forms(name, 3) for name in self.names}
        sizes = {n: len(screen.directions(own)) for n, own in forms.items() if not is_wide(own)}
        cases = self.draft.cases
        pairs = [each for each in self._rough if len(each) == 2 and sizes.keys() >= set(each)]
        pairs = sorted(pairs, key=self._rough.__getitem__, reverse=True)[:_MOST_PAIRS]
        each = len(cases) * len(cases.target.scored) * sum(sizes.values())
        work = accumulate(each * sizes[first] * sizes[second] for first, second in pairs)
        return [pair for pair, done in zip(pairs, work, strict=True) if done <= _MOST_PRODUCTS]

    def add_crosses(self, parents: list[Columns], margin: float) -> bool:
        """Of these parents and one more column. Says whether any was added."""
        if not self._begin("crosses"):
            return False
        rough = self._rough = dict(self._screened(parents))
        candidates, before = Counter(map(len, rough)), len(self.found)

        def bar(columns: Columns) -> float:
            alike = sum(len(item.columns) == len(columns) for item in self.found)
            odds = math.log(candidates[len(columns)] / (alike + 1))
            return max(0.0, max(1.0, odds) + margin)

        shortlist = sorted(rough, key=lambda columns: bar(columns) - rough[columns])[:_SHORTLIST]
        scored = {columns: self.draft.evidence(columns) for columns in shortlist}
        for columns in sorted(scored, key=lambda each: bar(each) - scored[each].log_factor):
            if len(self.found) == before + _MOST_ADDED or self.monitor.interrupt.is_set():
                break
            evidence = scored[columns]
            if len(self.found) > before and evidence.log_factor > bar(columns):
                evidence = self.draft.evidence(columns)  # what was added since may cover it
            if evidence.log_factor > bar(columns) and (
                confirmed := self.draft.try_cross(columns, evidence, bar(columns))
            ):
                self._note(columns, confirmed)
        return len(self.found) > before

    def _begin(self, sought: str) -> bool:
        """Bring the model up to date, unless the search was stopped."""
        so_far = count(len(self.found), "suggestion")
        self.monitor.stage = f"Looking for {sought}, with {so_far} so far"
        if not self.monitor.interrupt.is_set():
            self.draft.refit()
        return not self.monitor.interrupt.is_set()

    def _screened(self, parents: list[Columns]) -> Iterator[tuple[Columns, float]]:
        """Each cross that is new and may be made, once, with its rough log Bayes factor."""
        screen, met = self.draft.screen, set(map(frozenset, self.draft.settings.crosses))
        for size in sorted({len(parent) for parent in parents}):
            alike = [parent for parent in parents if len(parent) == size]
            forms = {name: self.draft.forms(name, size + 1) for name in self.names}
            narrow = screen.extensions(alike, forms)
            for parent in alike:
                for name in self.names:
                    if name in parent or (key := frozenset((*parent, name))) in met:
                        continue
                    met.add(key)
                    columns = tuple(sorted(key, key=self.names.index))
                    if self._is_refused(key):
                        continue
                    if name in narrow.get(parent, ()):
                        yield columns, narrow[parent][name]
                    elif _combinations(own := [forms[n] for n in columns]) <= _MOST_COMBINATIONS:
                        yield columns, screen.by_cells(own).log_factor

    def _may_bend(self, name: str) -> bool:
        smooth = {*self.draft.settings.smooth, name}
        curves = (len(smooth.intersection(cross)) for cross in self.draft.settings.crosses)
        return max(curves, default=0) <= limits.MAX_CROSSED_CURVES

    def _is_refused(self, columns: frozenset[str]) -> bool:
        settings, lists = self.draft.settings, len(columns & self.draft.vocabulary.options.keys())
        # A list is several terms, which multiply, and which no direction can be held through.
        most_lists = 0 if columns & settings.monotone.keys() else 1
        curves = len(columns.intersection(settings.smooth))
        return lists > most_lists or curves > limits.MAX_CROSSED_CURVES

    def _note(self, columns: Columns, evidence: Evidence) -> None:
        cases = self.draft.cases.observations.total / self.draft.screen.design_effect
        self.found.append(
            Suggestion(columns, max(0.0, evidence.log_factor) / cases, evidence.spread / cases)
        )


def _combinations(columns: list[Forms]) -> int:
    return math.prod(grid_shape(factor for forms in columns for factor in forms))
