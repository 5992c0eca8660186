"""The ridge strengths that the data make likeliest.

Ridge is a normal prior with variance 1/λ. The marginal likelihood is highest when each group's λ
is the number of its weights that the data determine, divided by their sum of squares (MacKay,
1992). That tunes many groups at once and needs no folds.

With heavy tails the prior is Student's t, for many slight weights and a few large ones, such as a
step in a curve. Each weight then gets its own multiple of its group's λ.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.features.encoder import Encoder
from lrcore.solvers.hessians import Factorised, Iterative, hessian_at
from lrcore.solvers.leverage import determined
from lrcore.solvers.newton import line_search, roughly
from lrcore.solvers.objective import Objective
from lrcore.solvers.penalties import Ridge
from lrcore.solvers.solve import Monitor

MAIN = "main effects"
RANKS = "lines in the ranks"
WEAKEST, STRONGEST = 0.01, 1e4

_MOST_ROUNDS = 12
_SETTLED = 0.15  # on the log scale; the held-out loss is flat to well within this
_PROBES = 2
_DEGREES = 3  # of freedom, of Student's t
_PULL = 0.5  # weights' worth, with which each group is drawn towards the others of its kind
# Many curves, each with a λ to tune, follow the noise unless degrees of freedom count for up to
# this much (Kim and Gu, 2004). One curve alone gets the plain marginal likelihood.
_CAUTION = 1.4
_GUESSES = {MAIN: 1.0, RANKS: 30.0, "curve": 30.0, "cross": 5.0, "crossed curve": 5.0}


@dataclass(frozen=True, eq=False)
class Tuning:
    encoder: Encoder
    strengths: dict[str, float]  # each group's λ
    multiples: Floats  # of that, for each weight
    weights: Floats  # roughly the best under them

    @property
    def prior(self) -> Floats:
        return per_weight(self.encoder, self.strengths) * self.multiples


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
    members = groups(encoder)
    return _spread([strengths[name] for name in members], members, encoder.width)


def _spread(values: Iterable[float], members: Mapping[str, Ints], width: int) -> Floats:
    """From a value for each group to one for each weight."""
    each = np.zeros(width)
    for value, own in zip(values, members.values(), strict=True):
        each[own] = value
    return each


def by_evidence(
    objective: Objective,
    encoder: Encoder,
    monitor: Monitor,
    guess: Mapping[str, float],
    start: Floats | None = None,
    rounds: int = _MOST_ROUNDS,
    heavy_tails: bool = False,
) -> Tuning:
    """A round's one Hessian steps both the strengths and the weights."""
    members = groups(encoder)
    kinds = [_kind(name, own, encoder) for name, own in members.items()]
    alike = np.array(kinds)[:, None] == kinds
    strengths = np.array([guess.get(n, _GUESSES[k]) for n, k in zip(members, kinds, strict=True)])
    curves = sum(bool(term.curves) for term in encoder.terms)
    # A cross's sparse cells are so little determined that any caution would wipe them out.
    caution = np.where(np.array(kinds) == "cross", 1, _CAUTION - (_CAUTION - 1) / max(curves, 1))
    multiples, moves = np.ones(encoder.width), np.zeros(len(members))

    def by_weight(values: Floats) -> Floats:
        return _spread(values, members, encoder.width)

    def by_group(values: Floats) -> Floats:
        return np.array([values[own].sum() for own in members.values()])

    def penalised() -> Objective:
        return replace(objective, penalty=Ridge(by_weight(strengths) * multiples))

    weights = roughly(penalised(), start, monitor).weights
    for _ in range(rounds):
        hessian = hessian_at(current := penalised(), weights)
        weights = _stepped(current, weights, hessian)
        shares, squares = _determined(current, hessian), (weights**2).sum(axis=0)
        fixed = caution * np.maximum(by_group(shares), 0)
        best = _fixed_point(fixed, by_group(multiples * squares), alike)
        moves, before = np.log(best / strengths), moves
        # The fixed point is approached from one side and slowly, so a repeated move doubles.
        strides = np.where((moves * before > 0) & (np.abs(moves) < 1), 2, 1)
        strengths = np.clip(strengths * np.exp(strides * moves), WEAKEST, STRONGEST)
        if heavy_tails:
            expected = by_weight(caution) * np.maximum(shares, 0)
            multiples = (_DEGREES + expected) / (_DEGREES + by_weight(strengths) * squares)
        if np.all(np.abs(moves) < _SETTLED) or monitor.interrupt.is_set():
            break
    weights = _stepped(penalised(), weights, hessian)
    return Tuning(encoder, dict(zip(members, strengths.tolist(), strict=True)), multiples, weights)


def _fixed_point(fixed: Floats, squares: Floats, alike: Floats) -> Floats:
    """Each group's λ, from how many of its weights the data fix, and their sum of squares."""
    # The small constants are a weak prior, which keeps λ finite for groups of noise.
    pooled = (alike @ fixed + 0.1) / (alike @ squares + 0.001)
    return np.clip((fixed + _PULL) / (squares + _PULL / pooled), WEAKEST, STRONGEST)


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
        fixed += probe * (probe - root * hessian.solve(root * probe, 0.05))
    return fixed.sum(axis=0) / _PROBES
