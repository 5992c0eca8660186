"""A file opened for reading: its column names, and its rows in batches of text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import pyarrow as pa

from lrcore import limits
from lrcore.errors import InputError
from lrcore.findings import Finding
from lrcore.phrases import count, listing, on_lines, quote
from lrcore.spelling import tidy
from lrcore.tables import cells, rows, sniffing
from lrcore.tables.layout import find_layout
from lrcore.tables.options import ENCODINGS, Expectation, Reading

# Memory while a file is read: its cells, and hash tables for columns of distinct texts.
_PEAK_BYTES_PER_BYTE = 8.5
_PEAK_BYTES_PER_CELL = 5
_TAIL_BYTES = 4096


class TextSource:
    """Delimited text, with what its start reveals."""

    def __init__(self, file: pa.NativeFile, asked: Reading, expected: Expectation) -> None:
        self._file = file
        self._encoding = asked.encoding or sniffing.detect_encoding(file)
        text = sniffing.head_text(file, self._encoding)
        self._delimiter = asked.delimiter or sniffing.detect_delimiter(text, expected.names)
        records = sniffing.head_records(text, self._delimiter, asked.skip_rows or 0)
        layout = find_layout(records, self._delimiter, asked, expected)
        check_width(layout.fields)
        self._layout = layout
        self._asked = asked
        self.typed_names = layout.names
        self.names, self._renames = unique_names(self.typed_names or [""] * layout.width)
        self.left_out = dict(layout.left_out)  # lines that hold no case, by reason
        self._last_line = 0
        self._short: list[int] = []  # lines that were padded with blanks
        self._long: list[int] = []  # lines whose empty extra field may hide a shift
        self._nested: list[int] = []  # lines with a cell that holds what look like rows
        self.reading = replace(
            asked,
            encoding=self._encoding,
            delimiter=self._delimiter,
            header=layout.names is not None,
            skip_rows=layout.start.line - 1,
        )
        head = [cell for record in records for cell in record.cells]
        cell_count = file.size() * len(head) / sum(len(cell) + 1 for cell in head)
        self.peak_bytes = int(
            _PEAK_BYTES_PER_BYTE * file.size() + _PEAK_BYTES_PER_CELL * cell_count
        )

    def batches(self) -> Iterator[cells.Batch]:
        """Every row below the header, even if it is empty. The file's position shows progress."""
        for batch in self._split():
            empty = rows.empty(batch)
            self._note_odd_rows(batch[~empty] if empty.any() else batch)
            yield batch

    def cases(self, every_row: bool = False) -> cells.Batch:
        """The whole table, without its empty rows, repeated headers, totals and footnotes."""
        table, left_out = rows.cases(self._split(), self.typed_names or [], every_row)
        for reason, lines in left_out.items():
            self.left_out[reason] = sorted([*self.left_out.get(reason, ()), *lines])
        self._note_odd_rows(table)
        return table

    def _split(self) -> Iterator[cells.Batch]:
        """Without the empty lines that may end a file, which are no rows, as `,,,` would be."""
        size = self._file.size()
        tail = self._file.read_at(min(size, _TAIL_BYTES), max(0, size - _TAIL_BYTES))
        tail = tail.replace(b"\0", b"")  # which is all that UTF-16 adds to a line's end
        spare = len(tail[len(tail.rstrip()) :].splitlines()[1:])
        self._file.seek(0)
        batches = cells.split(self._file, self._encoding, self._delimiter, self._layout)
        for batch, following in pairwise(chain(batches, [None])):
            assert batch is not None
            if following is None and spare:
                batch = batch[~(rows.empty(batch) & (batch.lines > batch.lines[-1] - spare))]
            if len(batch):
                yield batch

    def _note_odd_rows(self, batch: cells.Batch) -> None:
        self._last_line = int(batch.lines.max(initial=self._last_line))
        self._short += batch.lines[batch.fields < len(batch.columns)].tolist()
        # Where the last column is never blank, an empty extra field is only a trailing separator.
        is_long = batch.fields > self._layout.fields
        if is_long.any() and (ends_blank := cells.is_blank(batch.columns[-1])).any():
            self._long += batch.lines[is_long & ~ends_blank].tolist()
        self._nested += cells.lines_with_nested_rows(batch, self._delimiter)

    def findings(self) -> Iterator[Finding]:
        for reason, lines in self.left_out.items():
            # Empty lines at the end of a file are no news.
            if reason != rows.EMPTY or lines[0] < self._last_line:
                message = f"{count(len(lines), 'row')} left out as {reason}: {on_lines(lines)}."
                yield Finding("rows-left-out", message)
        if self._asked.encoding is None and not self._encoding.startswith("utf"):
            yield Finding(
                "encoding",
                f"The file isn't Unicode, and was read as {ENCODINGS[self._encoding]}. If its "
                "letters look garbled, choose another encoding.",
            )
        if short := self._short:
            yield Finding(
                "short-rows",
                f"Fields are missing from {count(len(short), 'row')}, so the last columns there "
                f"are read as blank: {on_lines(short)}. Check that no value is in the "
                "wrong column.",
                severity="warning",
            )
        if long := self._long:
            yield Finding(
                "long-rows",
                f"There is an empty field too many on {on_lines(long)}. If a value there holds the "
                "separator, the rest of the row has shifted: put that value in quotation marks.",
                severity="warning",
            )
        if self._nested:
            yield Finding(
                "nested-rows",
                f"A quoted cell holds what look like whole rows, on {on_lines(self._nested)}. If "
                "they are rows, remove the quotation marks around them.",
                severity="warning",
            )
        if self.typed_names:
            yield from self._renames
        elif self._asked.header is None:
            yield Finding(
                "no-header",
                "The first row looks like data, so the columns are named “column 1”, “column 2” "
                "and so on.",
            )


def check_width(columns: int) -> None:
    if columns > limits.MAX_COLUMNS:
        raise InputError(
            f"This table has {columns:,} columns, and the limit is {limits.MAX_COLUMNS:,}. "
            "Keep only the ones that you need."
        )


def unique_names(typed: Sequence[str]) -> tuple[list[str], list[Finding]]:
    """Names with blanks filled in and repeats numbered, and a finding if there were any."""
    wanted = [tidy(name) for name in typed]
    taken = set(wanted)
    names: dict[str, None] = {}
    renames = []
    for position, name in enumerate(wanted, 1):
        if not name or name in names:
            name = stem = name or f"column {position}"
            copy = 1
            while name in taken:
                copy += 1
                name = f"{stem} ({copy})"
            taken.add(name)
            renames.append((position, name))
        names[name] = None
    changes = listing([f"column {position} is {quote(name)}" for position, name in renames])
    message = f"Blank or repeated names were changed: {changes}."
    finding = Finding("renamed", message, tuple(name for _, name in renames))
    return list(names), [finding] if renames else []
