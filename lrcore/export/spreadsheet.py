"""The one writer of CSV. Text stays text in a spreadsheet, and a negative number stays a number."""

import codecs
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.tables.convert import cells_of

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_SIGNED_NUMBER = r"^\s*[-+]([$€£¥]?[\d.,]*\d[\d., ]*([eE][-+]?\d+)? ?[%$€£¥]?|inf)?\s*$"
_SPECIAL_BYTES = np.isin(np.arange(256), list(b'",\r\n\t=+-@\xef'))


def csv_lines(columns: Sequence[pa.Array]) -> bytes:
    lines = pc.binary_join_element_wise(*map(_field, columns), ",")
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
    if not _SPECIAL_BYTES.take(np.frombuffer(cells.buffers()[2] or b"", np.uint8)).any():
        return cells
    runs = pc.and_not(
        pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _SIGNED_NUMBER)
    )
    cells = pc.if_else(runs, pc.binary_join_element_wise("'", cells, ""), cells)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, '[",\r\n]'), quoted, cells)


def frame_csv(frame: pd.DataFrame) -> bytes:
    columns = [
        pa.array(series) if series.dtype.kind in "if" else cells_of(series).combine_chunks()
        for _, series in frame.items()
    ]
    return for_excel(csv_header(list(frame.columns)) + csv_lines(columns))


def for_excel(content: bytes) -> bytes:
    """Excel reads UTF-8 as such only after a byte-order mark."""
    return content if content.isascii() else codecs.BOM_UTF8 + content
