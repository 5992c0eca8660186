"""Widgets that show the workspace's values and write back to it.

The workspace is the only record of a choice, so choices outlive a page switch, and a remedy, a
link or a restored run moves the widgets with it.
"""

import hashlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from lrcore import limits
from lrcore.dashboard import faults, server, session
from lrcore.dashboard.text import sentence
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.visit import Visit
from lrcore.errors import InputError
from lrcore.export.files import importable
from lrcore.phrases import quoted

T = TypeVar("T")
Widget = Callable[..., Any]


def callback(key: str, action: Callable[[], object]) -> Callable[[], None]:
    """Streamlit keeps a callback, and all that it refers to, for the whole session.

    So it gets only a name. The workspace keeps the action, and takes it along when it goes.
    """
    session.workspace().actions[key] = action
    return partial(_act, key)


def _act(key: str) -> None:
    if not session.has_visit():
        return
    try:
        current = session.workspace()
        before = current.settings
        if action := current.actions.get(key):
            action()
        lost = [pair for pair in before.crosses if pair not in current.settings.crosses]
        if any(cross in current.project.choices.options.crosses for cross in lost):
            session.mention(
                f"The cross {quoted(map(' × '.join, lost))} is left out with its column."
            )
    except Exception as error:  # callbacks run before the shell, which can't catch their errors
        session.visit().faults[key] = faults.describe(error)


def show_fault(*keys: str) -> None:
    """Why these controls' latest changes were refused, if they were."""
    for key in keys:
        if message := session.visit().faults.pop(key, None):
            st.error(sentence(message), icon=":material/error:")


def bound(
    widget: Widget, label: str, value: T, apply: Callable[[Any], object], help: str, **options: Any
) -> T:
    """A widget that shows `value`, and calls `apply` with a new one."""
    key = f"{options.pop('key', label)}#{session.workspace().serial}"
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    on_change = callback(key, lambda: apply(st.session_state[key]))
    widget(label, key=key, help=help, on_change=on_change, **options)
    show_fault(key)
    return value


def setting(widget: Widget, label: str, name: str, help: str, **options: Any) -> None:
    """A widget for one of the fit's settings."""
    current = session.workspace()
    value = getattr(current.settings, name)
    value = list(value) if isinstance(value, tuple) else value
    bound(
        widget, label, value, lambda new: current.change(**{name: new}), help, key=name, **options
    )


def view(
    widget: Widget, label: str, name: str, help: str, usual: Any = None, **options: Any
) -> Any:
    """A widget for a field of the project's view. `usual` stands in for a choice not on offer."""
    current = session.workspace()
    value = getattr(current.view, name)
    if "options" in options and value not in options["options"]:
        value = usual
    key = f"view:{name}"
    return bound(
        widget, label, value, lambda new: current.show(**{name: new}), help, key=key, **options
    )


def pick(label: str, name: str, choices: Iterable[T], help: str, **options: Any) -> T:
    """A select box for a field of the project's view. It usually starts at its first choice."""
    listed = list(choices)
    usual = options.pop("usual", listed[0])
    return view(st.selectbox, label, name, help, usual, options=listed, **options)


def action(label: str, run: Callable[[], object], help: str, **options: Any) -> None:
    key = options.get("key", label)
    st.button(label, on_click=callback(key, run), help=help, **options)
    show_fault(key)


def undo() -> None:
    visit = session.visit()
    if visit.history.neighbour(-1):
        hint = "Go back to the settings before this one."
        action("Undo the last change", partial(visit.move, -1), hint)


def one_of(label: str, **options: Any) -> None:
    st.segmented_control(label, required=True, **options)


def uploader(label: str, take: Callable[[Upload], object], help: str) -> None:
    """Hands the file over and empties itself, so that the workspace has the only copy."""
    turn = st.session_state.setdefault("uploads", 0)
    key = f"{label}#{turn}"

    def hand_over() -> None:
        if file := st.session_state.get(key):
            st.session_state["uploads"] += 1
            server.drop_upload(file.file_id)
            take(Upload(file.name, file.getvalue()))

    megabytes = max(1, limits.max_file_bytes() // limits.MB)
    st.file_uploader(
        label, key=key, on_change=callback(label, hand_over), help=help, max_upload_size=megabytes
    )
    show_fault(label)


def download(
    label: str,
    build: Callable[[], str | bytes],
    name: str,
    version: object,
    help: str,
    **options: Any,
) -> None:
    """`build` runs on a click. `version` must change whenever its result would.

    Streamlit tells large downloads apart by name and size, and could otherwise serve old bytes.
    """
    stem, suffix = name.rsplit(".", 1)
    digest = hashlib.sha256(repr(version).encode()).hexdigest()[:6]
    options |= {"key": f"download:{label}", "on_click": "ignore", "icon": ":material/download:"}
    name = f"{stem}-{digest}.{suffix}"
    visit = session.visit()
    session.workspace().actions[options["key"]] = build
    st.download_button(
        label,
        partial(_build, visit, options["key"]),  # by name, for the reason that callbacks are
        importable(name) if suffix == "py" else name,
        help=help,
        **options,
    )
    show_fault(options["key"])


def _build(visit: Visit, key: str) -> Any:
    """This runs on a thread of Streamlit's, outside any run of the page."""
    try:
        if not visit.workspace or key not in visit.workspace.actions:
            raise InputError("Its table is no longer open.")
        return visit.workspace.actions[key]()
    except Exception as error:
        visit.faults[key] = f"This file could not be made. {faults.describe(error)}"
    # Streamlit logs this, so it must not lead back to a message that may quote a cell.
    raise RuntimeError("A download could not be built. The visitor is told why.")
