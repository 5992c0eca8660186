"""Rows that hold no case are left out, and accounted for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.arrays import Mask
from lrcore.errors import InputError
from lrcore.spelling import MISSING_WORDS
from lrcore.tables import numbers
from lrcore.tables.cells import Batch, is_blank
from lrcore.tables.layout import NO_ROWS, is_value

_TOTAL = re.compile(
    r"(grand |sub-?)?totals?( ?[(:].*)?|gesamt\w*|summe|totale|totaal|[合总總][计計]", re.I
)
_STATISTIC = re.compile(r"all|overall|sum|average|avg|mean|median|sd|std|min|max|count", re.I)
_SUBTOTALS = ["subtotal", "Subtotal", "SUBTOTAL"]
_TOTALS = ["total", "Total", "TOTAL"]
_NOTE = re.compile(
    r"[*#©†`(]|(source|notes?|exported|generated|created|printed|end of)\b|\d+ rows|(\S+ ){4}", re.I
)
_LONGEST_FOOTER = 10


class RowFilter:
    """Passes batches on without their empty rows, repeated headers, totals and footnotes."""

    def __init__(self, header: list[str] | None, fields: int) -> None:
        self.header = [name.strip() for name in header or ()]
        self.fields = fields
        self.left_out: dict[str, list[int]] = defaultdict(list)  # lines, by reason
        self.short: list[int] = []  # lines that were padded with blanks
        self.long: list[int] = []  # lines whose empty extra field may hide a shift
        self.last_line = 0

    def __call__(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        # The footer is known only at the end, so hold back the batches that could be part of it.
        held: list[Batch] = []
        for batch in batches:
            batch = self._drop(batch, _empty(batch), "empty")
            batch = self._drop(batch, self._repeats_header(batch), "a repeat of the header")
            batch = self._drop(batch, _subtotals(batch), "a total")
            if len(batch) > _LONGEST_FOOTER:
                yield from map(self._note_odd_rows, held)
                held = []
            if len(batch):
                held.append(batch)
        if not held:
            raise InputError(NO_ROWS)
        yield self._note_odd_rows(self._without_footer(Batch.joined(held)))

    def _drop(self, batch: Batch, rows: Mask, reason: str) -> Batch:
        if not rows.any():
            return batch
        self.left_out[reason] += batch.lines[rows].tolist()
        return batch.keep(~rows)

    def _note_odd_rows(self, batch: Batch) -> Batch:
        self.short += batch.lines[batch.fields < len(batch.columns)].tolist()
        # Where the last column is never blank, an empty extra field is only a trailing separator.
        if (long := batch.fields > self.fields).any() and is_blank(batch.columns[-1]).any():
            self.long += batch.lines[long & ~is_blank(batch.columns[-1])].tolist()
        self.last_line = int(batch.lines.max(initial=self.last_line))
        return batch

    def _repeats_header(self, batch: Batch) -> Mask:
        same = np.full(len(batch), len(self.header) > 1)
        fewest = len(batch)
        for column, name in zip(batch.columns, self.header, strict=False):
            if not same.any():
                break
            is_name = numbers.as_mask(pc.equal(pc.utf8_trim_whitespace(column), name))
            same &= is_name
            fewest = min(fewest, is_name.sum())
        # If every name is also a level of its column, as in smoker,churn, these rows are data.
        return same & (same.sum() == fewest)

    def _without_footer(self, batch: Batch) -> Batch:
        for _ in range(_LONGEST_FOOTER):
            if len(batch) < 3 or len(batch.columns) < 2 or not (reason := _footer_reason(batch)):
                break
            batch = self._drop(batch, batch.lines == batch.lines[-1], reason)
        return batch


def _empty(batch: Batch) -> Mask:
    empty = np.ones(len(batch), bool)
    for column in batch.columns:
        empty &= is_blank(column)
        if not empty.any():
            break
    return empty


def _subtotals(batch: Batch) -> Mask:
    """Subtotals; and totals, which may be a level, if they have a gap where no other row has."""
    subtotal, total = (
        numbers.as_mask(pc.is_in(batch.columns[0], pa.array(labels)))
        for labels in (_SUBTOTALS, _TOTALS)
    )
    for column in batch.columns[1:] if total.any() else ():
        if not (blank := is_blank(column))[~total].any():
            subtotal = subtotal | blank
    return subtotal


def _footer_reason(batch: Batch) -> str | None:
    """Why the last row is no case, if it isn't one."""
    row = [cell.strip() for cell in batch.row(-1)]
    filled = [place for place, cell in enumerate(row) if cell]
    label, column = row[filled[0]], batch.columns[filled[0]]
    rest = [place for place in filled[1:] if row[place].lower() not in MISSING_WORDS]
    if not all(is_value(row[place]) for place in rest):
        return None
    if is_value(label):
        enough = len(rest) > 0 or len(filled) < len(row)
        return "a total" if enough and all(_is_sum(batch, p) for p in (filled[0], *rest)) else None
    if pc.sum(pc.equal(column, column[-1])).as_py() > 1:
        return None
    if _TOTAL.fullmatch(label):
        return "a total"
    if rest and _STATISTIC.fullmatch(label.rstrip(":")):
        # "average" may just as well be a rating, in a column of a few levels.
        has_levels = 2 * len(column.unique()) < len(column) and not is_value(column[0].as_py())
        if not has_levels or len(filled) < len(row) or _is_sum(batch, rest[0]):
            return "a total"
    if filled == [0] and _NOTE.match(label):
        return "a note below the table"
    return None


def _is_sum(batch: Batch, place: int) -> bool:
    texts = pc.utf8_trim_whitespace(batch.columns[place])
    decimal: numbers.Decimal = "," if numbers.decimal_evidence([("", texts[-50:])]).comma else "."
    *above, last = np.nan_to_num(numbers.parse(texts, decimal).values)
    if len(above) < 4 or not abs(last) > np.abs(above).max():
        return False
    return bool(abs(np.sum(above) - last) <= 1e-9 * abs(last))
