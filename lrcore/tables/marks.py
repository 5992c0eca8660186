"""Decides a file's decimal mark."""

from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa

from lrcore.findings import Finding
from lrcore.numerals import Decimal
from lrcore.phrases import quote, quoted
from lrcore.tables import numbers
from lrcore.tables.cells import holds_any
from lrcore.tables.gathering import unpadded
from lrcore.tables.options import Expectation, Reading

_RUNS = 8
_RUN_LENGTH = 128


@dataclass(frozen=True)
class Marks:
    usual: Decimal
    exceptions: list[str]  # columns that can only be read with the other mark
    findings: list[Finding]

    def __getitem__(self, name: str) -> Decimal:
        if name in self.exceptions:
            return "," if self.usual == "." else "."
        return self.usual


def decide_marks(
    columns: Mapping[str, pa.ChunkedArray], asked: Reading, expected: Expectation
) -> Marks:
    if mark := asked.decimal or expected.decimal:
        return Marks(mark, [], [])
    samples = {name: _sample(cells) for name, cells in columns.items()}
    evidence = numbers.decimal_evidence(samples.items())
    if evidence.either:  # one cell anywhere may settle it
        samples |= {name: unpadded(columns[name].unique()) for name in evidence.either}
        evidence = numbers.decimal_evidence(samples.items())
    if usual := evidence.usual:
        if not (odd := evidence.point if usual == "," else evidence.comma):
            return Marks(usual, [], [])
        message = (
            f"The decimal mark is {quote(usual)}, except in {quoted(odd)}, which is read with the "
            "other one. Check those numbers."
        )
        if unclear := list(evidence.either):
            message += f" In {quoted(unclear)} either mark fits, and {quote(usual)} was used."
        return Marks(usual, odd, [Finding("decimal-mark", message, (*odd, *unclear), "warning")])

    # Between commas, or in a DataFrame, 1.234 is how any program writes a fraction.
    points_are_plain = asked.delimiter in (",", None)
    doubts = [text for text in evidence.either.values() if "," in text or not points_are_plain]
    if not doubts:
        return Marks(".", [], [])
    usual = "," if asked.delimiter == ";" else "."
    value = numbers.parse(pa.array(doubts[:1]), usual).values[0]
    message = (
        f"In {quoted(evidence.either)}, {quote(doubts[0])} could have a decimal mark or a "
        f"thousands mark. It was read as {value:.10g}; if that is wrong, set the decimal mark."
    )
    return Marks(usual, [], [Finding("decimal-mark", message, tuple(evidence.either), "warning")])


def _sample(cells: pa.ChunkedArray) -> pa.Array:
    """Distinct texts from runs of rows all over the column."""
    step = max(_RUN_LENGTH, (len(cells) - _RUN_LENGTH) // (_RUNS - 1))
    runs = [part for run in range(_RUNS) for part in cells.slice(run * step, _RUN_LENGTH).chunks]
    texts = unpadded(pa.chunked_array(runs, cells.type).unique())
    if numbers.matches(texts, "[.,]").any():
        return texts
    # Marks may be rare, as in a column that is nearly all blank or whole.
    parts = [part for part in cells.chunks if holds_any(part, b".,")]
    marked = [part.filter(numbers.matches(part, "[.,]"))[:_RUN_LENGTH] for part in parts[:_RUNS]]
    return unpadded(pa.chunked_array([texts, *marked]).unique())
