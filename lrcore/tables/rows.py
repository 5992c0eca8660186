"""Rows that hold no case are left out, and accounted for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow.compute as pc

from lrcore.arrays import Mask
from lrcore.tables.cells import Batch, is_blank

_TOTAL = re.compile(
    r"(grand |sub-?)?totals?|sum|summe|gesamt|totale|totaal|average|mean|合计|总计|合計|總計",
    re.IGNORECASE,
)
_LONGEST_FOOTER = 10


class RowFilter:
    """Passes batches on without their empty rows, repeated headers, totals and footnotes."""

    def __init__(self, header: list[str] | None) -> None:
        self.header = header and [name.strip() for name in header]
        self.left_out: dict[str, list[int]] = defaultdict(list)  # lines, by reason
        self.short: list[int] = []  # lines that were padded with blanks
        self.last_line = 0

    def __call__(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        # The footer is known only at the end, so hold back the batches that could be part of it.
        held: list[Batch] = []
        for batch in batches:
            batch = self._drop(batch, _empty(batch), "empty")
            batch = self._drop(batch, self._repeats_header(batch), "a repeat of the header")
            if len(batch.lines) > _LONGEST_FOOTER:
                yield from map(self._note_short, held)
                held = []
            held.append(batch)
        yield from map(self._note_short, self._without_footer(held))

    def _drop(self, batch: Batch, rows: Mask, reason: str) -> Batch:
        if rows.any():
            self.left_out[reason] += batch.lines[rows].tolist()
        return batch.keep(~rows)

    def _note_short(self, batch: Batch) -> Batch:
        self.short += batch.lines[batch.fields < len(batch.columns)].tolist()
        self.last_line = int(batch.lines.max(initial=self.last_line))
        return batch

    def _repeats_header(self, batch: Batch) -> Mask:
        same = np.full(len(batch.lines), bool(self.header) and len(batch.columns) > 1)
        for column, name in zip(batch.columns, self.header or (), strict=False):
            if not same.any():
                break
            same &= pc.equal(pc.utf8_trim_whitespace(column), name).to_numpy(zero_copy_only=False)
        return same

    def _without_footer(self, batches: list[Batch]) -> list[Batch]:
        if not batches:
            return []
        batch = Batch.joined(batches)
        for _ in range(_LONGEST_FOOTER):
            if len(batch.lines) < 3 or not (reason := _footer_reason(batch)):
                break
            batch = self._drop(batch, batch.lines == batch.lines[-1], reason)
        return [batch]


def _empty(batch: Batch) -> Mask:
    empty = np.ones(len(batch.lines), bool)
    for column in batch.columns:
        empty &= is_blank(column)
        if not empty.any():
            break
    return empty


def _footer_reason(batch: Batch) -> str | None:
    """Why the last row is no case, if it isn't one."""
    row = [cell.strip() for cell in batch.row(-1)]
    filled = [position for position, cell in enumerate(row) if cell]
    label, column = row[filled[0]], batch.columns[filled[0]]
    if len(row) == 1:
        return None
    unique = pc.sum(pc.equal(column, column[-1])).as_py() == 1
    others_are_amounts = all(re.search(r"\d|^-$", row[position]) for position in filled[1:])
    if unique and others_are_amounts and _TOTAL.fullmatch(label.rstrip(": ")):
        return "a total"
    if len(filled) < len(row) and all(_is_sum(batch, position) for position in filled):
        return "a total"
    is_sentence = len(label.split()) > 2 or not label[0].isalnum() or ":" in label
    if unique and filled == [0] and is_sentence and (batch.fields[-1] == 1 or len(row) > 2):
        return "a note below the table"
    return None


def _is_sum(batch: Batch, position: int) -> bool:
    try:
        *values, last = (float(cell) for cell in batch.columns[position].to_pylist() if cell)
    except ValueError:
        return False
    return len(values) > 3 and abs(last) > max(values) and abs(sum(values) - last) < 1e-6 * last
