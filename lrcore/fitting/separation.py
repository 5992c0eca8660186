"""Separation: whether plain maximum likelihood has a finite optimum, and if not, why not."""

from dataclasses import dataclass

import numpy as np

from lrcore.arrays import Floats, Mask
from lrcore.features.factors import Number
from lrcore.features.terms import Term
from lrcore.fitting.problem import Problem
from lrcore.solvers.objective import Point
from lrcore.solvers.solve import Solution
from lrcore.spelling import number_label


@dataclass(frozen=True)
class OneSided:
    """Levels, cells and indicators whose rows lack some class. Each is separation on its own."""

    weights: Mask
    labels: dict[int, str]  # for two-valued numbers: which value is one-sided


@dataclass(frozen=True)
class Separation:
    one_sided: OneSided
    number: str | None = None  # a column that splits the classes at a threshold
    combination: tuple[Term, ...] = ()  # else the terms that do so together


def find_one_sided(problem: Problem) -> OneSided:
    encoder, seen, design = problem.encoder, problem.observations.unweighted, problem.design
    is_indicator = np.array([bool(term.factors) and not term.numbers for term in encoder.terms])
    two_valued = {
        index: number
        for index, number in encoder.plain_numbers.items()
        if number.is_two_valued and encoder.has_intercept
    }
    found, labels = is_indicator[encoder.owners] & ~encoder.in_curves, dict[int, str]()
    if not found.any() and not two_valued:
        return OneSided(found, labels)

    in_class = (seen.sizes * (seen.labels == k) for k in range(seen.classes))
    by_class = np.vstack([design.transposed_times(sizes[None]) for sizes in in_class])
    found &= (by_class < 0.5).any(axis=0)
    for index, number in two_valued.items():
        sums = by_class[:, index] * number.scale + seen.class_sizes * (number.centre - number.low)
        at_high = sums / (number.high - number.low)
        for value, sizes in ((number.high, at_high), (number.low, seen.class_sizes - at_high)):
            if (sizes < 0.5).any():
                found[index], labels[index] = True, f"{number.name}={number_label(value)}"
    return OneSided(found, labels)


def separating_direction(solution: Solution) -> Floats | None:
    """The direction in which Newton's weights would grow for ever, or None at a finite optimum.

    Newton's step from near an optimum moves no score. Under separation it moves some by about 1
    however long it has run. A move below 1 is a proof: it yields positive multipliers that cancel
    the gradient, which by Stiemke's lemma exist only when no direction separates.
    """
    if solution.stop == "separated":
        return solution.weights
    if solution.stop == "stopped":
        return None
    step = solution.hessian.solve(solution.point.gradient)
    return None if np.abs(solution.objective.design.times(step)).max() < 0.1 else -step


def explain(problem: Problem, one_sided: OneSided, direction: Floats | None) -> Separation | None:
    if direction is None and not one_sided.weights.any():
        return None
    if number := _splitting_number(problem, one_sided):
        return Separation(one_sided, number=number)
    if direction is None:
        return Separation(one_sided)
    lengths = problem.design.gram_diagonal(problem.observations.sizes[None])[0]
    squares = lengths * (direction**2).sum(axis=0)
    sizes = {
        term: squares[span].sum() for term, span in problem.encoder.spans.items() if term.factors
    }
    terms = sorted(sizes, key=sizes.__getitem__, reverse=True)
    leading = tuple(term for term in terms if sizes[term] >= 0.01 * sizes[terms[0]])
    return Separation(one_sided, combination=leading)


def at_a_glance(problem: Problem, point: Point) -> Separation | None:
    """What shows without a plain fit, given the end of a penalised one."""
    one_sided = find_one_sided(problem)
    if problem.encoder.has_intercept and (number := _splitting_number(problem, one_sided)):
        return Separation(one_sided, number=number)
    return explain(problem, one_sided, point.weights if point.accuracy > 1 - 1e-12 else None)


def _splitting_number(problem: Problem, one_sided: OneSided) -> str | None:
    for index, number in problem.encoder.plain_numbers.items():
        if index not in one_sided.labels and _splits(problem, number):
            return number.column
    return None


def _splits(problem: Problem, number: Number) -> bool:
    """Whether some classes lie wholly at or below a value, and the others at or above it."""
    seen = problem.observations
    values = number.values(problem.cases.numbers(number.column), np.empty(len(seen)))
    by_class = (values[seen.labels == k] for k in range(seen.classes))
    lows, highs = np.transpose(sorted((each.min(), each.max()) for each in by_class))
    return number.low < number.high and bool((np.maximum.accumulate(highs)[:-1] <= lows[1:]).any())
