"""Why a penalty was needed, and what else could be done."""

from collections.abc import Iterator

import numpy as np

from lrcore.arrays import Ints
from lrcore.features.factors import Missing
from lrcore.findings import Finding, Remedy, Severity
from lrcore.fitting.diagnosis.remedies import RIDGE, leave_out, offered
from lrcore.fitting.separation import Separation
from lrcore.fitting.training import Trained
from lrcore.phrases import count, figure, listing, quote, quoted
from lrcore.settings import Settings
from lrcore.solvers.curvature import MOST_EXACT

_MOST_NAMED = 6
_MOST_POOLED = 100
_SEVERITIES: dict[str, Severity] = {"none": "problem", "ridge": "warning", "partial": "note"}


def why_penalised(trained: Trained, settings: Settings) -> Iterator[Finding]:
    if trained.penalty.separation:
        yield _separation(trained, trained.penalty.separation, settings)
    elif settings.penalty == "auto" and trained.penalty.name == "ridge":
        yield Finding(
            "too-wide",
            f"The model has more than {MOST_EXACT:,} weights, too many for plain maximum "
            f"likelihood. {_what_was_done(trained)} To avoid that, pool rare levels or "
            "use fewer crosses.",
            remedies=(Remedy("Pool rare levels", {"min_count": max(20, 2 * settings.min_count)}),),
        )


def _separation(trained: Trained, cause: Separation, settings: Settings) -> Finding:
    encoder = trained.problem.encoder
    places = np.flatnonzero(cause.one_sided.weights)
    places = places[np.argsort(-encoder.sizes[places], kind="stable")]
    together = [name for term in cause.combination for name in term.columns]
    columns = tuple(
        dict.fromkeys(filter(None, [cause.number, *together, *encoder.columns_of(places)]))
    )
    remedies = _remedies(trained, places, columns, settings)
    causes = "; ".join(_causes(trained, cause, places)) or "the classes can be split without error"
    return Finding(
        "separation",
        f"Separation: {causes}. Plain maximum likelihood has no finite answer. "
        + _what_was_done(trained)
        + (f" You can instead {offered(remedies)}." if remedies else ""),
        columns,
        _SEVERITIES[trained.penalty.name],
        tuple(remedies),
    )


def _causes(trained: Trained, cause: Separation, places: Ints) -> Iterator[str]:
    encoder, values = trained.problem.encoder, cause.one_sided.labels
    if cause.number:
        yield f"{quote(cause.number)} alone splits the classes at a threshold"
    if len(places):
        names = [
            quote(values[place])
            if place in values
            else f"{quote(encoder.label(place))} ({count(encoder.sizes[place], 'row')})"
            for place in places[:_MOST_NAMED].tolist()
        ]
        names += [f"{len(places) - _MOST_NAMED:,} more"] * (len(places) > _MOST_NAMED)
        lack = (
            "only one class occurs"
            if trained.problem.cases.target.is_binary
            else "a class is absent"
        )
        yield f"{lack} where {listing(names, len(names))}"
    if cause.combination:
        together = " together" * (len(cause.combination) > 1)
        yield (
            f"{quoted(term.name for term in cause.combination)}{together} can split off a "
            "class without error"
        )


def _remedies(
    trained: Trained, places: Ints, columns: tuple[str, ...], settings: Settings
) -> list[Remedy]:
    problem, remedies = trained.problem, [RIDGE] * (trained.penalty.name != "ridge")
    if problem.cases.target.is_binary and problem.can_pin:
        remedies.append(Remedy("Use Firth's correction", {"penalty": "firth"}))
    term = problem.encoder.terms[problem.encoder.owners[places[0]]] if len(places) else None
    if term and term.discrete and not term.steps and len(term.counts) > 2:
        # Pooling takes two, so the next rarest level joins a lone rare one.
        largest = max(problem.encoder.sizes[places[0]], np.sort(term.counts)[1])
        if settings.min_count <= largest < _MOST_POOLED:
            remedies.append(Remedy("Pool rare levels", {"min_count": int(largest) + 1}))
    if term and isinstance(term.factors[0], Missing):
        remedies.append(Remedy("Drop rows with blanks", {"missing": "drop"}))
    elif columns and len(problem.cases.values) > 1:
        remedies.append(leave_out(columns[:1], settings))
    return remedies


def _what_was_done(trained: Trained) -> str:
    penalty = trained.penalty
    if penalty.name == "none":
        return "These weights would keep growing, and have no intervals."
    if penalty.name == "partial":
        return "Those weights alone were penalised (λ = 1), and the others keep their p-values."
    low, high = min(penalty.strengths.values()), max(penalty.strengths.values())
    strength = (
        f"λ = {figure(low)}" if low == high else f"λ from {figure(low)} to {figure(high)}, by term"
    )
    return f"Ridge was used throughout ({strength}), so there are no p-values."
