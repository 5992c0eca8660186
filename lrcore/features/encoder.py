"""The encoder: the terms of a model, learned once from the training cases and then frozen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from lrcore import limits, parallel
from lrcore.arrays import Floats, Ints
from lrcore.errors import InputError
from lrcore.features import learning
from lrcore.features.cases import Cases
from lrcore.features.factors import Category, Factor, Missing, Number, Ranges
from lrcore.features.terms import Rows, Term, learn_term
from lrcore.lazy import cached_property
from lrcore.phrases import quote
from lrcore.settings import Settings
from lrcore.tables.levels import Levels


@dataclass(frozen=True, eq=False)
class Encoder:
    terms: tuple[Term, ...]

    @cached_property
    def spans(self) -> dict[Term, slice]:
        """Where each term's weights stand among all the weights."""
        bounds = pairwise(accumulate((term.width for term in self.terms), initial=0))
        return {term: slice(*bound) for term, bound in zip(self.terms, bounds, strict=True)}

    @cached_property
    def width(self) -> int:
        return sum(term.width for term in self.terms)

    @cached_property
    def labels(self) -> list[str]:
        return [label for term in self.terms for label in term.labels()]

    def label(self, place: int) -> str:
        """One label, without making them all."""
        term = self.terms[self.owners[place]]
        own = place - self.spans[term].start
        return term.labels(slice(own, own + 1))[0]

    @cached_property
    def owners(self) -> Ints:
        """Each weight's term, as a place in `terms`."""
        return np.repeat(np.arange(len(self.terms)), [term.width for term in self.terms])

    @cached_property
    def sizes(self) -> Floats:
        return np.concatenate([term.sizes for term in self.terms])

    @property
    def has_intercept(self) -> bool:
        return not self.terms[0].factors

    @cached_property
    def _mains(self) -> dict[tuple[str, str], Term]:
        alone = (term for term in self.terms if len(term.factors) == 1)
        return {(term.factors[0].column, term.factors[0].form): term for term in alone}

    def main_effect(self, factor: Factor) -> Term | None:
        return self._mains.get((factor.column, factor.form))

    def columns_of(self, weights: Ints) -> tuple[str, ...]:
        terms = (self.terms[owner] for owner in dict.fromkeys(self.owners[weights].tolist()))
        return tuple(dict.fromkeys(column for term in terms for column in term.columns))


class Vocabulary:
    """The factors of the training cases' columns, from which any term can be made."""

    def __init__(self, cases: Cases, settings: Settings) -> None:
        self.cases, self.settings = cases, settings
        self.rows = Rows(cases.values, len(cases))
        names = list(cases.values)
        learned = parallel.each(self._learn, names, rows=len(cases))
        self.plain = {name: factor for name, (factor, _) in zip(names, learned, strict=True)}
        self._missing = {each.column: each for _, each in learned if each}
        self._ranges: dict[str, tuple[Ranges, Ranges]] = {}

    def encoder(self, settings: Settings) -> Encoder:
        terms, weights, most = [], 0, limits.max_weights()
        for factors in self._products(settings):
            terms.append(self.term(factors))
            weights += terms[-1].width * len(self.cases.target.scored)
            if weights > most:
                raise InputError(
                    f"With {quote(terms[-1].name)} the model passes {most:,} weights, the limit "
                    "here. Use fewer crosses or classes, or pool rare levels with min_count."
                )
        return Encoder(tuple(terms))

    def term(self, factors: tuple[Factor, ...]) -> Term:
        return learn_term(factors, self.rows, self.cases.counts, self.settings.min_count)

    def ranges(self, name: str) -> tuple[Ranges, Ranges]:
        """A number's fine and coarse ranges."""
        if name not in self._ranges:
            number, values = self.plain[name], self.cases.values[name]
            assert isinstance(number, Number)
            assert not isinstance(values, Levels)
            self._ranges[name] = learning.learn_ranges(number, values, self.cases.counts)
        return self._ranges[name]

    def cross(self, pair: Sequence[str], binned: Sequence[str]) -> tuple[Factor, ...]:
        """Centring a number adds a multiple of its partner, so the model must already have that."""
        factors = [self.ranges(name)[1] if name in binned else self.plain[name] for name in pair]
        return tuple(
            factor if self._absorbs(partner) else _uncentred(factor)
            for factor, partner in zip(factors, reversed(factors), strict=True)
        )

    def _absorbs(self, factor: Factor) -> bool:
        is_main = factor.column in (self.settings.features or ())
        if isinstance(factor, Ranges) and not factor.edges:
            return False  # a column too plain to cut has no steps
        return is_main and (self.settings.intercept or isinstance(factor, Category))

    def _products(self, settings: Settings) -> Iterator[tuple[Factor, ...]]:
        if settings.intercept:
            yield ()
        for name, factor in self.plain.items():
            if name in (settings.features or ()):
                yield (factor if settings.intercept else _uncentred(factor),)
                if name in settings.binned and self.ranges(name)[0].edges:
                    yield (self.ranges(name)[0],)
            if name in self._missing:
                yield (self._missing[name],)
        for pair in settings.crosses:
            yield self.cross(pair, settings.binned)

    def _learn(self, name: str) -> tuple[Number | Category, Missing | None]:
        values, kind, counts = self.cases.values[name], self.cases.kinds[name], self.cases.counts
        if kind == "number" or kind == "days":
            assert not isinstance(values, Levels)
            return learning.learn_number(name, kind, values, counts)
        assert isinstance(values, Levels)
        return learning.learn_category(name, kind, values, counts, self.settings.min_count), None


def _uncentred(factor: Factor) -> Factor:
    return replace(factor, centre=0.0) if isinstance(factor, Number) else factor
