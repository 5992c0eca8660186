"""What a column is for: a measurement, a code, or a label that can't help to predict."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

# With fewer rows, values that all differ say nothing, and only the name can mark an ID.
ENOUGH_ROWS = 30

_ID_WORDS = {"id", "uuid", "guid", "rowid", "rownames", "编号", "序号"}
_CODE_WORDS = _ID_WORDS | {"code", "zip", "zipcode", "postcode", "sku"}
_ROW_NAMES = {"index", "row", "row names", "row number", "unnamed 0", "#", "no", "name"}
_NUMBERED = re.compile(
    r"(account|case|client|customer|employee|invoice|member|order|patient|phone|serial|user)"
    r" ?(id|key|no|num|number)"
)
_AMOUNT_WORDS = {
    *("age", "amount", "area", "balance", "budget", "cost", "count", "day", "days", "dose"),
    *("duration", "fee", "gain", "income", "limit", "loss", "pay", "population", "price"),
    *("rent", "revenue", "salary", "sales", "score", "size", "spend", "time", "total"),
    *("distance", "height", "length", "lines", "mileage", "temperature", "views", "volume"),
    *("value", "wage", "weight", "year"),
}


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def named_as_id(name: str) -> bool:
    words = _words(name)
    text = " ".join(words)
    return bool(
        _ID_WORDS & {*words[:1], *words[-1:]} or text in _ROW_NAMES or _NUMBERED.fullmatch(text)
    )


def integer_role(name: str, values: NDArray[Any]) -> str:
    """Whether whole numbers are an "amount", a "code" or an "id"."""
    words = _words(name)
    low, high, rows = float(values.min()), float(values.max()), len(values)
    named_as_code = bool(_CODE_WORDS & set(words[-1:])) and "of" not in words
    if not named_as_code and not named_as_id(name):
        too_narrow = high < 1000 and high - low < rows / 2
        if too_narrow or low < 0 or rows < ENOUGH_ROWS or _AMOUNT_WORDS & set(words):
            return "amount"
    distinct, counts = np.unique(values, return_counts=True)
    if named_as_id(name) and len(distinct) > (0.5 if rows >= ENOUGH_ROWS else 0.99) * rows:
        return "id"
    if named_as_code:
        return "code" if len(distinct) > 2 else "amount"
    if len(distinct) > 0.9 * rows:
        return "id" if _are_serial_numbers(values, distinct) else "amount"
    return "code" if _are_codes(distinct, counts.astype(float)) else "amount"


def _are_serial_numbers(values: NDArray[Any], distinct: NDArray[Any]) -> bool:
    """Row numbers fill their range. Serial numbers are long, and mostly rise down the file."""
    if len(distinct) == len(values) and distinct[-1] - distinct[0] < 1.1 * len(values):
        return True
    middle = float(distinct[len(distinct) // 2])
    is_epoch = any(6e8 < middle / unit < 2.5e9 for unit in (1, 1e3, 1e6, 1e9))
    return middle >= 1e5 and not is_epoch and bool(np.mean(values[1:] >= values[:-1]) > 0.8)


def _are_codes(distinct: NDArray[Any], counts: NDArray[Any]) -> bool:
    """Codes are long, are not round, and recur far more often than the numbers next to them.

    A measurement's histogram is smooth, so two rows differ by 1 about as often as they agree.
    """
    rows = counts.sum()
    median = distinct[np.searchsorted(np.cumsum(counts), rows / 2)]
    if median < 1000 or len(distinct) < 8 or rows < 3 * len(distinct):
        return False
    are_years = distinct[0] >= 1800 and distinct[-1] <= 2100
    step = np.gcd.reduce(np.diff(distinct).astype(np.int64))
    if are_years or step > 1 or np.isin(distinct % 10, (0, 5, 9)).mean() > 0.7:
        return False
    agree = counts @ (counts - 1)
    differ_by_one = (counts[1:] * counts[:-1])[np.diff(distinct) == 1].sum()
    return bool(agree > 3 * differ_by_one and agree > 2e-4 * rows**2)
