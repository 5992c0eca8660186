"""Delimited bytes become cells of text, in batches, each row with its line number."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lrcore.arrays import Ints, Mask
from lrcore.errors import InputError
from lrcore.tables.layout import Layout
from lrcore.tables.numbers import as_mask
from lrcore.tables.sniffing import ROW_BYTES, open_quote, wrong_encoding

_BATCH_BYTES = ROW_BYTES
_LINE_END = r"\r\n|\r|\n"


@dataclass(frozen=True)
class Batch:
    """Rows of cells exactly as typed."""

    columns: list[pa.Array | pa.ChunkedArray]
    lines: Ints
    fields: Ints  # how many cells each row had before it was padded
    heights: Ints  # how many lines each row takes

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice | Mask) -> "Batch":
        columns = [
            column[rows] if isinstance(rows, slice) else column.filter(rows)
            for column in self.columns
        ]
        return Batch(columns, self.lines[rows], self.fields[rows], self.heights[rows])

    @staticmethod
    def joined(batches: "list[Batch]") -> "Batch":
        columns = zip(*(batch.columns for batch in batches), strict=True)
        return Batch(
            [pa.chunked_array(parts) for parts in columns],
            np.concatenate([batch.lines for batch in batches]),
            np.concatenate([batch.fields for batch in batches]),
            np.concatenate([batch.heights for batch in batches]),
        )

    def occurs_once(self, row: int, column: int) -> bool:
        cells = self.columns[column]
        return pc.sum(pc.equal(cells, cells[row])).as_py() == 1

    def row(self, position: int) -> list[str]:
        return [column[position].as_py() for column in self.columns]


def split(stream: pa.NativeFile, encoding: str, delimiter: str, layout: Layout) -> Iterator[Batch]:
    """Every record from the first row of data on, as the table's columns."""
    has_line_breaks = False
    try:
        for batch in _records(stream, encoding, delimiter, layout):
            has_line_breaks |= batch.heights.max() > 1
            yield _trim(batch, layout.width)
    except InputError:
        _check_quotes(stream, encoding, delimiter, layout)  # the likeliest cause
        raise
    if has_line_breaks:
        _check_quotes(stream, encoding, delimiter, layout)


def _records(
    stream: pa.NativeFile, encoding: str, delimiter: str, layout: Layout
) -> Iterator[Batch]:
    """The records, with all their fields.

    Arrow reads the records that have the usual number of fields. It hands the others over as
    text, and they are padded or trimmed and put back in their places.
    """
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number] = row.text
        return "skip"

    number = 1
    line = layout.first.line
    for usual in _arrow_batches(stream, encoding, delimiter, layout.fields, set_aside):
        # Arrow may have read ahead: take the odd records up to the end of this batch only.
        end = number + usual.num_rows
        texts = {}
        for odd_number in list(odd):
            if odd_number <= end:
                texts[odd_number - number] = odd.pop(odd_number)
                end += 1
        columns, fields = _merge(usual, texts, delimiter)
        above = max(0, layout.first.number - number)
        number = end
        if len(fields) > above:
            columns = [column[above:] for column in columns]
            heights = _heights(columns)
            yield Batch(columns, line + np.cumsum(heights) - heights, fields[above:], heights)
            line += int(heights.sum())


def _arrow_batches(
    stream: pa.NativeFile, encoding: str, delimiter: str, fields: int, on_odd_row: object
) -> Iterator[pa.RecordBatch]:
    names = [str(position) for position in range(fields)]
    schema = pa.schema([(name, pa.string()) for name in names])
    try:
        yield from pyarrow.csv.open_csv(
            stream,
            # Arrow numbers odd rows only when it reads on one thread.
            pyarrow.csv.ReadOptions(
                column_names=names,
                encoding=encoding.removesuffix("-sig"),
                use_threads=False,
                block_size=_BATCH_BYTES,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_odd_row,
            ),
            pyarrow.csv.ConvertOptions(column_types=schema),
        )
    except (UnicodeError, pa.ArrowInvalid) as error:
        # Arrow objects to a row's width only if it can't hand the row over as text.
        if isinstance(error, UnicodeError) or re.search("invalid UTF8|columns, got", str(error)):
            raise wrong_encoding(encoding) from None
        raise InputError(
            f"A row is longer than {ROW_BYTES // 2**20} MB, which is the limit. Check the "
            "delimiter and the quotation marks, or shorten its longest cell."
        ) from None
    yield pa.RecordBatch.from_pylist([], schema)  # collects any odd records at the very end


