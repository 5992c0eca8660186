"""The study's design in words, and where it leaves too little to measure errors by."""

from collections.abc import Iterator

import numpy as np

from lrcore.findings import Finding, Remedy
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.inference import Inference
from lrcore.fitting.problem import Problem
from lrcore.phrases import count, figure, percent, quote, quoted

_ENOUGH_CLUSTERS = 30


def description(problem: Problem) -> list[str]:
    """Sentences on what was done about trials, case weights, clusters and prevalence."""
    sentences = []
    settings, seen = problem.settings, problem.observations.uncollapsed[0]
    if settings.trials:
        sentences.append(
            f"{quote(settings.target_name)} counts events out of {quote(settings.trials)}, and "
            f"each trial is a case: {count(seen.unweighted.class_sizes[1], 'event')} in "
            f"{count(seen.unweighted.total, 'trial')}."
        )
    if settings.case_weights:
        worth = seen.total**2 / np.sum(seen.sizes**2 / seen.unweighted.sizes)
        sentences.append(
            f"Cases are weighted by {quote(settings.case_weights)}, which makes the "
            f"{seen.total:,.0f} worth about {worth:,.0f} of equal weight."
        )
    if settings.cluster:
        sentences.append(
            f"Rows with the same {quote(settings.cluster)} belong together, in "
            f"{count(seen.units, 'cluster')}."
        )
    if settings.prevalence:
        sentences.append(
            f"The intercept is corrected from the table's "
            f"{percent(seen.class_sizes[1] / seen.total, 1)} of positive cases to a prevalence of "
            f"{figure(100 * settings.prevalence, 6)}%."
        )
    return sentences


def study_findings(coefficients: Coefficients) -> Iterator[Finding]:
    inference, problem = coefficients.inference, coefficients.trained.problem
    name, units = problem.settings.cluster, problem.observations.units
    sentences = description(problem)
    if not inference.has_likelihood and inference.degrees >= 1:
        sentences.append(
            "Standard errors are sandwich estimates, and intervals and tests are Wald's, with "
            f"{count(inference.degrees, 'degree')} of freedom."
        )
    if sentences:
        yield Finding("study", " ".join(sentences))
    if name and inference.degrees < 1:
        yield Finding(
            "few-clusters",
            f"There are too few clusters for standard errors: {quote(name)} makes {units:,.0f}, "
            f"and these terms need at least {units - inference.degrees + 1:,.0f}. Use fewer terms, "
            "or make it a feature in place of a cluster.",
            (name,),
            "problem",
            (_as_feature(inference, name),),
        )
    elif inference.degrees < 1:
        message = "There are no more cases than weights, so there are no standard errors."
        yield Finding("few-rows", message, severity="problem")
    elif name and units < _ENOUGH_CLUSTERS:
        yield Finding(
            "few-clusters",
            f"{quote(name)} makes only {count(units, 'cluster')}. With fewer than about "
            f"{_ENOUGH_CLUSTERS}, standard errors are rough, and tend to be too small.",
            (name,),
            "warning",
            (_as_feature(inference, name),),
        )
    thin = np.flatnonzero(inference.are_thin(coefficients.combinations)) % problem.encoder.width
    if len(thin := np.unique(thin)):
        yield Finding(
            "thin-clusters",
            f"Too few of the clusters bear on {quoted(map(problem.encoder.label, thin.tolist()))} "
            "for a sandwich error, which would be too small. So there is no interval, p-value or "
            "term test there. Merge such levels, or ask for Wald's intervals, which R would give.",
            problem.encoder.columns_of(thin),
            "warning",
            (Remedy("Show them anyway", {"intervals": "wald"}),),
        )


def _as_feature(inference: Inference, name: str) -> Remedy:
    settings = inference.trained.problem.settings
    features, kinds = (*(settings.features or ()), name), {**settings.kinds, name: "category"}
    return Remedy("Use it as a feature", {"cluster": None, "features": features, "kinds": kinds})
