"""Chooses ridge strengths from the data, by maximising the marginal likelihood (MacKay, 1992).

Ridge is a normal prior with variance 1/λ. The best λ for a family of weights is the number of
them that the data determine, divided by their sum of squares. That needs no folds, so it is
quick, repeatable, and the same for counted rows as for repeated ones.
"""

from dataclasses import replace

import numpy as np

from lrcore.arrays import Floats, Mask
from lrcore.features.encoder import Encoder
from lrcore.solvers.curvature import Factorised, curvature_at
from lrcore.solvers.newton import newton
from lrcore.solvers.objective import Objective
from lrcore.solvers.run import Monitor, drive

MAIN, STEPS, CROSSES = "main effects", "steps", "crosses"

_FIRST_GUESS = {MAIN: 1.0, STEPS: 10.0, CROSSES: 5.0}
_WEAKEST, _STRONGEST = 0.01, 1e4
_MOST_ROUNDS = 12
_SETTLED = 0.1  # on the log scale; the held-out loss is flat to well within this


def families(encoder: Encoder) -> dict[str, Mask]:
    """The penalised weights, in the families that each get a strength of their own."""
    names = np.array(
        [
            "" if not t.factors else CROSSES if t.is_cross else STEPS if t.steps else MAIN
            for t in encoder.terms
        ]
    )
    return {name: (names == name)[encoder.owners] for name in _FIRST_GUESS if name in names}


def per_weight(encoder: Encoder, strengths: dict[str, float]) -> Floats:
    members = families(encoder)
    return sum((strengths[name] * members[name] for name in members), np.zeros(encoder.width))


def choose_strengths(
    objective: Objective, encoder: Encoder, monitor: Monitor
) -> tuple[dict[str, float], Floats]:
    """Each family's λ, and weights near the optimum under them."""
    members, weights = families(encoder), None
    strengths = {name: _FIRST_GUESS[name] for name in members}
    moves = dict.fromkeys(members, 0.0)
    for _ in range(_MOST_ROUNDS):
        objective = replace(objective, strengths=per_weight(encoder, strengths))
        tolerance = min(1e-2, 1 / objective.total**0.5)
        weights = drive(newton(objective, weights), 30, tolerance, monitor).point.weights
        for name, determined in determined_weights(objective, weights, members).items():
            # The small constants are a weak prior, which keeps λ finite for a family of noise.
            best = (determined + 0.1) / (np.sum(weights[:, members[name]] ** 2) + 0.001)
            move = float(np.log(np.clip(best, _WEAKEST, _STRONGEST) / strengths[name]))
            # The fixed point is approached from one side and slowly, so a repeated move doubles.
            stride = 2 if move * moves[name] > 0 and abs(move) < 1 else 1
            strengths[name] = float(
                np.clip(strengths[name] * np.exp(stride * move), _WEAKEST, _STRONGEST)
            )
            moves[name] = move
        if max(map(abs, moves.values()), default=0) < _SETTLED or monitor.interrupt.is_set():
            break
    assert weights is not None
    return {name: float(f"{value:.2g}") for name, value in strengths.items()}, weights


def determined_weights(
    objective: Objective, weights: Floats, members: dict[str, Mask]
) -> dict[str, float]:
    """For each family, its part of the trace of I - H⁻¹·Λ: its effective number of weights."""
    curvature, prior = curvature_at(objective, weights), objective.strengths / objective.total
    if isinstance(curvature, Factorised):
        shares = 1 - prior * curvature.inverse().diagonal().reshape(weights.shape)
        return {name: max(0.0, float(shares[:, own].sum())) for name, own in members.items()}
    # Hutchinson's estimate: for random signs z, zᵀ·A·z has the trace of A as its mean.
    signs, determined = np.random.default_rng(0).choice([-1.0, 1.0], weights.shape), {}
    for name, own in members.items():
        probe = signs * own
        if len(probe) > 1:
            probe -= probe.mean(axis=0)  # a shift of all classes is never determined
        left = np.vdot(probe, curvature.solve(prior * probe, 0.02))
        determined[name] = max(0.0, float(np.vdot(probe, probe) - left))
    return determined
