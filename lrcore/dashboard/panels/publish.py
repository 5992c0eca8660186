"""Turning the analysis into an app of its own."""

from functools import partial

import streamlit as st

from lrcore.dashboard import controls, display, results
from lrcore.dashboard.publication import ModelOnly, Publication, WithData
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.export.files import zipped

_MODEL_ONLY, _WITH_DATA = "Model only", "With the data"


def offer(current: Workspace, trained: Result | None) -> None:
    # Not in the project: publishing the rows is a choice to make afresh for each table.
    kind = st.radio(
        "What to publish",
        [_MODEL_ONLY, _WITH_DATA],
        captions=[
            "The effects, the held-out results, the what-if form, and scoring of a visitor's file.",
            "All six pages, on your table.",
        ],
        key=f"publish#{current.serial}",
        help="Visitors land on your analysis, and what they change is theirs alone.",
    )
    publication: Publication
    if kind == _WITH_DATA:
        publication = WithData(current)
    elif trained:
        build = partial(ModelOnly, current, trained.fit, results.held_out(current, trained.fit))
        try:
            publication = current.memo("fit:publication", (trained, current.project), build)
        except InputError as error:
            st.warning(sentence(str(error)), icon=":material/lock:")
            return
    else:
        st.info("Only a model that is trained on the open table can be published alone.")
        return
    st.markdown("**This makes public**")
    display.bullets(publication.told)
    controls.download(
        "App to publish (zip)",
        lambda: zipped(publication.files()),
        results.file_name(current, "app-with-data.zip" if kind == _WITH_DATA else "app.zip"),
        (current.project, trained and trained.version, results.how_held_out(current)),
        "A folder that is ready to push to GitHub and deploy on Streamlit Community Cloud.",
        type="primary",
    )
    st.caption(
        "Unzip it, and follow its README. The title and notes are under Project, in the sidebar."
    )
