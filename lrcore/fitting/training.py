"""Runs the chosen solver on the settled objective."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lrcore.arrays import Floats
from lrcore.fitting.penalty import Penalty, separated_below
from lrcore.fitting.problem import Problem
from lrcore.lazy import cached_property
from lrcore.scoring.rules import Rule, make_rules
from lrcore.settings import DEFAULT_ITERATIONS, DEFAULT_TOLERANCE, Settings
from lrcore.solvers.descent import gradient_descent
from lrcore.solvers.newton import newton, newton_per_class
from lrcore.solvers.objective import Objective
from lrcore.solvers.run import Monitor, Run, Stop, drive

# Fisher scoring converges on Firth's optimum linearly, not quadratically as Newton does, so the
# same accuracy needs a smaller decrement.
_FIRTH_TIGHTENING = 1e-4
_QUICK_ENTRIES = 2_000_000  # rows × weights up to which a fit is cheap enough to start from zero


@dataclass(frozen=True, eq=False)
class Trained:
    problem: Problem
    penalty: Penalty
    objective: Objective  # as the solver saw it
    run: Run

    @property
    def weights(self) -> Floats:
        return self.run.point.weights

    @property
    def is_pinned(self) -> bool:
        """Whether reference levels were held at zero."""
        return self.penalty.basis is not None and not self.objective.free.all()

    @property
    def is_separated(self) -> bool:
        return self.penalty.name == "none" and self.penalty.separation is not None

    @property
    def stop(self) -> Stop:
        # Without an optimum, a small gradient only shows how flat the loss has become.
        return "separated" if self.is_separated and self.run.stop == "converged" else self.run.stop

    @cached_property
    def canonical(self) -> Floats:
        """The same scores, from weights pinned as Newton pins them."""
        basis, weights = self.penalty.basis, self.weights
        if basis is None or self.objective is self.penalty.objective:
            return weights
        anchored = weights if len(weights) == 1 else weights - weights[self.problem.anchor]
        return (basis.projection @ anchored.T).T

    @property
    def rules_for(self) -> Callable[[Floats], tuple[Rule, ...]]:
        """From any of this run's weights to scoring rules. It doesn't keep the design alive."""
        is_ridge = self.penalty.name == "ridge"
        return partial(make_rules, self.problem.encoder, pinned=self.is_pinned, shrunk=is_ridge)


def train(problem: Problem, penalty: Penalty, settings: Settings, monitor: Monitor) -> Trained:
    objective, limit, tolerance = (
        penalty.objective,
        settings.iteration_limit,
        settings.stopping_tolerance,
    )
    monitor.stage = "Fitting"
    if settings.solver == "gd":
        if penalty.name == "none":
            objective = replace(objective, free=np.ones_like(objective.free))
        run = drive(gradient_descent(objective, settings.alpha), limit, tolerance, monitor)
        return Trained(problem, penalty, objective, run)

    if settings.solver == "newton-per-class" and len(objective.free) > 1:
        # A penalised column keeps its pinned class, or the objective would be another one.
        freed = objective.free.any(axis=0) & (objective.strengths == 0)
        objective = replace(objective, free=objective.free | freed)
        run = drive(
            newton_per_class(objective), limit, tolerance, monitor, separated_below(objective)
        )
        return Trained(problem, penalty, objective, run)

    if settings.tolerance is None:
        tolerance = DEFAULT_TOLERANCE["newton"]
    if penalty.run and tolerance == DEFAULT_TOLERANCE["newton"]:
        steps = len(penalty.run.history) - 1
        if steps <= limit and (steps < DEFAULT_ITERATIONS["newton"] or steps == limit):
            return Trained(problem, penalty, objective, penalty.run)
    if penalty.name == "firth":
        tolerance *= _FIRTH_TIGHTENING
    is_quick = objective.design.rows * objective.free.size <= _QUICK_ENTRIES
    solver = newton(objective, leap=None if is_quick else penalty.guess)
    run = drive(solver, limit, tolerance, monitor, separated_below(objective))
    return Trained(problem, penalty, objective, run)
