"""The Suggest button, and what it found."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from lrcore.analysis.suggestion import Suggestion, Suggestions, search
from lrcore.dashboard import controls, results
from lrcore.dashboard.panels import encoding
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Workspace
from lrcore.fitting.inference import Z_95


def _key(current: Workspace) -> str:
    """Suggestions stay while they are accepted, and go when the rows or the columns change."""
    return current.settings.model_dump_json(
        include={"target", "features", "kinds", "merge", "counts", "missing", "min_count"}
    )


def button(current: Workspace) -> None:
    controls.action(
        "Suggest",
        lambda: current.start("suggest", _key(current), partial(search, current.selection, 0)),
        type="primary",
        icon=":material/auto_awesome:",
        help="Search for crosses and bends that lower the held-out loss.",
    )


def found(current: Workspace) -> None:
    if (job := current.job("suggest", _key(current))) is None:
        return
    suggested: Suggestions = results.finish(current, "suggest", job, stoppable=True)
    waiting = [item for item in suggested.items if not _is_in_use(current, item)]
    if not suggested.items:
        st.info("No cross or bend lowered the held-out loss, so the model is best left as it is.")
        return
    change = f"from {suggested.loss_before:.4f} to {suggested.loss_after:.4f}"
    if not waiting:
        st.success(
            "All suggestions are in use. On rows that the search never saw, they took "
            f"the log-loss {change}."
        )
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                "On rows that the search never saw, these suggestions take the log-loss "
                f"**{change}**.",
                width="stretch",
            )
            controls.action(
                "Accept all",
                partial(_accept, current, waiting),
                type="primary",
                help="Add them all to the model.",
            )
        for item in waiting:
            place = suggested.items.index(item)
            name = (
                " × ".join(map(code, item.columns))
                if item.is_cross
                else f"Let {code(item.columns[0])} bend"
            )
            with st.container(horizontal=True, vertical_alignment="center"):
                margin = Z_95 * item.std_error
                doubt = ", too little for these rows to confirm" * (item.gain < margin)
                st.markdown(
                    f"{name} :gray[gains {item.gain:.4f} ± {margin:.4f}{doubt}]", width="stretch"
                )
                with st.popover(
                    "Picture",
                    key=f"picture:{place}",
                    on_change="rerun",
                    help="The target's rate in each cell.",
                ) as shown:
                    if shown.open:
                        with st.container(width=560):
                            encoding.picture(current, item.columns, "suggestion")
                controls.action(
                    "Accept",
                    partial(_accept, current, [item]),
                    key=f"accept:{place}",
                    help="Add this one to the model.",
                )


def _is_in_use(current: Workspace, item: Suggestion) -> bool:
    settings = current.settings
    return (
        set(item.columns) in map(set, settings.crosses)
        if item.is_cross
        else item.columns[0] in settings.binned
    )


def _accept(current: Workspace, items: Sequence[Suggestion]) -> None:
    settings = current.settings
    current.change(
        crosses=[*settings.crosses, *(item.columns for item in items if item.is_cross)],
        binned=[*settings.binned, *(item.columns[0] for item in items if not item.is_cross)],
        searched=True,
    )
