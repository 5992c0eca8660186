"""Columns, or cells of text, from a DataFrame's series."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa

from lrcore import numerals
from lrcore.spelling import number_label
from lrcore.tables import dates
from lrcore.tables.column import Column, DateColumn, NumberColumn
from lrcore.tables.levels import BLANK
from lrcore.tables.text_column import TextColumn


class _NumberedCategories(TextColumn):
    """Their text is ours, so no notation applies to it."""

    def as_written(self) -> Column:
        return NumberColumn(self.name, self.numbers)


def is_text(series: pd.Series) -> bool:
    if series.dtype.kind in "iu" and series.hasnans:  # as floats, long IDs would run together
        return bool((series.abs() > 2**53).any())
    return series.dtype.kind not in "iufMm" and not isinstance(series.dtype, pd.CategoricalDtype)


def from_series(name: str, series: pd.Series, decimal: numerals.Decimal) -> Column:
    """A column from numbers, datetimes or a categorical."""
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        texts, codes = _texts_of(dtype.categories), series.array.codes
        if len(codes) and codes.min() < 0:
            codes = np.where(codes < 0, np.int32(len(texts)), codes)
            texts = pa.concat_arrays([texts, pa.array([BLANK])])
        if dtype.categories.dtype.kind == "f":
            return _NumberedCategories(name, codes, texts, ".", declared=True)
        return TextColumn(name, codes, texts, decimal, declared=True)
    if dtype.kind == "M":
        moments = pd.Series(pd.DatetimeIndex(series))
        days = dates.to_days(pd.to_datetime(moments, utc=True))
        return DateColumn(name, days, dates.to_days(moments), dates.zone_name(moments.dt.tz))
    if dtype.kind == "m":
        return NumberColumn(name, np.asarray(pd.TimedeltaIndex(series) / pd.Timedelta(days=1)))
    if dtype == np.float64 or (dtype.kind != "f" and not series.hasnans):
        return NumberColumn(name, series.to_numpy())
    is_single = dtype.kind == "f" and dtype.itemsize == 4
    return NumberColumn(name, series.to_numpy(np.float32 if is_single else float, na_value=np.nan))


def _texts_of(categories: pd.Index) -> pa.Array:
    if isinstance(categories.array, pd.arrays.ArrowStringArray):
        return pa.chunked_array(pa.array(categories.array)).combine_chunks().cast(pa.string())
    return pa.array(map(as_text, categories.tolist()), pa.string())


def cells_of(series: pd.Series) -> pa.Array:
    """Any column as text."""
    if isinstance(series.dtype, pd.StringDtype):
        return pa.chunked_array(pa.array(series)).fill_null("").combine_chunks()
    try:
        codes, distinct = pd.factorize(series, use_na_sentinel=False)
    except (TypeError, pa.ArrowNotImplementedError):  # lists, and other values with no hash
        codes, distinct = pd.factorize(np.array(list(map(as_text, series.tolist())), object))
    return pa.array(map(as_cell, distinct.tolist()), pa.string()).take(codes)


def shown_cells(series: pd.Series) -> pa.Array:
    """Any column as text for a reader: 1.125, and 29.7 in single precision too."""
    if series.dtype.kind != "f":
        return cells_of(series)
    codes, distinct = pd.factorize(from_series("", series, ".").as_written().numbers)
    return pa.array([*map(as_text, distinct.tolist()), BLANK]).take(codes % (len(distinct) + 1))


def as_cell(value: object) -> str:
    """A float is written 1.1250, never 1.125, so that its point can't pass for a thousands mark."""
    text = as_text(value)
    return (
        f"{text}0"
        if isinstance(value, float | np.floating | Decimal) and text[-4:-3] == "."
        else text
    )


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if pd.isna(value) is True:
        return BLANK
    return number_label(value) if isinstance(value, float) else str(value)
