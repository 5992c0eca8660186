"""Where a file's table starts: past any titles, at a header or at the first row of data."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from lrcore.errors import InputError
from lrcore.spelling import MISSING_WORDS, level_key, name_key
from lrcore.tables.dates import DATE
from lrcore.tables.options import Expectation
from lrcore.tables.sniffing import Record

NO_ROWS = "The file has a header but no rows of data beneath it."

_MOST_TITLES = 40
_AMOUNT = re.compile(r"[-+−(]*[$€£¥]?\s?[-.,]?\d[\d.,\s']*([eE][-+]?\d+)?\s?[%$€£¥)-]?")
# What people type in a column of numbers, and would not call a column.
_STAND_IN = re.compile(r"[<>≤≥~]=? ?[\d.,]+|\d+ ?(\+|more|plus)|unknown|refused|tbd|pending", re.I)
_USUAL_NAME = re.compile(r"id|name|text|label|target|class|date|outcome|category", re.I)
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%$€£¥°/²³].*|-|[kmcµn]?[gml]|m?s|h|min|lbs?|mmhg|bpm|usd|eur|gbp|counts?"
    r"|(year|yr|month|week|day|hour|minute|second|point|unit|dollar|euro)s?",
    re.I,
)


@dataclass(frozen=True)
class Layout:
    header: Record | None
    first: Record  # the first row of data
    titles: list[Record]
    units: list[Record]
    width: int  # the table's columns
    fields: int  # cells in a usual row: more than `width` where rows end in a separator


@dataclass
class _Evidence:
    """How one row's cells compare with the columns beneath them."""

    words: int = 0  # text on top of a column of numbers or dates
    values: int = 0  # numbers or dates on top of such a column
    new: int = 0  # text that its column of categories never repeats
    repeated: int = 0
    usual_names: int = 0  # such as "id" and "label", where the column doesn't repeat them

    @property
    def is_header(self) -> bool:
        if self.usual_names or self.words >= max(1, self.values):
            return True
        return not self.repeated and self.words + self.new > 2 * self.values

    @property
    def only_names(self) -> bool:
        return self.is_header and not (self.values or self.repeated)


def find_layout(
    records: list[Record], header: bool | None, skip_titles: bool, expected: Expectation
) -> Layout:
    filled = [record for record in records if _extent(record)]
    if not filled:
        below = "" if skip_titles else " below the skipped lines"
        raise InputError(f"The file is empty{below}. It needs a row for each case.")
    head = _Head(filled, expected)
    start = head.start() if skip_titles else 0
    if header is None:
        header = head.is_header(start)
    body = start + header
    units = body + (header and head.is_units(body))
    rows = filled[units:]
    if not rows:
        raise InputError(NO_ROWS)

    fields = Counter(len(record.cells) for record in rows).most_common(1)[0][0]
    if header:
        # An unnamed last column is real only if it holds more than a stray value.
        named, cells = _extent(filled[start]), len(filled[start].cells)
        beyond = [_extent(record) for record in rows if _extent(record) > named]
        width = min(cells, max(beyond)) if 10 * len(beyond) > len(rows) else named
        fields = max(fields, cells)
    else:
        width = fields if fields in expected.widths else min(fields, max(map(_extent, rows)))
    names = filled[start] if header else None
    return Layout(names, rows[0], filled[:start], filled[body:units], width, fields)


def _extent(record: Record) -> int:
    """How many cells there are up to the last one that holds anything."""
    cells = record.cells
    return next((end for end in range(len(cells), 0, -1) if cells[end - 1].strip()), 0)


def is_value(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(cell) or DATE.fullmatch(cell))


