"""Dates, as days since 1970, or as their month or weekday."""

from dataclasses import dataclass, replace
from typing import Literal, Self, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore import moments
from lrcore.arrays import Floats, Ints
from lrcore.moments import DAY, MONTHS, WEEKDAYS
from lrcore.numerals import Notation
from lrcore.settings import Kind
from lrcore.spelling import MISSING_WORDS, PLAIN_NUMBER
from lrcore.sql.expressions import case, is_among, real, when
from lrcore.sql.query import Query
from lrcore.tables import dates, numbers
from lrcore.tables.column import Column, DateColumn, Values, without_codes
from lrcore.tables.formats import date_sql
from lrcore.tables.formats.base import (
    NOT_A_DATE,
    TWO_WAYS,
    UNUSUAL,
    Cells,
    Convention,
    Doubt,
    Format,
    with_stray_words,
)
from lrcore.tables.levels import BLANK, Levels
from lrcore.tables.text_column import TextColumn

DateKind = Literal["days", "month", "weekday"]

_ORDERS = {True: "day first", False: "month first"}
_HAS_OFFSET = r"(?i):.*(z|utc|gmt|[-+]\d\d(:?\d\d)?)$"


@dataclass(frozen=True)
class DateFormat(Format):
    """Days are counted in UTC. A month or weekday follows the clock: Monday in Tokyo is Monday."""

    kind: DateKind
    day_first: bool | None = None  # None if training never needed to know
    first_year: int = moments.FIRST_YEAR
    zone: str | None = None  # training's clock, for instants that were stored without theirs
    serial: bool = False  # a plain number is a spreadsheet's count of days

    modules = (moments,)

    def __post_init__(self) -> None:
        try:
            moments.time_zone(self.zone or "+00:00")
        except (KeyError, ValueError, OSError):
            raise ValueError(f"there is no time zone {self.zone!r}") from None
        if not 1 <= self.first_year <= 9900:
            raise ValueError(f"the format of {self.column!r} is inconsistent")

    @classmethod
    def learn(cls, column: Column, kind: Kind, day_first: bool | None) -> tuple[Self, Values]:
        learned = cls(column.name, cast(DateKind, kind), day_first, blanks=column.blanks)
        if isinstance(column, DateColumn):
            learned = replace(learned, zone=column.zone)
        elif column.serial:
            learned = replace(learned, serial=True)
        elif isinstance(column, TextColumn):
            order = dates.decide_day_first(column.name, column.texts, day_first)
            learned = replace(learned, day_first=order, zone=_shared_offset(column.texts))
        else:
            raise dates.no_dates(column.name)
        cells = learned.read(column, Convention())
        for doubt in cells.doubts:
            if doubt.kind == NOT_A_DATE:
                dates.check_few_unread(
                    column.name, len(doubt.rows) / len(cells.values), doubt.details.labels[0]
                )
                learned = replace(learned, blanks=with_stray_words(column.blanks, doubt.details))
        return learned, cells.values

    def read(self, column: Column, convention: Convention) -> Cells:
        if isinstance(column, DateColumn):
            local = column.local_days
            if self.zone and column.zone and column.zone != self.zone:
                instants = dates.from_days(column.numbers).tz_localize("UTC")
                local = dates.to_days(pd.Series(instants.tz_convert(moments.time_zone(self.zone))))
            return Cells(self._values(column.numbers, local))

        codes, texts = _distinct(column)
        order = self.day_first if convention.day_first is None else convention.day_first
        blank = self._are_blank_words(texts)
        if self._blank_numbers:
            plain = numbers.read(texts, Notation(), blank)
            blank |= np.isnan(without_codes(plain, self.blanks)) & ~np.isnan(plain)
        seconds, offsets = self._moments(texts, order)
        seconds[blank] = np.nan
        misfit = np.isnan(seconds) & ~blank

        doubts: list[Doubt] = []
        shown: frozenset[str] = frozenset()
        is_shown = order is not None and _ORDERS[not order] in convention.shown
        if misfit.any() or is_shown:
            other, _ = self._moments(texts, not order)
            only_other = misfit & ~np.isnan(other)
            if only_other.any() and order is None:
                raise dates.unclear_order(self.column, texts[only_other.argmax()].as_py())
            if only_other.sum() >= max(1, np.sum(np.isnan(other) & ~np.isnan(seconds))):
                shown = frozenset({_ORDERS[not order]})
            doubted = {
                NOT_A_DATE: misfit & ~only_other,
                UNUSUAL: only_other,
                TWO_WAYS: is_shown & (np.abs(seconds - other) > 0),
            }
            seconds = np.where(only_other, other, seconds)
            for kind, cells in doubted.items():
                doubts += self._doubts(kind, codes, texts, np.flatnonzero(cells), seconds / DAY)
        return Cells(self._values((seconds - offsets) / DAY, seconds / DAY)[codes], doubts, shown)

    def _moments(self, texts: pa.Array, day_first: bool | None) -> tuple[Floats, Floats]:
        seconds, offsets = dates.read(texts, day_first, self.first_year)
        if self.serial:
            plain = numbers.matches(texts, PLAIN_NUMBER)
            days = numbers.read(texts, Notation(), ~plain)
            days[(days < 0) | (days >= moments.LAST_SERIAL)] = np.nan
            seconds = np.where(plain, (days - moments.SERIAL_EPOCH) * DAY, seconds)
        return seconds, offsets

    @property
    def _blank_seconds(self) -> list[float]:
        """Codes that are dates, such as 1900-01-01, match however they are spelled."""
        seconds, _ = self._moments(pa.array(self.blanks, pa.string()), self.day_first)
        return seconds[~np.isnan(seconds)].tolist()

    def _values(self, days: Floats, local: Floats) -> Values:
        coded = np.isin(local, np.divide(self._blank_seconds, DAY))
        if self.kind == "days":
            return np.where(coded, np.nan, days)
        times = dates.from_days(np.where(coded, np.nan, np.floor(local)))
        part = times.month - 1 if self.kind == "month" else times.day_of_week
        codes = np.nan_to_num(part, nan=len(self._names)).astype(np.int8)
        return Levels(codes, [*self._names, BLANK])

    @property
    def _names(self) -> list[str]:
        return MONTHS if self.kind == "month" else WEEKDAYS

    @staticmethod
    def shown(value: float) -> str:
        return dates.label(value)

    def python(self) -> str:
        fields = {name: value for name, value in vars(self).items() if name != "column"}
        arguments = ", ".join(f"{name}={value!r}" for name, value in fields.items())
        return f"partial(read_date, {arguments})"

    def sql(self, query: Query) -> str:
        column = query.column(self.column)
        text = query.text(column, query.dialect.iso_text)
        seconds, offset = date_sql.moment(query, text, self.day_first, self.first_year)
        if self.serial:
            days = query.let(query.number(text))
            in_range = f"{days} >= 0 AND {days} < {moments.LAST_SERIAL}"
            serial = f"({days} - {moments.SERIAL_EPOCH}) * {DAY}"
            seconds = when({in_range: serial, f"{days} IS NULL": seconds})
        local = query.let(seconds)
        if query.dialect.instant:
            instant = date_sql.instant(query, column, self.zone)
            local = query.let(f"COALESCE({instant}, {local})")

        blanks = self._blank_conditions(query, text, query.number(text), MISSING_WORDS)
        if self._blank_seconds:
            blanks.append(is_among(local, self._blank_seconds))
        blank = query.let(when({" OR ".join(blanks): 1}, 0))
        query.conditions.append(f"{blank} = 1 OR {local} IS NOT NULL")

        if self.kind == "days":
            utc = f"{local} - {offset}"
            if query.dialect.instant:
                utc = f"COALESCE({date_sql.instant(query, column, None)}, {utc})"
            return query.let(when({f"{blank} = 0": f"({utc}) / {real(DAY)}"}))
        day = query.let(when({f"{blank} = 0": f"FLOOR({local} / {real(DAY)})"}))
        part = date_sql.month(query, day) if self.kind == "month" else date_sql.weekday(day)
        names = {str(index): f"'{name}'" for index, name in enumerate(self._names)}
        return query.let(case(query.let(part), names, "''"))


def _distinct(column: Column) -> tuple[Ints, pa.Array]:
    if isinstance(column, TextColumn):
        return column.codes, column.texts
    return column.levels.codes, pa.array(column.levels.labels, pa.string())


def _shared_offset(texts: pa.Array) -> str | None:
    """If every time says how far it is from UTC, and they all agree."""
    times = texts.filter(pc.match_substring(texts, ":"))
    if not len(times) or not numbers.matches(times, _HAS_OFFSET).all():
        return None
    offsets = np.unique(dates.read(times, True, moments.FIRST_YEAR)[1])
    return dates.offset_name(offsets[0]) if len(offsets) == 1 and abs(offsets[0]) < DAY else None
