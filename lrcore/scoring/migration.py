"""Model files of earlier versions, brought up to today's. Their rules and factors are unchanged."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from lrcore.features.factors import Factor
from lrcore.numerals import Decimal
from lrcore.tables.formats import AnyFormat, CategoryFormat, DateFormat, NumberFormat
from lrcore.tables.numbers import any_notation


@dataclass(frozen=True)
class Origin1:
    """Version 1 knew only this of how cells were written, and only for the file as a whole."""

    columns: tuple[str, ...]
    decimal: Decimal | None = None
    day_first: bool | None = None


def formats_of_version_1(origin: Origin1, factors: Sequence[Factor]) -> list[AnyFormat]:
    """Formats that take every form which version 1 read."""
    means = {factor.column: factor.mean for factor in factors if hasattr(factor, "mean")}
    notation = any_notation(origin.decimal or ".", ())
    first_year = datetime.date.today().year - 50  # it took the nearest year with those two digits

    def format_of(factor: Factor) -> AnyFormat:
        column, kind = factor.column, factor.kind
        if kind == "category" or kind == "list":  # no version 1 file has lists, so that is refused
            return CategoryFormat(column, "category")
        if kind == "number":
            is_large = abs(means.get(column, 0)) >= 1000
            return NumberFormat(column, kind, *notation._replace(grouped=is_large))
        return DateFormat(column, kind, origin.day_first, first_year)

    return list({factor.column: format_of(factor) for factor in factors}.values())
