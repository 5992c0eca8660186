"""A sheet of an .xlsx, .xls or .ods workbook becomes CSV, as its owner sees it on the screen.

Calamine reads the values. It knows nothing of formats, so percentages are looked up apart.
"""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from lrcore import limits
from lrcore.tables.convert import as_cell

Cell = tuple[int, int]  # row and column, from 0

_BYTES_PER_CELL = 32
_PERCENT_STYLE = rb'numFmtId="(9|10)"|formatCode="[^"]*%'
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class _Styles:
    percentages: list[Cell] = field(default_factory=list)
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)  # first and last cells


def is_workbook(zipped: bytes) -> bool:
    names = zipfile.ZipFile(io.BytesIO(zipped)).namelist()
    return "content.xml" in names or any(name.startswith("xl/") for name in names)


class Workbook:
    """A sheet is loaded as a full grid, so sizes come first: one far cell can cost gigabytes."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        parts = zipfile.ZipFile(io.BytesIO(content)).filelist if content.startswith(b"PK") else []
        limits.check_unpacked(sum(part.file_size for part in parts))
        names = [part.filename for part in parts]
        self._xls = None if parts else _old_excel(content)
        self._ods = _open_document_styles(content) if "content.xml" in names else None
        for name in names:
            if "worksheets/" in name:
                _check_grid(_excel_grid(_member(content, name)))
        self._styles = _member(content, "xl/styles.xml") if "xl/styles.xml" in names else b""
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.sheets = self._book.sheet_names

    def as_csv(self, name: str | None, percent_as_shown: bool) -> tuple[bytes, str]:
        """The sheet with this name, or else the first that shows a table; and its name."""
        sheet = self._first_table() if name is None else self._sheet(name)
        if self._ods:
            styles = self._ods[sheet.name]
        else:
            styles = _Styles(list(self._excel_percentages(sheet.name)), sheet.merged_cell_ranges)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        if percent_as_shown:
            _show_percentages(rows, styles.percentages)
        _fill_merged(rows, styles.merged)
        margin = sheet.start[1] if sheet.start else 0
        text = io.StringIO()
        # A cell's line breaks become spaces, so that line numbers are the sheet's row numbers.
        csv.writer(text).writerows(
            [" ".join(as_cell(cell).splitlines()) for cell in row[margin:]] for row in rows
        )
        return text.getvalue().encode(), sheet.name

    def _sheet(self, name: str) -> CalamineSheet:
        return self._book.get_sheet_by_name(name, load_merged_cells=not self._ods)

    def _first_table(self) -> CalamineSheet:
        for about in self._book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = self._sheet(about.name)
                if sheet.height > 1 and sheet.width > 1:
                    return sheet
        return self._sheet(self.sheets[0])

    def _excel_percentages(self, name: str) -> Iterator[Cell]:
        if book := self._xls:
            formats = [book.format_map[style.format_key].format_str for style in book.xf_list]
            for row, cells in enumerate(book.sheet_by_name(name).get_rows()):
                for column, cell in enumerate(cells):
                    if cell.value != "" and _shows_percent(formats[cell.xf_index]):
                        yield row, column
        elif re.search(_PERCENT_STYLE, self._styles):
            import openpyxl  # slow to import and to read, so only for a workbook that needs it

            book = openpyxl.load_workbook(io.BytesIO(self._content), read_only=True, data_only=True)
            book[name].reset_dimensions()  # some programs state them wrongly
            for cells in book[name].iter_rows():
                for cell in cells:
                    if cell.value is not None and _shows_percent(cell.number_format):
                        yield cell.row - 1, cell.column - 1


def _show_percentages(rows: list[list[Any]], cells: list[Cell]) -> None:
    for row, column in cells:
        if type(share := rows[row][column]) in (int, float):
            rows[row][column] = as_cell(float(f"{100 * share:.15g}")) + "%"


def _fill_merged(rows: list[list[Any]], ranges: list[tuple[Cell, Cell]]) -> None:
    """Down only: a title that is merged across the table must not become a row of names."""
    for (top, left), (bottom, _) in ranges:
        for cells in rows[top + 1 : bottom + 1]:
            if left < len(cells):
                cells[left] = rows[top][left]


def _member(content: bytes, name: str) -> bytes:
    return zipfile.ZipFile(io.BytesIO(content)).read(name)


def _check_grid(cells: int) -> None:
    size = cells * _BYTES_PER_CELL
    limits.check_size("Out to its farthest cell, a sheet takes", size, limits.max_unpacked_bytes())


def _excel_grid(xml: bytes) -> int:
    letters = {match[1] for match in re.finditer(rb' r="([A-Z]{1,3})\d', xml)}
    last_row = re.search(rb' r="[A-Z]*(\d{1,9})"', xml[max(0, xml.rfind(b' r="')) :])
    return max(map(_column_number, letters), default=0) * int(last_row[1] if last_row else 0)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _old_excel(content: bytes) -> Any:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    _check_grid(sum(sheet.nrows * sheet.ncols for sheet in book.sheets()))
    return book


def _shows_percent(number_format: str | None) -> bool:
    """A percent sign in quotes, or after a backslash, is shown without multiplying by 100."""
    return "%" in re.sub(r'"[^"]*"|[\\_].', "", number_format or "")


def _open_document_styles(content: bytes) -> dict[str, _Styles]:
    """By sheet. Rows and cells may repeat a million times, so the grids are checked on the way."""
    sheets = {}
    styles = _Styles()
    row = width = grid = earlier_grids = 0
    for _, element in ElementTree.iterparse(io.BytesIO(_member(content, "content.xml"))):
        if element.tag == f"{_TABLE}table-row":
            rows = range(row, row + _number(element, "rows-repeated"))
            column = 0
            for cell in element:
                columns = range(column, column + _number(cell, "columns-repeated"))
                column = columns.stop
                if cell.get(_VALUE_TYPE):
                    width = max(width, columns.stop)
                    grid = width * rows.stop
                    _check_grid(earlier_grids + grid)
                if cell.get(_VALUE_TYPE) == "percentage":
                    styles.percentages += product(rows, columns)
                if (height := _number(cell, "rows-spanned")) > 1:
                    styles.merged.append(((row, columns[0]), (row + height - 1, columns[0])))
            row = rows.stop
            element.clear()
        elif element.tag == f"{_TABLE}table":
            sheets[element.attrib[f"{_TABLE}name"]] = styles
            styles = _Styles()
            earlier_grids += grid
            row = width = grid = 0
    return sheets


def _number(element: ElementTree.Element, of: str) -> int:
    return int(element.get(f"{_TABLE}number-{of}", 1))
