"""What a browser tab keeps for itself: the secret to its visit, and its project, but no rows."""

import secrets
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Literal

import streamlit as st
from pydantic import BaseModel, Json, ValidationError

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_KEY = "tab"
_ANSWER = "tab's answer"


class Kept(BaseModel):
    secret: str = ""
    projects: list[str] = []  # one that waits for its table, if any, and then the open one
    link: str = ""  # the latest that was followed
    page: str = ""


class Answer(BaseModel):
    kept: Json[Kept] | None = None
    lasts: bool = True  # through a reload
    arrival: Literal["linked", "returned", "framed", "reconnected"] = "linked"


def is_there() -> bool:
    """Not when a script runs the pages without a browser."""
    return st.context.url is not None


def ask(pages: Sequence[str]) -> None:
    """The answer starts another run of the page."""
    _send(pages, question=secrets.token_hex(4))


def answer() -> Answer | None:
    if (raw := st.session_state.pop(_ANSWER, None)) is None:
        return None
    try:
        return Answer.model_validate(raw)
    except ValidationError:
        return Answer()


def keep(pages: Sequence[str], kept: Kept) -> None:
    _send(pages, keep=kept.model_dump_json())


def _send(pages: Sequence[str], **data: str) -> None:
    def on_answer() -> None:
        st.session_state[_ANSWER] = st.session_state[_KEY]["answer"]

    with st.container(key="unseen"):
        st.components.v2.component("tab", js=_SCRIPT)(
            key=_KEY,
            data={"pages": list(pages), **data},
            on_answer_change=on_answer,
            on_failed_change=lambda: None,
        )
        _rerun_on_reconnecting()


@st.fragment(run_every=timedelta(days=1))
def _rerun_on_reconnecting() -> None:
    """Streamlit does so only for a page with a timer. Otherwise the next click would be lost."""
