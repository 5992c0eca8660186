"""Waiting for long work: for its turn, and then with its progress and Stop on the page."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar, cast

import streamlit as st

from lrcore.charts import theme
from lrcore.charts.training import thinned
from lrcore.dashboard import controls, display, ledger
from lrcore.dashboard.jobs import Job
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.solvers.solve import Monitor

T = TypeVar("T")

_PATIENCE = 0.5  # seconds before a progress bar is worth showing
_REFRESH = 0.25
_ALONG = {"type": "quantitative", "scale": {"zero": False}}
# In Vega-Lite, as a Plotly chart would blink: Streamlit remounts it for new data.
_LOSS_CURVE = {
    "mark": {"type": "line", "color": theme.ACCENT, "strokeWidth": 2.5},
    "encoding": {
        "x": _ALONG | {"field": "iteration", "title": "Iteration", "axis": {"tickMinStep": 1}},
        "y": _ALONG | {"field": "loss", "title": "Loss per row"},
    },
}


@contextmanager
def queued(what: str, memory: int, monitor: Monitor) -> Iterator[None]:
    """Wait until the work fits beside other visitors', or refuse it if it never could."""
    monitor.stage = "Waiting for other fits to finish"
    with ledger.shared.reserve(what, memory):
        monitor.stage = "Preparing"
        yield


def computed(
    current: Workspace, name: str, key: Hashable, work: Callable[[Monitor], T], size: int = 0
) -> T:
    """The result of `work`, which is done once for this key, with progress and Stop.

    Part of a result is never returned: after Stop, the rest of the page or its tab is not drawn.
    """

    def whole(monitor: Monitor) -> T:
        value = work(monitor)
        monitor.check()
        return value

    job = current.job(name, key) or current.start(name, key, whole, size)
    with st.container():
        try:
            if not job.is_abandoned:
                return cast(T, finish(current, name, job, keeps_progress=False))
        except InputError:
            if not job.is_abandoned:
                raise
        st.info("You stopped this before it ended.", icon=":material/stop:")
        again, hint = partial(current.forget, name), "Run it from the beginning."
        controls.action("Start again", again, hint, key=f"again:{name}", icon=":material/replay:")
    raise display.NothingToShowError


def finish(
    current: Workspace, name: str, job: Job[Any], limit: int = 0, *, keeps_progress: bool = True
) -> Any:
    """Show progress until the job ends. With an iteration `limit`, also the live loss curve."""
    monitor = job.monitor
    if not job.done.wait(_PATIENCE):
        panel = st.empty()
        with panel.container():
            bar = st.progress(0.0, monitor.stage)
            st.button(
                "Stop",
                key=f"stop:{job.serial}",  # one run of a page may wait for several jobs
                on_click=controls.callback("Stop", monitor.interrupt.set),
                help="Stop now, and keep the progress." if keeps_progress else "Stop now.",
                icon=":material/stop:",
            )
            curve = st.container(height=380, border=False).empty() if limit else None
        while not job.done.wait(_REFRESH):
            if curve and (solution := monitor.solution) and (history := solution.history[:]):
                steps = len(history) - 1
                bar.progress(share_done(steps, limit), f"{monitor.stage}: iteration {steps:,}")
                curve.vega_lite_chart(thinned(history), _LOSS_CURVE, height=360)
            else:
                bar.progress(min(1.0, monitor.fraction), monitor.stage)
        panel.empty()
    if job.failed and not job.is_abandoned:
        current.forget(name)  # so that a refusal for lack of memory can be tried again
    return job.result()


def share_done(steps: int, limit: int) -> float:
    """Newton ends long before its short limit, so its bar creeps towards the end instead."""
    return steps / (min(limit, steps + 10) if limit <= 100 else limit)
