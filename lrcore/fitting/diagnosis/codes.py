"""Small whole numbers whose effect is no straight line, as when 1, 2 and 3 name three groups."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from lrcore.arrays import Floats, Ints
from lrcore.findings import Finding, Remedy
from lrcore.fitting.sandwich import design_effect
from lrcore.fitting.trained import Trained
from lrcore.phrases import quote
from lrcore.settings import Settings

_MOST_VALUES = 10


def hidden_categories(trained: Trained, settings: Settings) -> Iterator[Finding]:
    problem = trained.problem
    suspects = {
        index: number
        for index, number in problem.encoder.plain_numbers.items()
        if number.low % 1 == number.high % 1 == 0
        and 2 <= number.high - number.low < _MOST_VALUES
        and number.column
        not in (*settings.kinds, *settings.shaped, *settings.monotone, *settings.crossed)
    }
    if not suspects or trained.stop != "converged":
        return
    seen, family = problem.observations, problem.family
    probabilities = trained.objective.probabilities(trained.weights)
    effect = design_effect(trained.objective, trained.weights)
    residuals = seen.weighted(seen.one_hot() - probabilities)[family.scored] / effect
    information = seen.weighted(family.variances(probabilities)) / effect
    # Each class's slope against the others.
    slopes = family.all_scores(trained.weights)
    slopes = (slopes - slopes.mean(axis=0))[family.scored] * family.classes / (family.classes - 1)
    loss = -trained.objective.log_likelihood(trained.solution.point) / effect
    for index, number in suspects.items():
        values = problem.cases.numbers(number.column)
        rows = np.flatnonzero(~np.isnan(values))
        codes = (values[rows] - number.low).astype(np.intp)
        if np.any(codes != values[rows] - number.low):
            continue
        by_class = zip(residuals, information, slopes[:, index] / number.scale, strict=True)
        if any(
            _fits_better(codes, class_residuals[rows], class_information[rows], slope, loss)
            for class_residuals, class_information, slope in by_class
        ):
            yield Finding(
                "may-be-categories",
                f"{quote(number.column)} is read as a number, but fits clearly better as "
                "categories, each with an effect of its own.",
                (number.column,),
                "warning",
                (Remedy("Read as categories", {"kinds": {number.column: "category"}}),),
            )


def _fits_better(
    codes: Ints, residuals: Floats, information: Floats, slope: float, loss: float
) -> bool:
    """By score tests, from the sums for each value.

    A bend must be beyond doubt and save 0.3% of the loss. Three or four effects that go up and
    down are typical of codes, so there it is enough that the column matters and that AIC
    prefers categories.
    """
    sums, weights = (np.bincount(codes, each).astype(float) for each in (residuals, information))
    values = np.flatnonzero(weights > 1)
    if (degrees := len(values) - 2) < 1:
        return False
    weights = weights[values]
    effects = slope * values + sums[values] / weights
    line = np.polyval(np.polyfit(values, effects, 1, w=np.sqrt(weights)), values)
    bend = weights @ (effects - line) ** 2
    whole = weights @ (effects - np.average(effects, weights=weights)) ** 2
    if bend / 2 < 0.003 * loss:
        return False
    turns = len(values) <= 4 and len(set(np.sign(np.diff(effects)))) > 1 and bend > whole / 5
    is_likely = turns and bend > 2 * degrees and special.chdtrc(degrees + 1, whole) < 0.05
    return bool(is_likely or special.chdtrc(degrees, bend) < 0.001)
