"""Where a file's table starts: past any titles, at a header or at the first row of data."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from lrcore.errors import InputError
from lrcore.spelling import MISSING_WORDS, name_key
from lrcore.tables.cells import Record
from lrcore.tables.dates import DATE
from lrcore.tables.options import Expectation

_MOST_TITLES = 40
_AMOUNT = re.compile(r"[-+−(]*[$€£¥]?\s?[-.,]?\d[\d.,\s']*([eE][-+]?\d+)?\s?[%$€£¥)-]?")


@dataclass(frozen=True)
class Layout:
    header: Record | None
    first: Record  # the first row of data
    titles: list[Record]
    units: list[Record]
    width: int  # the table's columns
    fields: int  # cells in a usual row: more than `width` where rows end in a separator


@dataclass(frozen=True)
class _Evidence:
    """How one row's cells compare with the columns beneath them."""

    words: int  # text on top of a column of numbers or dates
    values: int  # numbers or dates on top of such a column
    new: int  # text that its column of categories never repeats
    repeated: int

    @property
    def is_header(self) -> bool:
        if self.words and self.words >= self.values:
            return self.words > 1 or self.repeated <= max(1, self.new)
        return self.words + self.new > self.values + self.repeated

    @property
    def only_names(self) -> bool:
        return self.is_header and not (self.values or self.repeated)


def find_layout(
    records: list[Record], header: bool | None, skip_titles: bool, expected: Expectation
) -> Layout:
    filled = [record for record in records if _extent(record)]
    if not filled:
        raise InputError("The file is empty. Choose one with a row for each case.")
    head = _Head(filled, expected)
    start = head.start() if skip_titles else 0
    if header is None:
        header = head.is_header(start)
    body = start + header
    units = body + (header and head.is_units(body))
    rows = filled[units:]
    if not rows:
        raise InputError("The file has a header but no rows of data beneath it.")

    fields = Counter(len(record.cells) for record in rows).most_common(1)[0][0]
    width = len(filled[start].cells) if header else fields
    fields = max(fields, width)
    width = min(width, max(map(_extent, filled[start:])))  # less what trailing separators add
    if header and len(filled[start].cells) > _extent(filled[start]):
        # An unnamed last column is real only if it is more than a stray value.
        beyond = sum(_extent(record) > _extent(filled[start]) for record in rows)
        width = width if beyond * 10 > len(rows) else _extent(filled[start])
    names = filled[start] if header else None
    return Layout(names, rows[0], filled[:start], filled[body:units], width, fields)


def _extent(record: Record) -> int:
    """How many cells there are up to the last one that holds anything."""
    cells = record.cells
    return next((end for end in range(len(cells), 0, -1) if cells[end - 1].strip()), 0)


def _is_value(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(cell) or DATE.fullmatch(cell))


class _Head:
    """The first rows of a file, and questions about each."""

    def __init__(self, records: list[Record], expected: Expectation) -> None:
        self.records, self.expected = records, expected
        extents = sorted(map(_extent, records))
        self.width = extents[round(0.75 * (len(extents) - 1))]
        self.rows = [[cell.strip() for cell in record.cells] for record in records]

    def start(self) -> int:
        candidates = range(min(_MOST_TITLES, max(1, len(self.rows) - 1)))
        for at in candidates:
            if self._is_full_header(at) and not self._introduces_header(at):
                return at
            if self._names_expected(at):
                return at
            if not self._is_narrow(at) and not self._header_follows(at):
                return at
        return 0

    def is_header(self, at: int) -> bool:
        if self._names_expected(at):
            return True
        evidence = self._evidence(at)
        if evidence == _Evidence(0, 0, 0, 0):
            return not any(map(_is_value, self.rows[at]))
        return evidence.is_header

    def is_units(self, at: int) -> bool:
        """Text above the columns of numbers, and nothing above the others that could be data."""
        if at >= len(self.rows) - 2:
            return False
        evidence, row = self._evidence(at), self.rows[at]
        dashes = set(row) == {"", "-"}
        enough = evidence.words > 1 or sum(map(bool, row)) == evidence.words + row.count("-")
        return dashes or (evidence.words > 0 and evidence.only_names and enough and len(row) > 1)

    def _names_expected(self, at: int) -> bool:
        found = sum(name_key(cell) in self.expected.names for cell in self.rows[at])
        known = sum(cell in self.expected.levels for cell in self.rows[at])
        return found > known and (found > 1 or not self._is_narrow(at))

    def _is_narrow(self, at: int) -> bool:
        row = self.rows[at]
        if row[0].lower().startswith("sep="):
            return True
        if 2 * _extent(self.records[at]) > self.width:
            return False
        evidence = self._evidence(at)
        return len(row) < self.width or not (evidence.values or evidence.repeated)

    def _is_full_header(self, at: int) -> bool:
        names = self.rows[at][: self.width]
        complete = len(names) == self.width and all(names[1:]) and not any(map(_is_value, names))
        return complete and not self._is_narrow(at) and self._evidence(at).is_header

    def _introduces_header(self, at: int) -> bool:
        """In a narrow table, `Author:,Ann` is as wide as the header below it."""
        label = self.rows[at][0]
        gap = at + 1 < len(self.rows) and self.records[at + 1].number > self.records[at].number + 1
        return (gap or label.endswith(":") or label.startswith("#")) and self._header_follows(at)

    def _header_follows(self, at: int) -> bool:
        return any(
            self._is_full_header(later)
            and self._evidence(later).only_names
            and (self._evidence(later).words > 0 or len(self.rows[at]) < self.width)
            and (self._evidence(later).words + self._evidence(later).new) * 2 > self.width
            for later in range(at + 1, min(at + 10, len(self.rows) - 1))
        )

    def _evidence(self, at: int) -> _Evidence:
        row, below = self.rows[at], self.rows[at + 1 :]
        numbered = _counts_up([cell for cell in row if _is_value(cell)])
        is_value = cache(_is_value)
        words = values = new = repeated = 0
        for position, cell in enumerate(row[: self.width]):
            column = [other[position] for other in below if position < len(other)]
            present = [other for other in column[:40] if other.lower() not in MISSING_WORDS]
            if not cell:
                continue
            if present and sum(map(is_value, present)) >= 0.7 * len(present):
                if is_value(cell):
                    values += not numbered
                elif cell.lower() not in MISSING_WORDS and column.count(cell) < 3:
                    words += 1
            elif cell in self.expected.levels or (cell in column and row not in below):
                repeated += 1
            elif len(set(column)) < len(column):
                new += 1
        return _Evidence(words, values, new, repeated)


def _counts_up(cells: list[str]) -> bool:
    """Names such as 2019, 2020, 2021, which head columns of numbers without being data."""
    if len(cells) < 3 or not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
        return False
    return all(int(b) == int(a) + 1 for a, b in pairwise(cells))
