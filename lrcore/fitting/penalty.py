"""Settles the objective: which penalty applies. It depends on the data alone, never the solver."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.fitting import separation, strength
from lrcore.fitting.basis import Basis
from lrcore.fitting.problem import Problem
from lrcore.fitting.separation import OneSided, Separation
from lrcore.settings import DEFAULT_ITERATIONS, DEFAULT_TOLERANCE, Settings
from lrcore.solvers.curvature import MOST_EXACT, Factorised
from lrcore.solvers.firth import FirthObjective
from lrcore.solvers.newton import newton
from lrcore.solvers.objective import Objective
from lrcore.solvers.run import Monitor, Run, drive

PENALTIES = {
    "none": "no penalty",
    "partial": "ridge on a few weights",
    "ridge": "ridge",
    "firth": "Firth's correction",
}
SEPARATED_LOSS = 0.001  # summed over the rows
_FEW_ROWS = 0.01


@dataclass(frozen=True, eq=False)
class Penalty:
    name: Literal["none", "partial", "ridge", "firth"]
    objective: Objective  # as Newton minimises it
    basis: Basis | None = None  # None where nothing is pinned
    strengths: dict[str, float] = field(default_factory=dict)  # λ, by family of weights
    separation: Separation | None = None
    # What the choice has worked out on the way, so that it needn't be done again:
    run: Run | None = None  # Newton's, at its default settings
    curvature: Factorised | None = None  # at the end of that run
    guess: Floats | None = None  # weights near the optimum


def choose_penalty(problem: Problem, settings: Settings, monitor: Monitor) -> Penalty:
    if settings.penalty == "ridge":
        return _ridge(problem, settings.strength, monitor)
    if settings.penalty == "firth":
        return _firth(problem)
    one_sided = separation.find_one_sided(problem)
    is_auto = settings.penalty == "auto"
    if problem.can_pin and (
        not one_sided.weights.any() or (is_auto and one_sided.share < _FEW_ROWS)
    ):
        trial, is_finite = _try_likelihood(problem, one_sided, monitor)
        if is_finite or not is_auto:
            return trial
        cause = trial.separation
    else:
        cause = separation.explain(problem, one_sided, None) if one_sided.weights.any() else None
    if is_auto:
        return replace(_ridge(problem, settings.strength, monitor), separation=cause)
    basis = problem.basis_in(problem.order({})) if problem.can_pin else None
    objective = problem.objective(np.zeros(problem.encoder.width), basis)
    return Penalty("none", objective, basis, separation=cause)


def separated_below(objective: Objective) -> float:
    return -np.inf if objective.is_penalised else SEPARATED_LOSS / objective.total


def _try_likelihood(
    problem: Problem, one_sided: OneSided, monitor: Monitor
) -> tuple[Penalty, bool]:
    """Maximum likelihood, with λ = 1 on any one-sided weights, and whether that is finite."""
    monitor.stage = "Fitting"
    is_partial = bool(one_sided.weights.any())
    # A one-sided column must itself be in the basis, or the others could stand in for it.
    basis = problem.basis_in(problem.order({}, one_sided.weights if is_partial else None))
    objective = problem.objective(one_sided.weights * one_sided.spans**2, basis)
    limit, tolerance = DEFAULT_ITERATIONS["newton"], DEFAULT_TOLERANCE["newton"]
    run = drive(newton(objective), limit, tolerance, monitor, separated_below(objective))
    direction, curvature = None, None
    if run.stop == "separated":
        direction = run.point.weights
    elif run.stop != "stopped":
        curvature = Factorised(objective, run.point.weights)
        direction = separation.escape(objective, run.point, curvature)
    cause = None
    if is_partial or direction is not None:
        cause = separation.explain(problem, one_sided, direction)
    name: Literal["partial", "none"] = "partial" if is_partial else "none"
    strengths = {strength.MAIN: 1.0} if is_partial else {}
    return Penalty(name, objective, basis, strengths, cause, run, curvature), direction is None


def _ridge(problem: Problem, given: float | None, monitor: Monitor) -> Penalty:
    encoder, guess = problem.encoder, None
    if given is None:
        monitor.stage = "Choosing the ridge strength"
        unpenalised = problem.objective(np.zeros(encoder.width))
        strengths, guess = strength.choose_strengths(unpenalised, encoder, monitor)
    else:
        strengths = dict.fromkeys(strength.families(encoder), given)
    objective = problem.objective(strength.per_weight(encoder, strengths))
    return Penalty("ridge", objective, strengths=strengths, guess=guess)


def _firth(problem: Problem) -> Penalty:
    target = problem.cases.target
    if not target.is_binary:
        raise InputError(
            f"Firth's correction is for two classes, not {len(target.classes)}. Use ridge."
        )
    if not problem.can_pin:
        raise InputError(f"Firth's correction takes at most {MOST_EXACT:,} weights. Use ridge.")
    basis = problem.basis_in(problem.order({}))
    plain = problem.objective(np.zeros(problem.encoder.width), basis)
    objective = FirthObjective(
        plain.design, plain.labels, plain.counts, plain.strengths, plain.free
    )
    return Penalty("firth", objective, basis)
