"""An editable table that shows the workspace's values, stays put, and loses no quick edit.

The browser lays its edits over the frame that it was sent, and forgets one that equals the frame.
So an edited cell is always sent as it first was, or a late reply would undo a second edit.
"""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from lrcore.dashboard import controls, session

Cells = dict[tuple[int, str], Any]  # by row and heading


def editor(
    name: str, build: Callable[[], pd.DataFrame], apply: Callable[[Cells], None], **options: Any
) -> None:
    """`build` gives the frame as things stand, and `apply` is given the cells that changed."""
    frame = build()
    turn = st.session_state.setdefault(f"{name} turn", 0)
    key = f"{name}#{session.workspace().serial}#{turn}"
    edits = _edits(key)
    if any(frame.at[cell] != value for cell, value in edits.items()):
        # Something else overruled an edit, and only a new editor forgets it.
        st.session_state[f"{name} turn"] += 1
        editor(name, build, apply, **options)
        return
    earlier = st.session_state.get(f"{name} originals", {})
    originals = {cell: value for cell, value in earlier.items() if cell in edits}
    st.session_state[f"{name} originals"] = originals

    def on_change() -> None:
        now = build()
        edits = _edits(key)
        wanted = originals | edits  # an edit that has gone was set back
        originals.update({cell: now.at[cell] for cell in edits if cell not in originals})
        apply({cell: value for cell, value in wanted.items() if now.at[cell] != value})

    for cell, value in originals.items():
        frame.at[cell] = value
    st.data_editor(frame, key=key, on_change=controls.callback(name, on_change), **options)
    controls.show_fault(name)


def _edits(key: str) -> Cells:
    rows = st.session_state.get(key, {}).get("edited_rows", {})
    return {(int(row), heading): value for row in rows for heading, value in rows[row].items()}
