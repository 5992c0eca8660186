"""The one definition of scoring, which `predict_proba` and every export follow.

A class's score is a sum of rules. A rule looks a weight up by the row's levels, and multiplies it
by the row's standardised numbers. A combination of levels that a rule doesn't list adds nothing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrcore import parallel
from lrcore.arrays import Floats
from lrcore.features import margins
from lrcore.features.encoder import Encoder
from lrcore.features.terms import Product, Rows, Term, joint
from lrcore.lazy import cached_property
from lrcore.tables.column import Values

_ROWS_AT_ONCE = 2**17


@dataclass(frozen=True, eq=False)
class Rule(Product):
    weights: Floats  # (classes with weights, cells)

    def contribution(self, rows: Rows) -> Floats:
        """What this rule adds to each score; (classes, 1) where that is the same in every row."""
        weights = self.weights
        if self.discrete:
            weights = self._with_zero.take(self.locate(rows), axis=1, mode="wrap")
        return weights * rows.product(self.numeric) if self.numeric else weights

    @cached_property
    def _with_zero(self) -> Floats:
        return np.pad(self.weights, ((0, 0), (0, 1)))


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
        if pinned and term.is_cross and not term.numeric:
            effects = term.effects(weights[:, encoder.spans[term]])
            additive = margins.AdditivePart.of(encoder, term, effects)
            crosses[term] = effects - additive.at(term.codes)
            for margin, part in additive.effects.items():
                weights += (margin.weights @ part.T).T
    return tuple(
        _with_unseen_levels(term, crosses.get(term, term.effects(weights[:, span])), shrunk)
        for term, span in encoder.spans.items()
    )


def _with_unseen_levels(term: Term, effects: Floats, shrunk: bool) -> Rule:
    """An unseen level scores the average of its column's levels.

    Levels count by their rows, as a rare level's effect is mostly noise. Once ridge has shrunk that
    noise away they count equally, as a new level is no more like the common ones than the rest.
    """
    if not term.discrete:
        return Rule(term.factors, term.cells, effects)
    codes = np.array(term.codes)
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
    return Rule(term.factors, cells[order], effects[:, order])
