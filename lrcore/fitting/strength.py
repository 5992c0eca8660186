"""Chooses ridge strengths from the data.

Ridge is a normal prior with variance 1/λ. The marginal likelihood is highest when each group's λ
is the number of its weights that the data determine, divided by their sum of squares (MacKay,
1992). That tunes many groups at once and needs no folds. Its Laplace approximation shrinks too
much where cells are sparse or nearly separated, so cross-validation may then relax them all.
"""

import math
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
from lrcore.solvers.hessians import Factorised, Iterative, can_factorise, hessian_at
from lrcore.solvers.leverage import determined
from lrcore.solvers.newton import Thrifty, line_search
from lrcore.solvers.objective import Objective, Point
from lrcore.solvers.penalties import Penalty, Ridge
from lrcore.solvers.solve import Monitor, solve

MAIN = "main effects"
RANKS = "lines in the ranks"

_WEAKEST, _STRONGEST = 0.01, 1e4
_MOST_ROUNDS = 12
_SETTLED = 0.15  # on the log scale; the held-out loss is flat to well within this
_PROBES = 2
# Many curves, each with a λ to tune, follow the noise unless degrees of freedom count for up to
# this much (Kim and Gu, 2004). One curve alone gets the plain marginal likelihood.
_CAUTION = 1.4
_GUESSES = {MAIN: 1.0, RANKS: 30.0, "curve": 30.0, "cross": 5.0, "crossed curve": 5.0}
_FOLDS = 5
_ENOUGH_HELD_OUT = 1_000  # cases outside the largest class, since those decide a comparison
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
    strengths, weights = by_evidence(problem.objective(Penalty()), problem.encoder, monitor, {})
    objective, factor = problem.objective(Ridge(per_weight(problem.encoder, strengths))), 1.0
    # The evidence takes the cases for a simple sample, and otherwise shrinks too little.
    effect = design_effect(objective, weights)
    matters = (
        effect * objective.penalty_at(weights) / (objective.at(weights).loss * objective.total)
    )
    if matters > _PENALTY_MATTERS:
        factor = _by_cross_validation(objective, weights, monitor, effect > _DESIGN_MATTERS)
    return {name: float(f"{value * factor:.2g}") for name, value in strengths.items()}


def roughly(
    objective: Objective,
    start: Floats | None,
    monitor: Monitor | None = None,
    hessian: Factorised | None = None,
) -> Point:
    """The optimum to within a fraction of a standard error, which is enough to compare models."""
    return solve(objective, Thrifty(30, 0.5 / objective.total**0.5, hessian), start, monitor).point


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
            if weakest * factor >= _STRONGEST if step > 1 else weakest * factor <= _WEAKEST:
                break
            moved = held_out_losses(factor * step)
            if held_out.mean(losses - moved) <= held_out.standard_error(losses - moved) / 2:
                break
            factor, losses = factor * step, moved
    return factor


def by_evidence(
    objective: Objective,
    encoder: Encoder,
    monitor: Monitor,
    guess: Mapping[str, float],
    start: Floats | None = None,
    rounds: int = _MOST_ROUNDS,
) -> tuple[dict[str, float], Floats]:
    """The strengths, and rough weights under them. A round's one Hessian steps both."""
    members = groups(encoder)
    kinds = [_kind(name, own, encoder) for name, own in members.items()]
    alike = np.array(kinds)[:, None] == kinds
    strengths = np.array([guess.get(n, _GUESSES[k]) for n, k in zip(members, kinds, strict=True)])
    curves = max(1, sum(bool(term.curves) for term in encoder.terms))
    # A cross's sparse cells are so little determined that any caution would wipe them out.
    caution = np.where(np.array(kinds) == "cross", 1, _CAUTION - (_CAUTION - 1) / curves)

    def under(strengths: Floats) -> Objective:
        prior = np.zeros(encoder.width)
        for own, strength in zip(members.values(), strengths, strict=True):
            prior[own] = strength
        return replace(objective, penalty=Ridge(prior))

    def by_group(values: Floats) -> Floats:
        return np.array([values[own].sum() for own in members.values()])

    weights, moves = roughly(under(strengths), start, monitor).weights, np.zeros(len(members))
    for _ in range(rounds):
        hessian = hessian_at(penalised := under(strengths), weights)
        weights = _stepped(penalised, weights, hessian)
        fixed = caution * np.maximum(by_group(_determined(penalised, hessian)), 0)
        squares = by_group((weights**2).sum(axis=0))
        # The small constants are a weak prior, which keeps λ finite for groups of noise.
        pooled = (alike @ fixed + 0.1) / (alike @ squares + 0.001)
        # Each group is pulled towards the others of its kind, as if by one weight more.
        best = np.clip((fixed + 1) / (squares + 1 / pooled), _WEAKEST, _STRONGEST)
        moves, before = np.log(best / strengths), moves
        # The fixed point is approached from one side and slowly, so a repeated move doubles.
        strides = np.where((moves * before > 0) & (np.abs(moves) < 1), 2, 1)
        strengths = np.clip(strengths * np.exp(strides * moves), _WEAKEST, _STRONGEST)
        if np.all(np.abs(moves) < _SETTLED) or monitor.interrupt.is_set():
            break
    weights = _stepped(under(strengths), weights, hessian)
    return dict(zip(members, strengths.tolist(), strict=True)), weights


def _kind(name: str, weights: Ints, encoder: Encoder) -> str:
    term = encoder.terms[encoder.owners[weights[0]]]
    if term.is_cross:
        return "crossed curve" if term.curves else "cross"
    return name if name in (MAIN, RANKS) else "curve"


def _stepped(objective: Objective, weights: Floats, hessian: Factorised | Iterative) -> Floats:
    point = objective.at(weights)
    return line_search(objective, point, hessian.solve(point.gradient, 0.1)).weights


def _determined(objective: Objective, hessian: Factorised | Iterative) -> Floats:
    """How far the data, not the prior, fix each column's weights: the diagonal of I - √Λ·H⁻¹·√Λ."""
    if isinstance(hessian, Factorised):
        return determined(objective, hessian).sum(axis=0)
    # Hutchinson's estimate: for random signs z, z ∘ A·z has the diagonal of A as its mean.
    fixed, root = objective.zeros(), np.sqrt(objective.prior / objective.total)
    for probe in np.random.default_rng(0).choice([-1.0, 1.0], (_PROBES, *fixed.shape)):
        if objective.shifting.any():
            probe -= probe.mean(axis=0)  # a shift of all classes is never determined
        fixed += probe * (probe - root * hessian.solve(root * probe, 0.02))
    return fixed.sum(axis=0) / _PROBES
