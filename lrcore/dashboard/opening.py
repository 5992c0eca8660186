"""What a new visit opens: the link in its address, the file that the app was given, or a sample."""

import json
import os
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from lrcore.dashboard.launch import FILE_SETTING
from lrcore.dashboard.visit import Visit
from lrcore.dashboard.workspace import Upload, Workspace
from lrcore.errors import InputError
from lrcore.samples import SAMPLES
from lrcore.settings import Settings


def link(current: Workspace, page_url: str) -> str:
    """An address that opens this sample with these settings."""
    settings = {"target": current.settings.target, **current.settings.options}
    compact = json.dumps(settings, ensure_ascii=False, separators=(",", ":"))
    query = {"sample": current.upload.sample, "settings": compact}
    if current.threshold != 0.5:
        query["threshold"] = str(current.threshold)
    return f"{page_url}?{urlencode(query)}"


def has_link() -> bool:
    return "sample" in st.query_params or "settings" in st.query_params


def start(visit: Visit) -> None:
    """Open a table, whatever goes wrong."""
    first = next(iter(SAMPLES))
    name = st.query_params.get("sample")
    if name is None and (path := os.environ.get(FILE_SETTING)):
        try:
            visit.open_file(Upload.of_path(Path(path)))
        except InputError as error:
            visit.message = str(error)
    if name is not None or visit.workspace is None:
        refusal = visit.refusal
        visit.open_sample(name if name in SAMPLES else first)
        visit.refusal = refusal
    assert visit.workspace is not None  # a sample always opens
    if name is not None and name not in SAMPLES:
        visit.message = "This link names a sample that doesn't exist, so the usual one is open."
    elif "settings" in st.query_params:
        try:
            _follow_link(visit.workspace)
        except ValueError:
            visit.message = "This link's settings are damaged, so the sample opened with its own."


def _follow_link(current: Workspace) -> None:
    settings = Settings.model_validate_json(st.query_params["settings"])
    threshold = st.query_params.get("threshold", 0.5)
    current.resume(current.project.changed(settings=settings, threshold=threshold))
