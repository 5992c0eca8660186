"""A file opened for reading: its column names, and its rows in batches of text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from lrcore import limits
from lrcore.errors import InputError
from lrcore.findings import Finding
from lrcore.phrases import count, listing, on_lines, quote
from lrcore.spelling import tidy
from lrcore.tables import cells, sniffing
from lrcore.tables.layout import find_layout
from lrcore.tables.options import ENCODINGS, Expectation, Reading
from lrcore.tables.rows import RowFilter

# Memory while a file is read: its cells, and hash tables for columns of distinct texts.
_PEAK_BYTES_PER_BYTE = 7
_PEAK_BYTES_PER_CELL = 6


class TextSource:
    """Delimited text, with what its start reveals."""

    def __init__(self, file: pa.NativeFile, asked: Reading, expected: Expectation) -> None:
        self._file = file
        self._encoding = asked.encoding or sniffing.detect_encoding(file)
        text = sniffing.head_text(file, self._encoding)
        self._delimiter = asked.delimiter or sniffing.detect_delimiter(text)
        records = sniffing.head_records(text, self._delimiter, asked.skip_rows or 0)
        layout = find_layout(records, asked.header, asked.skip_rows is None, expected)
        check_width(layout.fields)
        self._layout = layout
        self._asked = asked
        self.typed_names = layout.header and layout.header.cells[: layout.width]
        self.names, self._renames = unique_names(self.typed_names or [""] * layout.width)
        self._filter = RowFilter(self.typed_names, layout.fields)
        self.reading = replace(
            asked,
            encoding=self._encoding,
            delimiter=self._delimiter,
            header=layout.header is not None,
            skip_rows=(layout.header or layout.first).line - 1,
        )
        head = [cell for record in records for cell in record.cells]
        cell_count = file.size() * len(head) / sum(len(cell) + 1 for cell in head)
        self.peak_bytes = int(
            _PEAK_BYTES_PER_BYTE * file.size() + _PEAK_BYTES_PER_CELL * cell_count
        )

    def batches(self) -> Iterator[cells.Batch]:
        """The file's position shows the progress."""
        self._file.seek(0)
        return self._filter(cells.split(self._file, self._encoding, self._delimiter, self._layout))

    @property
    def left_out(self) -> dict[str, list[int]]:
        """Lines that hold no case, by reason. Complete once the batches have been read."""
        titles = [each for each in self._layout.titles if not each.cells[0].startswith("sep=")]
        above = {"a title above the table": titles, "a row of units": self._layout.units}
        lines = {reason: [each.line for each in rows] for reason, rows in above.items() if rows}
        return lines | {reason: sorted(rows) for reason, rows in self._filter.left_out.items()}

    def findings(self) -> Iterator[Finding]:
        for reason, lines in self.left_out.items():
            # Empty lines at the end of a file are no news.
            if reason != "empty" or lines[0] < self._filter.last_line:
                message = f"{count(len(lines), 'row')} left out as {reason}: {on_lines(lines)}."
                yield Finding("rows-left-out", message)
        if self._asked.encoding is None and not self._encoding.startswith("utf"):
            yield Finding(
                "encoding",
                f"The file isn't Unicode, and was read as {ENCODINGS[self._encoding]}. If its "
                "letters look garbled, choose another encoding.",
            )
        if short := self._filter.short:
            yield Finding(
                "short-rows",
                f"Fields are missing from {count(len(short), 'row')}, so the last columns there "
                f"are read as blank: {on_lines(short)}. Check that no value is in the "
                "wrong column.",
                severity="warning",
            )
        if long := self._filter.long:
            yield Finding(
                "long-rows",
                f"There is an empty field too many on {on_lines(long)}. If a value there holds the "
                "separator, the rest of the row has shifted: put that value in quotation marks.",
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