def _merge(
    usual: pa.RecordBatch, odd: dict[int, str], delimiter: str
) -> tuple[list[pa.Array], Ints]:
    """The usual records with the odd ones at their positions, and how many fields each had."""
    width = usual.num_columns
    fields = np.full(usual.num_rows + len(odd), width)
    if not odd:
        return usual.columns, fields
    rows = [_cells(text, delimiter) for text in odd.values()]
    fields[list(odd)] = [len(row) for row in rows]
    # One more column takes all that overflows, so that it can be checked for being empty.
    padded = [[*(row + [""] * width)[:width], "".join(row[width:])] for row in rows]
    is_odd = np.isin(np.arange(len(fields)), list(odd))
    order = np.argsort(np.argsort(is_odd, kind="stable"))
    columns = [*usual.columns, pa.repeat("", usual.num_rows)]
    merged = [
        pa.concat_arrays([column, pa.array(cells, pa.string())]).take(order)
        for column, cells in zip(columns, zip(*padded, strict=True), strict=True)
    ]
    return merged, fields


def _cells(text: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [text]  # a runaway quote, which _check_quotes reports with its line


def _heights(columns: list[pa.Array]) -> Ints:
    """How many lines each row takes."""
    heights = np.ones(len(columns[0]), np.int64)
    for column in columns:
        if holds_any(column, b"\r\n"):
            heights += pc.count_substring_regex(column, _LINE_END).to_numpy()
    return heights


def holds_any(texts: pa.Array, wanted: bytes) -> bool:
    """False if none of these bytes occurs, which is far quicker to learn than by a pattern."""
    content = bytes(texts.buffers()[2] or b"")
    return any(byte in content for byte in wanted)


def _check_quotes(stream: pa.NativeFile, encoding: str, delimiter: str, layout: Layout) -> None:
    """Arrow lets a quote that never closes swallow the rows below. A strict reader objects."""
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, errors="replace", newline="")
    skipped = layout.first.line - 1
    reader = csv.reader(islice(text, skipped, None), delimiter=delimiter, strict=True)
    try:
        while True:
            start = reader.line_num + 1
            try:
                next(reader)
            except StopIteration:
                return
            except csv.Error:
                if reader.line_num > start:
                    raise open_quote(skipped + start) from None
    finally:
        text.detach()  # or it would close the stream


def lines_with_nested_rows(batch: Batch, delimiter: str) -> list[int]:
    """Two stray quotes make valid CSV, with a row's worth of delimiters for each line between."""
    per_row = len(batch.columns) - 1
    tall = batch[batch.heights > 1]
    # A space after one makes it prose.
    bare = [pc.replace_substring(column, f"{delimiter} ", "") for column in tall.columns]
    delimiters = [pc.count_substring(column, delimiter).to_numpy() for column in bare]
    most = np.max(delimiters, axis=0)
    return tall.lines[(most == per_row * (tall.heights - 1)) & (most > 2)].tolist()


def _trim(batch: Batch, width: int) -> Batch:
    """Drop the cells beyond `width`, which must be empty."""
    too_long = np.zeros(len(batch), bool)
    for column in batch.columns[width:]:
        too_long |= ~is_blank(column)
    if too_long.any():
        position = too_long.argmax()
        raise InputError(
            f"Line {batch.lines[position]} has {batch.fields[position]} fields, but the table has "
            f"{width} columns. A value there probably holds the separator: put it in quotation "
            "marks, or choose another delimiter."
        )
    return replace(batch, columns=batch.columns[:width])


def is_blank(column: pa.Array) -> Mask:
    return as_mask(pc.or_(pc.equal(column, ""), pc.utf8_is_space(column)))
