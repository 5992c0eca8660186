"""A column's crude model: that column alone, on the same rows."""

from dataclasses import replace

from lrcore.features.selection import Selection
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.inference import Inference
from lrcore.fitting.intervals import Intervals
from lrcore.fitting.training import train
from lrcore.solvers.solve import Monitor

MOST_WEIGHTS = 300  # × classes; past this, most levels are rare and a fit takes many seconds
_NOT_INHERITED = (
    "solver",
    "alpha",
    "iterations",
    "tolerance",
    "strength",
    "l1_ratio",
    "max_weights",
    "prevalence",
)


def crude_fit(selection: Selection, model: Coefficients, name: str) -> Coefficients | None:
    """With any columns that it is crossed with, so that a ratio by stratum has a meaning.

    It is plain maximum likelihood, as a reader would work out from the counts, unless that has no
    optimum or the user asked for Firth's correction.
    """
    settings, cases = selection.settings, selection.cases
    columns = [name, *model.partners_of(name)]
    width = sum(term.width for term in model.kept if name in term.columns)
    if width * len(model.compared_classes) > MOST_WEIGHTS:
        return None
    terms = settings.terms_without(cases.values.keys() - columns)
    terms["crosses"] = model.crosses_of(name)
    penalty = "firth" if settings.penalty == "firth" else "none"
    alone = settings.changed(
        **terms, **dict.fromkeys(_NOT_INHERITED), features=columns, intercept=True, penalty=penalty
    )
    cases = replace(cases, values={each: cases.values[each] for each in columns})
    trained = train(cases, alone, Monitor())
    if trained.is_separated and trained.problem.can_pin:
        trained = train(cases, alone.changed(penalty="firth"), Monitor())
    if trained.is_separated:
        return None
    return Coefficients(Intervals(Inference(trained), alone), model.reference)
