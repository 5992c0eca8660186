"""A paragraph for a paper that says exactly what was done, from the settings and the fit."""

from collections.abc import Iterable, Iterator

import numpy as np

from lrcore.features.cases import is_blank
from lrcore.features.factors import Curve, Number, Ranges
from lrcore.features.selection import NOT_KEPT
from lrcore.features.steps import steps
from lrcore.fitting.diagnosis.study import description
from lrcore.fitting.fit import Fit
from lrcore.phrases import count, figure, listing, percent, quote, quoted
from lrcore.tables.levels import Levels
from lrcore.tables.rows import EMPTY
from lrcore.version import VERSION

_MOST_NAMED = 30


def methods(fit: Fit) -> str:
    """A paragraph that says what was done."""
    sentences = [
        *_terms(fit),
        *_rows(fit),
        *_blanks(fit),
        *description(fit.trained.problem),
        *_estimation(fit),
        about_intervals(fit),
        about_tests(fit),
        about_search(fit),
        f"The analysis was done in lrcore {VERSION}.",
    ]
    return " ".join(filter(None, sentences))


def outcome(fit: Fit) -> str:
    """What the odds are of. Under trials the target already names the events."""
    target = fit.named_target
    if target.positive and not fit.settings.trials:
        return target.event(target.positive)
    return target.name


def about_intervals(fit: Fit) -> str:
    """Which kind of interval and p-value the ratios have."""
    inference, intervals, penalty = fit.inference, fit.intervals, fit.trained.penalty
    if penalty.selects:
        return "The lasso selects and shrinks, so adjusted ratios have no intervals or p-values."
    if inference.covariance is None:
        return "This fit has no confidence intervals or p-values."
    omitted = any(each.kind == "no-intervals" for each in fit.model_findings)
    ending = " Intervals that bias would make unreliable are left out." if omitted else ""
    if penalty.shrinks:
        return (
            "The penalty shrinks the adjusted ratios towards 1, so they have no p-values; any "
            f"intervals are 95%, by Laplace's approximation to the posterior.{ending}"
        )
    likelihood = "penalised likelihood" if penalty.adds_cases else "likelihood"
    if intervals.prefers_profile:
        kind = f"from the profile {likelihood}"
        if not intervals.profiles_all():
            kind += " where a ratio rests on few cases, and otherwise by Wald's method"
    else:
        kind = "by Wald's method"
        if not inference.has_likelihood:
            kind += f", with sandwich errors on {count(inference.degrees, 'degree')} of freedom"
    return f"Intervals (95%) and two-sided p-values are {kind}.{ending}"


def about_tests(fit: Fit) -> str:
    inference = fit.inference
    if not inference.has_tests:
        return ""
    kind = "a likelihood-ratio test" if inference.has_likelihood else "Wald's F test"
    if inference.has_likelihood and fit.trained.penalty.adds_cases:
        kind = "a penalised likelihood-ratio test"
    if inference.has_likelihood and fit.settings.smooth:
        kind += ", or for a curve Wald's"
    crosses = ", together with its interactions," if fit.settings.crosses else ""
    return f"The p-value of a whole variable{crosses} is from {kind}."


def about_search(fit: Fit) -> str:
    if not fit.settings.searched:
        return ""
    return (
        "Interactions or curves were chosen by an automatic search of these same rows, so "
        "intervals and p-values are optimistic."
    )


def dropped_columns(fit: Fit) -> str:
    names = [name for name in fit.selection.cases.values if name not in fit.variables]
    is_dropped = names and fit.trained.penalty.selects
    return f"The lasso left out {_titles(fit, names)}." if is_dropped else ""


def _titles(fit: Fit, names: Iterable[str]) -> str:
    return quoted(map(fit.codebook.title, dict.fromkeys(names)), _MOST_NAMED)


