"""What each of a file's first rows is, judged by the columns beneath it: a title, names or data."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from lrcore.spelling import MISSING_WORDS, level_key, name_key
from lrcore.tables.dates import DATE
from lrcore.tables.options import Expectation
from lrcore.tables.sniffing import Record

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


@dataclass
class _Evidence:
    """How one row's cells compare with the columns beneath them."""

    words: int = 0  # text on top of a column of numbers or dates
    values: int = 0  # numbers or dates on top of such a column
    new: int = 0  # text that its column of categories never repeats
    strange: int = 0  # of those, the ones over a column with few levels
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


def is_value(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(cell) or DATE.fullmatch(cell))


class Head:
    """The first rows of a file, and questions about each."""

    def __init__(self, records: list[Record], expected: Expectation) -> None:
        self.records = records
        self.expected = expected
        extents = sorted(record.extent for record in records)
        self.width = extents[round(0.75 * (len(extents) - 1))]
        self.rows = [[cell.strip() for cell in record.cells] for record in records]
        self._is_value = cache(is_value)
        self._weighed: dict[int, _Evidence] = {}

    def start(self) -> int:
        needed = set(map(name_key, self.expected.needed))
        for at, row in enumerate(self.rows[:_MOST_TITLES] if len(needed) > 1 else ()):
            if needed <= set(map(name_key, row)):
                return at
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
        if evidence != _Evidence():
            return evidence.is_header
        values = [cell for cell in row if is_value(cell)]
        return not values or _are_years(values)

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

    def continues_header(self, at: int, is_third: bool) -> bool:
        """Questions, codes, options or types: cells that don't fit the columns beneath them."""
        if at >= len(self.rows) - 2:
            return False
        evidence = self._evidence(at)
        # In a file to score, strange levels are just unseen ones.
        misfits = evidence.words + (0 if self.expected.every_row else evidence.strange)
        fits = evidence.values + evidence.repeated
        return self.is_units(at) or misfits >= max(1 if is_third else 2, 10 * fits)

    def is_labelled_beyond(self, at: int, width: int) -> bool:
        """A total on top, with nothing but numbers in the table and its label beside it."""
        if at >= len(self.rows) - 2 or self.records[at].extent != width + 1:
            return False
        *cells, label = self.rows[at][: width + 1]
        is_shifted = is_value(label) or any(label in row for row in self.rows[at + 1 :])
        return not cells[0] and all(map(is_value, filter(None, cells))) and not is_shifted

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
        if 2 * self.records[at].extent > self.width:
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
        label = self.rows[at][0]
        record, below = self.records[at : at + 2]
        gap = below.number > record.number + 1
        is_sentence = ", " in record.text and record.text.count(",") == record.text.count(", ")
        is_title = is_sentence and below.text.count(", ") < below.text.count(",")
        suspect = gap or is_title or label.endswith(":") or label.startswith("#")
        return suspect and self._header_follows(at)

    def _header_follows(self, at: int) -> bool:
        is_short = self.records[at].extent < self.width
        for later in range(at + 1, min(at + 10, len(self.rows) - 1)):
            if self._is_full_header(later) and (evidence := self._evidence(later)).only_names:
                clear = evidence.words > 0 or (is_short and not self._evidence(at).repeated)
                if clear and 2 * (evidence.words + evidence.new) >= self.width:
                    # Under group names, names that repeat need them: the two rows are joined.
                    names = self.rows[later][: self.width]
                    needs_groups = later == at + 1 and len(set(names)) < len(names)
                    return not needs_groups and not self.is_units(later)
        return False

    def _evidence(self, at: int) -> _Evidence:
        if at not in self._weighed:
            self._weighed[at] = self._weigh(self.rows[at], self.rows[at + 1 :])
        return self._weighed[at]

    def _weigh(self, row: list[str], below: list[list[str]]) -> _Evidence:
        evidence = _Evidence()
        numbered = _counts_up([cell for cell in row if is_value(cell)])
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
            elif set(column) == {cell, ""}:
                continue  # a tick box's option is both its name and its value
            elif cell in column or level_key(cell) in self.expected.levels:
                evidence.repeated += 1
            elif len(set(column)) < len(column):
                evidence.new += 1
                evidence.strange += any(column) and 5 * len(set(column)) <= len(column)
        return evidence


def _counts_up(cells: list[str]) -> bool:
    """Names such as 2019, 2020, 2021, which head columns of numbers without being data."""
    if len(cells) < 3 or not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    return (len(steps) == 1 and min(steps) > 0) or _are_years(cells)


def _are_years(cells: list[str]) -> bool:
    are_years = all(re.fullmatch(r"(18|19|20)\d\d", cell) for cell in cells)
    return are_years and len(cells) >= 3 and cells == sorted(set(cells))
