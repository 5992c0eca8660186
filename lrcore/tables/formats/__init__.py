"""A Format says how one column's cells become values. It is learned once and saved in the model."""

from lrcore.settings import Kind
from lrcore.tables.column import Column, Values
from lrcore.tables.formats.base import Cells, Convention, Doubt, Format
from lrcore.tables.formats.category import CategoryFormat, ListFormat
from lrcore.tables.formats.date import DateFormat
from lrcore.tables.formats.number import NumberFormat

__all__ = [
    "FORMATS",
    "AnyFormat",
    "CategoryFormat",
    "Cells",
    "Convention",
    "DateFormat",
    "Doubt",
    "Format",
    "NumberFormat",
    "learn",
]

AnyFormat = NumberFormat | CategoryFormat | ListFormat | DateFormat
FORMATS: dict[Kind, type[AnyFormat]] = {
    "number": NumberFormat,
    "category": CategoryFormat,
    "list": ListFormat,
    "days": DateFormat,
    "month": DateFormat,
    "weekday": DateFormat,
}


def learn(column: Column, kind: Kind, day_first: bool | None = None) -> tuple[Format, Values]:
    """The format of a training column, and its values, which that format would give again."""
    return FORMATS[kind].learn(column, kind, day_first)
