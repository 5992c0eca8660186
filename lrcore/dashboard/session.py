"""The visitor's session: which workspace is open, and how another takes its place."""

import json
from dataclasses import dataclass
from urllib.parse import urlencode

import streamlit as st

from lrcore import limits
from lrcore.dashboard import expiry, ledger
from lrcore.dashboard.project import Project
from lrcore.dashboard.workspace import Upload, Workspace
from lrcore.errors import InputError
from lrcore.features.selection import select
from lrcore.samples import SAMPLES
from lrcore.settings import Settings
from lrcore.tables.options import Reading


@dataclass(frozen=True, eq=False)
class Refusal:
    """A file that couldn't be read. It is kept so that the visitor can say how to read it."""

    name: str
    upload: Upload | None  # None where there is no room to keep it
    reading: Reading
    reason: str


@dataclass
class _Held:
    """All of a visitor's data, in one place, so that it can be released at once."""

    workspace: Workspace | None = None
    refusal: Refusal | None = None

    def release(self) -> None:
        self.workspace = self.refusal = None


def _held() -> _Held:
    if "held" not in st.session_state:
        st.session_state["held"] = _Held()
        expiry.on_expiry(st.session_state["held"].release)
    return st.session_state["held"]


def workspace() -> Workspace:
    held = _held()
    if held.workspace is None:
        _open_link()
    assert held.workspace is not None  # a sample always opens
    return held.workspace


def refusal() -> Refusal | None:
    return _held().refusal


def dismiss_refusal() -> None:
    _held().refusal = None


def open_upload(
    upload: Upload, settings: Settings | None = None, reading: Reading = Reading()
) -> None:
    """If the file can't be read, the open workspace stays as it is."""
    held = _held()
    held.refusal = None
    if held.workspace:
        ledger.shared.hold(held.workspace, 0)  # about to go, so it mustn't crowd out its successor
    try:
        opened = Workspace(upload, settings, reading)
    except InputError as error:
        if held.workspace is None:
            raise
        held.workspace.hold_memory()
        size = len(upload.content)
        keep = not isinstance(error, limits.NoRoomError) and ledger.shared.has_room(size)
        held.refusal = Refusal(upload.name, upload if keep else None, reading, str(error))
        ledger.shared.hold(held.refusal, size if keep else 0)
    else:
        if held.workspace:
            opened.take_place_of(held.workspace)
        held.workspace = opened


def read_again(upload: Upload, reading: Reading) -> None:
    """The choices made on the open file stay, and apply wherever their columns still exist."""
    before = workspace()
    open_upload(upload, reading=reading)
    if upload is before.upload and workspace() is not before:
        workspace().carry_on_from(before)


def go_back(upload: Upload, project: Project) -> None:
    open_upload(upload, reading=project.reading)
    if workspace().upload is upload:
        workspace().resume(project)


def open_sample(name: str) -> None:
    sample = SAMPLES[name]
    open_upload(Upload(f"{name}.csv", sample.content(), sample=name), sample.settings)


def say(message: str) -> None:
    """Show an error at the top of the page that is drawn next."""
    st.session_state["message"] = message


def mention(message: str) -> None:
    """Show a passing notice on the page that is drawn next."""
    st.session_state["notice"] = message


def link(current: Workspace, page_url: str) -> str:
    """An address that opens this sample with these settings."""
    settings = {"target": current.settings.target, **current.settings.options}
    compact = json.dumps(settings, ensure_ascii=False, separators=(",", ":"))
    query = {"sample": current.upload.sample, "settings": compact}
    if current.threshold != 0.5:
        query["threshold"] = str(current.threshold)
    return f"{page_url}?{urlencode(query)}"


def _open_link() -> None:
    first = next(iter(SAMPLES))
    name = st.query_params.get("sample", first)
    open_sample(name if name in SAMPLES else first)
    if name not in SAMPLES:
        say("This link names a sample that doesn't exist, so the usual one is open.")
    elif "settings" in st.query_params:
        current = workspace()
        try:
            settings = Settings.model_validate_json(st.query_params["settings"])
            settings = select(current.table, settings).settings
            threshold = st.query_params.get("threshold", 0.5)
            current.project.changed(threshold=threshold)  # checks it before anything is applied
            current.restore(settings)
            current.set_threshold(float(threshold))
            current.history.clear()
        except ValueError:
            say("This link's settings are damaged, so the sample opened with its own.")
