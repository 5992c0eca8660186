"""The one writer of CSV. Text stays text in a spreadsheet, and a negative number stays a number."""

import codecs
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore import parallel
from lrcore.tables.convert import cells_of

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_SIGNED_NUMBER = r"^\s*[-+]([$€£¥]?[\d.,]*\d[\d., ]*([eE][-+]?\d+)? ?[%$€£¥]?|inf)?\s*$"
_FORMULA_BYTES = b"=+-@\t\r\xef"
_QUOTED_BYTES = b'",\r\n'


def csv_lines(columns: Sequence[pa.Array]) -> bytes:
    fields = parallel.each(_field, columns, rows=len(columns[0]))
    lines = pc.binary_join_element_wise(*fields, ",")
    lines = pc.binary_join_element_wise(lines, "", "\n")
    return (
        bytes(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]) if len(lines) else b""
    )


def csv_header(names: Sequence[str]) -> bytes:
    return csv_lines([pa.array([name], pa.string()) for name in names])


def _field(column: pa.Array) -> pa.Array:
    cells = pc.cast(column, pa.string()).fill_null("")
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return cells
    # Most columns hold none of these bytes, and looking for them is far quicker than a pattern.
    raw = bytes(cells.buffers()[2] or b"")
    if any(byte in raw for byte in _FORMULA_BYTES):
        runs = pc.match_substring_regex(cells, _FORMULA)
        if not pc.all(
            pc.match_substring_regex(cells.filter(runs), _SIGNED_NUMBER), min_count=0
        ).as_py():
            runs = pc.and_not(runs, pc.match_substring_regex(cells, _SIGNED_NUMBER))
            cells = pc.if_else(runs, pc.binary_join_element_wise("'", cells, ""), cells)
    if any(byte in raw for byte in _QUOTED_BYTES):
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
