"""One column: readable as any kind, with a guess at the right one."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from lrcore.arrays import Floats, Mask
from lrcore.errors import InputError
from lrcore.lazy import cached_property
from lrcore.phrases import quote
from lrcore.settings import Kind
from lrcore.tables import dates, levels
from lrcore.tables.guess import IS_DATE, Guess, guess_numbers
from lrcore.tables.levels import BLANK, Levels

Values = Floats | Levels


class Column(ABC):
    def __init__(self, name: str) -> None:
        self.name = name

    @property
    @abstractmethod
    def guess(self) -> Guess: ...

    @property
    @abstractmethod
    def numbers(self) -> Floats:
        """NaN where a row is blank or holds no finite number."""

    @property
    @abstractmethod
    def levels(self) -> Levels: ...

    @property
    @abstractmethod
    def nbytes(self) -> int: ...

    @property
    def words(self) -> Levels | None:
        """The text of the rows that hold neither a number nor a mark for missing."""
        return None

    @property
    def is_blank(self) -> Mask:
        return np.isnan(self.numbers)

    @property
    def spellings(self) -> Levels:
        """The levels before any are merged or put in order."""
        return self.levels

    @property
    def day_first(self) -> bool | None:
        """The order of day and month, where the column's dates prove it."""
        return None

    def days(self, day_first: bool | None, local: bool = False) -> Floats:
        raise InputError(f"{quote(self.name)} holds no dates. Use it as a number or a category.")

    def read(self, kind: Kind, day_first: bool | None = None) -> Values:
        if kind in ("number", "category"):
            return self.numbers if kind == "number" else self.levels
        days = self.days(day_first, local=kind != "days")  # Monday in Tokyo is Monday
        if kind == "days":
            return days
        moments = dates.from_days(days)
        part = moments.month - 1 if kind == "month" else moments.day_of_week
        names = dates.MONTHS if kind == "month" else dates.WEEKDAYS
        return Levels(np.nan_to_num(part, nan=len(names)).astype(np.int8), [*names, BLANK])


class NumberColumn(Column):
    def __init__(self, name: str, values: NDArray[Any]) -> None:
        super().__init__(name)
        self.values = values

    @cached_property
    def guess(self) -> Guess:
        return guess_numbers(self.name, self.values)

    @cached_property
    def numbers(self) -> Floats:
        values = np.asarray(self.values, float)
        if np.isinf(values).any():
            return np.where(np.isinf(values), np.nan, values)
        return values

    @cached_property
    def levels(self) -> Levels:
        return levels.from_numbers(self.values if self.values.dtype.kind in "iu" else self.numbers)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes


class MeasuredColumn(NumberColumn):
    """Numbers that were read from text. `gaps` is what was typed in the rows that hold NaN."""

    def __init__(self, name: str, values: Floats, gaps: pa.ChunkedArray) -> None:
        super().__init__(name, values)
        self.gaps = gaps

    @cached_property
    def levels(self) -> Levels:
        typed = self.gaps.to_pylist()
        numbered = levels.from_numbers(self.values)
        if not any(typed):
            return numbered
        places, texts = pd.factorize(np.array(typed, object))
        codes = numbered.codes.copy()
        codes[np.isnan(self.values)] += places  # blank was the last label
        return levels.in_order(levels.merged(Levels(codes, [*numbered.labels[:-1], *texts])))


class DateColumn(NumberColumn):
    """Moments that arrived already typed, held as days since 1970."""

    def __init__(self, name: str, days: Floats, local_days: Floats) -> None:
        super().__init__(name, days)
        self.local_days = local_days

    @cached_property
    def guess(self) -> Guess:
        return Guess("date", IS_DATE)

    @cached_property
    def levels(self) -> Levels:
        codes, days = pd.factorize(self.values, sort=True, use_na_sentinel=False)
        return Levels(codes, dates.from_days(days).astype("str").fillna(BLANK).tolist())

    def days(self, day_first: bool | None, local: bool = False) -> Floats:
        return self.local_days if local else self.numbers
