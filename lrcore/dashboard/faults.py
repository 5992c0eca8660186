"""No traceback reaches the page, and no user's data reaches the log."""

import logging
import traceback

from lrcore.errors import InputError

_log = logging.getLogger("lrcore")


def describe(error: Exception) -> str:
    """What to tell the visitor."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "This machine ran out of memory. Use fewer rows, columns or crosses."
    # An exception's message may quote a cell, so only its type and its place are logged.
    _log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return (
        f"Something went wrong inside lrcore ({type(error).__name__}). Your data and settings are "
        "still here; try another setting."
    )
