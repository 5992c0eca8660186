"""Fits a model without some of its terms, starting from all that the whole model's fit knows."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from lrcore.arrays import Floats, Mask
from lrcore.fitting.basis import Basis
from lrcore.fitting.trained import Trained
from lrcore.lazy import cached_property
from lrcore.solvers.curvature import Kept
from lrcore.solvers.hessians import Factorised
from lrcore.solvers.newton import Newton, line_search, newton
from lrcore.solvers.objective import Objective
from lrcore.solvers.penalties import Penalty
from lrcore.solvers.solve import Path, Solution, Solver, solve

_CLOSE = 1e-3  # standard errors in the last step; a statistic is then off by under its square


@dataclass(frozen=True)
class _Resumed(Solver):
    """Newton's method with a Hessian in hand, and a start that may be too far from zero."""

    hessian: Factorised

    def path(self, objective: Objective, start: Floats | None) -> Path:
        assert start is not None
        point = line_search(objective, origin := objective.origin(), -start)
        if point is origin:
            point = objective.at(origin.weights)
        last = None
        for reached, promised in newton(objective, point, Kept(objective, self.hessian)):
            if reached is last:  # the start threw a rare level so far out that no step is accepted
                break
            yield (last := reached), promised
        yield from Newton().path(objective, None)


class Nested:
    """Terms are given by their places in the encoder."""

    def __init__(self, trained: Trained) -> None:
        assert trained.basis is not None
        self.trained, self.problem, self.basis = trained, trained.problem, trained.basis
        self._recipes = abs(self.basis.projection)
        # Redundant columns too, since one may take the place of a column that is dropped.
        free = trained.objective.free
        self._every = np.broadcast_to(free.any(axis=1, keepdims=True), free.shape)

    def free(self, dropped: Collection[int]) -> Mask:
        is_dropped = np.isin(self.problem.encoder.owners, list(dropped))
        # Only a column whose recipe holds a dropped one can stop being redundant.
        if (is_dropped @ self._recipes)[~is_dropped].any():
            return self.problem.free(self._basis(dropped))
        return self.trained.objective.free & ~is_dropped

    def solved(self, free: Mask, penalty: Penalty, precision: float = _CLOSE) -> Solution:
        """It starts at the optimum of the whole model's parabola among these weights."""
        objective = replace(self.trained.objective, free=free, penalty=penalty)
        kept = free[self._every]
        hessian = Factorised(objective, self.trained.weights, self._hessian[kept][:, kept])
        solver = _Resumed(100, precision / objective.total**0.5, hessian)
        return solve(objective, solver, hessian.solve(self._downhill))

    def without(self, dropped: Collection[int]) -> Trained:
        """The smaller model as a fit in its own right."""
        basis = self._basis(dropped)
        free = self.problem.free(basis)
        solution = self.solved(free, self.trained.penalty.within(free), _CLOSE**2)
        return replace(self.trained, objective=solution.objective, basis=basis, solution=solution)

    def _basis(self, dropped: Collection[int]) -> Basis:
        problem, order = self.problem, self.basis.order
        kept = order[~np.isin(problem.encoder.owners[order], list(dropped))]
        return Basis.of(problem.gram, kept, problem.observations.total)

    @cached_property
    def _hessian(self) -> Floats:
        return replace(self.trained.objective, free=self._every).hessian(self.trained.weights)

    @cached_property
    def _downhill(self) -> Floats:
        """H·w: minus the parabola's gradient at zero."""
        downhill = self.trained.objective.zeros()
        downhill[self._every] = self._hessian @ self.trained.weights[self._every]
        return downhill
