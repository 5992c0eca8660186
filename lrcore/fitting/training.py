"""Trains under each penalty that can be asked for, and under the one that `auto` picks."""

from collections.abc import Callable
from dataclasses import replace

from lrcore.errors import InputError
from lrcore.features.cases import Cases
from lrcore.fitting import separation, strength
from lrcore.fitting.problem import Problem
from lrcore.fitting.trained import Trained
from lrcore.settings import PenaltyName, Settings
from lrcore.solvers.descent import GradientDescent
from lrcore.solvers.firth import Firth
from lrcore.solvers.hessians import MOST_EXACT
from lrcore.solvers.newton import Newton, PerClassNewton
from lrcore.solvers.penalties import Partial, Penalty, Ridge
from lrcore.solvers.solve import Monitor, Solver, solve

_FEW_CASES = 0.01


def train(cases: Cases, settings: Settings, monitor: Monitor) -> Trained:
    return _TRAINERS[settings.penalty](Problem.of(cases, settings), settings, monitor)


def solver_for(settings: Settings, classes: int) -> Solver:
    solver: Solver = {
        "newton": Newton(),
        "newton-per-class": PerClassNewton() if classes > 2 else Newton(PerClassNewton.iterations),
        "gd": GradientDescent(alpha=settings.alpha),
    }[settings.solver]
    limits = settings.model_dump(include={"iterations", "tolerance"}, exclude_none=True)
    return replace(solver, **limits)


def auto(problem: Problem, settings: Settings, monitor: Monitor) -> Trained:
    """Maximum likelihood where that is finite, but for a few one-sided cases. Otherwise ridge.

    Newton at its defaults decides, so the choice depends on the data and never on the solver.
    """
    one_sided = separation.find_one_sided(problem)
    if not problem.can_pin or one_sided.share >= _FEW_CASES:
        cause = separation.explain(problem, one_sided, None)
        return replace(ridge(problem, settings, monitor), separation=cause)
    trial = _likelihood_by_newton(problem, one_sided, monitor)
    if trial.separation and trial.separation.direction is not None:
        return replace(ridge(problem, settings, monitor), separation=trial.separation)
    return _by_chosen_solver(trial, settings, monitor)


def likelihood(problem: Problem, settings: Settings, monitor: Monitor) -> Trained:
    one_sided = separation.find_one_sided(problem)
    if problem.can_pin and not one_sided.weights.any():
        trial = _likelihood_by_newton(problem, one_sided, monitor)
        return _by_chosen_solver(trial, settings, monitor)
    trained = _solved(problem, Penalty(), settings, monitor)
    return replace(trained, separation=separation.explain(problem, one_sided, None))


def ridge(problem: Problem, settings: Settings, monitor: Monitor) -> Trained:
    if settings.strength is None:
        monitor.stage = "Choosing the ridge strength"
        strengths = strength.choose_strengths(problem, monitor)
    else:
        strengths = dict.fromkeys(strength.groups(problem.encoder), settings.strength)
    penalty = Ridge(strength.per_weight(problem.encoder, strengths))
    return replace(_solved(problem, penalty, settings, monitor), strengths=strengths)


def firth(problem: Problem, settings: Settings, monitor: Monitor) -> Trained:
    if (classes := problem.family.classes) > 2:
        raise InputError(f"Firth's correction is for two classes, not {classes}. Use ridge.")
    if not problem.can_pin:
        raise InputError(f"Firth's correction takes at most {MOST_EXACT:,} weights. Use ridge.")
    return _solved(problem, Firth(), settings, monitor)


_TRAINERS: dict[PenaltyName, Callable[[Problem, Settings, Monitor], Trained]] = {
    "auto": auto,
    "none": likelihood,
    "ridge": ridge,
    "firth": firth,
}


def _solved(problem: Problem, penalty: Penalty, settings: Settings, monitor: Monitor) -> Trained:
    basis = problem.basis({}) if problem.can_pin and not penalty.shrinks else None
    objective = problem.objective(penalty, basis)
    monitor.stage = "Fitting"
    solution = solve(objective, solver_for(settings, problem.family.classes), None, monitor)
    return Trained(problem, objective, basis, solution)


def _likelihood_by_newton(
    problem: Problem, one_sided: separation.OneSided, monitor: Monitor
) -> Trained:
    """With λ = 1 on any one-sided weights."""
    monitor.stage = "Fitting"
    penalty, basis, strengths = Penalty(), problem.basis({}), {}
    if one_sided.weights.any():
        penalty, strengths = Partial(one_sided.weights * one_sided.spans**2), {strength.MAIN: 1.0}
        # A one-sided column must itself be in the basis, or the others could stand in for it.
        basis = problem.basis({}, first=one_sided.weights)
    objective = problem.objective(penalty, basis)
    solution = solve(objective, Newton(), None, monitor)
    cause = separation.explain(problem, one_sided, separation.separating_direction(solution))
    return Trained(problem, objective, basis, solution, strengths, cause)


def _by_chosen_solver(trial: Trained, settings: Settings, monitor: Monitor) -> Trained:
    solver = solver_for(settings, trial.problem.family.classes)
    if solver == Newton():
        return trial
    return replace(trial, solution=solve(trial.objective, solver, None, monitor))
