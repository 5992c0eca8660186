"""Charts that move together in the browser, with no call to the server for a frame."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from lrcore.charts.film import Tracks, packed
from lrcore.dashboard import controls, display
from lrcore.dashboard.workspace import Workspace

_PARTS = {
    part: Path(__file__).with_suffix(f".{part}").read_text(encoding="utf-8")
    for part in ("html", "js")
}


class Player:
    """Draw the charts through it, then its bar. `version` changes whenever a chart would."""

    def __init__(self, current: Workspace, version: object) -> None:
        self._current = current
        self._version = hashlib.sha256(repr(version).encode()).hexdigest()[:12]
        self._films: dict[str, Callable[[], list[dict[str, Any]]]] = {}

    def chart(self, key: str, figure: go.Figure, tracks: Callable[[], Tracks]) -> None:
        """The tracks wait until every chart is on its way to the browser."""
        figure.layout.meta = self._version
        display.chart(figure, key)
        self._films[key] = lambda: packed(figure, tracks())

    def bar(self, iterations: Sequence[int], captions: Sequence[str]) -> None:
        current, key = self._current, f"player#{self._current.serial}"
        films = current.memo(
            "fit:films", self._version, lambda: {key: pack() for key, pack in self._films.items()}
        )
        film = {"version": self._version, "starts": bool(current.view.lesson), "charts": films}
        open_step = controls.callback(key, lambda: current.show(replay=st.session_state[key].step))
        st.components.v2.component("player", html=_PARTS["html"], js=_PARTS["js"])(
            key=key,
            data=film | {"iterations": list(iterations), "captions": list(captions)},
            on_step_change=open_step,
        )
