"""The Suggest button, and what it found."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from lrcore.analysis.suggestion import Suggestion, Suggestions, search
from lrcore.dashboard import controls, results
from lrcore.dashboard.panels import encoding
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Workspace
from lrcore.features.selection import Selection
from lrcore.fitting.footprint import footprint
from lrcore.fitting.profile import Z_95
from lrcore.settings import STUDY_ROLES
from lrcore.solvers.solve import Monitor


def _key(current: Workspace) -> str:
    """Suggestions stay while they are accepted, and go when the rows or the columns change."""
    return current.settings.model_dump_json(
        include={
            "target",
            "where",
            "cut",
            "missing_codes",
            "features",
            "kinds",
            "merge",
            *STUDY_ROLES,
            "missing",
            "min_count",
        }
    )


def _search(selection: Selection, monitor: Monitor) -> Suggestions:
    # A search takes a sample of a large table, and keeps a model for each of its parts.
    memory = 6 * footprint(selection.cases[:100_000], selection.settings).memory
    with results.queued("This search", memory, monitor):
        return search(selection, 0, monitor)


def button(current: Workspace) -> None:
    def start() -> None:
        current.start("suggest", _key(current), partial(_search, current.selection))

    hint = "Search for crosses and bends that lower the held-out loss."
    controls.action("Suggest", start, hint, type="primary", icon=":material/auto_awesome:")


def found(current: Workspace) -> None:
    if (job := current.job("suggest", _key(current))) is None:
        return
    suggested: Suggestions = results.finish(current, "suggest", job)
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
            accept = partial(_accept, current, waiting)
            controls.action("Accept all", accept, "Add them all to the model.", type="primary")
        for item in waiting:
            _offer(current, item, suggested.items.index(item))


def _offer(current: Workspace, item: Suggestion, index: int) -> None:
    name = " × ".join(map(code, item.columns))
    margin = Z_95 * item.std_error
    gain = f"gains {item.gain:.4f} ± {margin:.4f}"
    if item.gain < margin:
        gain += ", too little for these rows to confirm"
    with st.container(horizontal=True, vertical_alignment="center"):
        title = name if item.is_cross else f"Let {name} bend"
        st.markdown(f"{title} :gray[{gain}]", width="stretch")
        hint = "The target's rate in each cell."
        with st.popover("Picture", key=f"picture:{index}", on_change="rerun", help=hint) as shown:
            if shown.open:
                with st.container(width=560):
                    encoding.picture(current, item.columns, "suggestion")
        accept = partial(_accept, current, [item])
        controls.action("Accept", accept, "Add this one to the model.", key=f"accept:{index}")


def _is_in_use(current: Workspace, item: Suggestion) -> bool:
    if item.is_cross:
        return set(item.columns) in map(set, current.settings.crosses)
    return item.columns[0] in current.settings.smooth


def _accept(current: Workspace, items: Sequence[Suggestion]) -> None:
    settings = current.settings
    current.change(
        crosses=[*settings.crosses, *(item.columns for item in items if item.is_cross)],
        smooth=[*settings.smooth, *(item.columns[0] for item in items if not item.is_cross)],
        searched=True,
    )
