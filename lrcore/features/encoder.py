"""The encoder: the terms of a model, learned once from the training cases and then frozen."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from lrcore.arrays import Floats, Ints, Mask
from lrcore.features.factors import Factor, Number
from lrcore.features.terms import Term, identity
from lrcore.lazy import cached_property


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

    def label(self, index: int) -> str:
        """One label, without making them all."""
        term = self.terms[self.owners[index]]
        slot = index - self.spans[term].start
        return term.labels(slice(slot, slot + 1))[0]

    @cached_property
    def owners(self) -> Ints:
        """Each weight's term, as an index into `terms`."""
        return np.repeat(np.arange(len(self.terms)), [term.width for term in self.terms])

    @cached_property
    def sizes(self) -> Floats:
        return np.concatenate([term.sizes for term in self.terms])

    @cached_property
    def in_curves(self) -> Mask:
        return np.array([bool(term.curves) for term in self.terms])[self.owners]

    @cached_property
    def wiggles(self) -> Mask:
        """The weights that bend a curve. They are shrunk even where the others are not."""
        wiggles = np.zeros(self.width, bool)
        for term, span in self.spans.items():
            if term.curves:
                wiggles[span] = np.isin(term.parts, ["ranks", "ramp"])
        return wiggles

    @property
    def has_intercept(self) -> bool:
        return not self.terms[0].factors

    @cached_property
    def constant(self) -> Term | None:
        """The term that can add a constant: the intercept, or else the first category."""
        plain = (t for t in self.terms if not t.is_cross and t.is_discrete)
        return next(plain, None)

    @cached_property
    def plain_numbers(self) -> dict[int, Number]:
        """The numbers that are main effects, by their weights."""
        mains = (term for term in self.terms if term.numbers and not term.is_cross)
        return {self.spans[term].start: term.numbers[0] for term in mains}

    @property
    def degree(self) -> int:
        """The most factors in one term."""
        return max(len(term.factors) for term in self.terms)

    def term_of(self, factors: Iterable[Factor]) -> Term | None:
        return self._by_identity.get(identity(factors))

    @cached_property
    def _by_identity(self) -> dict[frozenset[tuple[str, str]], Term]:
        return {identity(term.factors): term for term in self.terms}

    def columns_of(self, weights: Ints) -> tuple[str, ...]:
        terms = (self.terms[owner] for owner in dict.fromkeys(self.owners[weights].tolist()))
        return tuple(dict.fromkeys(column for term in terms for column in term.columns))
