"""Trains under each penalty that can be asked for, and under the one that `auto` picks."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lrcore.errors import InputError
from lrcore.features.cases import Cases
from lrcore.features.encoder import Encoder
from lrcore.fitting import monotone, separation
from lrcore.fitting.evidence import Tuning, groups, per_weight
from lrcore.fitting.lasso import LassoFits
from lrcore.fitting.prevalence import at_prevalence
from lrcore.fitting.problem import Problem
from lrcore.fitting.sandwich import design_effect, extra_optimism
from lrcore.fitting.strength import tune
from lrcore.fitting.trained import Trained
from lrcore.lazy import cached_property
from lrcore.settings import Settings
from lrcore.solvers.added import Smoothed
from lrcore.solvers.descent import GradientDescent
from lrcore.solvers.firth import Firth
from lrcore.solvers.hessians import MOST_EXACT
from lrcore.solvers.leverage import determined, leave_one_out
from lrcore.solvers.newton import Newton, PerClassNewton, roughly
from lrcore.solvers.penalties import Penalty, Ridge
from lrcore.solvers.solve import Monitor, Solver, solve

# Shares of the held-out loss. Firth's fit gets half the room, as its loss is less well estimated.
_ROOM_FOR_LIKELIHOOD = 0.03
_ROOM_FOR_FIRTH = 0.015
_NO_NEED_TO_COMPARE = 0.01
_TOO_FEW_FOR_FIRTH = 0.25
# What smoothing takes from a curve goes to the terms that vary with it, and would bias their tests.
_UNDERSMOOTHING = 0.5


def train(
    cases: Cases, settings: Settings, monitor: Monitor, like: Trained | None = None
) -> Trained:
    """A fit `like` this in all but its solver and that solver's limits has chosen the penalty."""
    solver = monitor.watched = solver_for(settings, len(cases.target.classes))
    if like and (decided := _by_newton(like)):
        return _solved_again(decided, solver, monitor)
    problem = Problem.of(cases, settings)
    trainer: Callable[[Solver], Trained] = getattr(Trainer(problem, monitor), settings.penalty)
    if settings.monotone:
        monotone.check(problem)
        trained = monotone.held(trainer(Newton()), solver, monitor)
    else:
        trained = trainer(solver)
    return at_prevalence(trained, settings.prevalence)


def solver_for(settings: Settings, classes: int) -> Solver:
    solver: Solver = {
        "newton": Newton(),
        "newton-per-class": PerClassNewton() if classes > 2 else Newton(PerClassNewton.iterations),
        "gd": GradientDescent(alpha=settings.alpha),
    }[settings.solver]
    limits = settings.model_dump(include={"iterations", "tolerance"}, exclude_none=True)
    return replace(solver, **limits)


