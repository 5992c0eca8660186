"""Which sheet of a workbook is read, and where its cells stand."""

import io
import zipfile

import openpyxl
import pytest
from odf import opendocument, table, text

import lrcore
from lrcore import limits

ROWS = [["x", "y"], [1.5, "a"], [2.5, "b"], [4.5, "a"]]


def saved(book):
    book.save(content := io.BytesIO())
    return io.BytesIO(content.getvalue())


def excel(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def test_the_first_sheet_that_shows_a_table_is_read():
    book = excel(Hidden=ROWS, Line=ROWS[:1], List=[[1], [2], [3]], Small=ROWS[:2], Last=ROWS)
    book["Hidden"].sheet_state = "hidden"
    assert lrcore.read_table(saved(book)).reading.sheet == "Small"
    assert (
        lrcore.read_table(saved(excel(One=[["x"], [1]], Two=[["y"], [2]]))).reading.sheet == "One"
    )


@pytest.mark.parametrize(
    ("sheet", "rows"), [(0, 3), (1, 2), ("B", 2), (2, None), (-1, None), ("C", None)]
)
def test_a_sheet_is_chosen_by_name_or_position(sheet, rows):
    content = saved(excel(A=ROWS, B=ROWS[:3]))
    if rows:
        assert len(lrcore.read_table(content, sheet=sheet)) == rows
    else:
        with pytest.raises(lrcore.InputError, match=f"no sheet “{sheet}”, only “A” and “B”"):
            lrcore.read_table(content, sheet=sheet)


def test_a_margin_is_dropped_and_rows_keep_their_numbers():
    rows = [[], [], *([None, None, *row] for row in [*ROWS, [7.5, None]])]
    fit = lrcore.fit(saved(excel(A=rows)), "y", penalty="ridge", strength=1)
    assert list(fit.model.kinds) == ["x"]
    assert any(finding.message.endswith(" 7.") for finding in fit.findings)


@pytest.mark.parametrize(
    ("farthest", "fits"), [("AA24272", True), ("AA24273", False), ("AB24272", False)]
)
def test_a_sheet_may_reach_as_far_as_its_grid_fits_in_memory(monkeypatch, farthest, fits):
    monkeypatch.setenv(limits.SETTING, "80")  # 20 MB unpacked, at 32 bytes a cell
    book = excel(A=ROWS, B=ROWS)
    book["B"][farthest] = 1
    if fits:
        assert len(lrcore.read_table(saved(book))) == 3
    else:
        with pytest.raises(lrcore.InputError, match="Out to its farthest cell"):
            lrcore.read_table(saved(book))


def open_document(*sheets):
    """Each row is how often it repeats, and then its cells as (value, how often it repeats)."""
    book = opendocument.OpenDocumentSpreadsheet()
    for number, rows in enumerate(sheets):
        book.spreadsheet.addElement(sheet := table.Table(name=f"Sheet {number}"))
        for repeats, *cells in rows:
            sheet.addElement(row := table.TableRow(numberrowsrepeated=repeats))
            for value, width in cells:
                kinds = {
                    str: {"valuetype": "string"},
                    int: {"valuetype": "float", "value": value},
                    float: {"valuetype": "percentage", "value": value},
                }
                cell = table.TableCell(numbercolumnsrepeated=width, **kinds.get(type(value), {}))
                if isinstance(value, str):
                    cell.addElement(text.P(text=value))
                row.addElement(cell)
    return saved(book)


def test_repeated_rows_and_cells_of_an_open_document_keep_their_formats():
    rows = [
        (1, ("a", 1), ("b", 1), ("c", 1)),
        (2, (7, 1), (0.25, 2)),
        (1, (3, 2), (0.5, 1)),
        (1_000_000, (None, 1000)),  # as a spreadsheet ends each sheet
    ]
    frame = lrcore.read_table(open_document([(3, (0.5, 2))], rows), sheet=1).frame
    assert frame.to_numpy().tolist() == [[7, 25, 25], [7, 25, 25], [3, 3, 50]]


def test_the_sheets_of_an_open_document_must_fit_in_memory_together(monkeypatch):
    monkeypatch.setenv(limits.SETTING, "80")
    small, large = (
        [(1, ("a", 1), ("b", 1)), (3, (1, 2))],
        [(399, (None, 1)), (1, (None, 799), (1, 1))],
    )
    assert len(lrcore.read_table(open_document(small, large, large))) == 3
    with pytest.raises(lrcore.InputError, match="a sheet takes 29 MB"):
        lrcore.read_table(open_document(small, large, large, large))


def test_percentages_are_found_beyond_the_size_that_a_sheet_states():
    book = excel(A=[["x", "y"], [0.25, "a"], [0.5, "b"], [None, "a"]])
    for cell in book["A"]["A"]:
        cell.number_format = "0%"
    with (
        zipfile.ZipFile(saved(book)) as source,
        zipfile.ZipFile(wrong := io.BytesIO(), "w") as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b'ref="A1:B4"', b'ref="A1:A1"'))
    assert lrcore.read_table(wrong).frame.x[:2].tolist() == [25, 50]


def test_a_first_sheet_with_nothing_in_it_is_empty():
    with pytest.raises(lrcore.InputError, match="The file is empty"):
        lrcore.read_table(saved(excel(A=[])))
