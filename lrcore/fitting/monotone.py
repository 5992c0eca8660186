"""Holds a number's effect to one direction, whatever values the other columns have.

Scores are straight between knots and flat within ranges. So it is enough that none goes the wrong
way from one knot or range to the next, at each level, range and knot of the crossed columns.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.features.factors import Category, Curve, Factor, Missing, Number, Ranges
from lrcore.features.shapes import EITHER_WAY
from lrcore.features.terms import Product
from lrcore.findings import RemediableError, Remedy
from lrcore.fitting.problem import Problem
from lrcore.fitting.trained import Trained
from lrcore.phrases import quote
from lrcore.scoring.rules import Rule, scores
from lrcore.solvers.cone import Cone, Held, Rises, keeping_to
from lrcore.solvers.hessians import MOST_EXACT
from lrcore.solvers.newton import Newton
from lrcore.solvers.solve import Monitor, Solver, solve
from lrcore.tables.column import Values
from lrcore.tables.levels import Levels

_SIGNS = {"increasing": 1, "decreasing": -1}
_MOST_VALUES = 2**24  # in the inequalities of one group of crosses


def check(problem: Problem) -> None:
    if problem.settings.penalty == "lasso":
        raise RemediableError(
            "The lasso's solver can't hold an effect to one direction. Use another penalty, or "
            "leave monotone out.",
            Remedy("Use ridge", {"penalty": "ridge"}),
            EITHER_WAY,
        )
    if not problem.can_pin:
        raise InputError(
            f"A monotone fit takes at most {MOST_EXACT:,} weights, and this one has "
            f"{problem.encoder.width:,}. Use fewer crosses, or pool rare levels with min_count."
        )


def held(free: Trained, solver: Solver, monitor: Monitor) -> Trained:
    """Newton's fit without the directions has settled the penalty. This is the fit with them."""
    cone, objective = _cone(free), free.objective
    if solver == Newton() and cone.holds(free.weights):
        return replace(free, cone=cone)
    projected = keeping_to(cone, solver)
    monitor.stage, monitor.watched = "Fitting", projected
    solution = solve(objective, projected, None, monitor)
    point, force = solution.point, objective.zeros()
    if solution.stop != "diverged":
        force = projected.force(objective, point)
    penalty = Held(objective.penalty, force * objective.total, point.weights)
    objective, point = (
        replace(objective, penalty=penalty),
        point._replace(gradient=point.gradient - force),
    )
    solution = replace(solution, objective=objective, point=point)
    return replace(free, objective=objective, solution=solution, cone=cone)


def _cone(trained: Trained) -> Cone:
    """From the scoring rules themselves, so that it covers cells that training never saw."""
    encoder, directions = trained.problem.encoder, trained.problem.settings.monotone
    is_held = np.array([any(_moves(term, name) for name in directions) for term in encoder.terms])
    indexes = np.flatnonzero(is_held[encoder.owners] & trained.objective.free[0])
    if not len(indexes):  # other columns already say all that these could
        return Cone(indexes, [])
    rules = trained.rules_for(np.eye(encoder.width)[indexes])
    own = {name: [rule for rule in rules if _moves(rule, name)] for name in directions}
    return Cone(indexes, [_rises(name, own[name], _SIGNS[directions[name]]) for name in own])


def _moves(product: Product, name: str) -> bool:
    """Whether it changes as this number grows."""
    return name in product.columns and not isinstance(product.factors[0], Missing)


def _rises(name: str, rules: Sequence[Rule], sign: int) -> Rises:
    """`rules` have a row of weights for each of the cone's."""
    steps = _corners(name, rules, with_blank=False)
    parts = []
    for group in _linked(name, rules):
        partners = dict.fromkeys(
            column for rule in group for column in rule.columns if column != name
        )
        axes = {
            **{other: _corners(other, group, with_blank=True) for other in partners},
            name: steps,
        }
        shape, width = [len(each) for each in axes.values()], len(group[0].weights)
        if math.prod(shape) * width > _MOST_VALUES:
            raise InputError(
                f"The crosses of {quote(name)} have too many cells to keep it monotone in all of "
                "them. Use fewer crosses, or pool rare levels with min_count."
            )
        places = np.indices(shape).reshape(len(shape), -1)
        grid = {column: axes[column][each] for column, each in zip(axes, places, strict=True)}
        heights = scores(group, grid, places.shape[1]).T.reshape(-1, len(steps), width)
        parts.append(sign * np.diff(heights, axis=1))
    return Rises(parts)


def _linked(name: str, rules: Sequence[Rule]) -> list[list[Rule]]:
    """In groups that share no other column."""
    groups: list[list[Rule]] = []
    for rule in rules:
        partners = set(rule.columns) - {name}
        joined = [each for each in groups if any(partners & set(r.columns) for r in each)]
        groups = [each for each in groups if each not in joined]
        groups.append([rule, *(other for each in joined for other in each)])
    return groups


def _corners(name: str, rules: Sequence[Rule], with_blank: bool) -> Values:
    """The values of a column between which these rules do nothing new."""
    factors = [factor for rule in rules for factor in rule.factors if factor.column == name]
    if isinstance(first := factors[0], Category):
        return Levels(np.arange(len(first.levels)), list(first.levels))
    numbers = np.unique(np.concatenate([_turns(factor) for factor in factors]))
    return np.append(numbers, np.nan) if with_blank and isinstance(first, Ranges) else numbers


def _turns(factor: Factor) -> Floats:
    if isinstance(factor, Curve):
        return np.array(factor.knots)
    assert isinstance(factor, Number | Ranges)
    return np.array([factor.low, *(factor.edges if isinstance(factor, Ranges) else [factor.high])])
