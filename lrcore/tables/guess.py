"""What a column seems to be, and why it may be of no use."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lrcore.settings import Kind
from lrcore.tables import roles
from lrcore.tables.numbers import are_whole

PEEK = 256  # values looked at before deciding whether the whole column needs a look
IS_ID = "it is an ID, a name or a row number"
MOSTLY_DIFFERENT = "most of its values differ, as names and IDs do"
IS_DATE = "it holds dates; choose days, month or weekday to use it"
IS_SERIAL = (
    "it holds dates, as a spreadsheet's numbers for them; choose days, month or weekday to use it"
)
IS_EMPTY = "it is empty"
IS_CONSTANT = "it has the same value in every row"


@dataclass(frozen=True)
class Guess:
    kind: Literal["number", "category", "date"]
    unusable: str | None = None  # why the column is left out unless the user names it
    are_codes: bool = False  # whole numbers that were taken for categories
    are_lists: bool = False  # categories that are several options to a cell

    @property
    def feature_kind(self) -> Kind:
        if self.are_lists:
            return "list"
        return "days" if self.kind == "date" else self.kind


def is_constant(values: NDArray[Any]) -> bool:
    return bool((values == values[0]).all())


def are_serial_days(values: NDArray[Any]) -> bool:
    """Whether these could be a spreadsheet's days: mostly after 1968, and none after 2099."""
    present = values[np.isfinite(values)]
    return bool(
        len(present)
        and np.median(present) > 25_000
        and 0 <= present.min() <= present.max() <= 73_050
    )


def _are_dates(name: str, values: NDArray[Any]) -> bool:
    """Under a name that only hints at dates, all must fall between 1990 and 2040."""
    if roles.named_as_date(name):
        return are_serial_days(values)
    if not roles.named_as_event(name):
        return False
    present = values[np.isfinite(values)]
    return len(present) >= roles.ENOUGH_ROWS and bool(
        32_874 <= present.min() <= present.max() <= 51_136
    )


def guess_numbers(name: str, values: NDArray[Any]) -> Guess:
    if values.dtype.kind in "iu" and values[:PEEK].max(initial=0) > 2**53:
        mostly_distinct = len(pd.unique(values)) > max(roles.ENOUGH_ROWS, len(values)) / 2
        return Guess("category", IS_ID if mostly_distinct else None)
    if _are_dates(name, values):
        return Guess("date", IS_SERIAL)
    peek = values[:PEEK][np.isfinite(values[:PEEK])]
    if not are_whole(peek) and not is_constant(peek):
        return Guess("number")
    present = values if (finite := np.isfinite(values)).all() else values[finite]
    if not len(present):
        return Guess("number", IS_EMPTY)
    if is_constant(present):
        return Guess("number", IS_CONSTANT if len(present) == len(values) else None)
    if values.dtype.kind == "f" and (not are_whole(present) or present.max() > 2**53):
        return Guess("number")
    role = roles.integer_role(name, present)
    if role == "id":
        return Guess("number", IS_ID)
    return Guess("category", are_codes=True) if role == "code" else Guess("number")
