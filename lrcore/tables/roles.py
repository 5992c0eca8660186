"""What a column is for: a measurement, a code, or a label that can't help to predict."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

# With fewer rows, values that all differ say nothing, and only the name can mark an ID.
ENOUGH_ROWS = 30

_ID_WORDS = {"id", "uuid", "guid", "rowid", "rownames", "mrn", "ssn", "编号", "序号"}
_CODE_WORDS = _ID_WORDS | {"code", "zip", "zipcode", "postcode", "sku"}
_ROW_NAMES = {"index", "row", "row names", "row number", "unnamed 0", "#", "no", "name"}
_NUMBERED = re.compile(
    r"(account|case|client|customer|employee|invoice|member|order|patient|phone|serial|user)"
    r" ?(id|key|no|num|number)|participant|patient|pid|respondent|subject|.+( nr| number|nummer)"
)
# Alone, these may as well head a category or a flag as an ID.
_SUBJECTS = {
    *("person", "customer", "client", "user", "child", "student", "member", "employee"),
    *("household", "family", "animal"),
}
_DATE_NAME = re.compile(
    r"\b(birth|start|end|order|visit)?(dates?|datetime|timestamp|dob|birthday|born|fecha|дата)\b"
    r"|datum|日期|日付|ed (at|on)$"
)
_AMOUNT_WORDS = {
    *("age", "amount", "area", "balance", "budget", "cost", "count", "day", "days", "dose"),
    *("duration", "fee", "gain", "income", "limit", "loss", "pay", "population", "price"),
    *("rent", "revenue", "salary", "sales", "score", "size", "spend", "time", "total"),
    *("distance", "height", "length", "lines", "mileage", "temperature", "views", "volume"),
    *("easting", "northing", "value", "wage", "weight", "year"),
}


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def named_as_id(name: str) -> bool:
    words = words_of(name)
    text = " ".join(words)
    return bool(
        _ID_WORDS & {*words[:1], *words[-1:]} or text in _ROW_NAMES or _NUMBERED.fullmatch(text)
    )


def named_as_subject(name: str) -> bool:
    return named_as_id(name) or " ".join(words_of(name)) in _SUBJECTS


def named_as_date(name: str) -> bool:
    return bool(_DATE_NAME.search(" ".join(words_of(name))))


def named_as_event(name: str) -> bool:
    """As in "joined" or "start", which may as well head an amount."""
    return bool(re.search(r"(ed|\b(start|end|day|time|due|since))$", " ".join(words_of(name))))


def integer_role(name: str, values: NDArray[Any]) -> str:
    """Whether whole numbers are an "amount", a "code" or an "id"."""
    words = words_of(name)
    low, high, rows = float(values.min()), float(values.max()), len(values)
    named_as_code = bool(_CODE_WORDS & set(words[-1:])) and "of" not in words
    if not named_as_code and not named_as_id(name):
        too_narrow = high < 1000 and high - low < rows / 2
        if too_narrow or low < 0 or rows < ENOUGH_ROWS or _AMOUNT_WORDS & set(words):
            return "amount"
    distinct, counts = np.unique(values, return_counts=True)
    if named_as_id(name) and len(distinct) > (0.5 if rows >= ENOUGH_ROWS else 0.99) * rows:
        return "id"
    if named_as_id(name) and are_subjects(values, len(distinct)):
        return "id"
    if named_as_code:
        return "code" if len(distinct) > 2 else "amount"
    if len(distinct) > 0.9 * rows:
        return "id" if _are_serial_numbers(values, distinct) else "amount"
    return "code" if _are_codes(distinct, counts.astype(float)) else "amount"


def are_subjects(values: NDArray[Any], distinct: int) -> bool:
    """Many IDs, each with a short run of rows: people and their visits, not shops or regions."""
    runs = 1 + np.count_nonzero(values[1:] != values[:-1])
    return int(runs) == distinct and distinct >= max(20, len(values) / 10)


def _are_serial_numbers(values: NDArray[Any], distinct: NDArray[Any]) -> bool:
    """Row numbers fill their range. Other IDs are long, and fall evenly among those of a length.

    Amounts crowd around a middle or at the low end, and the order of the rows proves nothing.
    """
    if len(distinct) == len(values) and distinct[-1] - distinct[0] < 1.1 * len(values):
        return not _are_years(distinct)
    middle = float(distinct[len(distinct) // 2])
    is_epoch = any(6e8 < middle / unit < 2.5e9 for unit in (1, 1e3, 1e6, 1e9))
    if middle < 1e5 or is_epoch or np.mean(distinct % 10 == 0) > 0.5:
        return False
    is_one_length = len(str(int(distinct[0]))) == len(str(int(distinct[-1])))
    if is_one_length and (middle >= 1e9 or _are_even(distinct)):
        return True
    # Numbers that were handed out in turn, some of them to people who came back.
    recur = len(distinct) < 0.98 * len(values)
    return bool(recur and 0.8 < np.mean(values[1:] >= values[:-1]) < 0.99)


def _are_even(distinct: NDArray[Any]) -> bool:
    """Kolmogorov's test for a uniform spread, at 1%, and no tails such as a bell has."""
    shares = (distinct - distinct[0]) / (distinct[-1] - distinct[0])
    distance = np.abs(shares - np.linspace(0, 1, len(distinct))).max()
    return bool(
        len(distinct) >= 50 and distance < 1.63 / np.sqrt(len(distinct)) and shares.std() > 0.25
    )


def _are_years(distinct: NDArray[Any]) -> bool:
    return bool(distinct[0] >= 1800 and distinct[-1] <= 2100)


def _are_codes(distinct: NDArray[Any], counts: NDArray[Any]) -> bool:
    """Codes are long, are not round, and recur far more often than the numbers next to them.

    A measurement's histogram is smooth, so two rows differ by 1 about as often as they agree.
    """
    rows = counts.sum()
    median = distinct[np.searchsorted(np.cumsum(counts), rows / 2)]
    if median < 1000 or len(distinct) < 8 or rows < 3 * len(distinct):
        return False
    step = np.gcd.reduce(np.diff(distinct).astype(np.int64))
    if _are_years(distinct) or step > 1 or np.isin(distinct % 10, (0, 5, 9)).mean() > 0.7:
        return False
    agree = counts @ (counts - 1)
    differ_by_one = (counts[1:] * counts[:-1])[np.diff(distinct) == 1].sum()
    return bool(agree > 3 * differ_by_one and agree > 2e-4 * rows**2)
