"""The visit that this run of the page belongs to."""

import streamlit as st

from lrcore.dashboard import expiry, opening
from lrcore.dashboard.visit import Visit
from lrcore.dashboard.workspace import Workspace


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
        expiry.on_expiry(st.session_state["visit"].__init__)
    return st.session_state["visit"]


def workspace() -> Workspace:
    current = visit()
    if current.workspace is None:
        opening.start(current)
    assert current.workspace is not None  # a sample always opens
    return current.workspace


def say(message: str) -> None:
    """Show an error at the top of the page that is drawn next."""
    visit().message = message


def mention(message: str) -> None:
    """Show a passing notice on the page that is drawn next."""
    visit().notice = message
