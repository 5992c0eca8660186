"""Choosing the model's terms: columns and crosses."""

from functools import partial
from itertools import combinations

import streamlit as st

from lrcore import limits
from lrcore.dashboard import controls
from lrcore.dashboard.choices import Columns
from lrcore.dashboard.panels import shapes
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.features.shapes import check_cross
from lrcore.fitting.footprint import footprint
from lrcore.phrases import count

_MOST_PAIRS = 1_000


def choose(current: Workspace) -> None:
    settings = current.settings
    table = current.table
    titled = current.titled
    names = [
        name for name in table.columns if name not in (*settings.targets, *settings.study_columns)
    ]
    features = [] if _is_crosses_only(current) else list(current.settled.main_effects)

    def set_columns(kept: list[str]) -> None:
        choices = current.project.choices.using(
            {name: name in kept for name in set(kept) ^ set(features)}
        )
        current.choose(choices.changed(only_in_crosses=choices.only_in_crosses - set(kept)))

    hint = "The main effects. A column's crosses go and come back with it."
    box = partial(
        st.multiselect, options=names, format_func=current.titled, placeholder="No main effects"
    )
    controls.bound(box, "Columns", features, set_columns, hint, disabled=_is_crosses_only(current))
    crossed, added, bent = st.columns([3, 2, 2])
    with crossed:
        hint = "A cross lets one column's effect depend on another."
        box = partial(
            st.multiselect,
            options=settings.crosses,
            format_func=lambda cross: " × ".join(map(titled, cross)),
        )
        controls.setting(box, "Crosses", "crosses", hint, placeholder="None yet", select_all=False)
    with added:
        _add_cross(current, names)
    with bent:
        shapes.bending(current)


def _is_crosses_only(current: Workspace) -> bool:
    return current.project.choices.crosses_only and bool(current.settings.crosses)


def _add_cross(current: Workspace, names: list[str]) -> None:
    crosses, titled = current.settings.crosses, current.titled

    def columns_of(pick: str | Columns) -> Columns:
        return (pick,) if isinstance(pick, str) else pick

    def add(picks: list[str | Columns]) -> None:
        cross = tuple(dict.fromkeys(name for pick in picks for name in columns_of(pick)))
        current.show(next_cross=cross if len(picks) < 2 else ())
        if len(picks) == 2 and set(cross) not in map(set, crosses):
            check_cross(cross)
            current.change(crosses=[*crosses, cross])

    options: list[str | Columns] = [*names, *crosses]
    box = partial(
        st.multiselect,
        options=options,
        format_func=lambda pick: " × ".join(map(titled, columns_of(pick))),
        select_all=False,
        placeholder="Pick two columns, or a cross and one" if crosses else "Pick two columns",
    )
    picks = [pick for pick in options if columns_of(pick) == current.view.next_cross]
    hint = "It is added as soon as you pick the second. For three columns, pick a cross and one."
    controls.bound(box, "Add a cross", picks, add, hint)


def all_pairs(current: Workspace) -> None:
    """Says what it would cost before anything is built."""
    try:
        selection = current.selection
    except InputError:
        return
    names = list(selection.cases.values)
    given = selection.settings.crosses
    if (total := len(names) * (len(names) - 1) // 2) > _MOST_PAIRS:
        st.caption(f"All pairs would be {total:,} crosses; choose fewer columns for that.")
        return
    taken = set(map(frozenset, given))
    crosses = (*given, *(pair for pair in combinations(names, 2) if frozenset(pair) not in taken))
    size = footprint(selection.cases, selection.settings.model_copy(update={"crosses": crosses}))
    controls.action(
        "All pairs",
        lambda: current.change(crosses=crosses),
        icon=":material/apps:",
        disabled=crosses == given or size.memory > limits.budget(),
        help="Cross every column with every other.",
    )
    memory = f"{max(1, size.memory / limits.MB):,.0f} MB"
    st.caption(
        f"All pairs: {count(total, 'cross', 'crosses')}, up to "
        f"{count(size.weights, 'weight')}, about {memory}.",
        width="content",
    )


def more_options(current: Workspace) -> None:
    settings = current.settings
    with st.popover(
        "More options",
        icon=":material/tune:",
        help="Crosses only, the intercept, pooling and blanks.",
    ):
        controls.bound(
            st.toggle,
            "Crosses only",
            _is_crosses_only(current),
            lambda only: current.choose(current.project.choices.changed(crosses_only=only)),
            disabled=not settings.crosses,
            help="No main effects: only the crosses get weights.",
        )
        hint = "A constant that is added to every row's score."
        controls.setting(st.toggle, "Intercept", "intercept", hint)
        hint = "Levels and cells with fewer rows than this share one weight."
        controls.setting(st.number_input, "Pool levels rarer than", "min_count", hint, min_value=1)
        hint = (
            "Keep: a blank category is a level, and a blank number takes the mean and an indicator."
        )
        box = partial(controls.one_of, options=["keep", "drop"], format_func=str.capitalize)
        controls.setting(box, "Rows with blanks", "missing", hint)
