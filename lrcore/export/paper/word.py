"""The table as a Word document, with the three rules that journals use, and its methods."""

import io
from datetime import UTC, datetime
from typing import Any

from lrcore.export.paper.layout import HEADINGS, STACKED_HEADINGS, Layout, one_line

_WIDTHS = (4.6, 2.2, 2.2, 2.8, 1.4, 2.8, 1.4)  # in cm; they fit both A4 and US Letter
_INDENT = 0.3


def manuscript(layout: Layout) -> bytes:
    import docx  # slow to import, and seldom needed
    from docx.enum.style import WD_STYLE_TYPE
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Cm, Pt

    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = one_line(layout.title)[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(1.8)
    document.styles["Normal"].font.name = "Times New Roman"
    small = document.styles.add_style("Table Text", WD_STYLE_TYPE.PARAGRAPH)
    small.base_style, small.font.size = document.styles["Normal"], Pt(9)
    small.paragraph_format.space_before = small.paragraph_format.space_after = Pt(1.5)
    small.paragraph_format.line_spacing = 1

    caption = document.add_paragraph()
    caption.add_run("Table. ").bold = True
    caption.add_run(one_line(layout.title))
    caption.paragraph_format.keep_with_next = True
    table = document.add_table(0, len(HEADINGS))
    table.autofit = False
    for column, width in zip(table.columns, _WIDTHS, strict=True):
        column.width = Cm(width)

    def add_row(texts: list[str], bold: int) -> Any:
        """The first `bold` cells are bold."""
        row = table.add_row()
        _append(row._tr.get_or_add_trPr(), "<w:cantSplit/>")
        for index, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = small.style_id  # by name, each would search all the styles
            if text or not index:  # a merged cell would keep an empty run as a blank line
                paragraph.add_run(text).bold = index < bold
            if index:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        return row

    last = header = add_row(STACKED_HEADINGS, len(HEADINGS))
    _append(header._tr.trPr, "<w:tblHeader/>")  # repeated on every page
    _rule(header, "top", "bottom")
    for line in layout.lines:
        last = add_row(list(map(one_line, line.cells)), bold=1 if line.is_bold else 0)
        first = last.cells[0]
        heading = first.paragraphs[0]
        heading.paragraph_format.left_indent = Cm(_INDENT * line.indent)
        heading.paragraph_format.keep_with_next = line.row is None
        heading.runs[0].italic = line.is_italic
        if line.style == "class":
            _rule(last, "top")
            first.merge(last.cells[-1])
    if layout.lines:
        _rule(last, "bottom")
    document.add_paragraph(one_line(" ".join(layout.notes)), small)
    heading = document.add_paragraph()
    heading.add_run("Methods").bold = True
    heading.paragraph_format.space_before, heading.paragraph_format.keep_with_next = Pt(18), True
    document.add_paragraph(one_line(layout.methods))
    document.save(content := io.BytesIO())
    return content.getvalue()


def _rule(row: Any, *sides: str) -> None:
    edges = "".join(f'<w:{side} w:val="single" w:sz="6" w:color="000000"/>' for side in sides)
    for cell in row.cells:
        _append(cell._tc.get_or_add_tcPr(), f"<w:tcBorders>{edges}</w:tcBorders>")


def _append(parent: Any, xml: str) -> None:
    """For what python-docx has no property for."""
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    parent.extend(parse_xml(f"<w:all {nsdecls('w')}>{xml}</w:all>"))
