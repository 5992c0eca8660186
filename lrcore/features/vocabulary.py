"""Learns the training cases' factors, and makes the model's terms from them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from lrcore import limits, parallel
from lrcore.errors import InputError
from lrcore.features.cases import Cases
from lrcore.features.encoder import Encoder
from lrcore.features.factors import (
    Category,
    Curve,
    Factor,
    Missing,
    Number,
    Numeric,
    Option,
    Ranges,
)
from lrcore.features.factors.curve import ramps_for
from lrcore.features.factors.ranges import ranges_for
from lrcore.features.factors.spread import Spread
from lrcore.features.terms import Rows, Term, grid_shape
from lrcore.phrases import quote, quoted
from lrcore.settings import Settings
from lrcore.tables.levels import Levels

_MOST_COMBINATIONS = 10**12  # SQL numbers a cross's cells and knots with doubles


class Vocabulary:
    def __init__(self, cases: Cases, settings: Settings) -> None:
        self.cases, self.settings = cases, settings
        self.rows = Rows(cases.values, len(cases))
        learned = parallel.each_column(self._learn, list(cases.values), len(cases))
        factors = [factor for each in learned for factor in each]
        self.numbers = {f.column: f for f in factors if isinstance(f, Number)}
        # Far enough out, a crossed number would overturn any direction.
        held = (cross for cross in settings.crosses if settings.monotone.keys() & cross)
        for name in self.numbers.keys() & set().union(*held):
            self.numbers[name] = replace(self.numbers[name], bounded=True)
        self.categories = {f.column: f for f in factors if isinstance(f, Category)}
        self.options: dict[str, list[Option]] = {}  # a list's entry above is its combinations
        for name, each in zip(cases.values, learned, strict=True):
            if cases.kinds[name] == "list":
                self.options[name] = [f for f in each if isinstance(f, Option)]
        self._missing = {f.column: f for f in factors if isinstance(f, Missing)}
        self._spreads: dict[str, Spread] = {}
        self._ranges: dict[tuple[str, tuple[float, ...], int], Ranges] = {}
        self._curves: dict[tuple[str, int], Curve | Number] = {}

    def encoder(self, settings: Settings) -> Encoder:
        terms, weights, most = [], 0, limits.max_weights()
        for factors in self._products(settings):
            if math.prod(grid_shape(factors)) > _MOST_COMBINATIONS:
                raise InputError(
                    f"{quoted(factor.name for factor in factors)} have too many combinations of "
                    "levels to be crossed. Cross fewer columns, or pool rare levels with min_count."
                )
            terms.append(self.term(factors))
            weights += terms[-1].width * len(self.cases.target.family.scored)
            if weights > most:
                raise InputError(
                    f"With {quote(terms[-1].name)} the model passes {most:,} weights, the limit "
                    "here. Use fewer crosses or classes, or pool rare levels with min_count."
                )
        return Encoder(tuple(terms))

    def term(self, factors: tuple[Factor, ...]) -> Term:
        return Term.learn(
            factors, self.rows, self.cases.observations.unweighted, self.settings.min_count
        )

    def plain(self, name: str) -> Number | Category:
        return self.numbers.get(name) or self.categories[name]

    def spread(self, name: str) -> Spread:
        if name not in self._spreads:
            seen = self.cases.observations.unweighted
            self._spreads[name] = Spread.of(self.cases.numbers(name), seen)
        return self._spreads[name]

    def ranges(self, name: str, settings: Settings) -> Ranges:
        """The same ones serve a column's main effect and its crosses."""
        wanted = ranges_for(self.spread(name).total, is_crossed=name in settings.crossed)
        key = name, settings.binned[name], wanted
        if key not in self._ranges:
            self._ranges[key] = Ranges.learn(self.numbers[name], self.spread(name), *key[1:])
        return self._ranges[key]

    def curve(self, name: str, ramps: int) -> Curve | Number:
        """Two values leave nothing to bend, and keep their straight line."""
        number, spread = self.numbers[name], self.spread(name)
        if (name, ramps) not in self._curves:
            self._curves[name, ramps] = (
                Curve.learn(number, spread, spread.knots(ramps))
                if len(spread.values) > 2
                else replace(number, bounded=True)
            )
        return self._curves[name, ramps]

    def crosses(self, names: Sequence[str], settings: Settings) -> list[tuple[Factor, ...]]:
        """One product, or with a list among the columns, one for each of its options."""
        choices = [self.factors(name, settings, len(names)) for name in names]
        return [self._centred(factors, settings) for factors in product(*choices)]

    def factors(self, name: str, settings: Settings, columns: int) -> Sequence[Factor]:
        """A column's forms in a term of this many columns."""
        if name in settings.smooth:
            ramps = ramps_for(self.cases.observations.total, columns, settings.has_sharp_curves)
            return [self.curve(name, ramps)]
        if name in settings.binned:
            return [self.ranges(name, settings)]
        return self.options[name] if name in self.options else [self.plain(name)]

    def _centred(self, factors: Sequence[Factor], settings: Settings) -> tuple[Factor, ...]:
        """Centring a number adds a multiple of its partners, so the model must have that term.

        Beside a curve it is always centred, as there its zero would mean nothing.
        """
        has_curve = any(isinstance(factor, Curve) for factor in factors)
        return tuple(
            factor
            if (has_curve and not isinstance(factor, Curve))
            or self._spans(_without(factor, factors), settings)
            else factor.uncentred()
            for factor in factors
        )

    def _spans(self, factors: Sequence[Factor], settings: Settings) -> bool:
        """Whether the model's weights can add any multiple of each cell of this product."""
        if not factors:
            return settings.intercept
        if len(factors) == 1:
            (factor,) = factors
            is_there = factor.column in (settings.features or ())
            # A centred number needs a constant.
            return is_there and (settings.intercept or not isinstance(factor, Numeric))
        is_there = {factor.column for factor in factors} in map(set, settings.crosses)
        may_pool = settings.min_count > 1 and len(grid_shape(factors)) > 1
        centred = (factor for factor in factors if not factor.is_indicator)
        lower = all(self._spans(_without(factor, factors), settings) for factor in centred)
        return is_there and lower and not may_pool

    def _products(self, settings: Settings) -> Iterator[tuple[Factor, ...]]:
        if settings.intercept:
            yield ()
        features = set(settings.features or ())
        for name in self.cases.values:
            if name in features:
                yield from self.crosses([name], settings)
            if name in self._missing and name not in settings.binned:
                yield (self._missing[name],)
        for names in sorted(settings.crosses, key=len):  # pairs claim their weights first, as in R
            yield from self.crosses(names, settings)

    def _learn(self, name: str) -> list[Factor]:
        values, seen = self.cases.values[name], self.cases.observations
        kind: Any = self.cases.kinds[name]
        if isinstance(values, Levels) and kind == "list":
            if name in self.settings.reference:
                raise InputError(
                    f"{quote(name)} holds lists, so it has no reference level: each option is "
                    "compared with its absence."
                )
            options = Option.learn(name, values, seen, self.settings.min_count)
            return [Category.learn(name, "category", values, seen, 1), *options]
        if isinstance(values, Levels):
            return [Category.learn(name, kind, values, seen, self.settings.min_count)]
        if not np.isnan(values.min()):
            return [Number.learn(name, kind, values, seen)]
        present = np.flatnonzero(~np.isnan(values))
        return [Number.learn(name, kind, values[present], seen[present]), Missing(name, kind)]


def _without(factor: Factor, factors: Sequence[Factor]) -> list[Factor]:
    return [other for other in factors if other is not factor]
