"""Keeping one's work: Undo, the project file, and its title and notes."""

from functools import partial

import streamlit as st

from lrcore import limits
from lrcore.dashboard import controls, display, project_file, session
from lrcore.dashboard.project import MOST_NOTES, MOST_TITLE, Project
from lrcore.dashboard.text import code, sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.export.files import file_stem
from lrcore.phrases import count


def steps() -> None:
    visit = session.visit()
    with st.container(horizontal=True, gap="xsmall"):
        for label, offset in (("Undo", -1), ("Redo", 1)):
            if visit.history.neighbour(offset):
                hint = sentence(f"{label} {visit.history.change(offset)}.")
                icon = f":material/{label.lower()}:"
                move = partial(visit.move, offset)
                controls.action(label, move, hint, key=f"history:{label}", icon=icon)


def project(current: Workspace) -> None:
    def field(widget: controls.Widget, name: str, hint: str, most: int) -> None:
        def apply(text: str) -> None:
            current.note(**{name: text})

        value = getattr(current.project, name)
        controls.bound(widget, name.title(), value, apply, hint, max_chars=most)

    hint = "Save the table and all your choices as one file, or open such a file."
    with st.popover("Project", icon=":material/folder_open:", help=hint), st.container(width=320):
        field(st.text_input, "title", "Shown above every page.", MOST_TITLE)
        field(st.text_area, "notes", "Plain text, shown on the Data page.", MOST_NOTES)
        name = file_stem(current.upload.name) + project_file.SUFFIX
        controls.download(
            "Save project",
            lambda: project_file.write(current.upload, current.project),
            name,
            current.project,
            "One file with every row of the table, your settings, the title and the notes.",
            type="primary",
        )
        hint = "A file from Save project, or a plain table."
        controls.uploader("Open a project", session.visit().open_file, hint)


def about(current: Workspace) -> None:
    """The author's title and notes, if there are any."""
    title, notes = current.project.title, current.project.notes
    if title.strip():
        st.subheader(code(title), anchor=False)
    if notes.strip():
        st.text(notes)


def misfit(current: Workspace) -> None:
    if current.misfit:
        with st.container(horizontal=True, vertical_alignment="center"):
            display.alert(current.misfit, "misfit")
            dismiss = partial(setattr, current, "misfit", None)
            controls.action("Dismiss", dismiss, "Put this message away.")


def wait_for_table(lost: Project) -> None:
    """In place of any page, so that a sample is never taken for the visitor's own data."""
    st.title("Welcome back", anchor=False)
    visit = session.visit()
    _say_what_is_lost(lost)
    hint = "The file that you were working on, or a project that you saved."
    controls.uploader("Upload your table", visit.open_file, hint)
    _forget()


def lost_work() -> None:
    visit = session.visit()
    if visit.lost:
        _say_what_is_lost(visit.lost)
        with st.container(horizontal=True):
            hint = "As far as they fit. Any that don't are listed."
            controls.action("Apply them to the open table", visit.apply_lost, hint)
            controls.action("Discard them", visit.drop_lost, "Carry on without those settings.")


def _say_what_is_lost(lost: Project) -> None:
    st.warning(
        f"The server no longer has {code(lost.source.name)}: its time ran out, its memory was "
        "needed, or the server restarted. This tab still has your settings. Upload the same "
        "file, and everything comes back.",
        icon=":material/history:",
    )


def privacy() -> None:
    visit = session.visit()
    if not session.outlives_reload():
        st.caption("This browser lets the page store nothing, so save a project before you reload.")
    if visit.files:
        minutes = count(max(1, round(limits.keep_seconds() / 60)), "minute")
        st.caption(f"Your file stays in the server's memory for up to {minutes} after you leave.")
    if visit.files or visit.lost:
        _forget()


def _forget() -> None:
    hint = "Remove your files and settings from the server and from this tab. There is no undo."
    controls.action("Forget my data", session.forget, hint, icon=":material/delete:")
