"""Scores a file a batch at a time, so that it may be larger than memory."""

import io
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from lrcore.export.spreadsheet import csv_header, csv_lines, for_excel
from lrcore.features.terms import Rows
from lrcore.findings import Finding
from lrcore.model import Model
from lrcore.phrases import count, quote, quoted
from lrcore.scoring import notes
from lrcore.tables import containers, convert, reader
from lrcore.tables.cells import Batch
from lrcore.tables.options import Reading
from lrcore.tables.rows import empty
from lrcore.tables.source import TextSource, unique_names
from lrcore.tables.table import Table

_EXAMPLES = 4
_TREATMENT = {
    notes.UNSEEN: "a level that training never saw, scored as the column's average",
    notes.UNSEEN_CELL: "a combination that training never saw, scored by its two levels alone",
    notes.BLANK: "a blank, scored as missing",
    notes.WORD: "text in place of a number, scored as missing",
    notes.FAR: "a value far outside the training range, so the score is an extrapolation",
}


@dataclass(frozen=True)
class ScoredRows:
    names: list[str]
    columns: list[pa.Array]

    def head(self, rows: int) -> pd.DataFrame:
        return pa.table(
            [column[:rows] for column in self.columns], unique_names(self.names)[0]
        ).to_pandas()


class ScoredFile:
    """The file's columns as typed, then `p_<label>`, `prediction`, `note` and any reasons.

    The tallies and `findings` are complete once it has been read to the end.
    """

    def __init__(
        self, model: Model, stream: IO[bytes], reasons: bool = False, reading: Reading = Reading()
    ) -> None:
        self.model, self.stream, self.reasons, self.reading = model, stream, reasons, reading
        self.rows, self.predicted = 0, np.zeros(len(model.classes))
        self._size = stream.seek(0, os.SEEK_END)
        self._file_findings: list[Finding] = []
        self._doubted: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)

    @property
    def fraction(self) -> float:
        return min(1.0, self.stream.tell() / max(1, self._size))

    def __iter__(self) -> Iterator[ScoredRows]:
        for names, cells, table in self._batches():
            added = self._score(table)
            # A column of the file's own called "note" keeps its name, and ours is numbered.
            ours = unique_names([*names, *added])[0][len(names) :]
            yield ScoredRows([*names, *ours], [*cells, *added.values()])

    def csv(self) -> Iterator[bytes]:
        for place, rows in enumerate(self):
            yield (b"" if place else csv_header(rows.names)) + csv_lines(rows.columns)

    def whole(self) -> bytes:
        """For a download, which a spreadsheet may open."""
        buffer = io.BytesIO()
        buffer.writelines(self.csv())
        return for_excel(buffer.getvalue())

    @property
    def findings(self) -> list[Finding]:
        found = list(self._file_findings)
        for (kind, subject), rows in self._doubted.most_common():
            examples = [text for text in self._examples[kind, subject] if text]
            such_as = f" (such as {quoted(examples[:_EXAMPLES])})" if examples else ""
            message = f"In {count(rows, 'row')}, {quote(subject)} has {_TREATMENT[kind]}{such_as}."
            found.append(
                Finding(kind, message, (subject,), "note" if kind == notes.BLANK else "warning")
            )
        return found

    def _batches(self) -> Iterator[tuple[list[str], list[pa.Array], Table]]:
        expected = self.model.expectation
        contents = containers.unpack(pa.input_stream(self.stream), self.reading)
        if isinstance(frame := contents.data, pd.DataFrame):
            table = reader.from_frame(frame, self.reading, expected)
            cells = [convert.cells_of(series) for _, series in frame.items()]
            yield list(table.columns), cells, table
            return
        source = TextSource(contents.data, contents.reading, expected)
        for place, batch in enumerate(source.batches()):
            batch = batch[~empty(batch)]
            if not len(batch):
                continue
            table = reader.from_batch(source, Batch.joined([batch]), expected)
            if place == 0:
                self._file_findings += table.file_findings
                expected = replace(expected, decimal=table.reading.decimal)
            yield source.typed_names or source.names, batch.columns, table
        self._file_findings += source.findings()

    def _score(self, table: Table) -> dict[str, pa.Array]:
        model, values = self.model, self.model.values(table)
        rows, probabilities = Rows(values, len(table)), model.probabilities(values, len(table))
        predicted, doubts = (
            model.decide(probabilities),
            list(notes.doubts(model, model.match(table), rows)),
        )
        self.rows += len(table)
        self.predicted += np.bincount(predicted, minlength=len(model.classes))
        for doubt in doubts:
            key = doubt.kind, doubt.subject
            self._doubted[key] += len(doubt.rows)
            if len(self._examples[key]) < _EXAMPLES:
                self._examples[key] |= dict.fromkeys(doubt.details.labels[:_EXAMPLES])
        added = {
            f"p_{label}": pa.array(own)
            for label, own in zip(model.classes, probabilities, strict=True)
        }
        added["prediction"] = pa.array(model.classes).take(predicted)
        added["note"] = pa.array(notes.notes(doubts, len(table)), pa.string())
        if self.reasons:
            for rank, texts in enumerate(notes.reasons(model, rows, predicted), 1):
                added[f"reason_{rank}"] = pa.array(texts, pa.string())
        return added