class _Head:
    """The first rows of a file, and questions about each."""

    def __init__(self, records: list[Record], expected: Expectation) -> None:
        self.records, self.expected = records, expected
        extents = sorted(map(_extent, records))
        self.width = extents[round(0.75 * (len(extents) - 1))]
        self.rows = [[cell.strip() for cell in record.cells] for record in records]
        self._is_value = cache(is_value)
        self._weighed: dict[int, _Evidence] = {}

    def start(self) -> int:
        for at in range(min(_MOST_TITLES, max(1, len(self.rows) - 1))):
            if self._names_expected(at):
                return at
            if self._is_full_header(at):
                if not self._introduces_header(at):
                    return at
            elif not self._is_narrow(at) and not self._header_follows(at):
                return at
        return 0

    def is_header(self, at: int) -> bool:
        row, evidence = self.rows[at][: self.width], self._evidence(at)
        if self._names_expected(at):
            return True
        if 2 * sum(map(bool, row)) < len(row) and not evidence.words:
            return False
        return not any(map(is_value, row)) if evidence == _Evidence() else evidence.is_header

    def is_units(self, at: int) -> bool:
        """Words above the columns of numbers, and nothing above the others that could be data."""
        if at >= len(self.rows) - 2 or len(self.rows[at]) < 2:
            return False
        evidence, cells = self._evidence(at), [cell for cell in self.rows[at] if cell]
        if evidence.values or evidence.repeated:
            return False
        known = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
        has_gaps = len(cells) < self.width
        if set(cells) == {"-"}:
            return has_gaps
        return evidence.words > 0 and (
            2 * known >= len(cells) or (has_gaps and evidence.words == len(cells))
        )

    def _names_expected(self, at: int) -> bool:
        cells = [cell for cell in self.rows[at] if cell]
        found = sum(name_key(cell) in self.expected.names for cell in cells)
        known = sum(level_key(cell) in self.expected.levels for cell in cells)
        alone = found == len(self.expected.needed) == len(cells)
        return found > known and (found > 1 or alone or not self._is_narrow(at))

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
        complete = len(names) == self.width and all(names[1:]) and not any(map(is_value, names))
        return complete and not self._is_narrow(at) and self._evidence(at).is_header

    def _introduces_header(self, at: int) -> bool:
        """A title with commas, or `Author:,Ann`, can be as wide as the header below it."""
        if at + 2 >= len(self.rows):
            return False
        label, below = self.rows[at][0], at + 1
        gap = self.records[below].number > self.records[at].number + 1
        names_below = self._is_full_header(below) and self._evidence(below).words > 1
        marked = gap or label.endswith(":") or label.startswith("#")
        is_repeat = self.rows[below] == self.rows[at]
        suspect = marked or (names_below and not self.is_units(below) and not is_repeat)
        return suspect and self._header_follows(at)

    def _header_follows(self, at: int) -> bool:
        is_short = _extent(self.records[at]) < self.width
        for later in range(at + 1, min(at + 10, len(self.rows) - 1)):
            if self._is_full_header(later) and (evidence := self._evidence(later)).only_names:
                clear = evidence.words > 0 or (is_short and not self._evidence(at).repeated)
                if clear and 2 * (evidence.words + evidence.new) >= self.width:
                    return not self.is_units(later)
        return False

    def _evidence(self, at: int) -> _Evidence:
        if at not in self._weighed:
            self._weighed[at] = self._weigh(self.rows[at], self.rows[at + 1 :])
        return self._weighed[at]

    def _weigh(self, row: list[str], below: list[list[str]]) -> _Evidence:
        evidence, numbered = _Evidence(), _counts_up([cell for cell in row if is_value(cell)])
        below = [other for other in below if other != row] or below  # a header may come again
        for position, cell in enumerate(row[: self.width]):
            column = [other[position] for other in below if position < len(other)]
            present = [other for other in column[:40] if other.lower() not in MISSING_WORDS]
            if not cell:
                continue
            evidence.usual_names += bool(_USUAL_NAME.fullmatch(cell)) and cell not in column
            if present and sum(map(self._is_value, present)) >= 0.7 * len(present):
                date_over_numbers = DATE.fullmatch(cell) and not DATE.fullmatch(present[-1])
                if is_value(cell) and not date_over_numbers:
                    evidence.values += not numbered
                elif cell.lower() not in MISSING_WORDS and not _STAND_IN.fullmatch(cell):
                    evidence.words += column.count(cell) < 3
            elif cell in column or level_key(cell) in self.expected.levels:
                evidence.repeated += 1
            elif len(set(column)) < len(column):
                evidence.new += 1
        return evidence


def _counts_up(cells: list[str]) -> bool:
    """Names such as 2019, 2020, 2021, which head columns of numbers without being data."""
    if len(cells) < 3 or not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    return min(steps) > 0 and (len(steps) == 1 or 1900 <= int(cells[0]) < int(cells[-1]) <= 2100)
