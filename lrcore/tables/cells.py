"""Delimited bytes become cells of text, in batches, each row with its line number."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lrcore.arrays import Ints, Mask
from lrcore.errors import InputError
from lrcore.tables.layout import Layout
from lrcore.tables.numbers import as_mask
from lrcore.tables.sniffing import open_quote, wrong_encoding

_BATCH_BYTES = 2**21
_LINE_END = r"\r\n|\r|\n"


@dataclass(frozen=True)
class Batch:
    """Rows of cells exactly as typed."""

    columns: list[pa.Array]
    lines: Ints
    fields: Ints  # how many cells each row had before it was padded

    def __len__(self) -> int:
        return len(self.lines)

    @staticmethod
    def joined(batches: "list[Batch]") -> "Batch":
        columns = zip(*(batch.columns for batch in batches), strict=True)
        return Batch(
            [pa.concat_arrays(parts) for parts in columns],
            np.concatenate([batch.lines for batch in batches]),
            np.concatenate([batch.fields for batch in batches]),
        )

    def keep(self, rows: Mask) -> "Batch":
        columns = [column.filter(rows) for column in self.columns]
        return Batch(columns, self.lines[rows], self.fields[rows])

    def row(self, position: int) -> list[str]:
        return [column[position].as_py() for column in self.columns]


def split(stream: pa.NativeFile, encoding: str, delimiter: str, layout: Layout) -> Iterator[Batch]:
    """Every record from the first row of data on, as the table's columns.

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
            batch = Batch(columns, line + np.cumsum(heights) - heights, fields[above:])
            line += int(heights.sum())
            _check_quotes(batch, heights, delimiter, layout.width)
            yield _trim(batch, layout.width)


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
            "A row runs on for megabytes or can't be split, which usually means a quotation "
            "mark that never closes. Close or remove it, and try again."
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


def _check_quotes(batch: Batch, heights: Ints, delimiter: str, width: int) -> None:
    """A quote that never closes swallows the rest of its row, and whole rows below, into a cell."""
    if not (tall := heights > 1).any():
        return
    # Only a cell with a whole row's worth of separators needs a closer look.
    separators = [pc.count_substring(column, delimiter).to_numpy() for column in batch.columns]
    suspect = tall & (np.max(separators, axis=0) >= max(1, width - 1))
    for position in np.flatnonzero(suspect).tolist():
        for place, cell in enumerate(batch.row(position)):
            first, *below = re.split(_LINE_END, cell)
            rows = sum(text.count(delimiter) >= max(1, width - 1) for text in below)
            ends_its_row = first.count(delimiter) >= width - 1 - place
            if ends_its_row and rows >= max(1, len(below) - 1):
                to_the_end = position == len(heights) - 1 and below[-1] == ""
                if to_the_end or batch.fields[position] < width or rows * (width - 1) >= 4:
                    raise open_quote(batch.lines[position])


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
    return Batch(batch.columns[:width], batch.lines, batch.fields)


def is_blank(column: pa.Array) -> Mask:
    return as_mask(pc.or_(pc.equal(column, ""), pc.utf8_is_space(column)))
