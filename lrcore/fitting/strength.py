"""Chooses ridge strengths from the data.

Ridge is a normal prior with variance 1/λ. The marginal likelihood is highest when each group's λ
is the number of its weights that the data determine, divided by their sum of squares (MacKay,
1992). That tunes many groups at once and needs no folds. Its Laplace approximation shrinks too
much where cells are sparse or nearly separated, so cross-validation may then relax them all.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lrcore import parallel
from lrcore.arrays import Floats, Ints
from lrcore.families import log_losses
from lrcore.features.encoder import Encoder
from lrcore.fitting.problem import Problem
from lrcore.fitting.sandwich import design_effect
from lrcore.folds import Folds, shuffled
from lrcore.solvers.hessians import Factorised, hessian_at
from lrcore.solvers.newton import Newton
from lrcore.solvers.objective import Objective, Point
from lrcore.solvers.penalties import Penalty, Ridge
from lrcore.solvers.solve import Monitor, solve

MAIN = "main effects"
RANKS = "lines in the ranks"

_WEAKEST, _STRONGEST = 0.01, 1e4
_MOST_ROUNDS = 12
_SETTLED = 0.15  # on the log scale; the held-out loss is flat to well within this
_PROBES = 2
_FOLDS = 5
_RELAXATION = 2.5
_DESIGN_MATTERS = 1.2
_PENALTY_MATTERS = 0.02  # its share of the objective, below which λ hardly moves a prediction


def groups(encoder: Encoder) -> dict[str, Ints]:
    """The penalised weights that share a strength: all main effects; each cross; each curve."""
    members: dict[str, list[Ints]] = {}
    for term, span in encoder.spans.items():
        weights = np.arange(span.start, span.stop)
        if term.curves and not term.is_cross:
            names = {"ranks": RANKS, "ramp": f"{term.name} (curve)"}
            for part in dict.fromkeys(term.parts):
                own = weights[np.array(term.parts) == part]
                members.setdefault(names.get(part, MAIN), []).append(own)
        elif term.factors:
            members.setdefault(term.name if term.is_cross else MAIN, []).append(weights)
    return {name: np.concatenate(spans) for name, spans in members.items()}


def per_weight(encoder: Encoder, strengths: Mapping[str, float]) -> Floats:
    each = np.zeros(encoder.width)
    for name, members in groups(encoder).items():
        each[members] = strengths[name]
    return each


def choose_strengths(problem: Problem, monitor: Monitor) -> dict[str, float]:
    """Each group's λ."""
    strengths, point = by_evidence(problem.objective(Penalty()), problem.encoder, monitor, {})
    objective, factor = problem.objective(Ridge(per_weight(problem.encoder, strengths))), 1.0
    # The evidence takes the cases for a simple sample, and otherwise shrinks too little.
    effect = design_effect(objective, point.weights)
    matters = effect * objective.penalty_at(point.weights) / (point.loss * objective.total)
    if matters > _PENALTY_MATTERS:
        factor = _by_cross_validation(objective, point.weights, monitor, effect > _DESIGN_MATTERS)
    return {name: float(f"{value * factor:.2g}") for name, value in strengths.items()}


def roughly(objective: Objective, start: Floats | None, monitor: Monitor | None = None) -> Point:
    """The optimum to within a fraction of a standard error, which is enough to compare models."""
    return solve(objective, Newton(30, 0.5 / objective.total**0.5), start, monitor).point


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
    rows, held_out, starts = folds.rows, folds.observations, [weights] * _FOLDS

    def held_out_losses(factor: float) -> Floats:
        relaxed = replace(objective, penalty=for_folds(objective.prior * factor))
        losses = np.empty(len(rows))

        def hold_out(fold: int) -> None:
            held = folds.fold == fold
            training = relaxed.counting(np.bincount(rows, held_out.sizes * ~held).astype(float))
            starts[fold] = roughly(training, starts[fold]).weights
            probabilities = training.probabilities(starts[fold])[:, rows[held]]
            losses[held] = log_losses(probabilities, held_out.labels[held])

        parallel.each(hold_out, range(_FOLDS), rows=len(rows))
        return losses

    factor, weakest = 1.0, objective.prior[objective.prior > 0].min()
    losses = held_out_losses(factor)
    for step in (_RELAXATION, 1 / _RELAXATION) if may_tighten else (1 / _RELAXATION,):
        while not monitor.interrupt.is_set():
            if weakest * factor >= _STRONGEST if step > 1 else weakest * factor <= _WEAKEST:
                break
            moved = held_out_losses(factor * step)
            if held_out.mean(losses - moved) <= held_out.standard_error(losses - moved) / 2:
                break
            factor, losses = factor * step, moved
    return factor


def by_evidence(
    objective: Objective, encoder: Encoder, monitor: Monitor, guess: Mapping[str, float]
) -> tuple[dict[str, float], Point]:
    members, weights = groups(encoder), None
    strengths = np.array([guess.get(name, 1.0 if name == MAIN else 5.0) for name in members])
    moves = np.zeros(len(members))
    for _ in range(_MOST_ROUNDS):
        chosen = dict(zip(members, strengths, strict=True))
        objective = replace(objective, penalty=Ridge(per_weight(encoder, chosen)))
        point = roughly(objective, weights, monitor)
        weights = point.weights
        fixed = _determined(objective, weights)
        determined = np.array([max(0, fixed[each].sum()) for each in members.values()])
        squares = np.array([np.sum(weights[:, each] ** 2) for each in members.values()])
        # The small constants are a weak prior, which keeps λ finite for a group of noise.
        best = np.clip((determined + 0.1) / (squares + 0.001), _WEAKEST, _STRONGEST)
        moves, before = np.log(best / strengths), moves
        # The fixed point is approached from one side and slowly, so a repeated move doubles.
        strides = np.where((moves * before > 0) & (np.abs(moves) < 1), 2, 1)
        strengths = np.clip(strengths * np.exp(strides * moves), _WEAKEST, _STRONGEST)
        if np.all(np.abs(moves) < _SETTLED) or monitor.interrupt.is_set():
            break
    return dict(zip(members, strengths.tolist(), strict=True)), point


def _determined(objective: Objective, weights: Floats) -> Floats:
    """How far the data, not the prior, fix each column's weights: the diagonal of I - √Λ·H⁻¹·√Λ."""
    hessian, prior = hessian_at(objective, weights), objective.prior / objective.total
    if isinstance(hessian, Factorised):
        variances = hessian.inverse().diagonal().reshape(weights.shape)
        return (1 - prior * variances).sum(axis=0)
    # Hutchinson's estimate: for random signs z, z ∘ A·z has the diagonal of A as its mean.
    fixed, root = np.zeros(weights.shape), np.sqrt(prior)
    for probe in np.random.default_rng(0).choice([-1.0, 1.0], (_PROBES, *weights.shape)):
        if objective.shifting.any():
            probe -= probe.mean(axis=0)  # a shift of all classes is never determined
        fixed += probe * (probe - root * hessian.solve(root * probe, 0.02))
    return fixed.sum(axis=0) / _PROBES
