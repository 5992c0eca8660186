"""Decides a file's decimal mark."""

from collections.abc import Collection
from dataclasses import dataclass

import pyarrow as pa

from lrcore.findings import Finding
from lrcore.phrases import quote, quoted
from lrcore.tables import numbers
from lrcore.tables.gathering import Gatherer
from lrcore.tables.numbers import Decimal
from lrcore.tables.options import Expectation, Reading


@dataclass(frozen=True)
class Marks:
    usual: Decimal
    exceptions: list[str]  # columns that can only be read with the other mark
    findings: list[Finding]

    def __getitem__(self, name: str) -> Decimal:
        return "," if (self.usual == ",") != (name in self.exceptions) else "."


def decide_marks(columns: Collection[Gatherer], asked: Reading, expected: Expectation) -> Marks:
    if asked.decimal:
        return Marks(asked.decimal, [], [])
    evidence = numbers.decimal_evidence((each.name, each.sample()) for each in columns)
    if evidence.either:  # one cell anywhere may settle it
        evidence = numbers.decimal_evidence(
            (each.name, each.sample(each.name in evidence.either)) for each in columns
        )
    usual: Decimal
    if evidence.point or evidence.comma:
        usual = "," if len(evidence.comma) > len(evidence.point) else "."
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
        return Marks("." if evidence.either else expected.decimal or ".", [], [])
    usual = expected.decimal or ("," if "," in doubts[0] and asked.delimiter == ";" else ".")
    value = numbers.parse(pa.array(doubts[:1]), usual).values[0]
    message = (
        f"{quote(doubts[0])} could have a decimal mark or a thousands mark. It was read as "
        f"{value:.10g}; if that is wrong, set the decimal mark."
    )
    return Marks(usual, [], [Finding("decimal-mark", message, tuple(evidence.either), "warning")])
