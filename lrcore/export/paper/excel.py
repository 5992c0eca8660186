"""The table as a workbook: as it would be printed, and again as unrounded numbers."""

import io

import pandas as pd

from lrcore.export.paper.layout import HEADINGS, Layout

_WIDTHS = (34, 15, 15, 23, 9, 23, 9)  # in characters
_LINE_HEIGHT = 15


def workbook(layout: Layout) -> bytes:
    import xlsxwriter  # slow to import, and seldom needed

    content = io.BytesIO()
    # Users' text goes through `write_string`, which makes no formula or link of it.
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("Table"), book.add_format({"bold": True})
        centred = book.add_format({"align": "center"})
        sheet.write_string(0, 0, layout.title, bold)
        for column, (heading, width) in enumerate(zip(HEADINGS, _WIDTHS, strict=True)):
            ruled = {"bold": True, "top": 1, "bottom": 1, "align": "center" if column else "left"}
            sheet.set_column(column, column, width)
            sheet.write_string(1, column, heading, book.add_format(ruled))
        for row, line in enumerate(layout.lines, 2):
            look = {"bold": line.is_bold, "italic": line.is_italic, "indent": line.indent}
            sheet.write_string(row, 0, line.cells[0], book.add_format(look))
            sheet.write_row(row, 1, line.cells[1:], centred)
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for row, text in enumerate([" ".join(layout.notes), layout.methods], len(layout.lines) + 3):
            sheet.merge_range(row, 0, row, len(HEADINGS) - 1, "", wrapped)
            sheet.write_string(row, 0, text, wrapped)
            sheet.set_row(row, _LINE_HEIGHT * (2 + len(text) // sum(_WIDTHS)))
        sheet.freeze_panes(2, 0)
        sheet.hide_gridlines(2)
        sheet.fit_to_pages(1, 0)

        numbers = book.add_worksheet("Numbers")
        numbers.write_row(0, 0, layout.frame.columns, bold)
        for row, values in enumerate(layout.frame.itertuples(index=False), 1):
            for column, value in enumerate(values):
                if isinstance(value, str):
                    numbers.write_string(row, column, value)
                elif pd.notna(value):
                    numbers.write_number(row, column, value)
        numbers.freeze_panes(1, 0)
        numbers.autofit()
    return content.getvalue()
