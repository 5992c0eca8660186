"""Each column's effect: in words, as an odds ratio, and as a curve."""

from functools import partial

import streamlit as st

from lrcore.analysis import explanation
from lrcore.charts import explanation as charts
from lrcore.charts import theme
from lrcore.charts.decision import curves
from lrcore.dashboard import controls, display
from lrcore.dashboard.panels import progress, weights
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import code, sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.tables.levels import shown

_MOST_SENTENCES = 6
_MOST_RATIOS = 25
MOST_LEVELS = 200


def choose_class(trained: Result) -> str:
    target, reference = trained.fit.model.target, trained.fit.contrasts.reference_class
    labels = [label for place, label in enumerate(target.classes) if place != reference]
    if target.is_binary:
        return labels[0]
    hint = f"Its odds are stated against {code(target.classes[reference])}, the reference class."
    return controls.pick("Class to explain", "class", labels, width=280, help=hint)


def choose_references(current: Workspace, trained: Result) -> None:
    fit, target, categories = trained.fit, trained.fit.model.target, trained.probe.categories
    if target.is_binary and not categories:
        return

    def refer(name: str, level: str) -> None:
        current.change(reference={name: level})

    with st.popover(
        "Reference levels",
        icon=":material/tune:",
        help="What each effect is compared with. Predictions don't change.",
    ):
        if not target.is_binary:
            chosen = target.classes[fit.contrasts.reference_class]
            hint = "The class that the others' odds are stated against."
            controls.bound(
                st.selectbox,
                "Reference class",
                chosen,
                partial(refer, target.name),
                options=target.classes,
                help=hint,
            )
        if categories:
            name = controls.pick("Category", "referred", categories, help="Whose reference to set.")
            level = categories[name].levels[fit.contrasts.references[categories[name]]]
            levels = list(
                dict.fromkeys([*map(str, trained.probe.axis(name, MOST_LEVELS).values), level])
            )
            controls.bound(
                st.selectbox,
                "Reference level",
                level,
                partial(refer, name),
                options=levels,
                format_func=shown,
                key=f"reference:{name}",
                help="The level that the others are compared with.",
            )


def sentences(current: Workspace, trained: Result, label: str) -> None:
    work = partial(
        explanation.main_effects, trained.probe, trained.importance, label, _MOST_SENTENCES
    )
    effects = current.memo("fit:effects", (trained, label), work)
    st.markdown(
        "\n".join(f"- {sentence(effect.sentence)}" for effect in effects)
        or "No column changes the prediction."
    )
    st.caption(
        "Other columns are held fixed. These are associations, not causes. "
        f"{weights.about_intervals(trained.fit)}"
    )


def forest(current: Workspace, trained: Result, label: str) -> None:
    fit, target = trained.fit, trained.fit.model.target
    ratios = current.memo(
        "fit:ratios", (trained, label), lambda: explanation.odds_ratios(fit, label, _MOST_RATIOS)
    )
    odds = charts.odds_of(target, label, fit.contrasts.reference_class)
    display.chart(
        charts.forest(ratios, odds, theme.class_colour(target.classes.index(label))), "forest"
    )
    crossed = (
        " A crossed column's own ratio holds where its partner is at its reference level, or at 0."
    )
    st.caption(
        f"The {len(ratios)} clearest contrasts with the reference levels."
        + crossed * bool(fit.settings.crosses)
    )


def profile(trained: Result, label: str) -> None:
    names = list(trained.importance.index)
    with st.container(horizontal=True):
        name = controls.pick("Column", "profile", names, width=280, help="The column to vary.")
        partners = trained.fit.settings.partners_of(name)
        partner = partners[0] if partners else None
        if len(partners) > 1:
            partner = controls.view(
                st.selectbox,
                "Split by",
                "partner",
                partner,
                options=partners,
                width=280,
                help="One of its cross partners.",
            )
    chosen = [name] if partner is None else [name, partner]
    display.chart(curves(trained.probe, chosen, trained.fit.model, band_for=label), "profile")
    st.caption(
        "Lines and diamonds are the model, with any 95% band. Rings are the observed "
        "rates, in which the other columns vary too."
    )
    progress.held_values(trained, chosen)
