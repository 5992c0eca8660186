"""What a new visit opens: the link in its address, the app's own file, or a sample."""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

import streamlit as st

from lrcore.dashboard import project_file
from lrcore.dashboard.launch import FILE_SETTING
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.visit import Visit
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.publishing import folder
from lrcore.samples import SAMPLES
from lrcore.samples.lessons import LESSONS

_LINKED = ("settings", "reading", "threshold")


def own_file() -> Path | None:
    """That of `lrcore app FILE`, or of a published app."""
    if given := os.environ.get(FILE_SETTING):
        return Path(given)
    # Found by its place, as a link to a cold server runs a page without the entry script.
    published = folder.APP / folder.PROJECT
    return published if published.exists() else None


def is_own(upload: Upload) -> bool:
    with suppress(OSError, InputError):
        if path := own_file():
            return upload.digest == _table_digest(path, path.stat().st_mtime)
    return False


@lru_cache(1)
def _table_digest(path: Path, version: float) -> str:
    file = Upload.of_path(path)
    return (project_file.read(file.content)[0] if project_file.is_project(file) else file).digest


def link(current: Workspace) -> dict[str, str] | None:
    """The query that opens this table with these settings; None for a visitor's own table."""
    own, sample = is_own(current.upload), current.upload.sample
    if not own and not sample:
        return None
    reading = asdict(current.project.reading)
    linked = {
        "settings": {"target": current.settings.target, **current.settings.options},
        "reading": {name: value for name, value in reading.items() if value is not None},
        "threshold": current.threshold,
    }
    # What a link leaves out stays as the table opens, and the app's own may open otherwise.
    usual = {} if own else {"reading": {}, "threshold": 0.5}
    query = {} if own else {"sample": str(sample)}
    if current.view.lesson:
        query["lesson"] = current.view.lesson
    for name, value in linked.items():
        if value != usual.get(name):
            query[name] = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return query


def has_link() -> bool:
    return any(name in st.query_params for name in ("sample", "lesson", "view", *_LINKED))


def start(visit: Visit) -> None:
    """Open a table, whatever goes wrong."""
    first = next(iter(SAMPLES))
    name = st.query_params.get("sample")
    if (lesson := st.query_params.get("lesson")) in LESSONS:
        visit.open_lesson(lesson)
        name = None
    elif name is None and (path := own_file()):
        try:
            visit.open_file(Upload.of_path(path))
        except InputError as error:
            visit.message = str(error)
    if name is not None or visit.workspace is None:
        refusal = visit.refusal
        visit.open_sample(name if name in SAMPLES else first)
        visit.refusal = refusal
    current = visit.workspace
    assert current is not None  # a sample always opens
    if name is not None and name not in SAMPLES:
        visit.message = "This link names a sample that doesn't exist, so the usual one is open."
    elif linked := {key: st.query_params[key] for key in _LINKED if key in st.query_params}:
        try:
            changes = {key: json.loads(text) for key, text in linked.items()}
            visit.take_up(current.upload, current.project.changed(**changes))
        except (ValueError, RecursionError):
            visit.message = "This link's settings are damaged, so the table opened with its own."
