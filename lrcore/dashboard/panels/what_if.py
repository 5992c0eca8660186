"""One row of the visitor's making, and how the model scores it."""

import math
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import partial
from typing import cast

import pandas as pd
import streamlit as st

from lrcore.analysis import explanation
from lrcore.analysis.probing import ModelProbe, Value
from lrcore.arrays import Floats
from lrcore.charts import explanation as charts
from lrcore.charts import theme
from lrcore.codebook import Codebook
from lrcore.dashboard import controls, display
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Workspace
from lrcore.features.factors import Option
from lrcore.moments import EPOCH
from lrcore.spelling import has_option
from lrcore.tables.convert import from_series
from lrcore.tables.formats import Convention
from lrcore.tables.levels import BLANK, shown

_MOST_INPUTS = 10
_FIRST_DAY = date(1000, 1, 1)
_DAYS = (_FIRST_DAY - EPOCH).days, (date.max - EPOCH).days


def show(current: Workspace, probe: ModelProbe, ranking: Iterable[str], label: str) -> None:
    """`ranking` has the columns, the most important first."""
    form, answer = st.container(key="what-if").columns([2, 3], gap="medium")
    row = {}
    with form:
        names = _columns_to_set(current, [name for name in ranking if name in probe.model.kinds])
        sides = st.columns(2)
        for index, name in enumerate(names):
            with sides[index % 2]:
                row[name] = _input(current, probe, name)
    breakdown = explanation.break_down(probe, row, label)
    target = probe.model.target
    reference = probe.reference_class
    with answer:
        outcome = code(probe.event(label, str))
        st.metric(f"Probability of {outcome}", f"{breakdown.probabilities[label]:.1%}")
        odds = probe.odds(label, theme.plain)
        colours = map(theme.class_colour, (target.classes.index(label), reference))
        display.chart(charts.waterfall(breakdown, odds, *colours), "waterfall")


def _columns_to_set(current: Workspace, names: list[str]) -> list[str]:
    if len(names) <= _MOST_INPUTS:
        return names
    chosen = current.view.what_if_columns
    if chosen is None or not set(chosen) <= set(names):
        chosen = tuple(names[:_MOST_INPUTS])
    hint = "The others stay at their median or most frequent value."
    box = partial(st.multiselect, options=names, wrap=False)
    return controls.bound(
        box, "Columns to set", list(chosen), lambda new: current.show(what_if_columns=new), hint
    )


def _input(current: Workspace, probe: ModelProbe, name: str) -> Value:
    """The value that a file with this cell would be scored by."""
    kind = probe.kinds[name]
    key = f"{kind}:{name}"
    value = current.view.what_if.get(key, probe.typical[name])

    def remember(new: Value | date | None) -> None:
        new = (new - EPOCH).days if isinstance(new, date) else new
        current.show(what_if=current.view.what_if | {key: BLANK if new is None else new})

    hint = "This row's value. It starts at a typical one, and can be left blank."
    ask = partial(
        controls.bound, label=code(probe.title(name)), apply=remember, help=hint, key=f"if:{key}"
    )
    if options := probe.model.options.get(name):
        return _options_input(ask, remember, options, str(value))
    if factor := probe.model.categories.get(name):
        levels = list(dict.fromkeys([*factor.levels, BLANK]))
        value = value if value in levels else probe.typical[name]
        ask(
            st.selectbox,
            value=value,
            options=levels,
            format_func=partial(_labelled, probe.codebook, name),
        )
        return value

    limits = _DAYS if kind == "days" else (-math.inf, math.inf)
    if value != BLANK and not (isinstance(value, float) and limits[0] <= value <= limits[1]):
        value = probe.typical[name]  # a link or a project file can hold anything
    # A box that starts empty can be emptied again.
    number = None if value == BLANK else float(value)
    if kind == "days":
        day = None if number is None else EPOCH + timedelta(number)
        ask(partial(st.date_input, value=None), value=day, min_value=_FIRST_DAY, max_value=date.max)
        cell = pd.Series([day], dtype="M8[s]")
    else:
        box = partial(st.number_input, value=None, placeholder=shown(BLANK))
        ask(box, value=number, format="%g", step=1.0)
        cell = pd.Series([number], dtype=float)
    read = probe.model.formats[name].read(from_series(name, cell, "."), Convention())
    return float(cast(Floats, read.values)[0])


def _labelled(codebook: Codebook, name: str, level: str) -> str:
    return codebook.level(name, shown(level))


def _options_input(
    ask: Callable[..., object], remember: Callable[[str], None], options: list[Option], cell: str
) -> str:
    """Any of a list's options, as a cell would list them."""
    separator = options[0].separator
    spelled = {option.option: option.spellings[0] for option in options}
    ticked = [each.option for each in options if has_option(cell, separator, each.spellings)]
    ask(
        st.multiselect,
        value=ticked,
        options=list(spelled),
        apply=lambda new: remember(separator.join(spelled[option] for option in new)),
    )
    return cell
