"""Chooses ridge strengths from the data.

Ridge is a normal prior with variance 1/λ. The marginal likelihood is highest when each family's λ
is the number of its weights that the data determine, divided by their sum of squares (MacKay,
1992). That tunes many families at once and needs no folds. Its Laplace approximation shrinks too
much where cells are sparse or nearly separated, so cross-validation may then relax them all.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lrcore import parallel
from lrcore.arrays import Floats, Ints
from lrcore.features.encoder import Encoder
from lrcore.features.parts import shuffled
from lrcore.solvers import links
from lrcore.solvers.curvature import Factorised, curvature_at
from lrcore.solvers.newton import newton
from lrcore.solvers.objective import Objective, Point
from lrcore.solvers.run import Monitor, drive

MAIN = "main effects"

_WEAKEST, _STRONGEST = 0.01, 1e4
_MOST_ROUNDS = 12
_SETTLED = 0.15  # on the log scale; the held-out loss is flat to well within this
_PROBES = 2
_FOLDS = 5
_RELAXATION = 2.5
_PENALTY_MATTERS = 0.02  # its share of the objective, below which λ hardly moves a prediction


def families(encoder: Encoder) -> dict[str, Ints]:
    """The penalised weights that share a strength: all main effects; each cross; each bend."""
    members: dict[str, list[Ints]] = {}
    for term, span in encoder.spans.items():
        if term.factors:
            name = term.name if term.is_cross or term.steps else MAIN
            members.setdefault(name, []).append(np.arange(span.start, span.stop))
    return {name: np.concatenate(spans) for name, spans in members.items()}


def per_weight(encoder: Encoder, strengths: Mapping[str, float]) -> Floats:
    each = np.zeros(encoder.width)
    for name, own in families(encoder).items():
        each[own] = strengths[name]
    return each


def choose_strengths(
    objective: Objective, encoder: Encoder, monitor: Monitor
) -> tuple[dict[str, float], Floats]:
    """Each family's λ, and weights near the optimum under them."""
    strengths, point = by_evidence(objective, encoder, monitor, {})
    objective, factor = replace(objective, strengths=per_weight(encoder, strengths)), 1.0
    if objective.penalty(point.weights) > _PENALTY_MATTERS * point.loss * objective.total:
        factor = _by_cross_validation(objective, point.weights, monitor)
    return {
        name: float(f"{value * factor:.2g}") for name, value in strengths.items()
    }, point.weights


def roughly(objective: Objective, start: Floats | None, monitor: Monitor | None = None) -> Point:
    """The optimum to within a fraction of a standard error, which is enough to compare models."""
    return drive(newton(objective, start), 30, 0.5 / objective.total**0.5, monitor).point


def for_folds(objective: Objective) -> Objective:
    """A trace of penalty on the intercepts keeps them finite where a fold lacks a rare class."""
    return replace(objective, strengths=np.maximum(objective.strengths, 1e-4))


def _by_cross_validation(objective: Objective, weights: Floats, monitor: Monitor) -> float:
    """The factor on every λ: lowered for as long as that lowers the held-out loss beyond doubt."""
    # Rows are dealt in an order set by their contents, so the file's own order makes no difference.
    signature = objective.design.times(np.random.default_rng(0).random((1, weights.shape[1])))[0]
    order = np.lexsort((signature, objective.labels))
    counts = None if objective.counts is None else objective.counts[order]
    parts = shuffled(objective.labels[order], counts, _FOLDS, seed=0)
    held = np.zeros((_FOLDS, len(order)))
    held[parts.part, order[parts.rows]] = 1 if parts.counts is None else parts.counts
    every, starts = held.sum(axis=0), [weights] * _FOLDS

    def held_out_losses(factor: float) -> Floats:
        relaxed = for_folds(replace(objective, strengths=objective.strengths * factor))

        def one_fold(fold: int) -> Floats:
            own = replace(relaxed, counts=every - held[fold])
            starts[fold] = roughly(own, starts[fold]).weights
            return links.losses(own.scores(starts[fold]), own.labels)

        return np.concatenate(parallel.each(one_fold, range(_FOLDS), rows=len(order)))

    factor, weakest = 1.0, objective.strengths[objective.strengths > 0].min()
    losses = held_out_losses(factor) if every.sum() >= 4 * _FOLDS else None
    while losses is not None and weakest * factor > _WEAKEST and not monitor.interrupt.is_set():
        relaxed = held_out_losses(factor / _RELAXATION)
        gain, error = mean_and_error(losses - relaxed, held.ravel())
        if gain <= error / 2:
            break
        factor, losses = factor / _RELAXATION, relaxed
    return factor


def by_evidence(
    objective: Objective, encoder: Encoder, monitor: Monitor, guess: Mapping[str, float]
) -> tuple[dict[str, float], Point]:
    members, weights = families(encoder), None
    strengths = np.array([guess.get(name, 1.0 if name == MAIN else 5.0) for name in members])
    moves = np.zeros(len(members))
    for _ in range(_MOST_ROUNDS):
        chosen = dict(zip(members, strengths, strict=True))
        objective = replace(objective, strengths=per_weight(encoder, chosen))
        point = roughly(objective, weights, monitor)
        weights = point.weights
        shares = _determined(objective, weights)
        determined = np.array([max(0, shares[own].sum()) for own in members.values()])
        squares = np.array([np.sum(weights[:, own] ** 2) for own in members.values()])
        # The small constants are a weak prior, which keeps λ finite for a family of noise.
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
    curvature, prior = curvature_at(objective, weights), objective.strengths / objective.total
    if isinstance(curvature, Factorised):
        variances = curvature.inverse().diagonal().reshape(weights.shape)
        return (1 - prior * variances).sum(axis=0)
    # Hutchinson's estimate: for random signs z, z ∘ A·z has the diagonal of A as its mean.
    shares, root = np.zeros(weights.shape), np.sqrt(prior)
    for probe in np.random.default_rng(0).choice([-1.0, 1.0], (_PROBES, *weights.shape)):
        if len(probe) > 1:
            probe -= probe.mean(axis=0)  # a shift of all classes is never determined
        shares += probe * (probe - root * curvature.solve(root * probe, 0.02))
    return shares.sum(axis=0) / _PROBES


def mean_and_error(values: Floats, counts: Floats) -> tuple[float, float]:
    """Of a gain in held-out loss, to tell it from chance."""
    mean = float(np.average(values, weights=counts))
    return mean, float(np.sqrt(counts @ (values - mean) ** 2) / counts.sum())
