"""Trains under each penalty that can be asked for, and under the one that `auto` picks."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lrcore.errors import InputError
from lrcore.features.cases import Cases
from lrcore.findings import RemediableError, Remedy
from lrcore.fitting import monotone, separation, strength
from lrcore.fitting.lasso import LASSO, LassoFits
from lrcore.fitting.prevalence import at_prevalence
from lrcore.fitting.problem import Problem
from lrcore.fitting.sandwich import design_effect, extra_optimism
from lrcore.fitting.trained import Trained
from lrcore.settings import PenaltyName, Settings
from lrcore.solvers.added import Smoothed
from lrcore.solvers.descent import GradientDescent
from lrcore.solvers.firth import Firth
from lrcore.solvers.hessians import MOST_EXACT
from lrcore.solvers.leverage import determined, leave_one_out
from lrcore.solvers.newton import Newton, PerClassNewton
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
    problem, trainer = Problem.of(cases, settings), _TRAINERS[settings.penalty]
    if settings.monotone:
        monotone.check(problem)
        trained = monotone.held(trainer(problem, Newton(), monitor), solver, monitor)
    else:
        trained = trainer(problem, solver, monitor)
    return at_prevalence(trained, settings.prevalence)


def solver_for(settings: Settings, classes: int) -> Solver:
    solver: Solver = {
        "newton": Newton(),
        "newton-per-class": PerClassNewton() if classes > 2 else Newton(PerClassNewton.iterations),
        "gd": GradientDescent(alpha=settings.alpha),
    }[settings.solver]
    limits = settings.model_dump(include={"iterations", "tolerance"}, exclude_none=True)
    return replace(solver, **limits)


def auto(problem: Problem, solver: Solver, monitor: Monitor) -> Trained:
    """A fit with p-values, unless ridge would predict clearly better.

    That is maximum likelihood where it is finite, and otherwise Firth's. Newton at its defaults
    decides, so the choice depends on the data and never on the solver.
    """
    if problem.is_wide:  # a comparison would take many seconds
        shrunk = ridge(problem, Newton(), monitor)
        cause = separation.at_a_glance(problem, shrunk.solution.point)
        is_ample = shrunk.objective.overfitting(shrunk.solution.point) < _NO_NEED_TO_COMPARE
        if cause or not (is_ample and problem.can_pin) or shrunk.stop == "stopped":
            return _solved_again(replace(shrunk, separation=cause), solver, monitor)
    plain, cause = _plain_likelihood(problem, monitor)
    if cause and _has_rows_for_firth(problem, plain):
        plain = replace(firth(problem, Newton(), monitor), separation=cause)
    elif cause or not plain:
        return replace(ridge(problem, solver, monitor), separation=cause)
    overfitting = plain.objective.overfitting(plain.solution.point)
    is_slight = overfitting * design_effect(plain.objective, plain.weights) < _NO_NEED_TO_COMPARE
    if plain.stop == "stopped" or (is_slight and not problem.far_columns):
        return _solved_again(plain, solver, monitor)

    shrunk = _tuned_ridge(problem, Newton(), monitor)
    gap = _held_out_loss(plain) / _held_out_loss(shrunk) - 1
    room = _ROOM_FOR_FIRTH if cause else _ROOM_FOR_LIKELIHOOD
    is_sound = plain.stop == "converged" and not (cause and overfitting > _TOO_FEW_FOR_FIRTH)
    if gap <= room and is_sound:
        return _solved_again(plain, solver, monitor)
    if problem.settings.strength:
        shrunk = ridge(problem, Newton(), monitor)
    return _solved_again(replace(shrunk, separation=cause, gap=gap), solver, monitor)


def likelihood(problem: Problem, solver: Solver, monitor: Monitor) -> Trained:
    plain, cause = _plain_likelihood(problem, monitor)
    if plain:
        return _solved_again(plain, solver, monitor)
    return replace(_solved(problem, Penalty(), solver, monitor), separation=cause)


def ridge(problem: Problem, solver: Solver, monitor: Monitor) -> Trained:
    if (given := problem.settings.strength) is None:
        return _tuned_ridge(problem, solver, monitor)
    strengths = dict.fromkeys(strength.groups(problem.encoder), given)
    return _ridge(problem.winsorised, strengths | _smoothing(problem, monitor), solver, monitor)


def lasso(problem: Problem, solver: Solver, monitor: Monitor) -> Trained:
    if isinstance(solver, PerClassNewton):
        raise RemediableError(
            "Per-class Newton can't move a weight from one class to another, which the lasso "
            "needs to find its zeros. Use Newton or gradient descent.",
            Remedy("Use Newton", {"solver": "newton"}),
        )
    fits, settings = LassoFits(problem.winsorised), problem.settings
    if settings.strength:
        return fits.trained(settings.strength, solver, monitor)
    path = fits.path(monitor, most := settings.max_weights)
    trained = fits.trained(min(path, key=lambda point: point.loss).strength, solver, monitor)
    while trained.stop == "converged" and most is not None and trained.nonzero > most:
        # The path is solved less exactly, and may end just where another weight enters.
        trained = fits.trained(1.01 * trained.strengths[LASSO], solver, monitor)
    return replace(trained, path=path)


def firth(problem: Problem, solver: Solver, monitor: Monitor) -> Trained:
    if not problem.can_pin:
        raise InputError(f"Firth's correction takes at most {MOST_EXACT:,} weights. Use ridge.")
    return _solved(problem, Firth(problem.free(problem.basis({}))), solver, monitor)


_TRAINERS: dict[PenaltyName, Callable[[Problem, Solver, Monitor], Trained]] = {
    "auto": auto,
    "none": likelihood,
    "ridge": ridge,
    "lasso": lasso,
    "firth": firth,
}


def _solved(problem: Problem, penalty: Penalty, solver: Solver, monitor: Monitor) -> Trained:
    basis = problem.basis({}) if problem.can_pin and not penalty.shrinks else None
    if not penalty.shrinks and problem.encoder.wiggles.any():
        strengths = strength.per_weight(problem.encoder, _tuned(problem, monitor))
        penalty = Smoothed(penalty, Ridge(_UNDERSMOOTHING * strengths * problem.encoder.wiggles))
    objective = problem.objective(penalty, basis)
    monitor.stage = "Fitting" if monitor.watches(solver) else "Checking what the data needs"
    return Trained(problem, objective, basis, solve(objective, solver, None, monitor))


def _solved_again(by_newton: Trained, solver: Solver, monitor: Monitor) -> Trained:
    if solver == Newton():
        return by_newton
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


def _plain_likelihood(
    problem: Problem, monitor: Monitor
) -> tuple[Trained | None, separation.Separation | None]:
    """Newton's fit, unless it is known to be hopeless, and any separation."""
    one_sided = separation.find_one_sided(problem)
    if one_sided.weights.any() or not problem.can_pin:
        return None, separation.explain(problem, one_sided, None)
    plain = _solved(problem, Penalty(), Newton(), monitor)
    direction = separation.separating_direction(plain.solution)
    # A score that one far value sends towards infinity looks the same for a long way.
    is_suspect = direction is not None and problem.far_columns
    if is_suspect and not _plain_likelihood(problem.winsorised, monitor)[1]:
        direction = None
    cause = separation.explain(problem, one_sided, direction)
    return replace(plain, separation=cause), cause


