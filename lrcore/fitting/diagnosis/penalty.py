"""Why a penalty was needed, and what else could be done."""

from collections.abc import Iterator

import numpy as np

from lrcore.findings import Finding, Remedy
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.diagnosis.remedies import FIRTH, NO_PENALTY, RIDGE, offered, what_was_done
from lrcore.fitting.diagnosis.separation import separation
from lrcore.fitting.trained import Trained
from lrcore.phrases import count, figure, listing, quote, quoted
from lrcore.settings import Settings
from lrcore.solvers.hessians import MOST_EXACT


def why_penalised(trained: Trained, settings: Settings) -> Iterator[Finding]:
    if trained.separation:
        yield separation(trained, trained.separation, settings)
    elif trained.gap is not None:
        yield Finding(
            "overfitting",
            f"Plain maximum likelihood would overfit: its loss on new rows is estimated at "
            f"{trained.gap:.1%} above ridge's. {what_was_done(trained)} You can instead "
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
        f"The model has {cause}. {what_was_done(trained)} You can instead {offered(remedies)}.",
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


def missing_intervals(coefficients: Coefficients) -> Iterator[Finding]:
    trained, encoder, inference = coefficients.trained, coefficients.encoder, coefficients.inference
    intervals, combinations = coefficients.intervals, coefficients.combinations
    if inference.covariance is None or intervals.asked == "wald":
        return
    has_error = inference.standard_errors(combinations) > 0
    is_missing = np.isnan(intervals.wald(combinations).low)
    lacking = np.flatnonzero(has_error & is_missing & ~inference.are_thin(combinations))
    if not len(lacking) or (intervals.asked and not trained.penalty.shrinks):
        return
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
