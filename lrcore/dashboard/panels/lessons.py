"""The menu of lessons, and the one that is open."""

from functools import partial
from itertools import pairwise

import streamlit as st

from lrcore.dashboard import controls, session
from lrcore.dashboard.workspace import Workspace
from lrcore.samples.lessons import LESSONS


def menu() -> None:
    def begin() -> None:
        _begin(st.session_state["lessons"])

    st.menu_button(
        "Lessons",
        list(LESSONS),
        format_func=lambda name: LESSONS[name].title,
        key="lessons",
        on_click=controls.callback("lessons", begin),
        icon=":material/school:",
        help="Each opens a sample with a setting to learn from. Undo brings your own work back.",
    )


def _begin(name: str) -> None:
    session.visit().open_lesson(name)


def banner(current: Workspace) -> None:
    name, place = current.view.lesson or "", st.container()  # so that what follows keeps its place
    if not (lesson := LESSONS.get(name)) or lesson.sample != current.upload.sample:
        return
    with place.container(horizontal=True, vertical_alignment="center", key="lesson"):
        st.markdown(f"**{lesson.title}.** {lesson.text}", width="stretch")
        changes, settings = lesson.then.changes, current.settings
        if any(getattr(settings, option) != value for option, value in changes.items()):
            hint = "Changes the settings for you."
            then = partial(current.change, **changes)
            controls.action(lesson.then.label, then, hint, key="lesson:then", type="primary")
        elif following := dict(pairwise(LESSONS)).get(name):
            controls.action("Next lesson", partial(_begin, following), LESSONS[following].title)
        hint = "Put the lesson away, and keep its settings."
        controls.action("Close", partial(current.show, lesson=None), hint, type="tertiary")