@dataclass(frozen=True, eq=False)
class Trainer:
    """It has a method by the name of each penalty."""

    problem: Problem
    monitor: Monitor

    def auto(self, solver: Solver) -> Trained:
        """A fit with p-values, unless ridge would predict clearly better.

        Newton at its defaults decides, so the choice depends on the data and never on the solver.
        """
        return _solved_again(self._decided(), solver, self.monitor)

    def none(self, solver: Solver) -> Trained:
        plain, cause = self._likelihood()
        if plain:
            return _solved_again(plain, solver, self.monitor)
        return replace(self._solved(Penalty(), solver), separation=cause)

    def ridge(self, solver: Solver) -> Trained:
        if (given := self.problem.settings.strength) is None:
            return self._tuned_ridge(solver)
        encoder = self.problem.winsorised.encoder
        strengths = dict.fromkeys(groups(encoder), given)
        prior = per_weight(encoder, strengths)
        if encoder.wiggles.any():
            strengths |= {name: self._tuning.strengths[name] for name in _wiggly_groups(encoder)}
            prior = np.where(encoder.wiggles, self._tuning.prior, prior)
        return replace(self._solved(Ridge(prior), solver), strengths=strengths)

    def lasso(self, solver: Solver) -> Trained:
        return LassoFits(self.problem.winsorised).best(solver, self.monitor)

    def firth(self, solver: Solver) -> Trained:
        problem = self.problem
        if not problem.can_pin:
            raise InputError(f"Firth's correction takes at most {MOST_EXACT:,} weights. Use ridge.")
        return self._solved(Firth(problem.free(problem.basis({}))), solver)

    def _decided(self) -> Trained:
        """Maximum likelihood where it is finite, otherwise Firth's fit, or else ridge."""
        problem = self.problem
        if problem.is_wide:  # a comparison would take many seconds
            shrunk = self.ridge(Newton())
            cause = separation.at_a_glance(problem, shrunk.solution.point)
            is_ample = shrunk.objective.overfitting(shrunk.solution.point) < _NO_NEED_TO_COMPARE
            if cause or not (is_ample and problem.can_pin) or shrunk.stop == "stopped":
                return replace(shrunk, separation=cause)
        plain, cause = self._likelihood()
        if cause and _has_rows_for_firth(problem, plain):
            plain = replace(self.firth(Newton()), separation=cause)
        elif cause or not plain:
            return replace(self.ridge(Newton()), separation=cause)
        overfitting = plain.objective.overfitting(plain.solution.point)
        effect = design_effect(plain.objective, plain.weights)
        is_slight = overfitting * effect < _NO_NEED_TO_COMPARE and not problem.far_columns
        if is_slight or plain.stop == "stopped":
            return plain

        shrunk = self._tuned_ridge(Newton())
        gap = _held_out_loss(plain) / _held_out_loss(shrunk) - 1
        room = _ROOM_FOR_FIRTH if cause else _ROOM_FOR_LIKELIHOOD
        is_sound = plain.stop == "converged" and not (cause and overfitting > _TOO_FEW_FOR_FIRTH)
        if gap <= room and is_sound:
            return plain
        if problem.settings.strength:
            shrunk = self.ridge(Newton())
        return replace(shrunk, separation=cause, gap=gap)

    def _likelihood(self) -> tuple[Trained | None, separation.Separation | None]:
        """Newton's plain fit, unless it is known to be hopeless, and any separation."""
        problem = self.problem
        one_sided = separation.find_one_sided(problem)
        if one_sided.weights.any() or not problem.can_pin:
            return None, separation.explain(problem, one_sided, None)
        plain = self._solved(Penalty(), Newton())
        direction = separation.separating_direction(plain.solution)
        # A score that one far value sends towards infinity looks the same for a long way.
        is_suspect = direction is not None and problem.far_columns
        if is_suspect and not replace(self, problem=problem.winsorised)._likelihood()[1]:
            direction = None
        cause = separation.explain(problem, one_sided, direction)
        return replace(plain, separation=cause), cause

    def _tuned_ridge(self, solver: Solver) -> Trained:
        tuning = self._tuning
        if isinstance(solver, Newton):
            solver = replace(solver, guess=tuning.weights)
        return replace(self._solved(Ridge(tuning.prior), solver), strengths=tuning.strengths)

    @cached_property
    def _tuning(self) -> Tuning:
        """Chosen once, for ridge and for the curves of the other penalties."""
        self.monitor.stage = "Choosing the ridge strength"
        return tune(self.problem.winsorised, self.monitor)

    def _solved(self, penalty: Penalty, solver: Solver) -> Trained:
        problem = self.problem.winsorised if penalty.shrinks else self.problem
        monitor = self.monitor
        basis = problem.basis({}) if problem.can_pin and not penalty.shrinks else None
        if not penalty.shrinks and problem.encoder.wiggles.any():
            smoothing = _UNDERSMOOTHING * self._tuning.prior * problem.encoder.wiggles
            penalty = Smoothed(penalty, Ridge(smoothing))
        objective = problem.objective(penalty, basis)
        monitor.stage = "Fitting" if monitor.watches(solver) else "Checking what the data needs"
        return Trained(problem, objective, basis, solve(objective, solver, None, monitor))


def _solved_again(by_newton: Trained, solver: Solver, monitor: Monitor) -> Trained:
    if solver == Newton():
        return by_newton
    if isinstance(solver, Newton) and isinstance(whole := by_newton.solution.solver, Newton):
        solver = replace(solver, guess=whole.guess)  # the same path, to other limits
    monitor.stage = "Fitting"
    solution = solve(by_newton.objective, solver, None, monitor)
    return replace(by_newton, solution=solution, by_newton=by_newton.solution)


def _by_newton(trained: Trained) -> Trained | None:
    """Newton's whole run on its objective, unless more was done to the weights afterwards."""
    settings, solution = trained.problem.settings, trained.by_newton or trained.solution
    is_plain = not (settings.monotone or settings.prevalence or trained.penalty.selects)
    if is_plain and solution.solver == Newton() and solution.stop != "stopped":
        return replace(trained, solution=solution, by_newton=None)
    return None


def _wiggly_groups(encoder: Encoder) -> list[str]:
    return [name for name, members in groups(encoder).items() if encoder.wiggles[members].all()]


def _has_rows_for_firth(problem: Problem, plain: Trained | None) -> bool:
    """Judged on a rough fit under slight ridge, which is far quicker than Firth's own."""
    if problem.is_wide or (plain and plain.objective.overfitting(plain.solution.point) > 1):
        return False
    slight = Ridge(np.full(problem.encoder.width, 0.3))
    objective = problem.objective(slight, problem.basis({}))
    objective = replace(objective, free=objective.free & ~problem.encoder.wiggles)
    return objective.overfitting(roughly(objective, None)) < _TOO_FEW_FOR_FIRTH


def _held_out_loss(trained: Trained) -> float:
    """An estimate. As in AIC, whatever was fitted to these same cases costs 1 in all."""
    objective, solution = trained.objective, trained.solution
    extra = extra_optimism(objective, solution.weights, solution.hessian)
    extra += len(trained.strengths or _wiggly_groups(trained.problem.encoder)) / objective.total
    if trained.penalty.adds_cases:  # one step away from Firth's fit would flatter it
        fitted = determined(objective, solution.hessian).sum()
        return (fitted - objective.log_likelihood(solution.point)) / objective.total + extra
    return leave_one_out(solution) + extra
