"""The only use of Streamlit's private API, and the reason for its upper bound in requirements.txt.

Nothing public says whether a tab is still there, or lets go of a file that was sent either way.
"""

import asyncio
from typing import cast

from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx


def session_id() -> str:
    context = get_script_run_ctx()
    assert context is not None
    return context.session_id


def is_connected(session: str) -> bool:
    return runtime.get_instance().is_active_session(session)


def close(session: str) -> None:
    """Streamlit would keep a departed session, and all that it showed, until another one ends."""
    server = runtime.get_instance()

    def unless_back() -> None:
        if not server.is_active_session(session):
            server.close_session(session)

    cast(asyncio.Future[None], server.stopped).get_loop().call_soon_threadsafe(unless_back)


def drop_upload(file_id: str) -> None:
    """Streamlit would keep every file of a vanished uploader until the session ends."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def age_downloads() -> None:
    """A built download is served until the second call after it. Each run of a page is one."""
    runtime.get_instance().media_file_mgr.remove_orphaned_files()
