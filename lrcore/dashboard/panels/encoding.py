"""Previews of the encoding: the matrix, the one-hot vectors and the crosses."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from lrcore.analysis import summaries
from lrcore.charts.grids import MOST_ACROSS_A_PHONE, observed_rates
from lrcore.dashboard import controls, display
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Workspace
from lrcore.features.encoder import Encoder
from lrcore.features.vocabulary import Vocabulary
from lrcore.tables.convert import as_text
from lrcore.tables.source import unique_names

_ROWS = 8
_MOST_IN_VIEW = 10
_MOST_COLUMNS = 120
_MOST_LEVELS = 30
_MOST_HEAT_MAPS = 4


def learned(current: Workspace) -> tuple[Vocabulary, Encoder]:
    def learn() -> tuple[Vocabulary, Encoder]:
        selection = current.selection
        vocabulary = Vocabulary(selection.cases, selection.settings)
        return vocabulary, vocabulary.encoder(selection.settings)

    return current.memo("encoder", current.terms_key, learn)


def first_rows(current: Workspace) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """The first rows as read and as encoded, and the encoded matrix's full width."""

    def encode() -> tuple[pd.DataFrame, pd.DataFrame, int]:
        selection = current.selection
        raw = current.table.rows(selection.positions[:_ROWS])[list(selection.cases.values)]
        _, encoder = learned(current)
        return raw, *summaries.encoded_rows(encoder, selection.cases[:_ROWS], _MOST_COLUMNS)

    return current.memo("first rows", current.terms_key, encode)


def matrix(current: Workspace) -> None:
    raw, encoded, width = first_rows(current)
    size = f"{len(current.selection.cases):,} × {width:,}"
    if raw.shape[1] + width <= _MOST_IN_VIEW:
        st.caption(f"The first rows as read, and encoded: {size}")
        _in_full_view(raw, encoded)
    else:
        left, right = st.columns([1, 4] if raw.shape[1] <= 2 else [2, 3])
        with left:
            st.caption("The first rows, as read")
            display.table(raw)
        shown = f", showing {encoded.shape[1]} columns" if encoded.shape[1] < width else ""
        right.caption(f"Encoded: {size}{shown}")
        right.dataframe(_ones_marked(encoded), hide_index=True)
    st.caption(
        "Training also adds any intercept and standardises the numbers. Weights are "
        "reported in your units."
    )
    if current.settings.smooth:
        st.caption(
            "A curve is a weighted sum of a line, a line in the ranks, and ramps that each rise by "
            "1 between two values. They all average zero."
        )


def _in_full_view(raw: pd.DataFrame, encoded: pd.DataFrame) -> None:
    """A plain table wraps its headings, where a grid would scroll. Its text is Markdown."""
    typed = raw.map(lambda cell: "" if pd.isna(cell) else code(as_text(cell))).astype(object)
    both = pd.concat([typed.reset_index(drop=True), encoded], axis=1)
    with st.container(key="matrix"):
        st.table(_ones_marked(both, code), hide_index=True)


def vectors(current: Workspace) -> None:
    vocabulary = learned(current)[0]
    categories = {
        name: factor
        for name, factor in vocabulary.categories.items()
        if name not in vocabulary.options
    }
    if not categories:
        st.info("No category is in use, so there is nothing to one-hot encode.")
        return
    name = controls.pick(
        "Category", "encoded_category", categories, "Whose levels to show.", width=320
    )
    factor = categories[name]
    st.dataframe(_ones_marked(summaries.one_hot_vectors(factor, _MOST_LEVELS)), width="content")
    if len(factor.levels) > _MOST_LEVELS:
        st.caption(f"The first {_MOST_LEVELS} of {len(factor.levels):,} levels.")


def heat_maps(current: Workspace) -> None:
    crosses = list(current.selection.settings.crosses)
    if not crosses:
        st.info(
            "Add a cross above, or press Suggest, to see the target's rate in each of its cells."
        )
    if len(crosses) > _MOST_HEAT_MAPS:
        hint = "Which cross to draw."
        crosses = [controls.pick("Cross", "heat_map", crosses, hint, format_func=" × ".join)]
    for index, cross in enumerate(crosses):
        st.markdown(" × ".join(code(current.titled(name)) for name in cross))
        picture(current, cross, f"cross:{index}")


def picture(current: Workspace, names: tuple[str, ...], key: str) -> None:
    table = current.memo(
        key, (current.terms_key, names), lambda: summaries.cross_table(learned(current)[0], names)
    )
    is_wide = len(table.levels) > 1 and min(map(len, table.levels)) > MOST_ACROSS_A_PHONE
    with st.container(key=f"wide {key}" if is_wide else None):
        display.chart(observed_rates(table, current.selection.cases.target), key)
    if table.is_cut:
        st.caption("Only the most frequent levels are drawn.")


def _ones_marked(frame: pd.DataFrame, heading: Callable[[str], str] = str) -> Any:
    names, _ = unique_names(list(frame.columns))
    frame = frame.set_axis(list(map(heading, names)), axis=1)
    numbers = frame.select_dtypes("number")
    flags = [
        name for name, values in numbers.items() if name != "rows" and values.isin([0, 1]).all()
    ]
    marked = "background-color: rgba(139, 95, 211, 0.25)"
    styled = frame.style.format("{:.10g}", subset=numbers.columns)
    return styled.map(lambda x: marked if x else "color: #8A8F98", subset=flags)
