"""The one definition of scoring, which `predict_proba` and every export follow.

A class's score is a sum of rules. A rule looks a weight up by the row's levels, and multiplies it
by the row's standardised numbers. A combination of levels that a rule doesn't list adds nothing.
With curves it has a weight at each of their knots, and interpolates between those around the row.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from lrcore import parallel
from lrcore.arrays import Floats, Ints
from lrcore.features import margins
from lrcore.features.encoder import Encoder
from lrcore.features.factors import Steps
from lrcore.features.terms import Product, Rows, Term, joint
from lrcore.lazy import cached_property
from lrcore.tables.column import Values

_ROWS_AT_ONCE = 2**17


@dataclass(frozen=True, eq=False)
class Rule(Product):
    weights: Floats  # (classes with weights, cells × points)

    @property
    def name(self) -> str:
        """In the files of earlier versions, steps stand beside their number's own rule."""
        are_steps = [type(factor) for factor in self.factors] == [Steps]
        return f"{super().name} (steps)" if are_steps else super().name

    def contribution(self, rows: Rows) -> Floats:
        """What this rule adds to each score; (classes, 1) where that is the same in every row."""
        weights = self.weights
        if self.curves:
            weights = self._interpolated(rows)
        elif self.discrete:
            weights = self._with_zero.take(self.locate(rows), axis=1, mode="wrap")
        return weights * rows.product(self.numeric) if self.numeric else weights

    def _interpolated(self, rows: Rows) -> Floats:
        cells = self.locate(rows).astype(np.intp) if self.discrete else np.zeros(1, np.intp)
        corners: list[tuple[Ints, Floats]] = [(cells, np.ones(1))]
        for curve in self.curves:
            lower, share = rows.between(curve)
            corners = [
                (index * len(curve.knots) + knot, size * part)
                for index, size in corners
                for knot, part in ((lower, 1 - share), (lower + 1, share))
            ]
        parts = (self._with_zero.take(index, axis=1, mode="wrap") * size for index, size in corners)
        return reduce(np.add, parts)

    @cached_property
    def _with_zero(self) -> Floats:
        """A cell of -1 comes round to these zeros."""
        return np.pad(self.weights, ((0, 0), (0, self.points)))


def scores(rules: Sequence[Rule], values: Mapping[str, Values], length: int) -> Floats:
    total, every = np.zeros((len(rules[0].weights), length)), Rows(values, length)
    every.match_levels(rules)

    def add_up(start: int) -> None:
        part = slice(start, start + _ROWS_AT_ONCE)
        rows = every[part]
        for rule in rules:
            total[:, part] += rule.contribution(rows)

    with parallel.single_threaded_blas():
        parallel.each(add_up, range(0, length, _ROWS_AT_ONCE), rows=length)
    return total


def make_rules(
    encoder: Encoder, weights: Floats, *, pinned: bool, shrunk: bool
) -> tuple[Rule, ...]:
    """In a pinned fit a zero means "like the reference", so an unlisted cell mustn't just get one.

    Moving each cross's additive part into its main effects changes no listed cell's score, and
    leaves an unlisted cell with what its levels give on their own.
    """
    weights, crosses = weights.copy(), {}
    for term in sorted(encoder.terms, key=lambda term: -len(term.factors)):
        if pinned and term.is_cross and term.is_discrete:
            effects = term.effects(weights[:, encoder.spans[term]])
            additive = margins.AdditivePart.of(encoder, term, effects)
            crosses[term] = effects - additive.at(term.codes)
            for margin, part in additive.effects.items():
                weights += (margin.weights @ part.T).T
    return tuple(
        _with_unseen_levels(term, crosses.get(term, term.effects(weights[:, span])), shrunk)
        for term, span in encoder.spans.items()
    )


def sparse_rules(encoder: Encoder, weights: Floats) -> tuple[Rule, ...]:
    """Without the cells and terms whose weights are zero. An unseen level is one more of those."""
    rules = []
    for term, span in encoder.spans.items():
        effects = term.effects(weights[:, span]).reshape(len(weights), len(term.cells), -1)
        used = effects.any(axis=(0, 2)) | (not term.factors)
        if used.any():
            kept = effects[:, used].reshape(len(weights), -1)
            rules.append(Rule(term.factors, term.cells[used], kept))
    return tuple(rules) or (Rule((), np.zeros(1, np.int64), np.zeros((len(weights), 1))),)


def _with_unseen_levels(term: Term, effects: Floats, shrunk: bool) -> Rule:
    """An unseen level scores the average of its column's levels.

    Levels count by their rows, as a rare level's effect is mostly noise. Once ridge has shrunk that
    noise away they count equally, as a new level is no more like the common ones than the rest.
    """
    if not term.discrete:
        return Rule(term.factors, term.cells, effects)
    codes, classes = np.array(term.codes), len(effects)
    effects = effects.reshape(classes, -1, term.points).swapaxes(1, 2).reshape(-1, len(term.cells))
    for axis, factor in enumerate(term.discrete):
        if not factor.is_ordered:
            sizes = np.ones(len(factor.counts)) if shrunk else np.array(factor.counts)
            shares = sizes[codes[axis]] / sizes.sum()
            unseen = codes.copy()
            unseen[axis] = len(sizes)
            which, cells = pd.factorize(joint(list(unseen), term.shape))
            averages = [np.bincount(which, row * shares) for row in effects]
            codes = np.hstack([codes, np.unravel_index(cells, term.shape)])
            effects = np.hstack([effects, averages])
    cells = joint(list(codes), term.shape).astype(np.int64)
    order = cells.argsort(kind="stable")
    effects = effects[:, order].reshape(classes, term.points, -1).swapaxes(1, 2)
    return Rule(term.factors, cells[order], effects.reshape(classes, -1))
