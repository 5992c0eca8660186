"""The one way in: any data becomes a Table."""

import io
import mmap
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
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
from lrcore.tables.gathering import Gatherer, PackedTooSoonError
from lrcore.tables.marks import decide_marks
from lrcore.tables.options import Expectation, Reading
from lrcore.tables.source import TextSource, check_width, unique_names
from lrcore.tables.table import Table

File = str | os.PathLike[str] | IO[bytes]
Data: TypeAlias = Table | pd.DataFrame | File

_PEAK_BYTES_PER_CELL = 16
_PACKED_ROWS = 2**15  # few enough for their text to be still in the processor's cache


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
    file = _in_memory(data)
    if containers.is_parquet(file):
        return from_frame(containers.parquet_as_frame(file), asked, expected)
    source, sheets = text_source(file, asked, expected)
    need = int(file.size() * (2 + _PEAK_BYTES_PER_CELL * source.cells_per_byte))
    with limits.ledger.reserve("Reading this file", need):
        table = _whole_table(source, expected)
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


def _in_memory(data: File) -> pa.NativeFile:
    with opened(data) as stream:
        content: mmap.mmap | bytes = b""
        if isinstance(data, str | os.PathLike):
            # Mapping spares a copy, but pipes, empty files and some file systems don't allow it.
            with suppress(OSError, ValueError):
                content = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        limits.check_file_size(len(content))
        return pa.BufferReader(content or read_whole(stream))


def text_source(
    file: pa.NativeFile, asked: Reading, expected: Expectation
) -> tuple[TextSource, list[str]]:
    """A delimited file or a workbook's sheet, ready to be read, and the workbook's sheets."""
    if not containers.is_workbook(file):
        return TextSource(file, replace(asked, sheet=None), expected), []
    text, sheet, sheets = containers.sheet_as_csv(read_whole(file), asked.sheet)
    asked = replace(asked, encoding="utf-8", delimiter=",", sheet=sheet)
    return TextSource(pa.BufferReader(text), asked, expected), sheets


def _whole_table(source: TextSource, expected: Expectation) -> Table:
    """Columns are packed as the file is split. If a late cell rules that out, it is split again."""
    with suppress(PackedTooSoonError):
        return from_batches(source, source.batches(tentative=True), expected, eager=True)
    return from_batches(source, source.batches(), expected)


def from_batches(
    source: TextSource, batches: Iterable[Batch], expected: Expectation, eager: bool = False
) -> Table:
    gatherers = [Gatherer(name) for name in source.names]
    numbering, rows, packed = [], 0, 0
    for batch in batches:
        numbering.append(batch.lines)
        for gatherer, cells in zip(gatherers, batch.columns, strict=True):
            gatherer.waiting.append(cells)
        rows += len(batch.lines)
        if eager and rows - packed > _PACKED_ROWS:
            parallel.each(Gatherer.pack, gatherers, rows=rows)
            packed = rows
    marks = decide_marks(gatherers, source.reading, expected)
    columns = parallel.each(lambda each: each.column(marks[each.name]), gatherers, rows=rows)
    return Table(
        dict(zip(source.names, columns, strict=True)),
        pd.RangeIndex(rows),
        replace(source.reading, decimal=marks.usual),
        np.concatenate(numbering),
        file_findings=marks.findings,
    )


def from_frame(frame: pd.DataFrame, asked: Reading, expected: Expectation) -> Table:
    check_width(frame.shape[1])
    names, findings = unique_names([convert.as_text(name) for name in frame.columns.tolist()])
    series = {name: values for name, (_, values) in zip(names, frame.items(), strict=True)}
    cells = {
        name: Gatherer(name, convert.cells_of(each))
        for name, each in series.items()
        if convert.is_text(each)
    }
    marks = decide_marks(cells.values(), asked, expected)
    columns = parallel.each(
        lambda name: (
            cells[name].column(marks[name])
            if name in cells
            else convert.from_series(name, series[name], marks[name])
        ),
        names,
        rows=len(frame),
    )
    reading = Reading(decimal=marks.usual, day_first=asked.day_first)
    typed = dict(zip(names, columns, strict=True))
    return Table(typed, frame.index, reading, file_findings=findings + marks.findings)
