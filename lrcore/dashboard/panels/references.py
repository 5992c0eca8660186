"""Which class is explained, and what its effects are compared with."""

from functools import partial

import streamlit as st

from lrcore.analysis.probing import ModelProbe
from lrcore.dashboard import controls
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Workspace
from lrcore.features.factors import Category, Ranges
from lrcore.tables.levels import shown

MOST_LEVELS = 200


def choose_class(probe: ModelProbe) -> str:
    target = probe.model.target
    reference = target.classes[probe.reference_class]
    labels = [label for label in target.classes if label != reference]
    if target.positive:
        return labels[0]
    hint = f"Its odds are stated against {code(reference)}, the reference class."
    return controls.pick("Class to explain", "explained_class", labels, hint, width=280)


def choose(current: Workspace, trained: Result) -> None:
    contrasts = trained.fit.contrasts
    target = trained.fit.model.target
    factors = trained.fit.model.factors
    categories = {each.column: each for each in factors if isinstance(each, Category | Ranges)}
    if target.positive and not categories:
        return

    def refer(name: str, level: str) -> None:
        current.change(reference={name: level})

    hint = "What each effect is compared with. Predictions don't change."
    with st.popover("Reference levels", icon=":material/tune:", help=hint):
        if not target.positive:
            chosen = target.classes[contrasts.reference_class]
            hint = "The class that the others' odds are stated against."
            box = partial(st.selectbox, options=target.classes)
            controls.bound(box, "Reference class", chosen, partial(refer, target.name), hint)
        if categories:
            hint = "Whose reference to set."
            name = controls.pick("Category", "referred_category", categories, hint)
            factor = categories[name]
            level = factor.levels[factor.reference(contrasts.reference)]
            common = (factor.levels[code] for code in factor.commonest(MOST_LEVELS))
            levels = dict.fromkeys([*common, level])
            hint = "The level that the others are compared with."
            box = partial(st.selectbox, options=list(levels), format_func=shown)
            controls.bound(
                box, "Reference level", level, partial(refer, name), hint, key=f"of {name}"
            )
