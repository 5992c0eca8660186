"""Why a penalty was needed, and what else could be done."""

from collections.abc import Iterator

import numpy as np

from lrcore.arrays import Ints
from lrcore.findings import Finding, Remedy
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.diagnosis.remedies import FIRTH, NO_PENALTY, RIDGE, leave_out, offered
from lrcore.fitting.separation import Separation
from lrcore.fitting.trained import Trained
from lrcore.phrases import count, figure, listing, quote, quoted
from lrcore.settings import Settings
from lrcore.solvers.hessians import MOST_EXACT

_MOST_NAMED = 6
_MOST_POOLED = 100


def why_penalised(trained: Trained, settings: Settings) -> Iterator[Finding]:
    if trained.separation:
        yield _separation(trained, trained.separation, settings)
    elif trained.gap is not None:
        yield Finding(
            "overfitting",
            f"Plain maximum likelihood would overfit: its loss on new rows is estimated at "
            f"{trained.gap:.1%} above ridge's. {_what_was_done(trained)} You can instead "
            f"{offered([FIRTH, NO_PENALTY])}.",
            remedies=(FIRTH, NO_PENALTY),
        )
    elif settings.penalty == "auto" and trained.penalty.shrinks:
        yield _too_wide(trained, settings)
    if trained.penalty.selects:
        yield _selection(trained, settings)
    if settings.strength and not trained.strengths:
        yield Finding(
            "unused-option",
            f"The strength had no effect, as the fit has {trained.penalty.title}.",
            severity="warning",
            remedies=(RIDGE,),
        )
    for name, values in trained.problem.pulled_in.items():
        far = listing([figure(value, 6) for value in np.unique(values)])
        yield Finding(
            "pulled-in",
            f"{quote(name)} holds {far}, far from all its other values. So that this doesn't set "
            "the column's scale, the model reads any value outside the range of the others as the "
            "nearest of them.",
            (name,),
        )


def _too_wide(trained: Trained, settings: Settings) -> Finding:
    remedies = [Remedy("Pool rare levels", {"min_count": max(20, 2 * settings.min_count)})]
    cause = f"more than {MOST_EXACT:,} weights, too many for plain maximum likelihood"
    if trained.problem.can_pin:
        cause = f"{trained.problem.size:,} weights, a great many for these rows"
        remedies.append(NO_PENALTY)
    return Finding(
        "too-wide",
        f"The model has {cause}. {_what_was_done(trained)} You can instead {offered(remedies)}.",
        remedies=tuple(remedies),
    )


def _selection(trained: Trained, settings: Settings) -> Finding:
    encoder, (strength,) = trained.problem.encoder, trained.strengths.values()
    used = encoder.columns_of(np.flatnonzero(trained.weights.any(axis=0)))
    dropped = tuple(name for name in trained.problem.cases.values if name not in used)
    chosen = "" if settings.strength else ", by cross-validation"
    message = (
        f"The lasso (λ = {figure(strength)}{chosen}) kept {trained.nonzero:,} of "
        f"{count(trained.weights[:, encoder.has_intercept :].size, 'weight')}. As it chose them "
        "from these rows, they have no intervals or p-values."
    )
    if dropped:
        message += f" Scoring doesn't need {quoted(dropped)}."
    return Finding("selected", message, dropped)


def missing_intervals(trained: Trained, coefficients: Coefficients) -> Iterator[Finding]:
    intervals, combinations = coefficients.intervals, coefficients.combinations
    if intervals.inference.covariance is None or intervals.asked == "wald":
        return
    has_error = intervals.inference.standard_errors(combinations) > 0
    is_missing = np.isnan(intervals.wald(combinations).low)
    lacking = np.flatnonzero(has_error & is_missing & ~intervals.inference.are_thin(combinations))
    if not len(lacking) or (intervals.asked and not trained.penalty.shrinks):
        return
    encoder = trained.problem.encoder
    if trained.penalty.shrinks:
        cause, remedies = "Ridge pulls estimates towards zero", [FIRTH]
    elif trained.penalty.is_zero:
        cause, remedies = "With so many weights for these rows, estimates are too large", [FIRTH]
    else:
        cause, remedies = "With so many weights for these rows, estimates are too small", []
    advice = offered(remedies) if remedies else "use fewer columns"
    yield Finding(
        "no-intervals",
        f"{cause}, so {len(lacking):,} of {has_error.sum():,} have no interval: it would miss the "
        f"truth too often. For intervals, {advice}.",
        encoder.columns_of(lacking % encoder.width),
        "note" if trained.penalty.shrinks else "warning",
        tuple(remedies),
    )


def _separation(trained: Trained, cause: Separation, settings: Settings) -> Finding:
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
        + _what_was_done(trained)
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
        lack = (
            "only one class occurs"
            if trained.problem.cases.target.positive
            else "a class is absent"
        )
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


def _what_was_done(trained: Trained) -> str:
    penalty = trained.penalty
    if penalty.is_zero:
        return "These weights would keep growing, and have no intervals."
    if not penalty.shrinks:
        return "Firth's correction was used, which keeps intervals and p-values."
    low, high = min(trained.strengths.values()), max(trained.strengths.values())
    strength = (
        f"λ = {figure(low)}" if low == high else f"λ from {figure(low)} to {figure(high)}, by term"
    )
    return f"Ridge was used ({strength}), so there are no p-values."
