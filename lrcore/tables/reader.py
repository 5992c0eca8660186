"""The one way in: any data becomes a Table."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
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
from lrcore.tables.column import Column
from lrcore.tables.gathering import column_of
from lrcore.tables.marks import Marks, decide_marks
from lrcore.tables.options import Expectation, Reading
from lrcore.tables.source import TextSource, check_width, unique_names
from lrcore.tables.table import Table

File = str | os.PathLike[str] | IO[bytes]
Data: TypeAlias = Table | pd.DataFrame | File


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


def read(
    data: Data,
    asked: Reading,
    expected: Expectation = Expectation(),
    reserve: Callable[[int], AbstractContextManager[object]] = nullcontext,
) -> Table:
    """`reserve` is given the bytes that splitting a text will need, and is held meanwhile."""
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        return from_frame(data, asked, expected)
    with opened(data) as stream:
        file = pa.BufferReader(read_whole(stream))
    if containers.is_parquet(file):
        return from_frame(containers.parquet_as_frame(file), asked, expected)
    source, sheets = text_source(file, asked, expected)
    limits.check_size("Reading this file needs about", source.peak_bytes, limits.budget())
    with reserve(source.peak_bytes):
        table = from_batches(source, source.batches(), expected)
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
    if stream.seekable():
        stream.seek(0, os.SEEK_END)
        limits.check_file_size(stream.tell())
        stream.seek(0)
        return stream.read()
    limit = limits.max_file_bytes()
    content = stream.read(limit + 1)
    limits.check_size("This file is over", len(content), limit)
    return content


def text_source(
    file: pa.NativeFile, asked: Reading, expected: Expectation
) -> tuple[TextSource, list[str]]:
    """A delimited file or a workbook's sheet, ready to be read, and the workbook's sheets."""
    if not containers.is_workbook(file):
        return TextSource(file, replace(asked, sheet=None), expected), []
    text, sheet, sheets = containers.sheet_as_csv(read_whole(file), asked.sheet)
    asked = replace(asked, encoding="utf-8", delimiter=",", sheet=sheet)
    return TextSource(pa.BufferReader(text), asked, expected), sheets


def from_batches(source: TextSource, batches: Iterable[Batch], expected: Expectation) -> Table:
    batches = list(batches)
    lines = np.concatenate([batch.lines for batch in batches])
    cells = {
        name: pa.chunked_array([batch.columns[position] for batch in batches])
        for position, name in enumerate(source.names)
    }
    marks = decide_marks(cells, source.reading, expected)
    return Table(
        _columns(cells, marks, len(lines)),
        pd.RangeIndex(len(lines)),
        replace(source.reading, decimal=marks.usual),
        lines,
        file_findings=marks.findings,
    )


def from_frame(frame: pd.DataFrame, asked: Reading, expected: Expectation) -> Table:
    check_width(frame.shape[1])
    names, findings = unique_names([convert.as_text(name) for name in frame.columns.tolist()])
    series = {name: values for name, (_, values) in zip(names, frame.items(), strict=True)}
    cells = {
        name: pa.chunked_array([convert.cells_of(values)])
        for name, values in series.items()
        if convert.is_text(values)
    }
    marks = decide_marks(cells, asked, expected)
    from_text = _columns(cells, marks, len(frame))
    columns = {
        name: from_text.get(name) or convert.from_series(name, values, marks[name])
        for name, values in series.items()
    }
    reading = Reading(decimal=marks.usual, day_first=asked.day_first)
    return Table(columns, frame.index, reading, file_findings=findings + marks.findings)


def _columns(cells: Mapping[str, pa.ChunkedArray], marks: Marks, rows: int) -> dict[str, Column]:
    columns = parallel.each(
        lambda name: column_of(name, cells[name], marks[name]), list(cells), rows=rows
    )
    return dict(zip(cells, columns, strict=True))
