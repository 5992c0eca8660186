"""Columns from cells of text, or from a DataFrame's series."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.spelling import number_label
from lrcore.tables import dates, numbers
from lrcore.tables.column import Column, DateColumn, NumberColumn, TextColumn
from lrcore.tables.levels import BLANK

_PEEK = 256


def from_text(name: str, cells: pa.ChunkedArray, decimal: numbers.Decimal) -> Column:
    """A column from cells of text, none of them null."""
    peek = cells[:_PEEK].to_pylist()
    measured = len(set(peek)) > _PEEK / 2 and any("." in text for text in peek)
    # Measurements hardly repeat, so finding their distinct texts costs more than reading all.
    if measured and decimal == ".":
        values = numbers.plain(cells, pc.equal(cells, ""))
        if values is not None:
            return NumberColumn(name, values)
    encoded = cells.dictionary_encode().combine_chunks()
    texts = unpadded(encoded.dictionary)
    return TextColumn(name, encoded.indices.to_numpy(), texts, decimal, declared=False)


def unpadded(texts: pa.Array) -> pa.Array:
    """Texts without padding, or the quotes that a space after the separator leaves on."""
    if pc.any(pc.starts_with(texts, ' "')).as_py():
        inner = pc.replace_substring_regex(texts, r'(?s)^ +"(.*)" *$', r"\1")
        texts = pc.if_else(pc.equal(inner, texts), texts, pc.replace_substring(inner, '""', '"'))
    return pc.utf8_trim_whitespace(texts)


def is_text(series: pd.Series) -> bool:
    return series.dtype.kind not in "iufMm" and not isinstance(series.dtype, pd.CategoricalDtype)


def from_series(name: str, series: pd.Series, decimal: numbers.Decimal) -> Column:
    """A column from numbers, datetimes or a categorical."""
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        texts, codes = [*map(as_text, dtype.categories.tolist())], series.array.codes
        if len(codes) and codes.min() < 0:
            texts, codes = [*texts, BLANK], np.where(codes < 0, np.int32(len(texts)), codes)
        return TextColumn(name, codes, pa.array(texts, pa.string()), decimal, declared=True)
    if dtype.kind == "M":
        moments = pd.Series(pd.DatetimeIndex(series))
        return DateColumn(
            name, dates.to_days(pd.to_datetime(moments, utc=True)), dates.to_days(moments)
        )
    if dtype.kind == "m":
        return NumberColumn(name, np.asarray(pd.TimedeltaIndex(series) / pd.Timedelta(days=1)))
    if dtype == np.float64 or (dtype.kind != "f" and not series.hasnans):
        return NumberColumn(name, series.to_numpy())
    return NumberColumn(name, series.to_numpy(float, na_value=np.nan))


def cells_of(series: pd.Series) -> pa.ChunkedArray:
    """Any column as text."""
    if isinstance(series.dtype, pd.StringDtype):
        return pa.chunked_array(pa.array(series)).fill_null("")
    try:
        codes, distinct = pd.factorize(series, use_na_sentinel=False)
    except (TypeError, pa.ArrowNotImplementedError):  # lists, and other values with no hash
        codes, distinct = pd.factorize(np.array(list(map(as_text, series.tolist())), object))
    return pa.chunked_array([pa.array(map(as_cell, distinct.tolist()), pa.string()).take(codes)])


def as_cell(value: object) -> str:
    """A float is written 1.1250, never 1.125, so that its point can't pass for a thousands mark."""
    text = as_text(value)
    return f"{text}0" if isinstance(value, float) and text[-4:-3] == "." else text


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if pd.isna(value) is True:
        return BLANK
    return number_label(value) if isinstance(value, float) else str(value)
