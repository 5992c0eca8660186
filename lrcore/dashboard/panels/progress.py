"""How training went: how it ended, and every iteration."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from lrcore.dashboard import controls, display, results
from lrcore.dashboard.panels import weights
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.export.spreadsheet import frame_csv
from lrcore.phrases import listing, quote

_MOST_HELD_NAMED = 6


def ending(current: Workspace, trained: Result) -> None:
    fit = trained.fit
    loss, accuracy, _ = fit.trained.solution.history[-1]
    figures = (
        f" Loss {loss:.5g}, accuracy {accuracy:.1%} on its own rows, {fit.trained.penalty.title}."
    )
    finding = display.ending(fit)
    # Continue gets to where that remedy would, without starting again.
    remedies = [each for each in finding.remedies if set(each.changes) != {"iterations"}]
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="stretch", key="ending"):
            display.alert(replace(finding, message=finding.message + figures, remedies=()), "")
        weights.downloads(current, trained)
    with st.container(horizontal=True):
        results.offer_to_continue(current, trained, past_the_limit=True)
        display.remedies(remedies, "ending")


def held_values(trained: Result, varied: list[str], notes: Sequence[str] = ()) -> None:
    """A chart's caption: any notes, and the columns that it doesn't vary."""
    probe, every = trained.probe, None
    held = [
        quote(f"{probe.title(name)} = {probe.written(name, probe.typical[name])}")
        for name in trained.importance.index
        if name not in varied
    ]
    if held:
        named = listing(held, _MOST_HELD_NAMED)
        notes = [*notes, f"Held at their median or most frequent value: {named}."]
        every = sentence(listing(held, 100)) if len(held) > _MOST_HELD_NAMED else None
    if notes:
        st.caption(sentence(" ".join(notes)), help=every)


def history(current: Workspace, trained: Result) -> None:
    frame = trained.fit.history
    display.table(frame, display.numbers("%.12g", loss="loss"))
    name = results.file_name(current, "history.csv")
    version = (trained.version, frame["seconds"].iloc[-1])
    hint = "Every iteration, at full precision."
    controls.download("History (CSV)", partial(frame_csv, frame), name, version, hint)
