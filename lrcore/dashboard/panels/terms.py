"""Choosing the model's terms: columns, crosses and bins."""

from itertools import combinations

import streamlit as st

from lrcore import limits
from lrcore.dashboard import controls
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.features.cases import features_of
from lrcore.fitting.footprint import footprint
from lrcore.phrases import count

_MOST_PAIRS = 1_000


def choose(current: Workspace) -> None:
    settings, table = current.settings, current.table
    names = [name for name in table.columns if name not in (*settings.targets, settings.counts)]
    features = list(features_of(table, settings))
    used = list(dict.fromkeys([*features, *sum(settings.crosses, ())]))
    controls.bound(
        st.multiselect,
        "Columns",
        features,
        lambda kept: current.use(kept, dropping=set(features) - set(kept)),
        options=names,
        placeholder="No main effects",
        help="The main effects. Removing a column removes its crosses too.",
    )
    crossed, added, bent = st.columns([3, 2, 2])
    with crossed:
        _crosses(current)
    with added:
        _add_cross(current, names)
    with bent:
        kinds = {name: settings.kinds.get(name, table[name].guess.feature_kind) for name in used}
        numbers = [
            name for name in used if kinds[name] in ("number", "days") or name in settings.binned
        ]
        hint = "Adds steps on top of a number's straight line, and uses its ranges in crosses."
        controls.setting(
            st.multiselect,
            "Numbers that may bend",
            "binned",
            options=numbers,
            placeholder="None",
            help=hint,
        )


def _crosses(current: Workspace) -> None:
    crosses = current.settings.crosses
    controls.bound(
        st.multiselect,
        "Crosses",
        list(crosses),
        lambda kept: current.change(crosses=kept),
        options=list(crosses),
        format_func=" × ".join,
        placeholder="None yet",
        select_all=False,
        help="A cross lets one column's effect depend on another.",
    )


def _add_cross(current: Workspace, names: list[str]) -> None:
    crosses = current.settings.crosses

    def add(pair: list[str]) -> None:
        current.view["pair"] = pair if len(pair) < 2 else []
        if len(pair) == 2 and set(pair) not in map(set, crosses):
            current.change(crosses=[*crosses, pair])

    pair = [name for name in current.view.get("pair", []) if name in names]
    controls.bound(
        st.multiselect,
        "Add a cross",
        pair,
        add,
        options=names,
        select_all=False,
        placeholder="Pick two columns",
        help="The cross is added as soon as you pick the second.",
    )


def all_pairs(current: Workspace) -> None:
    """Says what it would cost before anything is built."""
    try:
        selection = current.selection
    except InputError:
        return
    names, given = list(selection.cases.values), selection.settings.crosses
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
        "More options", icon=":material/tune:", help="Crosses only, pooling, blanks and row counts."
    ):
        controls.bound(
            st.toggle,
            "Crosses only",
            settings.features == (),
            lambda only: current.change(features=() if only else None),
            disabled=not settings.crosses and settings.features != (),
            help="No main effects: only the crosses get weights.",
        )
        controls.setting(
            st.toggle,
            "Intercept",
            "intercept",
            help="A constant that is added to every row's score.",
        )
        hint = "Levels and cells with fewer rows than this share one weight."
        controls.setting(
            st.number_input, "Pool levels rarer than", "min_count", min_value=1, step=1, help=hint
        )
        controls.setting(
            controls.one_of,
            "Rows with blanks",
            "missing",
            options=["keep", "drop"],
            format_func=str.capitalize,
            help="Keep: a blank category is a level, and a blank number takes the mean and an "
            "indicator.",
        )
        numbers = [
            n
            for n, c in current.table.columns.items()
            if c.guess.kind == "number" or n == settings.counts
        ]
        controls.setting(
            st.selectbox,
            "Row counts",
            "counts",
            options=[name for name in numbers if name not in settings.targets],
            index=None,
            placeholder="One case a row",
            help="A column that says how many cases each row stands for.",
        )
