"""Rows that hold no case are left out, and accounted for."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.arrays import Mask
from lrcore.errors import InputError
from lrcore.tables import totals
from lrcore.tables.cells import Batch, is_blank
from lrcore.tables.layout import NO_ROWS, TOTAL
from lrcore.tables.numbers import as_mask

EMPTY = "empty"
REPEAT = "a repeat of the header"

_SUBTOTALS = ["subtotal", "Subtotal", "SUBTOTAL"]
_TOTALS = ["total", "Total", "TOTAL"]
_NOTE = re.compile(
    r"[*#©†`(]|(source|notes?|exported|generated|created|printed|end of)\b|\d+ rows|(\S+ ){4}", re.I
)
_LONGEST_FOOTER = 10


def cases(
    batches: Iterable[Batch], header: list[str], every_row: bool
) -> tuple[Batch, dict[str, list[int]]]:
    """The rows that hold cases, and the lines of the others by reason.

    With `every_row`, none goes for looking like a total or a note, as it may be one to score.
    """
    left_out: dict[str, list[int]] = defaultdict(list)

    def without(batch: Batch, rows: Mask, reason: str) -> Batch:
        if not rows.any():
            return batch
        left_out[reason] += batch.lines[rows].tolist()
        return batch[~rows]

    kept = []
    for batch in batches:
        batch = without(batch, empty(batch), EMPTY)
        batch = without(batch, _repeats_header(batch, header), REPEAT)
        kept.append(batch if every_row else without(batch, _subtotals(batch), TOTAL))
    if not any(kept):
        raise InputError(NO_ROWS)
    table = Batch.joined(kept)
    for _ in range(_LONGEST_FOOTER):
        if every_row or len(table) < 3 or len(table.columns) < 2:
            break
        if _ends_in_note(table):
            left_out["a note below the table"].append(int(table.lines[-1]))
            table = table[:-1]
        elif totals.is_total(table, -1):
            left_out[TOTAL].append(int(table.lines[-1]))
            table = table[:-1]
        elif totals.is_total(table, 0):
            left_out[TOTAL].append(int(table.lines[0]))
            table = table[1:]
        else:
            break
    return table, left_out


def to_score(batch: Batch, header: list[str]) -> Mask:
    """The rows that `cases` keeps when it is asked for every row."""
    return ~empty(batch) & ~_repeats_header(batch, header)


def empty(batch: Batch) -> Mask:
    rows = np.ones(len(batch), bool)
    for column in batch.columns:
        rows &= is_blank(column)
        if not rows.any():
            break
    return rows


def _repeats_header(batch: Batch, header: list[str]) -> Mask:
    same = np.full(len(batch), len(header) > 1)
    fewest = len(batch)
    for column, name in zip(batch.columns, header, strict=False):
        if not same.any():
            break
        is_name = as_mask(pc.equal(pc.utf8_trim_whitespace(column), name.strip()))
        same &= is_name
        fewest = min(fewest, is_name.sum())
    # If every name is also a level of its column, as in smoker,churn, these rows are data.
    return same & (same.sum() == fewest)


def _subtotals(batch: Batch) -> Mask:
    """Subtotals; and totals, which may be a level, if they have a gap where no other row has."""
    subtotal = as_mask(pc.is_in(batch.columns[0], pa.array(_SUBTOTALS)))
    total = as_mask(pc.is_in(batch.columns[0], pa.array(_TOTALS)))
    if total.any():
        for blank in map(is_blank, batch.columns[1:]):
            if not blank[~total].any():
                subtotal = subtotal | blank
    return subtotal


def _ends_in_note(table: Batch) -> bool:
    first, *rest = (cell.strip() for cell in table.row(-1))
    return not any(rest) and bool(_NOTE.match(first)) and table.occurs_once(-1, 0)
