"""Whether a table's first or last row sums the others up, which its arithmetic shows."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.arrays import Floats
from lrcore.spelling import MISSING_WORDS
from lrcore.tables import numbers
from lrcore.tables.cells import Batch
from lrcore.tables.head import is_value

_TOTAL = re.compile(
    r"(grand |sub-?)?totals?( ?[(:].*)?|gesamt\w*|summe|totale|totaal|[合总總][计計]", re.I
)
_STATISTICS: dict[str, Callable[[Floats], float]] = {
    **dict.fromkeys(["mean", "average", "avg", "all", "overall"], np.mean),
    **dict.fromkeys(["sd", "std"], lambda values: float(np.std(values, ddof=1))),
    "sum": np.sum,
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "count": len,
}
_NEARBY_ROWS = 50
_COLUMNS_ENOUGH = 20  # to tell, in a wide table


def is_total(table: Batch, end: int) -> bool:
    """`end` is 0 for the first row, and -1 for the last."""
    row = [cell.strip() for cell in table.row(end)]
    filled = [column for column, cell in enumerate(row) if cell.lower() not in MISSING_WORDS]
    amounts = [column for column in filled if is_value(row[column])]
    texts = sorted(set(filled) - set(amounts))
    amounts = amounts[:_COLUMNS_ENOUGH]
    if not amounts and len(texts) != 1:
        return False
    label = row[texts[0]] if len(texts) == 1 and table.occurs_once(end, texts[0]) else ""
    if _TOTAL.fullmatch(label):
        return True
    is_named = _statistic_name(label) in _STATISTICS
    if is_named and amounts and _is_statistic(table, end, texts[0], amounts):
        return True
    # One sum could be chance, unless it has many terms and the row shares no level with another.
    sums = {column: n for column in amounts if (n := _terms_summed(table.columns[column], end))}
    if len(sums) == 1:
        ((column, terms),) = sums.items()
        is_small = sum(map(str.isdigit, row[column])) < 3
        is_like_a_case = is_small and len(amounts) > 1 and len(filled) == len(row)
        is_alone = all(table.occurs_once(end, column) for column in texts)
        return is_alone and terms >= (8 if is_like_a_case else 4)
    return len(sums) > 1 and (max(sums.values()) >= 3 or len(sums) == len(amounts) > 2)


def _terms_summed(cells: pa.ChunkedArray, end: int) -> int:
    """How many numbers other than 0 add up to the one at this end, if they do."""
    nearby = cells[-_NEARBY_ROWS:] if end else cells[:_NEARBY_ROWS]
    # A few rows rule out nearly every column, which spares reading all of it.
    if not any(_outweighs(values[end], np.delete(values, end)) for values in _readings(nearby)):
        return 0
    for values in _readings(cells):
        total, others = values[end], np.nan_to_num(np.delete(values, end))
        rounding = 0 if numbers.are_whole(others) else 1e-3 * abs(total)
        if _outweighs(total, others) and abs(others.sum() - total) <= rounding:
            return int(np.count_nonzero(others))
    return 0


def _outweighs(total: float, others: Floats) -> bool:
    others = np.nan_to_num(others)
    return bool(abs(total) > max(np.abs(others).max(), 0.99 * abs(others.sum())))


def _is_statistic(table: Batch, end: int, label: int, amounts: list[int]) -> bool:
    """Whether each number in a row called Mean or Max is one. Such rows often come together."""
    names = [_statistic_name(text) for text in table.columns[label].to_pylist()]
    is_case = np.array([name not in _STATISTICS for name in names])

    def agrees(values: Floats) -> bool:
        others = values[is_case & ~np.isnan(values)]
        decimals = len(f"{values[end]:.6f}".rstrip("0").partition(".")[2])
        # A small whole number must be exact, or any rating would pass for the mean.
        rounding = 0.51 * 10.0**-decimals if decimals or abs(values[end]) >= 10 else 0
        return len(others) > 1 and abs(_STATISTICS[names[end]](others) - values[end]) <= rounding

    return all(any(map(agrees, _readings(table.columns[column]))) for column in amounts)


def _statistic_name(label: str) -> str:
    return label.strip(" :").lower()


def _readings(cells: pa.ChunkedArray) -> Iterator[Floats]:
    """The numbers under each decimal mark, as the file's own isn't decided yet."""
    texts = pc.utf8_trim_whitespace(cells).combine_chunks()
    yield numbers.parse(texts, ".").values
    yield numbers.parse(texts, ",").values
