"""The visit that this run of the page belongs to, and how a tab that returns gets its own back."""

from collections.abc import Callable, Sequence
from urllib.parse import urlencode

import streamlit as st

from lrcore.dashboard import faults, opening, project_file, retention, server, tab
from lrcore.dashboard.visit import Visit
from lrcore.dashboard.workspace import Workspace

Start = Callable[[Visit], None]  # opens the link in the address, or else the first table


def visit() -> Visit:
    return st.session_state["visit"]


def workspace() -> Workspace:
    if (current := visit().workspace) is None:  # forgotten just now, in a copy of this tab
        st.rerun()
    return current


def mention(message: str) -> None:
    """Show a passing notice on the page that is drawn next."""
    visit().notice = message


def outlives_reload() -> bool:
    return st.session_state.get("lasts", True)


def has_visit() -> bool:
    """Not until the tab has said whose it is, nor once the visit has been released."""
    if "visit" not in st.session_state or visit().is_released:
        return False
    if not tab.is_there():
        return True
    stay = retention.shared.claim(st.session_state["kept"].secret, server.session_id())
    if stay:
        _join(stay)
    return stay is not None


def attend(pages: Sequence[st.Page], page: st.Page, start: Start) -> None:
    """Every run starts here, and ends here if the tab has yet to say what it keeps."""
    paths = [each.url_path for each in pages if each.url_path]
    if not has_visit():
        forgotten = st.session_state.pop("forgotten", None)
        if not tab.is_there():
            st.session_state["visit"] = _begun(start)
        elif answer := forgotten or tab.answer():
            _arrive(answer, start, pages, page)
        else:
            tab.ask(paths)
            st.stop()
        if forgotten:
            mention("Your files and settings are gone, from the server and from this tab.")
    visit().record()
    if tab.is_there():
        kept: tab.Kept = st.session_state["kept"]
        projects = filter(None, [visit().lost, workspace().project])
        kept.page, kept.projects = page.url_path, list(map(project_file.dumps, projects))
        tab.keep(paths, kept)


def _begun(start: Start) -> Visit:
    new = Visit()
    start(new)
    assert new.workspace is not None
    new.given = new.workspace.upload.digest
    return new


def _arrive(answer: tab.Answer, start: Start, pages: Sequence[st.Page], page: st.Page) -> None:
    kept = st.session_state["kept"] = answer.kept or tab.Kept()
    st.session_state["lasts"] = answer.lasts
    link = urlencode(st.query_params.to_dict()) if opening.has_link() else ""
    is_new_link = bool(link) and (link != kept.link or answer.arrival == "linked")
    kept.link = link or kept.link
    if (stay := retention.shared.claim(kept.secret, server.session_id())) is None:
        stay = retention.shared.admit(_begun(start), server.session_id())
        try:
            stay.visit.recall(list(map(project_file.loads, kept.projects)), reopen=not is_new_link)
        except Exception as error:  # or the tab would meet it again at every reload
            stay.visit.message = f"This tab's earlier settings are lost. {faults.describe(error)}"
    elif is_new_link:
        start(stay.visit)
        stay.visit.notice = "The link is open. Undo brings back what you had before."
    _join(stay)
    # When the page around a frame is reloaded, the frame goes back to its first address.
    is_reloaded_frame = answer.kept and answer.arrival == "framed" and not is_new_link
    if is_reloaded_frame and (link or not page.url_path):
        for other in pages:
            if other.url_path == kept.page != page.url_path:
                st.switch_page(other)


def _join(stay: retention.Stay) -> None:
    st.session_state["visit"] = stay.visit
    st.session_state["kept"].secret = stay.secret


def forget() -> None:
    """The run that follows takes the tab for a new one, and overwrites what it kept."""
    nothing = tab.Answer(lasts=outlives_reload())
    retention.shared.forget(visit())
    st.query_params.clear()
    st.session_state.clear()
    st.session_state["forgotten"] = nothing
