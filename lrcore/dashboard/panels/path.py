"""The lasso's path, and a slider that picks a model from it."""

from contextlib import suppress

import pandas as pd
import streamlit as st

from lrcore.charts.path import path_chart
from lrcore.dashboard import controls, display, results
from lrcore.dashboard.results import Result
from lrcore.dashboard.workspace import Workspace
from lrcore.phrases import count
from lrcore.settings import SOLVER_OPTIONS

# The path is the same whichever point of it is chosen, and however that is solved.
_IMMATERIAL = {*SOLVER_OPTIONS, "strength", "max_weights", "reference"}


def choose(current: Workspace, trained: Result | None) -> None:
    """It stays while a large model waits to be trained at another point."""
    if current.settings.penalty != "lasso":
        return
    key = current.settings.model_dump_json(exclude=_IMMATERIAL)
    if trained and trained.fit.stop != "stopped":
        with suppress(display.NothingToShowError):
            path = results.derived(
                current, "path", key, trained.fit.follow_path, "The lasso's path"
            )
            _show(current, path, trained.fit.trained.nonzero)
    elif (job := current.job("path", key)) and job.done.is_set() and not job.failed:
        _show(current, job.result(), None)


def _show(current: Workspace, path: pd.DataFrame, nonzero: int | None) -> None:
    best, most = int(path["nonzero"][path["loss"].idxmin()]), current.settings.max_weights
    with st.container(border=True):
        said = f"The model that predicts held-out rows best has {count(best, 'weight')}."
        st.markdown(said if nonzero in (None, best) else f"{said} This one has {nonzero:,}.")
        display.chart(path_chart(path, nonzero), "path")
        fewer = sizes_below(best)
        if most is not None:
            fewer.add(most)
        if fewer:
            controls.bound(
                st.select_slider,
                "The best model with at most this many weights",
                "any" if most is None else most,
                lambda new: current.change(
                    max_weights=None if new == "any" else new, strength=None
                ),
                "The lasso sets the other weights to zero. Intercepts don't count.",
                options=[*sorted(fewer), "any"],
                key="max_weights",
            )


def sizes_below(best: int) -> set[int]:
    """Every small size, and then round ones."""
    steps = (4, 5, 6, 8, 10, 15, 20, 25, 30)
    rounds = (step * 10**power for power in range(len(str(best))) for step in steps)
    return {size for size in (*range(1, 30), *rounds) if size < best}