def _tuned_ridge(problem: Problem, solver: Solver, monitor: Monitor) -> Trained:
    return _ridge(problem.winsorised, _tuned(problem, monitor), solver, monitor)


def _tuned(problem: Problem, monitor: Monitor) -> dict[str, float]:
    """Each group's λ, chosen once for ridge and for the curves of the other penalties."""
    if not problem.tuned:
        monitor.stage = "Choosing the ridge strength"
        problem.tuned.update(strength.choose_strengths(problem.winsorised, monitor))
    return problem.tuned


def _smoothing(problem: Problem, monitor: Monitor) -> dict[str, float]:
    return {name: _tuned(problem, monitor)[name] for name in _wiggly_groups(problem)}


def _wiggly_groups(problem: Problem) -> list[str]:
    groups = strength.groups(problem.encoder)
    return [name for name, members in groups.items() if problem.encoder.wiggles[members].all()]


def _ridge(
    problem: Problem, strengths: dict[str, float], solver: Solver, monitor: Monitor
) -> Trained:
    penalty = Ridge(strength.per_weight(problem.encoder, strengths))
    return replace(_solved(problem, penalty, solver, monitor), strengths=strengths)


def _has_rows_for_firth(problem: Problem, plain: Trained | None) -> bool:
    """Judged on a rough fit under slight ridge, which is far quicker than Firth's own."""
    if problem.is_wide or (plain and plain.objective.overfitting(plain.solution.point) > 1):
        return False
    slight = Ridge(np.full(problem.encoder.width, 0.3))
    objective = problem.objective(slight, problem.basis({}))
    objective = replace(objective, free=objective.free & ~problem.encoder.wiggles)
    return objective.overfitting(strength.roughly(objective, None)) < _TOO_FEW_FOR_FIRTH


def _held_out_loss(trained: Trained) -> float:
    """An estimate. As in AIC, whatever was fitted to these same cases costs 1 in all."""
    objective, solution = trained.objective, trained.solution
    extra = extra_optimism(objective, solution.weights, solution.hessian)
    extra += len(trained.strengths or _wiggly_groups(trained.problem)) / objective.total
    if trained.penalty.adds_cases:  # one step away from Firth's fit would flatter it
        fitted = determined(objective, solution.hessian).sum()
        return (fitted - objective.log_likelihood(solution.point)) / objective.total + extra
    return leave_one_out(solution) + extra