def _terms(fit: Fit) -> Iterator[str]:
    settings, target, codebook = fit.settings, fit.named_target, fit.codebook
    model = (
        f"A logistic regression of {quote(outcome(fit))}"
        if target.positive
        else f"A multinomial logistic regression of {quote(target.name)}, with "
        f"{len(target.classes)} classes and {quote(target.classes[fit.contrasts.reference_class])} "
        "as the reference,"
    )
    predictors = [_titles(fit, settings.features or ())]
    if crosses := [" × ".join(map(codebook.title, cross)) for cross in settings.crosses]:
        noun = "interactions" if len(crosses) > 1 else "interaction"
        predictors.append(f"the {noun} {quoted(crosses, _MOST_NAMED)}")
    on = ", and on ".join(filter(None, predictors)) or "an intercept alone"
    yield f"{model} was fitted on {on}{'' if settings.intercept else ', without an intercept'}."

    factors = [factor for term in fit.contrasts.encoder.terms for factor in term.factors]
    if lines := [f.column for f in factors if isinstance(f, Number) and not f.is_two_valued]:
        yield f"The log odds were taken as linear in {_titles(fit, lines)}."
    if curves := [f.column for f in factors if isinstance(f, Curve)]:
        yield (
            f"Penalised linear splines, with their smoothness chosen from the data, were used for "
            f"{_titles(fit, curves)}."
        )
    for name, ranges in {f.column: f for f in factors if isinstance(f, Ranges)}.items():
        chosen = "" if settings.binned[name] else ", chosen from its distribution"
        groups = listing([level for level in ranges.levels if level], _MOST_NAMED)
        yield f"{_titles(fit, [name])} was grouped as {groups}{chosen}."
    for name, direction in settings.monotone.items():
        yield f"The effect of {_titles(fit, [name])} was constrained to be {direction}."
    if dates := {f.column: f.kind for f in factors if f.kind in ("month", "weekday")}:
        used = [f"the {kind} of {_titles(fit, [name])}" for name, kind in dates.items()]
        yield f"Of dates, the model used {listing(used, _MOST_NAMED)}."
    if settings.min_count > 1:
        yield f"Levels and cells of fewer than {settings.min_count:,} cases were pooled."


def _rows(fit: Fit) -> Iterator[str]:
    selection, table = fit.selection, fit.selection.table
    unread = [
        f"{count(len(lines), 'line')} ({why})"
        for why, lines in table.left_out.items()
        if why != EMPTY
    ]
    if unread:
        yield f"Reading the file skipped {listing(unread, _MOST_NAMED)}."
    yield from map(str, steps(table, selection.settings))
    left_out = [
        f"{rows.sum():,} " + ("by that selection" if reason == NOT_KEPT else f"with {reason}")
        for reason, rows in selection.left_out.items()
    ]
    used = f"All {len(table):,} rows were used"
    if left_out:
        used = (
            f"Of {count(len(table), 'row')}, {fit.rows_used:,} were used, after leaving out "
            f"{listing(left_out, _MOST_NAMED)}"
        )
    seen = selection.cases.observations.unweighted
    if fit.settings.counts:
        used += (
            f"; by {_titles(fit, [fit.settings.counts])} they stand for {count(seen.total, 'case')}"
        )
    if fit.model.target.positive and not fit.settings.trials:
        events = seen.class_sizes[1]
        used += f", with {count(events, 'event')} ({percent(events / seen.total, 1)})"
    yield f"{used}."


def _blanks(fit: Fit) -> Iterator[str]:
    cases, table = fit.selection.cases, fit.selection.table
    if coded := [name for name in cases.values if table[name].found_blanks]:
        yield f"Codes for missing that were found in {_titles(fit, coded)} were read as blank."
    treatments: dict[str, list[str]] = {}
    for name, values in cases.values.items():
        if blanks := np.unique(fit.selection.positions[is_blank(values)]).size:
            if cases.kinds[name] == "list":
                treatment = "taken as no option"
            elif isinstance(values, Levels) or name in fit.settings.binned:
                treatment = "kept as a level of their own"
            else:
                treatment = "replaced by the mean, with an indicator of being blank"
            named = f"{_titles(fit, [name])} ({count(blanks, 'row')})"
            treatments.setdefault(treatment, []).append(named)
    for treatment, columns in treatments.items():
        yield f"Blanks in {listing(columns, _MOST_NAMED)} were {treatment}."
    if not treatments and cases.values:
        yield "None of the rows used had a missing value."


def _estimation(fit: Fit) -> Iterator[str]:
    trained, settings = fit.trained, fit.settings
    penalty = trained.penalty
    if penalty.shrinks:
        chosen = "" if settings.strength else ", chosen from the data"
        if settings.max_weights is not None:
            chosen += f" for at most {count(settings.max_weights, 'coefficient')}"
        strength = f"λ = {figure(fit.strength)}{chosen}"
        if settings.l1_ratio < 1:
            strength += f"; an elastic net with an L1 share of {settings.l1_ratio:g}"
        method = f"with a {penalty.name} penalty, on standardised numbers ({strength})"
    elif penalty.adds_cases:
        method = "by Firth's penalised likelihood"
    else:
        method = f"by maximum {'' if fit.inference.has_likelihood else 'pseudo-'}likelihood"
    if settings.penalty == "auto" and trained.separation:
        method += ", because of separation"
    elif trained.gap is not None:
        method += ", because maximum likelihood was estimated to predict worse"
    yield f"Coefficients were estimated {method}."
    yield dropped_columns(fit)
    if pulled_in := trained.problem.pulled_in:
        yield f"Far values of {_titles(fit, pulled_in)} were winsorised to the nearest other value."
    if trained.is_separated:
        yield "The data are separated, so some estimates have no finite value."
    elif not fit.inference.at_optimum:
        yield "Training ended before the estimates had converged."
