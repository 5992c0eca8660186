"""Scores a file a batch at a time, so that it may be larger than memory."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from lrcore.arrays import Mask
from lrcore.errors import InputError
from lrcore.export.spreadsheet import Csv, write_for_excel
from lrcore.export.workbook import Workbook
from lrcore.findings import Finding
from lrcore.model import Model
from lrcore.numerals import Decimal
from lrcore.scoring.notes import Tally
from lrcore.scoring.scorecard import MARK_OF_DELIMITER
from lrcore.scoring.scores import Scores
from lrcore.tables import containers, convert, numbers, reader, rows
from lrcore.tables.cells import Batch
from lrcore.tables.layout import NO_ROWS
from lrcore.tables.options import OF_TYPED, Reading
from lrcore.tables.source import TextSource, unique_names
from lrcore.tables.table import Table

_ROWS_SHOWING_THE_MARK = 1000


@dataclass(frozen=True)
class ScoredRows:
    names: list[str]
    columns: list[pa.Array]

    @property
    def table(self) -> pa.Table:
        return pa.table(self.columns, unique_names(self.names)[0])

    def head(self, rows: int) -> pd.DataFrame:
        return self.table[:rows].to_pandas()


class ScoredFile:
    """A row for each of the file's: its cells as typed, `p_<label>`, `prediction`, `note`, reasons.

    The tallies and `findings` are complete once it has been read to the end. A `trusted` file is
    the user's own, on their machine: Parquet has no limit, and work may spill to the disk.
    `progress` is told the share of the file that has been read.
    """

    def __init__(
        self,
        model: Model,
        stream: IO[bytes],
        reasons: bool = False,
        reading: Reading = Reading(),
        trusted: bool = False,
        progress: Callable[[float], object] = lambda fraction: None,
    ) -> None:
        self.model = model
        self.reasons = reasons
        self.rows = 0
        self.predicted = np.zeros(len(model.classes))
        self._progress = progress
        self._stream = stream
        self._reading = reading
        self._trusted = trusted
        self._csv = Csv()
        self._file_findings: list[Finding] = []
        self._doubts = Tally()

    @property
    def findings(self) -> list[Finding]:
        return [*self._file_findings, *self._doubts.findings()]

    def __iter__(self) -> Iterator[ScoredRows]:
        size = self._stream.seek(0, os.SEEK_END)
        file = pa.input_stream(self._stream)
        if self._trusted and containers.kind_of(file) == "Parquet":
            self._file_findings = self._reading.without_effect("a Parquet file", OF_TYPED)
            for frame, fraction in containers.parquet_in_batches(file):
                self._progress(fraction)
                yield self._scored_frame(frame)
            return
        contents = containers.unpack(file, self._reading, self.model.expectation)
        self._file_findings = contents.findings
        if isinstance(contents.data, pd.DataFrame):
            yield self._scored_frame(contents.data)
            return
        size = size if contents.data is file else contents.data.size()
        source = TextSource(contents.data, contents.reading, self.model.expectation)
        for index, batch in enumerate(source.batches()):
            if index == 0 and not contents.is_sheet:
                self._csv = self._written_like(source, batch)
            self._progress(contents.data.tell() / size)
            has_case = rows.to_score(batch, source.typed_names or [])
            table = reader.from_batch(
                source, Batch.joined([batch[has_case]]), self.model.expectation
            )
            table = replace(table, is_sheet=contents.is_sheet)
            yield self._scored(source.typed_names or source.names, batch.columns, table, has_case)
        if not self.rows:
            raise InputError(NO_ROWS)
        self._file_findings += source.findings()

    def csv(self) -> Iterator[bytes]:
        """With the file's own delimiter and decimal mark."""
        for index, batch in enumerate(self):
            yield (b"" if index else self._csv.header(batch.names)) + self._csv.lines(batch.columns)

    def write_workbook(self, sink: IO[bytes]) -> None:
        with closing(Workbook(sink, in_memory=not self._trusted)) as workbook:
            for index, batch in enumerate(self):
                if index == 0:
                    workbook.header(batch.names)
                workbook.lines(batch.columns, self._csv.decimal)

    def whole(self) -> bytes:
        """The CSV for a download, which a spreadsheet may open."""
        sink = io.BytesIO()
        write_for_excel(self.csv(), sink, io.BytesIO())
        return sink.getvalue()

    def _written_like(self, source: TextSource, batch: Batch) -> Csv:
        """Here the cells may vote on the mark, as it only decides how the scores are written."""
        delimiter = source.reading.delimiter or ","
        heads = (cells[:_ROWS_SHOWING_THE_MARK] for cells in batch.columns)
        evidence = numbers.decimal_evidence(zip(source.names, heads, strict=True))
        likeliest: Decimal = self.model.origin.decimal or "."
        if not evidence.either or delimiter != self.model.origin.delimiter:
            likeliest = MARK_OF_DELIMITER.get(delimiter, likeliest)
        mark = self._reading.decimal or evidence.usual or likeliest
        # Between spaces, an empty cell would vanish.
        return Csv("\t" if delimiter == " " else delimiter, mark)

    def _scored_frame(self, frame: pd.DataFrame) -> ScoredRows:
        table = reader.from_frame(frame, self._reading, self.model.expectation)
        cells = [convert.shown_cells(series) for _, series in frame.items()]
        return self._scored(list(table.columns), cells, table, np.ones(len(frame), bool))

    def _scored(
        self, names: list[str], cells: list[pa.Array], table: Table, has_case: Mask
    ) -> ScoredRows:
        scores = Scores(self.model, table)
        self.rows += len(table)
        self.predicted += np.bincount(scores.predicted, minlength=len(self.model.classes))
        self._doubts.add(scores.doubts)
        added = scores.columns(self.reasons)
        if not has_case.all():
            cases = pa.array(np.cumsum(has_case) - 1, mask=~has_case)
            added = {name: column.take(cases) for name, column in added.items()}
        # A column of the file's own called "note" keeps its name, and ours is numbered.
        ours = unique_names([*names, *added])[0][len(names) :]
        return ScoredRows([*names, *ours], [*cells, *added.values()])
