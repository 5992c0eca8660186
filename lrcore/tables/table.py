"""A typed table, and an account of what was decided while reading it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from lrcore import parallel
from lrcore.arrays import Ints, Mask
from lrcore.errors import InputError
from lrcore.findings import Finding, most_serious_first
from lrcore.lazy import cached_property
from lrcore.numerals import Decimal
from lrcore.phrases import on_lines, quote, quoted
from lrcore.spelling import name_key
from lrcore.tables import dates
from lrcore.tables.column import Column
from lrcore.tables.levels import BLANK, renumbered
from lrcore.tables.notes import column_findings, unused_findings
from lrcore.tables.options import Reading
from lrcore.tables.patterns import merged_cells
from lrcore.tables.text_column import TextColumn


@dataclass(frozen=True, eq=False)
class Table:
    columns: Mapping[str, Column]
    index: pd.Index
    reading: Reading = field(default_factory=Reading)
    lines: Ints | None = None  # each row's line in its file
    left_out: Mapping[str, Sequence[int]] = field(default_factory=dict)  # lines, by reason
    file_findings: Sequence[Finding] = ()
    sheets: Sequence[str] = ()  # a workbook's sheets, or an archive's tables
    labels: Mapping[str, str] = field(default_factory=dict)  # display names, where the file has any
    is_sheet: bool = False
    asked_decimal: Decimal | None = None  # the user's word; `reading` has what was decided

    def __len__(self) -> int:
        return len(self.index)

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} rows and {len(self.columns):,} columns>"

    def __getitem__(self, name: str) -> Column:
        """The column with this name, or the only one that differs from it in case or padding."""
        if name in self.columns:
            return self.columns[name]
        alike = [other for other in self.columns if name_key(other) == name_key(name)]
        if len(alike) != 1:
            raise InputError(
                f"There is no column {quote(name)}. The columns are {quoted(self.columns, 12)}."
            )
        return self.columns[alike[0]]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Numbers as floats, categories as categoricals, dates as datetimes, IDs as text."""
        return self.rows(slice(None))

    @cached_property
    def findings(self) -> list[Finding]:
        columns = self.columns.values()
        found = [*self.file_findings, *merged_cells(columns), *unused_findings(columns)]
        for column in columns:
            if not column.guess.unusable:
                found += column_findings(column, column.guess.feature_kind, self.where)
        return most_serious_first(found)

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.columns.values()) + 8 * len(self)

    def rows(self, rows: slice | Ints) -> pd.DataFrame:
        typed = parallel.each(
            partial(self._typed, rows=rows), list(self.columns.values()), rows=len(self)
        )
        return pd.DataFrame(
            dict(zip(self.columns, typed, strict=True)), index=self.index[rows], copy=False
        )

    def where(self, rows: Mask) -> str:
        """These rows as the user would find them: by line in a file, else by row from 1."""
        if self.lines is None:
            return on_lines((np.flatnonzero(rows) + 1).tolist(), "row")
        return on_lines(self.lines[rows].tolist(), "row" if self.is_sheet else "line")

    def _typed(self, column: Column, rows: slice | Ints) -> object:
        if column.guess.kind == "number":
            return column.numbers[rows]
        if column.guess.kind == "date":
            with suppress(InputError):  # if day or month first is unclear, dates stay as typed
                return dates.from_days(column.days(self.reading.day_first)[rows])
        if column.guess.unusable and isinstance(column, TextColumn):
            return column.as_typed(rows)
        levels = column.levels[rows]
        kept = np.array([label != BLANK for label in levels.labels]) & (levels.tally() > 0)
        codes = renumbered(levels.codes, np.where(kept, np.cumsum(kept) - 1, -1))
        return pd.Categorical.from_codes(codes, list(compress(levels.labels, kept)), validate=False)
