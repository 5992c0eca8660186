"""A column's cells as they arrive, packed into numbers or codes so that their text can go."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.arrays import Floats, Ints, code_type
from lrcore.tables import dates, numbers
from lrcore.tables.column import Column, MeasuredColumn
from lrcore.tables.guess import PEEK
from lrcore.tables.numbers import Decimal
from lrcore.tables.text_column import TextColumn

_RUNS, _RUN_LENGTH = 8, 128
_WHOLE = r"^(-?(0|[1-9]\d{0,14}))?$"  # no leading zeros, and no more digits than a float holds


class PackedTooSoonError(Exception):
    """Cells were packed as numbers, and the rest of the file shows that their text is needed."""


class Gatherer:
    """Cells wait as text until `pack` is called, or until the column is asked for."""

    def __init__(self, name: str, *cells: pa.Array) -> None:
        self.name = name
        self.waiting = list(cells)
        self._packed: _Numbers | _Codes | None = None

    def pack(self) -> None:
        """Pack before the decimal mark is known, which may prove too soon."""
        if not self._packed or self._packed.keeps_up:
            self._pack(None)

    def sample(self, whole: bool = False) -> pa.Array:
        """Distinct texts from all over the column; if `whole`, all that are still held."""
        parts = [self.waiting, self._packed.texts if self._packed else []]
        pick = pc.unique if whole else _spread
        samples = [pick(pa.chunked_array(part)) for part in parts if part]
        return unpadded(pa.concat_arrays(samples))

    def column(self, decimal: Decimal) -> Column:
        """Can be asked once."""
        if self.waiting:
            self._pack(decimal)
        packed, self._packed = self._packed, None
        assert packed
        return packed.column(self.name, decimal)

    def _pack(self, decimal: Decimal | None) -> None:
        cells, self.waiting = pa.chunked_array(self.waiting), []
        if not self._packed:
            self._packed = _Numbers.starting_with(cells, decimal) or _Codes(cells)
        elif not self._packed.add(cells):
            raise PackedTooSoonError


class _Numbers:
    """Plain numbers that hardly repeat: reading them all costs less than finding distinct ones."""

    keeps_up = True

    def __init__(self, mark: Decimal | None) -> None:
        self._mark = mark  # None if they are whole
        self.texts: list[pa.Array] = []  # only a sample
        self._values: list[Floats] = []
        self._gaps: list[pa.Array] = []  # as typed
        self._bare = True  # so far, no gaps or padding

    @staticmethod
    def starting_with(cells: pa.ChunkedArray, decimal: Decimal | None) -> "_Numbers | None":
        """None unless the cells are such numbers."""
        peek = cells[:PEEK].to_pylist()
        if 2 * len(set(peek)) <= PEEK:
            return None
        text = "\n".join(peek)
        mark: Decimal | None = "." if "." in text else "," if "," in text else None
        has_dates = any(map(dates.DATE.fullmatch, text.split()[:16]))  # such as 20240131
        has_leading_zeros = re.search(r"^ *0\d", text, re.M)
        if has_dates or has_leading_zeros or (mark and decimal and mark != decimal):
            return None
        # Arrow is slow to refuse a cast, so try it on a few cells first.
        packed = _Numbers(mark)
        return packed if _Numbers(mark).add(cells[:PEEK]) and packed.add(cells) else None

    def add(self, cells: pa.ChunkedArray) -> bool:
        """False if a cell is neither a plain number nor missing."""
        values = self._read(cells) if self._bare else None
        if values is None:
            self._bare, cells = False, pc.utf8_trim_whitespace(cells)
            values = self._read(pc.if_else(numbers.is_missing(cells), None, cells))
        if values is None:
            return False
        if not (finite := np.isfinite(values)).all():
            self._gaps += cells.filter(~finite).chunks
            values = np.where(finite, values, np.nan)
        self._values.append(values)
        self.texts.append(cells[:_RUN_LENGTH].unique())
        return True

    def column(self, name: str, decimal: Decimal) -> Column:
        if self._mark not in (decimal, None):
            raise PackedTooSoonError
        return MeasuredColumn(name, np.concatenate(self._values), self._gaps)

    def _read(self, cells: pa.ChunkedArray) -> Floats | None:
        if self._mark:
            return numbers.plain(cells, self._mark)
        are_whole = pc.all(pc.match_substring_regex(cells, _WHOLE), min_count=0).as_py()
        return numbers.plain(cells, ".") if are_whole else None


class _Codes:
    """Each cell as its place among the distinct texts, in the order that they first occur."""

    def __init__(self, cells: pa.ChunkedArray) -> None:
        self.texts = [cells.chunk(0)[:0]]  # always one array
        self._codes: list[Ints] = []
        self._extend(cells)

    def add(self, cells: pa.ChunkedArray) -> bool:
        if self.keeps_up and not (codes := pc.index_in(cells, self.texts[0])).null_count:
            self._keep(codes)
        else:
            self._extend(cells)
        return True

    def column(self, name: str, decimal: Decimal) -> Column:
        codes = np.concatenate(self._codes)
        return TextColumn(name, codes, unpadded(self.texts[0]), decimal, declared=False)

    def _extend(self, cells: pa.ChunkedArray) -> None:
        (known,) = self.texts
        encoded = pa.chunked_array([known, *cells.chunks]).dictionary_encode().combine_chunks()
        self.texts = [encoded.dictionary]
        self._keep(encoded.indices[len(known) :])
        # Each addition hashes the known texts again, so if they are many the rest come at once.
        self.keeps_up = 4 * len(encoded.dictionary) < len(cells)

    def _keep(self, codes: pa.Array | pa.ChunkedArray) -> None:
        self._codes.append(codes.to_numpy().astype(code_type(len(self.texts[0]))))


def _spread(cells: pa.ChunkedArray) -> pa.Array:
    if len(cells) <= _RUNS * _RUN_LENGTH:
        return cells.unique()
    step = (len(cells) - _RUN_LENGTH) // (_RUNS - 1)
    runs = [part for run in range(_RUNS) for part in cells.slice(run * step, _RUN_LENGTH).chunks]
    distinct = pa.chunked_array(runs).unique()
    if numbers.is_missing(unpadded(distinct)).all():  # nearly all blank
        return cells.unique()[: _RUNS * _RUN_LENGTH]
    return distinct


def unpadded(texts: pa.Array) -> pa.Array:
    """Texts without padding, or the quotes that a space after the separator leaves on."""
    if pc.starts_with(texts, ' "').true_count:
        inner = pc.replace_substring_regex(texts, r'(?s)^ +"(.*)" *$', r"\1")
        texts = pc.if_else(pc.equal(inner, texts), texts, pc.replace_substring(inner, '""', '"'))
    return pc.utf8_trim_whitespace(texts)
