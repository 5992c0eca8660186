"""The Suggest button, and what it found."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import streamlit as st

from lrcore.analysis.search import MOST_ROWS, Suggestion
from lrcore.analysis.suggestion import COPIES, Losses, accepted, suggestions
from lrcore.dashboard import controls, waiting
from lrcore.dashboard.panels import encoding
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.features.selection import Selection
from lrcore.fitting.footprint import footprint
from lrcore.fitting.profile import Z_95
from lrcore.phrases import count
from lrcore.settings import Settings
from lrcore.solvers.solve import Monitor

_MOST_IN_SIGHT = 5


@dataclass(frozen=True)
class _Outcome:
    given: Settings
    items: tuple[Suggestion, ...]
    losses: Losses | None  # None where they were not measured
    was_stopped: bool

    def applies_to(self, settings: Settings) -> bool:
        """While suggestions are accepted or taken back, but no other term comes or goes."""
        changed = _terms(settings) ^ _terms(self.given)
        penalties = self.given.penalty, accepted(self.given, self.items).penalty
        found = {frozenset(item.columns) for item in self.items}
        return changed <= found and settings.penalty in penalties


def _terms(settings: Settings) -> set[frozenset[str]]:
    return set(map(frozenset, settings.searchable))


def _key(current: Workspace) -> str:
    """All that the search and its figures depend on, but for what its suggestions may change."""
    free = {"crosses", "smooth", "penalty", "searched", "reference", "intervals"}
    return current.settings.model_dump_json(exclude=free)


def _search(selection: Selection, monitor: Monitor) -> _Outcome:
    given, losses = selection.settings, None
    memory = COPIES * footprint(selection.cases[:MOST_ROWS], given).memory
    with waiting.queued("This search", memory, monitor):
        found = suggestions(selection, monitor)
    if found.items and not monitor.interrupt.is_set():
        # After Stop, or with no room to test them in, the suggestions are still of use.
        with suppress(InputError):
            memory = COPIES * footprint(selection.cases, found.settings).memory
            with waiting.queued("Testing the suggestions", memory, monitor):
                losses = found.measured(monitor)
    return _Outcome(given, found.items, losses, monitor.interrupt.is_set())


def button(current: Workspace) -> None:
    def start() -> None:
        current.start("suggest", _key(current), partial(_search, current.selection))

    hint = "Search for curves and crosses that lower the held-out loss."
    controls.action("Suggest", start, hint, type="primary", icon=":material/auto_awesome:")


def found(current: Workspace) -> None:
    if (job := current.job("suggest", _key(current))) is None:
        return
    outcome: _Outcome = waiting.finish(current, "suggest", job)
    if not outcome.applies_to(current.settings):
        return
    in_use = _terms(current.settings)
    if pending := [item for item in outcome.items if frozenset(item.columns) not in in_use]:
        _offer_all(current, outcome, pending)
    elif outcome.items:
        st.success(f"All suggestions are in use. {_worth(outcome)}")
    elif outcome.was_stopped:
        st.info("You stopped the search before it found anything.", icon=":material/stop:")
    else:
        st.info("No curve or cross stands out from chance, so the model is best left as it is.")


def _worth(outcome: _Outcome) -> str:
    if outcome.losses is None:
        reason = "You stopped the search early" if outcome.was_stopped else "They are untested"
        return f"{reason}: Evaluate will tell what they are worth."
    before, after, error = outcome.losses
    sentence = (
        "On rows that the search never saw, its suggestions take the log-loss "
        f"**from {before:.4f} to {after:.4f}**."
    )
    if after >= before:
        return f"{sentence} That is no better, so the model may be best left without them."
    if before - after < Z_95 * error:
        return f"{sentence} That is too little for these rows to confirm."
    return sentence


def _offer_all(current: Workspace, outcome: _Outcome, pending: list[Suggestion]) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(_worth(outcome), width="stretch")
            accept = partial(_accept, current, outcome, pending)
            controls.action("Accept all", accept, "Add them all to the model.", type="primary")
        for item in pending[:_MOST_IN_SIGHT]:
            _offer(current, outcome, item)
        if weaker := pending[_MOST_IN_SIGHT:]:
            with st.expander(count(len(weaker), "weaker suggestion")):
                for item in weaker:
                    _offer(current, outcome, item)
        if accepted(current.settings, pending).penalty != current.settings.penalty:
            st.caption("Accepting a curve also turns on ridge, which has no p-values.")


def _offer(current: Workspace, outcome: _Outcome, item: Suggestion) -> None:
    name, index = " × ".join(map(code, item.columns)), outcome.items.index(item)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Cross {name}" if item.is_cross else f"Let {name} bend", width="stretch")
        hint = "The target's rate in each cell."
        with st.popover("Picture", key=f"picture:{index}", on_change="rerun", help=hint) as shown:
            if shown.open:
                with st.container(width=560):
                    encoding.picture(current, item.columns, "suggestion")
        accept = partial(_accept, current, outcome, [item])
        controls.action("Accept", accept, "Add this one to the model.", key=f"accept:{index}")


def _accept(current: Workspace, outcome: _Outcome, items: Sequence[Suggestion]) -> None:
    settings = accepted(current.settings, items)
    searched = [item.columns for item in outcome.items]
    current.change(
        crosses=settings.crosses,
        smooth=settings.smooth,
        penalty=settings.penalty,
        searched=searched,
    )
