"""The one way in: any data becomes a Table."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from lrcore import limits, parallel
from lrcore.errors import InputError
from lrcore.findings import Finding
from lrcore.phrases import quote, quoted
from lrcore.tables import containers, convert
from lrcore.tables.cells import Batch
from lrcore.tables.marks import decide_marks
from lrcore.tables.options import Expectation, Reading
from lrcore.tables.source import TextSource, check_width, unique_names
from lrcore.tables.table import Table

File = str | os.PathLike[str] | IO[bytes]
Data: TypeAlias = Table | pd.DataFrame | File

_PEAK_BYTES_PER_CELL = 16
_MANY_ROWS = 10_000  # enough to type the columns on several threads


def read_table(
    data: Data,
    *,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    sheet: str | int | None = None,
    day_first: bool | None = None,
) -> Table:
    """Read a CSV, workbook, Parquet file or DataFrame, deciding whatever isn't given."""
    return read(data, Reading(encoding, delimiter, decimal, header, skip_rows, sheet, day_first))


def read(data: Data, asked: Reading, expected: Expectation = Expectation()) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        return from_frame(data, asked, expected)
    with opened(data) as stream:
        content = read_whole(stream)
    if content.startswith(containers.PARQUET):
        return from_frame(containers.parquet_as_frame(content), asked, expected)
    source, sheets = text_source(pa.BufferReader(content), content, asked, expected)
    need = int(len(content) * (2 + _PEAK_BYTES_PER_CELL * source.cells_per_byte))
    del content  # so that the bytes are freed once the source has split them
    with limits.ledger.reserve("Reading this file", need):
        table = from_batches(source, list(source.batches()), expected)
    pa.default_memory_pool().release_unused()
    if not len(table):
        raise InputError("The file has a header but no rows of data beneath it.")
    found = [*source.findings(), *table.file_findings]
    if len(sheets) > 1 and asked.sheet is None:
        chosen = quote(str(source.reading.sheet))
        found.append(Finding("sheet", f"Of the sheets {quoted(sheets)}, {chosen} was read."))
    return replace(table, left_out=source.left_out, file_findings=found, sheets=sheets)


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    """A binary stream at the start of the file. A stream that the caller owns stays open."""
    if isinstance(file, str | os.PathLike):
        try:
            stream = Path(file).open("rb")  # noqa: SIM115
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"Can't open {quote(str(file))}: {cause}. Check the path.") from None
        with stream:
            yield stream
    elif isinstance(file, io.TextIOBase) or not hasattr(file, "read"):
        raise InputError(
            "data must be a DataFrame, a Table, a path or a file opened in binary mode, not "
            f"{type(file).__name__}."
        )
    else:
        if file.seekable():
            file.seek(0)  # an upload may have been read before
        yield file


def read_whole(stream: IO[bytes]) -> bytes:
    limit = limits.max_file_bytes()
    if stream.seekable():
        stream.seek(0, os.SEEK_END)
        limits.check_size("This file is", stream.tell(), limit)
        stream.seek(0)
        return stream.read()
    content = stream.read(limit + 1)
    limits.check_size("This file is over", len(content), limit)
    return content


def text_source(
    stream: IO[bytes], head: bytes, asked: Reading, expected: Expectation
) -> tuple[TextSource, list[str]]:
    """A delimited file or a workbook's sheet, ready to be read, and the workbook's sheets."""
    if head.startswith(containers.OLD_WORKBOOK):
        raise InputError("This is an .xls or password-protected workbook. Save it as plain .xlsx.")
    sheets: list[str] = []
    sheet = None
    if head.startswith(containers.ZIP):
        head, sheet, sheets = containers.sheet_as_csv(read_whole(stream), asked.sheet)
        stream, asked = io.BytesIO(head), replace(asked, encoding="utf-8", delimiter=",")
    return TextSource(stream, head, replace(asked, sheet=sheet), expected), sheets


def from_batches(source: TextSource, batches: list[Batch], expected: Expectation) -> Table:
    """Type the columns. `batches` is emptied, so that each column's text is freed once typed."""
    lines = np.concatenate([batch.lines for batch in batches] or [np.zeros(0, int)])
    cells = {
        name: pa.chunked_array([batch.columns[position] for batch in batches], pa.string())
        for position, name in enumerate(source.names)
    }
    batches.clear()
    marks = decide_marks(cells, source.reading, expected)
    columns = parallel.each(
        lambda name: convert.from_text(name, cells.pop(name), marks[name]),
        source.names,
        worthwhile=len(lines) > _MANY_ROWS,
    )
    return Table(
        dict(zip(source.names, columns, strict=True)),
        pd.RangeIndex(len(lines)),
        replace(source.reading, decimal=marks.usual),
        lines,
        file_findings=marks.findings,
    )


def from_frame(frame: pd.DataFrame, asked: Reading, expected: Expectation) -> Table:
    check_width(frame.shape[1])
    names, findings = unique_names([convert.as_text(name) for name in frame.columns.tolist()])
    series = {name: values for name, (_, values) in zip(names, frame.items(), strict=True)}
    cells = {name: convert.cells_of(each) for name, each in series.items() if convert.is_text(each)}
    marks = decide_marks(cells, asked, expected)
    columns = parallel.each(
        lambda name: (
            convert.from_text(name, cells[name], marks[name])
            if name in cells
            else convert.from_series(name, series[name], marks[name])
        ),
        names,
        worthwhile=len(frame) > _MANY_ROWS and bool(cells),
    )
    reading = Reading(decimal=marks.usual, day_first=asked.day_first)
    typed = dict(zip(names, columns, strict=True))
    return Table(typed, frame.index, reading, file_findings=findings + marks.findings)
