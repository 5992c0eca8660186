"""The views of the Explain page."""

from datetime import date, timedelta
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from lrcore.analysis import explanation
from lrcore.analysis.probing import Value
from lrcore.charts import explanation as charts
from lrcore.charts import theme
from lrcore.charts.decision import curves
from lrcore.dashboard import controls, display, results
from lrcore.dashboard.panels import progress, weights
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import code, sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.solvers.run import Monitor
from lrcore.tables.levels import shown

_EPOCH = date(1970, 1, 1)
_MOST_SENTENCES = 6
_MOST_RATIOS = 25
_MOST_INPUTS = 10
_MOST_LEVELS = 200


def choose_class(trained: Result) -> str:
    target, reference = trained.fit.model.target, trained.fit.contrasts.reference_class
    labels = [label for place, label in enumerate(target.classes) if place != reference]
    if target.is_binary:
        return labels[0]
    hint = f"Its odds are stated against {code(target.classes[reference])}, the reference class."
    return controls.view(
        st.selectbox, "Class to explain", "class", labels[0], options=labels, width=280, help=hint
    )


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
            names = list(categories)
            name = controls.view(
                st.selectbox,
                "Category",
                "referred",
                names[0],
                options=names,
                help="Whose reference to set.",
            )
            level = categories[name].levels[fit.contrasts.references[categories[name]]]
            levels = list(
                dict.fromkeys([*map(str, trained.probe.axis(name, _MOST_LEVELS).values), level])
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
        name = controls.view(
            st.selectbox,
            "Column",
            "profile",
            names[0],
            options=names,
            width=280,
            help="The column to vary.",
        )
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


def what_if(trained: Result, label: str) -> None:
    probe, target, row = trained.probe, trained.fit.model.target, dict[str, Value]()
    form, answer = st.columns([2, 3], gap="medium")
    with form:
        names = list(trained.importance.index)
        if len(names) > _MOST_INPUTS:
            hint = "The others stay at their median or most frequent value."
            usual = names[:_MOST_INPUTS]
            names = controls.view(
                st.multiselect,
                "Columns to set",
                f"inputs:{sorted(names)}",
                usual,
                options=names,
                help=hint,
                wrap=False,
            )
        sides = st.columns(2)
        for place, name in enumerate(names):
            with sides[place % 2]:
                row[name] = _input(trained, name)
    breakdown, place = explanation.break_down(probe, row, label), target.classes.index(label)
    reference = trained.fit.contrasts.reference_class
    with answer:
        st.metric(
            f"Probability of {code(f'{target.name} = {label}')}",
            f"{breakdown.probabilities[label]:.1%}",
        )
        odds = charts.odds_of(target, label, reference)
        display.chart(
            charts.waterfall(
                breakdown, odds, theme.class_colour(place), theme.class_colour(reference)
            ),
            "waterfall",
        )


def _input(trained: Result, name: str) -> Value:
    probe, usual = trained.probe, trained.probe.typical[name]
    key, hint = (
        f"if:{probe.sample.kinds[name]}:{name}",
        "This row's value. It starts at a typical one.",
    )
    if name in probe.categories:
        levels = probe.axis(name, _MOST_LEVELS).values
        return controls.view(
            st.selectbox, code(name), key, usual, options=levels, format_func=shown, help=hint
        )
    if probe.sample.kinds[name] == "days":
        day = _EPOCH + timedelta(float(usual))
        chosen = controls.view(
            st.date_input,
            code(name),
            key,
            day,
            help=hint,
            min_value=date(1000, 1, 1),
            max_value=date.max,
        )
        return float(((chosen or day) - _EPOCH).days)
    return controls.view(st.number_input, code(name), key, usual, format="%g", step=1.0, help=hint)


def tests(current: Workspace, trained: Result) -> None:
    fit, statistics = trained.fit, trained.fit.statistics
    names = {
        "log_likelihood": "Log-likelihood",
        "aic": "AIC",
        "bic": "BIC",
        "mcfadden": "McFadden R²",
        "cox_snell": "Cox-Snell R²",
        "nagelkerke": "Nagelkerke R²",
    }
    with st.container(horizontal=True):
        for name, label in names.items():
            value = statistics[name]
            st.metric(
                label, f"{value:,.{3 if 'R²' in label else 1}f}" if np.isfinite(value) else "n/a"
            )
    if fit.penalty in ("ridge", "firth") or not fit.inference.at_optimum:
        st.caption(
            "Likelihood-ratio tests need a maximum-likelihood fit at its optimum, and "
            "this is not one."
        )
        return

    def run(monitor: Monitor) -> pd.DataFrame:
        monitor.stage = "Refitting without each term"
        return fit.term_tests

    config: dict[str, Any] = {
        "term": "Term",
        "statistic": st.column_config.NumberColumn("χ²", format="%.2f"),
        "p_value": st.column_config.NumberColumn(
            "p-value" + " (optimistic)" * fit.settings.searched, format="%.2g"
        ),
    }
    st.dataframe(
        results.computed(current, "tests", trained.version, run),
        hide_index=True,
        column_config=config,
        placeholder="",
    )
    st.caption(
        "Each whole term is tested against the model without it. Crosses that contain it "
        "are left out of both."
    )
