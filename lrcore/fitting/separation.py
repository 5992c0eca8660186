"""Separation: whether plain maximum likelihood has a finite optimum, and if not, why not."""

from dataclasses import dataclass

import numpy as np

from lrcore.arrays import Floats, Mask
from lrcore.features.factors import Number
from lrcore.features.terms import Term
from lrcore.fitting.problem import Problem
from lrcore.solvers.curvature import Factorised
from lrcore.solvers.objective import Objective, Point
from lrcore.spelling import number_label
from lrcore.tables.levels import Levels


@dataclass(frozen=True)
class OneSided:
    """Levels, cells and indicators whose rows lack some class. Each is separation on its own."""

    weights: Mask
    spans: Floats  # the gap between an indicator's two values, on the scale of the design
    labels: dict[int, str]  # for two-valued numbers: which value is one-sided
    share: float  # of all cases


@dataclass(frozen=True)
class Separation:
    one_sided: OneSided
    number: str | None = None  # a column that splits the classes at a threshold
    combination: tuple[Term, ...] = ()  # else the terms that do so together


def find_one_sided(problem: Problem) -> OneSided:
    encoder, cases, design = problem.encoder, problem.cases, problem.design
    indicator = np.zeros(encoder.width, bool)
    two_valued: dict[int, Number] = {}
    for term, span in encoder.spans.items():
        if term.factors and not any(isinstance(factor, Number) for factor in term.factors):
            indicator[span] = True
        elif len(term.factors) == 1 and encoder.has_intercept:
            (number,) = term.factors
            if isinstance(number, Number) and number.is_two_valued:
                two_valued[span.start] = number
    spans, labels, covered = np.ones(encoder.width), dict[int, str](), 0.0
    if not indicator.any() and not two_valued:
        return OneSided(indicator, spans, labels, 0)

    counts = 1.0 if cases.counts is None else cases.counts
    by_class = np.vstack(
        [
            design.transposed_times(((cases.labels == k) * counts)[None])
            for k in range(len(cases.class_sizes))
        ]
    )
    found = indicator & (by_class < 0.5).any(axis=0)
    if found.any():
        covered = float(np.sum((design.times(found[None].astype(float))[0] > 0) * counts))
    for place, number in two_valued.items():
        spans[place] = (number.high - number.low) / number.scale
        lowest = (number.low - number.centre) / number.scale
        at_high = (by_class[:, place] - cases.class_sizes * lowest) / spans[place]
        for value, sizes in ((number.high, at_high), (number.low, cases.class_sizes - at_high)):
            if (sizes < 0.5).any():
                found[place], covered = True, covered + sizes.sum()
                labels[place] = f"{number.name}={number_label(value)}"
    return OneSided(found, spans, labels, covered / cases.total)


def escape(objective: Objective, point: Point, curvature: Factorised) -> Floats | None:
    """The direction in which the weights would grow for ever, or None at a finite optimum.

    Newton's step from near an optimum moves no score. Under separation it moves some by about 1
    however long it has run. A move below 1 is a proof: it yields positive multipliers that cancel
    the gradient, which by Stiemke's lemma exist only when no direction separates.
    """
    step = curvature.solve(point.gradient)
    moves = objective.design.times(step)
    reach = np.abs(moves).max() if len(moves) == 1 else np.ptp(moves, axis=0).max()
    return None if reach < 0.1 else -step


def explain(problem: Problem, one_sided: OneSided, direction: Floats | None) -> Separation:
    for term in problem.encoder.terms:
        alone = term.factors[0] if len(term.factors) == 1 else None
        is_listed = problem.encoder.spans[term].start in one_sided.labels
        if isinstance(alone, Number) and not is_listed and _splits(problem, alone):
            return Separation(one_sided, number=alone.column)
    if direction is None:
        return Separation(one_sided)
    squares = problem.gram.diagonal() * (direction**2).sum(axis=0)
    sizes = {
        term: squares[span].sum() for term, span in problem.encoder.spans.items() if term.factors
    }
    leading = sorted(sizes, key=sizes.__getitem__, reverse=True)
    return Separation(
        one_sided, combination=tuple(t for t in leading if sizes[t] >= 0.01 * sizes[leading[0]])
    )


def _splits(problem: Problem, number: Number) -> bool:
    """Whether some classes lie wholly at or below a value, and the others at or above it."""
    cases = problem.cases
    column = cases.values[number.column]
    assert not isinstance(column, Levels)
    values = number.values(column, np.empty(len(column)))
    ranges = sorted(
        (own.min(), own.max())
        for own in (values[cases.labels == k] for k in range(len(cases.class_sizes)))
    )
    lows, highs = np.transpose(ranges)
    return number.low < number.high and bool((np.maximum.accumulate(highs)[:-1] <= lows[1:]).any())
