"""Where the classes are separated, in the user's terms, and what else could be done."""

from collections.abc import Iterator

import numpy as np

from lrcore.arrays import Ints
from lrcore.findings import Finding, Remedy
from lrcore.fitting.diagnosis.remedies import FIRTH, RIDGE, leave_out, offered, what_was_done
from lrcore.fitting.separation import Separation
from lrcore.fitting.trained import Trained
from lrcore.phrases import count, listing, quote, quoted
from lrcore.settings import Settings

_MOST_NAMED = 6
_MOST_POOLED = 100


def separation(trained: Trained, cause: Separation, settings: Settings) -> Finding:
    encoder = trained.problem.encoder
    one_sided = np.flatnonzero(cause.one_sided.weights)
    one_sided = one_sided[np.argsort(-encoder.sizes[one_sided], kind="stable")]
    together = [name for term in cause.combination for name in term.columns]
    columns = tuple(
        dict.fromkeys(filter(None, [cause.number, *together, *encoder.columns_of(one_sided)]))
    )
    remedies = _remedies(trained, one_sided, columns, settings)
    causes = (
        "; ".join(_causes(trained, cause, one_sided)) or "the classes can be split without error"
    )
    return Finding(
        "separation",
        f"Separation: {causes}. Plain maximum likelihood has no finite answer. "
        + what_was_done(trained)
        + (f" You can instead {offered(remedies)}." if remedies else ""),
        columns,
        "problem" if trained.penalty.is_zero else "warning" if trained.penalty.shrinks else "note",
        tuple(remedies),
    )


def _causes(trained: Trained, cause: Separation, one_sided: Ints) -> Iterator[str]:
    encoder, values = trained.problem.encoder, cause.one_sided.labels
    if cause.number:
        yield f"{quote(cause.number)} alone splits the classes at a threshold"
    if len(one_sided):
        names = [
            quote(values[index])
            if index in values
            else f"{quote(encoder.label(index))} ({count(encoder.sizes[index], 'row')})"
            for index in one_sided[:_MOST_NAMED].tolist()
        ]
        if len(one_sided) > _MOST_NAMED:
            names.append(f"{len(one_sided) - _MOST_NAMED:,} more")
        is_binary = trained.problem.cases.target.positive
        lack = "only one class occurs" if is_binary else "a class is absent"
        yield f"{lack} where {listing(names, len(names))}"
    if cause.combination:
        together = " together" if len(cause.combination) > 1 else ""
        yield (
            f"{quoted(term.name for term in cause.combination)}{together} can split off a "
            "class without error"
        )


def _remedies(
    trained: Trained, one_sided: Ints, columns: tuple[str, ...], settings: Settings
) -> list[Remedy]:
    problem = trained.problem
    remedies = [] if trained.penalty.shrinks else [RIDGE]
    if problem.can_pin and not trained.penalty.adds_cases:
        remedies.append(FIRTH)
    term = problem.encoder.terms[problem.encoder.owners[one_sided[0]]] if len(one_sided) else None
    if term and term.discrete and len(term.counts) > 2:
        # Pooling takes two, so the next rarest level joins a lone rare one.
        largest = max(problem.encoder.sizes[one_sided[0]], np.sort(term.counts)[1])
        if settings.min_count <= largest < _MOST_POOLED:
            remedies.append(Remedy("Pool rare levels", {"min_count": int(largest) + 1}))
    if term and term.numeric and not term.numbers:
        remedies.append(Remedy("Drop rows with blanks", {"missing": "drop"}))
    elif columns and len(problem.cases.values) > 1:
        remedies.append(leave_out(columns[:1], settings))
    return remedies
