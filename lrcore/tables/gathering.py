"""A column's cells become numbers, or codes for their distinct texts."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.arrays import code_type
from lrcore.numerals import Decimal
from lrcore.tables import dates, numbers
from lrcore.tables.column import Column, MeasuredColumn
from lrcore.tables.guess import PEEK
from lrcore.tables.text_column import TextColumn


def column_of(name: str, cells: pa.ChunkedArray, decimal: Decimal) -> Column:
    return _measured(name, cells, decimal) or _text(name, cells, decimal)


def _text(name: str, cells: pa.ChunkedArray, decimal: Decimal) -> TextColumn:
    encoded = cells.dictionary_encode().combine_chunks()
    codes = encoded.indices.to_numpy().astype(code_type(len(encoded.dictionary)))
    return TextColumn(name, codes, unpadded(encoded.dictionary), decimal, declared=False)


def _measured(name: str, cells: pa.ChunkedArray, decimal: Decimal) -> MeasuredColumn | None:
    """Plain numbers that hardly repeat: reading them all costs less than finding distinct ones."""
    peek = pc.utf8_trim_whitespace(cells[:PEEK]).unique()
    if 2 * len(peek) <= PEEK or numbers.plain(peek, decimal, numbers.is_missing(peek)) is None:
        return None
    if any(map(dates.DATE.fullmatch, peek[:16].to_pylist())):  # such as 20240131
        return None
    cells = pc.utf8_trim_whitespace(cells)
    values = numbers.plain(cells, decimal, numbers.is_missing(cells))
    if values is None:
        return None
    finite = np.isfinite(values)
    if numbers.are_whole(values[finite]) and numbers.has_codes(cells):
        return None
    gaps = cells.filter(~finite)
    marks = pc.find_substring(cells, decimal).to_numpy()
    thousandths = (marks > 0) & (pc.binary_length(cells).to_numpy() - marks == len(",000"))
    return MeasuredColumn(name, np.where(finite, values, np.nan), gaps, decimal, thousandths)


def unpadded(texts: pa.Array) -> pa.Array:
    """Texts without padding, or the quotes that a space after the separator leaves on."""
    if pc.starts_with(texts, ' "').true_count:
        inner = pc.replace_substring_regex(texts, r'(?s)^ +"(.*)" *$', r"\1")
        texts = pc.if_else(pc.equal(inner, texts), texts, pc.replace_substring(inner, '""', '"'))
    return pc.utf8_trim_whitespace(texts)
