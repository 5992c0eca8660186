"""The one writer of CSV. Text stays text in a spreadsheet, and a negative number stays a number."""

import codecs
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.tables.cells import holds_any
from lrcore.tables.convert import cells_of

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_SIGNED_NUMBER = r"^\s*[-+]([$€£¥]?[\d.,]*\d[\d., ]*([eE][-+]?\d+)? ?[%$€£¥]?|inf)?\s*$"
_FORMULA_BYTES = b"=+-@\t\r\xef"
_QUOTED_BYTES = b'",\r\n'


def csv_lines(columns: Sequence[pa.Array]) -> bytes:
    lines = pc.binary_join_element_wise(*map(_field, columns), ",")
    lines = pc.binary_join_element_wise(lines, "", "\n")
    if not len(lines):
        return b""
    return bytes(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])


def csv_header(names: Sequence[str]) -> bytes:
    return csv_lines([pa.array([name], pa.string()) for name in names])


def _field(column: pa.Array) -> pa.Array:
    cells = pc.cast(column, pa.string()).fill_null("")
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return cells
    if holds_any(cells, _FORMULA_BYTES):
        is_formula = pc.and_not(
            pc.match_substring_regex(cells, _FORMULA),
            pc.match_substring_regex(cells, _SIGNED_NUMBER),
        )
        cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
    if holds_any(cells, _QUOTED_BYTES):
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
        cells = pc.if_else(pc.match_substring_regex(cells, '[",\r\n]'), quoted, cells)
    return cells


def frame_csv(frame: pd.DataFrame) -> bytes:
    columns = [
        pa.array(series) if series.dtype.kind in "if" else cells_of(series)
        for _, series in frame.items()
    ]
    return for_excel(csv_header(list(frame.columns)) + csv_lines(columns))


def for_excel(content: bytes) -> bytes:
    """Excel reads UTF-8 as such only after a byte-order mark."""
    return content if content.isascii() else codecs.BOM_UTF8 + content
