"""One row of the visitor's making, and how the model scores it."""

from datetime import date, timedelta

import streamlit as st

from lrcore.analysis import explanation
from lrcore.analysis.probing import Value
from lrcore.charts import explanation as charts
from lrcore.charts import theme
from lrcore.dashboard import controls, display
from lrcore.dashboard.panels.effects import MOST_LEVELS
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import code
from lrcore.tables.levels import shown

_EPOCH = date(1970, 1, 1)
_MOST_INPUTS = 10


def show(trained: Result, label: str) -> None:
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
        levels = probe.axis(name, MOST_LEVELS).values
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
