"""Rows as an .xlsx workbook, in which numbers are numbers and no text is a formula."""

from collections.abc import Iterable, Sequence
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from lrcore.errors import InputError
from lrcore.numerals import Decimal

MOST_ROWS = 1_048_575  # below the header
_LONGEST_CELL = 32_767
_MOST_DIGITS = 15  # that a spreadsheet keeps


class Workbook:
    """On a server it is built `in_memory`, as an upload never goes to the disk there."""

    def __init__(self, sink: IO[bytes], in_memory: bool) -> None:
        import xlsxwriter  # slow to import, and seldom needed

        self._book = xlsxwriter.Workbook(sink, {"in_memory": in_memory, "constant_memory": True})
        self._sheet = self._book.add_worksheet("Scored")
        self._sheet.freeze_panes(1, 0)
        self._rows = 0

    def header(self, names: Sequence[str]) -> None:
        self._sheet.set_column(0, len(names) - 1, 14)
        self._sheet.set_row(0, None, self._book.add_format({"bold": True}))
        self._add([names])

    def lines(self, columns: Sequence[pa.Array], decimal: Decimal) -> None:
        if self._rows + len(columns[0]) > MOST_ROWS + 1:
            raise InputError(f"A workbook holds {MOST_ROWS:,} rows at most. Use CSV.")
        self._add(zip(*(_typed(column, decimal) for column in columns), strict=True))

    def _add(self, rows: Iterable[Sequence[str | float | None]]) -> None:
        for row in rows:
            for index, cell in enumerate(row):
                if isinstance(cell, int | float):
                    self._sheet.write_number(self._rows, index, cell)
                elif cell and len(cell) > _LONGEST_CELL:
                    raise InputError(
                        f"A workbook's cell holds {_LONGEST_CELL:,} characters at most, and one in "
                        f"row {self._rows + 1:,} has more. Use CSV."
                    )
                elif cell:
                    self._sheet.write_string(self._rows, index, cell)
            self._rows += 1

    def close(self) -> None:
        self._book.close()


def _typed(column: pa.Array, decimal: Decimal) -> list[str | float | None]:
    """Text is a number only where nothing is lost: not 00501, and not a long ID."""
    if pa.types.is_floating(column.type):
        return column.to_pylist()
    plain = rf"^-?(0|[1-9]\d{{0,{_MOST_DIGITS - 1}}})([{decimal}]\d+)?$"
    are_numbers = pc.match_substring_regex(column, plain).to_pylist()
    pairs = zip(column.to_pylist(), are_numbers, strict=True)
    return [float(cell.replace(",", ".")) if is_number else cell for cell, is_number in pairs]
