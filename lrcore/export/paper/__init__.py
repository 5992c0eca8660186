"""The odds-ratio table as a paper needs it, in the forms that papers are written in."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lrcore.errors import InputError
from lrcore.export.paper import excel, forest, markup, word
from lrcore.export.paper.layout import Layout
from lrcore.fitting.fit import Fit
from lrcore.phrases import quote
from lrcore.solvers.solve import Monitor

FORMATS: dict[str, Callable[[Layout], bytes]] = {
    ".docx": word.manuscript,
    ".xlsx": excel.workbook,
    ".tex": markup.latex,
    ".html": markup.html,
    ".svg": partial(forest.picture, form="svg"),
    ".png": partial(forest.picture, form="png"),
}


def save_table(fit: Fit, path: str | os.PathLike[str]) -> None:
    """Write `fit.table()` as .docx, .xlsx, .tex or .html, or its forest plot as .svg or .png."""
    content = writer(Path(path))(Layout.of(fit, Monitor()))
    try:
        Path(path).write_bytes(content)
    except OSError as error:
        raise InputError(f"Can't write {quote(str(path))}: {error.strerror}.") from None


def writer(path: Path) -> Callable[[Layout], bytes]:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"The name of a table's file ends in one of {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]
