"""Pieces that several pages show."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from lrcore.dashboard import controls, faults, session
from lrcore.dashboard.text import sentence
from lrcore.findings import Finding, RemediableError, Remedy
from lrcore.fitting.fit import Fit
from lrcore.samples import SAMPLES

_MOST_FINDINGS = 30
_MOST_ALERTS = 3


class NothingToShowError(Exception):
    """Ends the drawing of a tab, an expander or a page, which has already said why."""


def chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def table(frame: pd.DataFrame, columns: Mapping[str, Any] | None = None) -> None:
    """Without its row numbers, and with blanks left blank."""
    st.dataframe(frame, hide_index=True, column_config=columns, placeholder="")


def numbers(form: str, **headings: str) -> dict[str, Any]:
    """How a table shows these columns of numbers."""
    column = st.column_config.NumberColumn
    return {name: column(heading, format=form) for name, heading in headings.items()}


def bullets(messages: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {sentence(message)}" for message in messages))


def lead(message: str) -> None:
    """The sentence that a page opens with."""
    st.markdown(sentence(message))


def error(message: str) -> None:
    st.error(sentence(message), icon=":material/error:")


def refusal(cause: Exception) -> None:
    error(faults.describe(cause))
    if isinstance(cause, RemediableError):
        remedies(cause.remedies, "refusal")


def tabs(key: str, views: Mapping[str, Callable[..., object]], *arguments: object) -> None:
    """Only the open tab is drawn, by calling its view with the arguments."""
    for tab, draw in zip(
        st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True
    ):
        if tab.open:
            with tab, suppress(NothingToShowError):
                draw(*arguments)


def expander(label: str, key: str, draw: Callable[[], object]) -> None:
    """It is drawn only while it is open."""
    with st.expander(label, key=key, on_change="rerun") as section:
        if section.open:
            with suppress(NothingToShowError):
                draw()


def remedies(offered: Sequence[Remedy], key: str) -> None:
    if offered:
        with st.container(horizontal=True):
            for index, remedy in enumerate(offered):
                apply = partial(session.workspace().change, **remedy.changes)
                hint = "Changes the settings for you."
                controls.action(sentence(remedy.label), apply, hint, key=f"{key}:{index}")


def alert(finding: Finding, key: str) -> None:
    show, icon = {
        "problem": (st.error, "error"),
        "warning": (st.warning, "warning"),
        "note": (st.success, "check_circle"),
    }[finding.severity]
    sample = (current := session.visit().workspace) and current.upload.sample
    if finding.kind == "separation" and sample and SAMPLES[sample].is_separable:
        show, icon = st.info, "info"  # it is what the sample is there to show
    show(sentence(finding.message), icon=f":material/{icon}:")
    remedies(finding.remedies, key)


def ending(fit: Fit) -> Finding:
    """It counts as a finding of separation where that is why there is no optimum."""
    is_separation = fit.trained.is_separated and fit.stop != "diverged"
    return replace(fit.ending, kind="separation") if is_separation else fit.ending


def cautions(fit: Fit, *kinds: str) -> None:
    """What anyone who uses this fit must know first, and any findings of these kinds."""
    urgent = [] if fit.ending.kind == "converged" else [ending(fit)]
    urgent += [each for each in fit.model_findings if each.kind in ("leakage", *kinds)]
    with st.container():
        for index, finding in enumerate(urgent):
            alert(finding, f"caution:{index}")


def findings(found: Sequence[Finding], title: str) -> None:
    """The serious ones in the open, and the rest behind `title`."""
    serious = [finding for finding in found if finding.severity != "note"][:_MOST_ALERTS]
    rest = [finding for finding in found if finding not in serious]
    with st.container():
        for index, finding in enumerate(serious):
            alert(finding, f"{title}:alert:{index}")
        if rest:
            with st.expander(f"{title} ({len(rest)})", icon=":material/info:"):
                for index, finding in enumerate(rest[:_MOST_FINDINGS]):
                    st.markdown(sentence(finding.message))
                    remedies(finding.remedies, f"{title}:note:{index}")
                if len(rest) > _MOST_FINDINGS:
                    st.caption(f"And {len(rest) - _MOST_FINDINGS:,} more of the same kinds.")
