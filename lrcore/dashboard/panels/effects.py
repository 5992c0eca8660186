"""Each column's effect: in words, as an odds ratio, and as a curve."""

from functools import partial

import streamlit as st

from lrcore.analysis import explanation
from lrcore.charts import explanation as charts
from lrcore.charts import theme
from lrcore.charts.decision import curve_axes, curves, levels_left_out
from lrcore.dashboard import controls, display
from lrcore.dashboard.panels import progress, weights
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import sentence
from lrcore.dashboard.workspace import Workspace

_MOST_SENTENCES = 6
_MOST_RATIOS = 25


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
    weights.missing_intervals(trained.fit)


def forest(current: Workspace, trained: Result, label: str) -> None:
    fit = trained.fit
    target = fit.model.target
    work = partial(explanation.odds_ratios, fit, label, _MOST_RATIOS)
    ratios = current.memo("fit:ratios", (trained, label), work)
    odds = target.odds(label, fit.contrasts.reference_class, theme.plain)
    colour = theme.class_colour(target.classes.index(label))
    display.chart(charts.forest(ratios, odds, colour), "forest")
    caption = f"The {len(ratios)} clearest contrasts with the reference levels."
    if fit.settings.crosses:
        caption += (
            " A crossed column's own ratio holds where its partner is at its reference level, "
            "or at 0."
        )
    st.caption(caption)


def profile(trained: Result, label: str) -> None:
    names = list(trained.importance.index)
    with st.container(horizontal=True):
        name = controls.pick("Column", "profile", names, "The column to vary.", width=280)
        partners = trained.fit.settings.partners_of(name)
        if len(partners) > 1:
            hint = "One of its cross partners."
            partners = [controls.pick("Split by", "partner", partners, hint, width=280)]
    chosen = [name, *partners]
    display.chart(curves(trained.probe, chosen, trained.fit.model, band_for=label), "profile")
    st.caption(
        "Lines and diamonds are the model, with any 95% band. Rings are the observed "
        "rates, in which the other columns vary too."
    )
    progress.held_values(
        trained, chosen, levels_left_out(trained.probe, curve_axes(trained.probe, chosen))
    )
