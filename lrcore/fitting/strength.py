"""Chooses ridge strengths: by the evidence, and then by cross-validation.

The evidence's Laplace approximation shrinks too much where cells are sparse or nearly separated,
so held-out rows may move all the strengths together.
"""

import math
from dataclasses import replace

import numpy as np

from lrcore import parallel
from lrcore.arrays import Floats
from lrcore.families import log_losses
from lrcore.fitting.evidence import STRONGEST, WEAKEST, Tuning, by_evidence
from lrcore.fitting.problem import Problem
from lrcore.fitting.sandwich import design_effect
from lrcore.folds import Folds, shuffled
from lrcore.solvers.hessians import Factorised, can_factorise
from lrcore.solvers.newton import roughly
from lrcore.solvers.objective import Objective
from lrcore.solvers.penalties import Penalty, Ridge
from lrcore.solvers.solve import Monitor

_FOLDS = 5
_ENOUGH_HELD_OUT = 1_000  # cases outside the largest class, since those decide a comparison
_RELAXATION = 2.5
_DESIGN_MATTERS = 1.2
_PENALTY_MATTERS = 0.02  # its share of the objective, below which λ hardly moves a prediction


def tune(problem: Problem, monitor: Monitor) -> Tuning:
    plain, is_sharp = problem.objective(Penalty()), problem.settings.has_sharp_curves
    tuning = by_evidence(plain, problem.encoder, monitor, {}, heavy_tails=is_sharp)
    objective, weights, factor = problem.objective(Ridge(tuning.prior)), tuning.weights, 1.0
    # The evidence takes the cases for a simple sample, and otherwise shrinks too little.
    effect = design_effect(objective, weights)
    share = objective.penalty_at(weights) / (objective.at(weights).loss * objective.total)
    if effect * share > _PENALTY_MATTERS:
        factor = _by_cross_validation(objective, weights, monitor, effect > _DESIGN_MATTERS)
    rounded = {name: float(f"{value * factor:.2g}") for name, value in tuning.strengths.items()}
    return replace(tuning, strengths=rounded)


def for_folds(strengths: Floats) -> Ridge:
    """A trace of penalty on the intercepts keeps them finite where a fold lacks a rare class."""
    return Ridge(np.maximum(strengths, 1e-4))


def tuning_folds(objective: Objective) -> Folds:
    """Rows are dealt in an order set by their contents, so the file's own makes no difference."""
    design, (seen, rows) = objective.design, objective.observations.uncollapsed
    keys = [design.times(np.random.default_rng(0).random((1, design.width)))[0][rows], seen.labels]
    order = np.lexsort(keys if seen.case_weights is None else [seen.case_weights, *keys])
    folds = shuffled(seen[order], _FOLDS, seed=0)
    return replace(folds, rows=rows[order][folds.rows])


def _by_cross_validation(
    objective: Objective, weights: Floats, monitor: Monitor, may_tighten: bool
) -> float:
    """The factor on every λ: moved for as long as that lowers the held-out loss beyond doubt."""
    if objective.total < 4 * _FOLDS:
        return 1.0
    folds = tuning_folds(objective)
    seen = objective.observations
    telling = folds.observations.units * (1 - seen.class_sizes.max() / seen.total)
    used = min(_FOLDS, math.ceil(_ENOUGH_HELD_OUT * _FOLDS / max(telling, 1)))
    entries, starts = np.flatnonzero(folds.fold < used), [weights] * used
    rows, held_out = folds.rows, folds.observations[entries]

    def held_out_losses(factor: float) -> Floats:
        relaxed = replace(objective, penalty=for_folds(objective.prior * factor))
        losses = np.empty(len(rows))
        hessian = Factorised(relaxed, starts[0]) if can_factorise(relaxed) else None

        def hold_out(fold: int) -> None:
            held = folds.fold == fold
            training = relaxed.counting(folds.sizes_without(fold, relaxed.design.rows))
            starts[fold] = roughly(training, starts[fold], None, hessian).weights
            probabilities = training.probabilities(starts[fold])[:, rows[held]]
            losses[held] = log_losses(probabilities, folds.observations.labels[held])

        parallel.each(hold_out, range(used), rows=len(rows))
        return losses[entries]

    factor, weakest = 1.0, objective.prior[objective.prior > 0].min()
    losses = held_out_losses(factor)
    for step in (_RELAXATION, 1 / _RELAXATION) if may_tighten else (1 / _RELAXATION,):
        while not monitor.interrupt.is_set():
            if weakest * factor >= STRONGEST if step > 1 else weakest * factor <= WEAKEST:
                break
            moved = held_out_losses(factor * step)
            if held_out.mean(losses - moved) <= held_out.standard_error(losses - moved) / 2:
                break
            factor, losses = factor * step, moved
    return factor
