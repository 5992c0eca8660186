"""One table, scored. The library, the command and the page all take their answers from here."""

import pyarrow as pa

from lrcore.arrays import Floats, Ints
from lrcore.features.terms import Rows
from lrcore.findings import Finding
from lrcore.lazy import cached_property
from lrcore.scoring import notes
from lrcore.scoring.reasons import reasons
from lrcore.scoring.scorecard import Scorecard
from lrcore.tables.formats import Doubt
from lrcore.tables.table import Table


class Scores:
    def __init__(self, card: Scorecard, table: Table) -> None:
        self.card = card
        self.table = table
        cells = card.cells(table)
        self.rows = Rows({name: each.values for name, each in cells.items()}, len(table))
        misfits = [doubt for each in cells.values() for doubt in each.doubts]
        self._unfaithful = [*misfits, *notes.unseen_levels(card, self.rows)]

    @cached_property
    def probabilities(self) -> Floats:
        """(classes, rows)."""
        return self.card.probabilities(self.rows.values, self.rows.length)

    @cached_property
    def predicted(self) -> Ints:
        return self.card.decide(self.probabilities)

    @property
    def finding(self) -> Finding | None:
        """The unseen and unreadable values, counted by column."""
        return notes.summary(self._unfaithful)

    @cached_property
    def doubts(self) -> list[Doubt]:
        """By column, in the model's order, and then by cross."""
        order = {name: index for index, name in enumerate(self.card.formats)}
        every = [*self._unfaithful, *notes.lesser_doubts(self.card, self.rows, self._unfaithful)]
        return sorted(every, key=lambda doubt: order.get(doubt.subject, len(order)))

    def columns(self, with_reasons: bool = False) -> dict[str, pa.Array]:
        """`p_<label>` for each class, `prediction`, `note`, and any reasons."""
        classes = self.card.classes
        named = zip(classes, self.probabilities, strict=True)
        columns = {f"p_{label}": pa.array(column) for label, column in named}
        columns["prediction"] = pa.array(classes).take(self.predicted)
        columns["note"] = pa.array(notes.notes(self.doubts, self.rows.length), pa.string())
        if with_reasons:
            for rank, texts in enumerate(reasons(self.card, self.rows, self.predicted), 1):
                columns[f"reason_{rank}"] = pa.array(texts, pa.string())
        return columns
