"""Each column's effect: in words, as a change in probability, and as a curve."""

from functools import partial

import streamlit as st

from lrcore.analysis import explanation
from lrcore.charts import explanation as charts
from lrcore.charts import theme
from lrcore.charts.profiles import curve_axes, curves, levels_left_out
from lrcore.charts.results import MOST_RATIOS
from lrcore.dashboard import controls, display, results
from lrcore.dashboard.panels import progress, weights
from lrcore.dashboard.results import Result
from lrcore.dashboard.workspace import Workspace
from lrcore.fitting.effects.marginal import marginal_effects

HELD_FIXED = "Other columns are held fixed. These are associations, not causes."

_MOST_SENTENCES = 6
_MOST_MARGINS = 1_000
_CURVES_AT_ONCE = 9


def sentences(current: Workspace, trained: Result, label: str) -> None:
    work = partial(
        explanation.main_effects, trained.probe, trained.importance, label, _MOST_SENTENCES
    )
    effects = current.memo("fit:effects", (trained, label), work)
    if effects:
        display.bullets(effect.sentence for effect in effects)
    else:
        st.markdown("No column changes the prediction.")
    st.caption(f"{HELD_FIXED} {weights.about_intervals(trained.fit)}")
    weights.missing_intervals(trained.fit)


def marginal(current: Workspace, trained: Result, label: str) -> None:
    fit = trained.fit
    key = current.fit_key, str(fit.settings.reference), fit.trained.weights.tobytes()
    effects = results.derived(current, "margins", key, partial(marginal_effects, fit.contrasts))
    rows = explanation.margins_in_words(fit, effects, trained.importance, label, _MOST_MARGINS)
    index, event = fit.model.classes.index(label), trained.probe.event(label, theme.plain)
    chart = charts.marginal_chart(rows.head(MOST_RATIOS), event, theme.class_colour(index))
    display.chart(chart, "margins")
    st.caption(f"{explanation.ABOUT_MARGINS} {weights.about_intervals(fit)}")
    columns = display.numbers("%.3g", effect="Points", **weights.UNCERTAINTY)
    columns |= {"term": "Change", **weights.p_value_column(fit)}
    display.table(rows.drop(columns=["class", "column"]), columns)


def all_curves(trained: Result, label: str) -> None:
    fit = trained.fit
    names = [name for name in trained.importance.index if name in fit.settings.smooth]
    first = 0
    if len(names) > _CURVES_AT_ONCE:
        first = controls.pick(
            "Curves to show",
            "first_curve",
            range(0, len(names), _CURVES_AT_ONCE),
            "They are in order of importance.",
            format_func=lambda start: f"{start + 1} to {min(start + _CURVES_AT_ONCE, len(names))}",
            width=280,
        )
    for index, name in enumerate(names[first : first + _CURVES_AT_ONCE]):
        if index % 3 == 0:
            places = st.columns(3)
        with places[index % 3]:
            display.chart(charts.small_curve(trained.probe, name, label), f"curve:{name}")
    st.caption(f"The most important come first. {explanation.ABOUT_CURVES}")


def profile(trained: Result, label: str) -> None:
    names, titled = list(trained.importance.index), trained.fit.codebook.with_name
    with st.container(horizontal=True):
        name = controls.pick(
            "Column", "profile", names, "The column to vary.", format_func=titled, width=280
        )
        partners = trained.fit.settings.partners_of(name)
        if len(partners) > 1:
            hint = "One of its cross partners."
            partners = [
                controls.pick("Split by", "partner", partners, hint, format_func=titled, width=280)
            ]
    chosen = [name, *partners]
    display.chart(curves(trained.probe, chosen, trained.fit.model, band_for=label), "profile")
    st.caption(
        "Lines and diamonds are the model, with any 95% band. Rings are the observed "
        "rates, in which the other columns vary too."
    )
    progress.held_values(
        trained, chosen, levels_left_out(trained.probe, curve_axes(trained.probe, chosen))
    )
