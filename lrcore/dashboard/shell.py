"""What surrounds every page: the menu, the sidebar, and the handling of errors."""

from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path

import streamlit as st

from lrcore.dashboard import controls, display, opening, session
from lrcore.dashboard.panels import keeping, share, source
from lrcore.dashboard.text import code, sentence
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.phrases import count
from lrcore.samples import SAMPLES

_PAGES = {
    "data": ("table", "Choose a table and what to predict."),
    "features": ("grid_on", "See how the columns are encoded, and cross them."),
    "train": ("play_circle", "Fit the model and download its weights."),
    "evaluate": ("fact_check", "See how it does on rows that it has not seen."),
    "explain": ("lightbulb", "Read what it says about each column."),
    "predict": ("rocket_launch", "Score a new file, and export the model."),
}
_pages: ContextVar[dict[str, st.Page] | None] = ContextVar("pages", default=None)


def run(folder: Path) -> None:
    pages = {
        name: st.Page(
            folder / f"{name}.py",
            title=f"{step}. {name.title()}",
            icon=f":material/{icon}:",
            url_path=name if step > 1 else "home",
            default=step == 1,
            help=hint,
        )
        for step, (name, (icon, hint)) in enumerate(_PAGES.items(), 1)
    }
    # The default page lives at /, and a link to /data should work as the other pages' do.
    alias = st.Page(
        lambda: st.switch_page(pages["data"], query_params=st.query_params.to_dict()),
        title="Data",
        url_path="data",
        visibility="hidden",
    )
    page = frame([*pages.values(), alias], "lrcore", opening.start)
    current = session.workspace()
    visit = session.visit()
    if visit.lost and visit.only_waits:
        keeping.wait_for_table(visit.lost)
        source.refusal(current)
        return
    token = _pages.set(pages)
    _sidebar(current)
    try:
        if not draw(page):
            _ways_out(current, page.url_path)
    finally:
        _pages.reset(token)


def frame(pages: list[st.Page], name: str, start: session.Start) -> st.Page:
    """The look, the menu and the visit of an app with this name. Gives the page to draw."""
    st.html(Path(__file__).with_name("style.css"))
    # Said first, or the page's own Material icon would be fetched from Google for the tab.
    st.set_page_config(page_icon="📈", layout="wide", initial_sidebar_state=230)
    page = st.navigation(pages)
    st.set_page_config(f"{page.title.split('. ')[-1]} · {name}")
    session.attend(pages, page, start)
    return page


def draw(page: st.Page) -> bool:
    """False if it ended in an error, which is shown."""
    failure = None
    try:
        with suppress(display.NothingToShowError):
            page.run()
    except Exception as error:
        failure = error
    if failure or session.visit().faults:
        with st.container(key="in-view-last"):
            controls.show_fault(*session.visit().faults)  # whose controls have left the page
            if failure:
                display.refusal(failure)
    return failure is None


def begin(page_file: str, title: str) -> Workspace:
    """Every page starts here. A link to a cold server runs the page alone, without the shell."""
    if _pages.get() is None:
        run(Path(page_file).parent)
        st.stop()
    return heading(title)


def heading(title: str) -> Workspace:
    """A page's title, and any messages that wait to be shown."""
    current = session.workspace()
    # The sidebar says this too, but a phone hides it.
    with st.container(
        horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"
    ):
        st.title(title, anchor=False, width="content")
        title = current.project.title.strip()
        st.caption(code(title) if title else _data_name(current.upload), width="content")
    notices = st.container()  # always there, so that a message doesn't shift what follows
    visit = session.visit()
    with notices:
        if visit.message:
            display.error(visit.message)
        keeping.lost_work()
        keeping.misfit(current)
        source.refusal(current)
    if visit.notice:
        st.toast(sentence(visit.notice), icon=":material/info:")
    visit.message = visit.notice = None
    return current


def _data_name(upload: Upload) -> str:
    return f"{SAMPLES[upload.sample].title} (sample)" if upload.sample else code(upload.name)


def lead_to(name: str, label: str) -> None:
    pages = _pages.get()
    assert pages is not None
    st.page_link(pages[name], label=label, icon=":material/arrow_forward:", icon_position="right")


def _sidebar(current: Workspace) -> None:
    table = current.table
    target = ", ".join(code(current.titled(name)) for name in current.settings.targets[:4])
    size = f"{count(len(table), 'row')}, {count(len(table.columns), 'column')}"
    with suppress(InputError):  # the page says what is wrong
        cases = current.selection.cases
        if not (positive := cases.target.positive):
            target += f" ({len(cases.target.classes)} classes)"
        else:
            target += (
                f" = {code(positive)}" if current.settings.cut is None else f" {code(positive)}"
            )
        if current.settings.where:
            size += f"]  \n:gray[{count(len(cases), 'row')} used"
    with st.sidebar:
        st.markdown(
            f"**Data**  \n{_data_name(current.upload)}  \n:gray[{size}]\n\n**Target**  \n{target}"
        )
        keeping.project(current)
        if query := opening.link(current):
            share.offer(query, "A link to this table with these settings.")
        else:
            share.without_link()
        keeping.steps()  # these come and go, so they stand below what must not move
        keeping.privacy()


def _ways_out(current: Workspace, page: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.undo()
        if page not in ("", "data"):
            lead_to("data", "Check the data and target")
