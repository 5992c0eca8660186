"""Releases a visitor's data when their session expires.

Streamlit drops an expired session only when another visitor disconnects, which on a quiet server
may be never.
"""

import gc
import threading
import time
from collections.abc import Callable

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

_CHECKS = 4


def on_expiry(release: Callable[[], None]) -> None:
    context = get_script_run_ctx()
    if context is None or not runtime.exists():
        return
    session = context.session_id
    patience = max(1, st.get_option("server.disconnectedSessionTTL"))

    def watch() -> None:
        missed = 0
        while missed <= _CHECKS:
            time.sleep(patience / _CHECKS)
            missed = 0 if runtime.get_instance().is_active_session(session) else missed + 1
        release()
        gc.collect()

    threading.Thread(target=watch, daemon=True).start()
