"""The one way in: any data becomes a Table."""

import io
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Literal, Protocol, TypeAlias, runtime_checkable

import pandas as pd
import pyarrow as pa

from lrcore import limits, parallel
from lrcore.errors import InputError
from lrcore.findings import Finding
from lrcore.phrases import quote
from lrcore.tables import containers, convert, sniffing, typed_files
from lrcore.tables.cells import Batch
from lrcore.tables.column import Column
from lrcore.tables.containers import Contents
from lrcore.tables.gaps import with_gaps_found
from lrcore.tables.gathering import column_of
from lrcore.tables.marks import Marks, decide_marks
from lrcore.tables.options import OF_TYPED, Expectation, Reading
from lrcore.tables.source import TextSource, check_width, unique_names
from lrcore.tables.table import Table


@runtime_checkable
class ArrowStream(Protocol):
    """A table of Polars, Arrow, DuckDB or any other library that has Arrow's interface."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


File = str | os.PathLike[str] | IO[bytes]
Data: TypeAlias = Table | pd.DataFrame | ArrowStream | File
Reserve = Callable[[int], AbstractContextManager[object]]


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
    """Read a file or a DataFrame, deciding whatever isn't given."""
    return read(data, Reading(encoding, delimiter, decimal, header, skip_rows, sheet, day_first))


def read(
    data: Data,
    asked: Reading,
    expected: Expectation = Expectation(),
    reserve: Reserve = nullcontext,
) -> Table:
    """`reserve` is given the bytes that splitting a text will need, and is held meanwhile."""
    if isinstance(data, Table):
        return _with_findings(data, asked.without_effect("a table that has been read", ()))
    if isinstance(data, pd.DataFrame | ArrowStream):
        table = _with_gaps_found(from_frame(as_frame(data), asked, expected), expected)
        return _with_findings(table, asked.without_effect("a DataFrame", OF_TYPED))
    contents = containers.unpack(_in_memory(data), asked, expected)
    try:
        table = _with_gaps_found(_from_contents(contents, expected, reserve), expected)
    except InputError as error:
        if not contents.sheet_read:
            raise
        raise type(error)(f"{error} {contents.sheet_read}") from None
    return replace(
        _with_findings(table, contents.findings),
        reading=replace(table.reading, sheet=contents.reading.sheet),
        sheets=contents.sheets,
        labels=contents.labels,
        is_sheet=contents.is_sheet,
    )


def _with_findings(table: Table, findings: list[Finding]) -> Table:
    return replace(table, file_findings=[*table.file_findings, *findings]) if findings else table


def as_frame(data: pd.DataFrame | ArrowStream) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    try:
        return typed_files.from_arrow(pa.table(data))
    except pa.ArrowException:
        raise InputError(
            f"data must be a table of columns, and this {type(data).__name__} is not."
        ) from None


def _from_contents(contents: Contents, expected: Expectation, reserve: Reserve) -> Table:
    if isinstance(contents.data, pd.DataFrame):
        return from_frame(contents.data, contents.reading, expected)
    source = TextSource(contents.data, contents.reading, expected)
    limits.check_size("Reading this file needs about", source.peak_bytes, limits.budget())
    with reserve(source.peak_bytes):
        table = from_batch(source, source.cases(expected.every_row), expected)
    found = [*source.findings(), *table.file_findings]
    return replace(table, left_out=source.left_out, file_findings=found)


def sheets_of(file: File) -> list[str]:
    """A workbook's sheets or an archive's tables, to choose from even if one is refused."""
    with suppress(InputError):
        return containers.sheets_in(_in_memory(file))
    return []


def first_lines(file: File, asked: Reading) -> str:
    """The start of a text file under the encoding asked for or detected, even if it is refused."""
    with suppress(InputError):
        contents = containers.unpack(_in_memory(file), asked)
        if not isinstance(contents.data, pd.DataFrame) and not contents.is_sheet:
            return sniffing.preview(contents.data, asked.encoding)
    return ""


def _in_memory(file: File) -> pa.NativeFile:
    with opened(file) as stream:
        return pa.BufferReader(read_whole(stream))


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


def from_batch(source: TextSource, batch: Batch, expected: Expectation) -> Table:
    cells = dict(zip(source.names, batch.columns, strict=True))
    marks = decide_marks(cells, source.reading, expected)
    columns = _columns(cells, marks, len(batch))
    return Table(
        columns,
        pd.RangeIndex(len(batch)),
        replace(source.reading, decimal=marks.usual),
        batch.lines,
        file_findings=marks.findings,
        asked_decimal=source.reading.decimal,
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
    return Table(
        columns,
        frame.index,
        reading,
        file_findings=findings + marks.findings,
        asked_decimal=asked.decimal,
    )


def _columns(cells: Mapping[str, pa.ChunkedArray], marks: Marks, rows: int) -> dict[str, Column]:
    columns = parallel.each(
        lambda name: column_of(name, cells[name], marks[name]), list(cells), rows=rows
    )
    return dict(zip(cells, columns, strict=True))


def _with_gaps_found(table: Table, expected: Expectation) -> Table:
    if expected.needed or not len(table):  # a model has its own codes
        return table
    found = parallel.each_column(with_gaps_found, list(table.columns.values()), len(table))
    return replace(table, columns=dict(zip(table.columns, found, strict=True)))
