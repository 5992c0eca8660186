"""Keeping some rows, merging levels and marking values as missing, and undoing each of those."""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from functools import partial

import numpy as np
import streamlit as st

from lrcore.conditions import Bound
from lrcore.dashboard import controls
from lrcore.dashboard.text import sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.features.preparation import destinations, is_list, rows_by_value
from lrcore.features.steps import steps, unmerged
from lrcore.phrases import count
from lrcore.spelling import number_label, tidy
from lrcore.tables.column import Column
from lrcore.tables.levels import BLANK, Levels, shown

_WAYS = {"where": "Keep some rows", "merge": "Merge levels", "missing_codes": "Mark as missing"}
_MOST_OFFERED = 1_000
_NUMBERS_OFFERED = 5  # of the lowest, the highest and the most frequent


def show(current: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "The file stays as it is. Merges and codes for missing are saved with the model."
        box = partial(controls.one_of, options=list(_WAYS), format_func=_WAYS.get)
        way = controls.view(box, "What to do", "preparation", hint)
        names = list(current.table.columns)
        if way == "merge":
            names = current.settled.with_levels
        box = partial(
            st.selectbox, options=names, format_func=current.titled, index=None, width=280
        )
        name = controls.view(box, "In the column", "prepared_column", "The column to work on.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if name is not None:
            {"where": _keep, "merge": _merge, "missing_codes": _mark}[way](current, name)
    _steps(current)


def _steps(current: Workspace) -> None:
    found = current.memo(
        "steps", current.terms_key, lambda: list(steps(current.table, current.settings))
    )
    for index, step in enumerate(found):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(sentence(step.message), width="stretch")
            undo = partial(current.change, **step.remedies[0].changes)
            hint = "Take this step back, and keep the others."
            controls.action("Undo", undo, hint, key=f"undo:{index}", icon=":material/undo:")


def _keep(current: Workspace, name: str) -> None:
    column = current.table[name]
    condition = current.settings.where.get(name)

    def keep(new: object) -> None:
        current.change(where={name: new})

    by_level = (
        column.guess.kind != "date" and current.settled.kind(name) != "number"
        if condition is None
        else isinstance(condition, list)
    )
    if by_level:
        chosen = condition if isinstance(condition, list) else []
        box = _levels_box(_rows(current, name, column.levels), chosen, placeholder="All rows")
        hint = "Rows with any other value are left out."
        controls.bound(
            box, "Keep rows with", chosen, lambda new: keep(new or None), hint, key=f"keep:{name}"
        )
        return

    bounds = condition if isinstance(condition, tuple) else (None, None)
    is_date = column.guess.kind == "date"
    if is_date:
        # This refuses dates that could be read two ways.
        _ = column.days(current.table.reading.day_first)

    def set_bound(side: int, new: Bound | date) -> None:
        pair = (new, bounds[1]) if side == 0 else (bounds[0], new)
        keep(None if pair == (None, None) else pair)

    for side, label in enumerate(("From", "Up to")):
        bound = bounds[side]
        if is_date:
            box = partial(
                st.date_input, min_value=date(1000, 1, 1), max_value=date.max, format="YYYY-MM-DD"
            )
        else:
            box = partial(st.number_input, format="%.15g", step=1.0, placeholder="No bound")
        value = date.fromisoformat(bound) if isinstance(bound, str) else bound
        hint = "Rows with this very value are kept, and rows with a blank are left out."
        box = partial(box, value=None, width=200)
        controls.bound(box, label, value, partial(set_bound, side), hint, key=f"{label}:{name}")


def _merge(current: Workspace, name: str) -> None:
    earlier = current.project.choices.options.merge.get(name, {})
    ends = destinations(earlier)
    sizes: Counter[str] = Counter()
    for level, rows in _rows(
        current, name, unmerged(current.table, name, current.settings)
    ).items():
        sizes[ends.get(level, level)] += rows
    key = f"merge:{name}:{current.serial}:{earlier}"  # empty after a merge
    hint = "Two or more become one. One alone gets a new name."
    chosen = _levels_box(sizes, [], placeholder="Pick two or more")(
        "Levels to merge", help=hint, key=key
    )
    usual = shown(chosen[0]) if chosen else ""
    hint = "By default, the name of the first."
    st.text_input("Call them", placeholder=usual, help=hint, key=f"{key}:name", width=200)

    def merge() -> None:
        new = tidy(st.session_state[f"{key}:name"]) or chosen[0]
        if chosen == [new]:
            raise InputError("Pick a second level to merge with that one, or give it a new name.")
        current.change(merge={name: {old: new for old in chosen if old != new}})

    controls.action("Merge", merge, "Read these levels as one.", disabled=not chosen)


def _mark(current: Workspace, name: str) -> None:
    column = current.table[name]
    suspects = current.memo("suspects", name, partial(_suspects, column.original))
    chosen = list(column.blanks)
    box = partial(
        st.multiselect,
        options=list(dict.fromkeys([*chosen, *suspects])),
        format_func=lambda value: _with_rows(value, suspects.get(value)),
        accept_new_options=True,
        select_all=False,
        placeholder="Pick or type a value",
    )
    hint = "These are read as blank, here and in any file that the model scores."

    def mark(codes: list[str]) -> None:
        current.change(missing_codes={name: codes})

    controls.bound(box, "Values that mean missing", chosen, mark, hint, key=f"codes:{name}")


def _suspects(column: Column) -> dict[str, int]:
    """The values that could be codes, with their rows."""
    if column.guess.kind != "number":
        levels = _commonest(rows_by_value(column.levels, as_lists=False))
        return {label: size for label, size in levels.items() if label != BLANK}
    values, rows = np.unique(column.numbers[~np.isnan(column.numbers)], return_counts=True)
    order = np.arange(len(values))
    offered = {
        *order[:_NUMBERS_OFFERED],
        *order[-_NUMBERS_OFFERED:],
        *np.argsort(rows, kind="stable")[-_NUMBERS_OFFERED:],
    }
    return {number_label(values[index]): rows[index] for index in sorted(offered)}


def _rows(current: Workspace, name: str, levels: Levels) -> dict[str, int]:
    as_lists = is_list(current.table, name, current.settings)
    return current.memo(
        "rows by value",
        (name, current.view.preparation, current.terms_key),
        lambda: rows_by_value(levels, as_lists),
    )


def _levels_box(rows: Mapping[str, int], chosen: list[str], placeholder: str) -> controls.Widget:
    sizes = _commonest(rows)
    return partial(
        st.multiselect,
        options=list(dict.fromkeys([*sizes, *chosen])),
        format_func=lambda label: _with_rows(shown(label), sizes.get(label)),
        accept_new_options=len(sizes) == _MOST_OFFERED,
        placeholder=placeholder,
    )


def _commonest(rows: Mapping[str, int]) -> dict[str, int]:
    """In the levels' own order."""
    kept = dict(Counter(rows).most_common(_MOST_OFFERED))
    return {label: size for label, size in rows.items() if label in kept}


def _with_rows(label: str, rows: float | None) -> str:
    return label if rows is None else f"{label} ({count(rows, 'row')})"
