"""A column's cells as they arrive, packed into numbers or codes so that their text can go."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.arrays import Floats, Ints
from lrcore.tables import numbers
from lrcore.tables.column import Column, MeasuredColumn, TextColumn
from lrcore.tables.numbers import Decimal

_PEEK = 256
_RUNS, _RUN_LENGTH = 8, 128


class PackedTooSoonError(Exception):
    """Cells were packed as numbers, and the rest of the file shows that their text is needed."""


class Gatherer:
    """Cells wait as text until `pack` is called, or until the column is asked for."""

    def __init__(self, name: str, *cells: pa.Array) -> None:
        self.name = name
        self.waiting = list(cells)
        self._packed: _Measurements | _Codes | None = None

    def pack(self) -> None:
        """Pack before the decimal mark is known, which may prove too soon."""
        if not self._packed or self._packed.is_worth_adding(sum(map(len, self.waiting))):
            self._pack(None)

    def sample(self) -> pa.Array:
        """Distinct texts from all over the column."""
        parts = [self.waiting, self._packed.texts if self._packed else []]
        samples = [_spread(pa.chunked_array(part)) for part in parts if part]
        return unpadded(pa.concat_arrays(samples))

    def column(self, decimal: Decimal) -> Column:
        """Can be asked once."""
        packed = self._pack(decimal) if self.waiting else self._packed
        self._packed = None
        assert packed
        return packed.column(self.name, decimal)

    def _pack(self, decimal: Decimal | None) -> "_Measurements | _Codes":
        cells = pa.chunked_array(self.waiting)
        self.waiting = []
        if self._packed is None:
            mark = _mark_of_measurements(cells[:_PEEK].to_pylist())
            if (
                mark
                and decimal in (mark, None)
                and (measurements := _Measurements(mark)).add(cells)
            ):
                self._packed = measurements
                return measurements
            self._packed = _Codes()
        if not self._packed.add(cells):
            raise PackedTooSoonError
        return self._packed


def _mark_of_measurements(peek: list[str]) -> Decimal | None:
    """The decimal mark, if these look like measurements: fractions that hardly repeat."""
    text = "\n".join(peek)
    if 2 * len(set(peek)) <= _PEEK or re.search(r"^ *0\d", text, re.M):
        return None
    return "." if "." in text else "," if "," in text else None


class _Measurements:
    """Reading every cell costs less than finding the distinct ones."""

    def __init__(self, decimal: Decimal) -> None:
        self.decimal = decimal
        self.texts: list[pa.Array] = []  # only a sample
        self._values: list[Floats] = []
        self._gaps: list[pa.Array] = []  # as typed
        self._bare = True  # so far, nothing but numbers

    def is_worth_adding(self, rows: int) -> bool:
        return True

    def add(self, cells: pa.ChunkedArray) -> bool:
        """False if a cell is neither a plain number nor missing."""
        values = numbers.plain(cells, self.decimal) if self._bare else None
        if values is None:
            self._bare, cells = False, pc.utf8_trim_whitespace(cells)
            values = numbers.plain(cells, self.decimal, numbers.is_missing(cells))
        if values is None:
            return False
        if not (finite := np.isfinite(values)).all():
            self._gaps += cells.filter(~finite).chunks
            values = np.where(finite, values, np.nan)
        self._values.append(values)
        self.texts.append(cells[:_RUN_LENGTH].unique())
        return True

    def column(self, name: str, decimal: Decimal) -> Column:
        if decimal != self.decimal:
            raise PackedTooSoonError
        return MeasuredColumn(name, np.concatenate(self._values), self._gaps)


class _Codes:
    """Each cell as its place among the distinct texts, in the order that they first occur."""

    def __init__(self) -> None:
        self.texts: list[pa.Array] = []  # one array, once there are any
        self._codes: list[Ints] = []

    def is_worth_adding(self, rows: int) -> bool:
        """Each packing hashes the known texts again, so many texts wait for many rows."""
        return rows > 8 * sum(map(len, self.texts))

    def add(self, cells: pa.ChunkedArray) -> bool:
        codes = pc.index_in(cells, self.texts[0]) if self.texts else None
        if codes is None or codes.null_count:
            known = sum(map(len, self.texts))
            encoded = pa.chunked_array([*self.texts, *cells.chunks]).dictionary_encode()
            encoded = encoded.combine_chunks()
            self.texts, codes = [encoded.dictionary], encoded.indices[known:]
        self._codes.append(codes.to_numpy().astype(np.min_scalar_type(-len(self.texts[0]) - 1)))
        return True

    def column(self, name: str, decimal: Decimal) -> Column:
        codes = np.concatenate(self._codes)
        return TextColumn(name, codes, unpadded(self.texts[0]), decimal, declared=False)


def _spread(cells: pa.ChunkedArray) -> pa.Array:
    if len(cells) <= _RUNS * _RUN_LENGTH:
        return cells.unique()
    starts = np.linspace(0, len(cells) - _RUN_LENGTH, _RUNS).astype(int).tolist()
    runs = [part for start in starts for part in cells.slice(start, _RUN_LENGTH).chunks]
    distinct = pa.chunked_array(runs).unique()
    if len(distinct) < _RUNS and numbers.is_missing(unpadded(distinct)).all():  # nearly all blank
        return cells.unique()[: _RUNS * _RUN_LENGTH]
    return distinct


def unpadded(texts: pa.Array) -> pa.Array:
    """Texts without padding, or the quotes that a space after the separator leaves on."""
    if pc.any(pc.starts_with(texts, ' "')).as_py():
        inner = pc.replace_substring_regex(texts, r'(?s)^ +"(.*)" *$', r"\1")
        texts = pc.if_else(pc.equal(inner, texts), texts, pc.replace_substring(inner, '""', '"'))
    return pc.utf8_trim_whitespace(texts)
