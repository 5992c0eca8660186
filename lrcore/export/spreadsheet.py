"""The one writer of CSV. Text stays text in a spreadsheet, and a negative number stays a number."""

import codecs
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.numerals import Decimal
from lrcore.tables.cells import holds_any
from lrcore.tables.convert import cells_of

_SIGNS = r"=+\-@＝＋－＠"
_FORMULA = rf"^(\s*[{_SIGNS}]|[\t\r])"
_NUMBER = r"\s*[-+]([$€£¥]?[\d.,]*\d[\d., ]*([eE][-+]?\d+)? ?[%$€£¥]?|inf)?\s*"
_FORMULA_BYTES = b"=+-@\t\r\xef"
_SPLITTERS = ",;\t|\r\n"


@dataclass(frozen=True)
class Csv:
    delimiter: str = ","
    decimal: Decimal = "."

    def header(self, names: Sequence[str]) -> bytes:
        return self.lines([pa.array([name], pa.string()) for name in names])

    def lines(self, columns: Sequence[pa.Array]) -> bytes:
        lines = pc.binary_join_element_wise(*map(self._fields, columns), self.delimiter)
        lines = pc.binary_join_element_wise(lines, "", "\n")
        if not len(lines):
            return b""
        return bytes(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])

    def _fields(self, column: pa.Array) -> pa.Array:
        cells = pc.cast(column, pa.string()).fill_null("")
        if not pa.types.is_floating(column.type) and not pa.types.is_integer(column.type):
            cells = self._neutralised(cells)
        elif self.decimal != ".":
            cells = pc.replace_substring(cells, ".", self.decimal)
        special = f'"\r\n{self.delimiter}'
        if not holds_any(cells, special.encode()):
            return cells
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
        return pc.if_else(pc.match_substring_regex(cells, f"[{re.escape(special)}]"), quoted, cells)

    def _neutralised(self, cells: pa.Array) -> pa.Array:
        """With an apostrophe before each formula.

        A spreadsheet that splits on another delimiter ignores our quotes, so a cell may also start
        after any such delimiter, or after a line break.
        """
        if holds_any(cells, _FORMULA_BYTES):
            looks_like_one = pc.match_substring_regex(cells, _FORMULA)
            is_formula = pc.invert(
                pc.match_substring_regex(cells.filter(looks_like_one), f"^{_NUMBER}$")
            )
            if is_formula.true_count:
                is_formula = pc.replace_with_mask(looks_like_one, looks_like_one, is_formula)
                cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
        splitters = _SPLITTERS.replace(self.delimiter, "")
        if not holds_any(cells, splitters.encode()):
            return cells
        splitter = f"[{splitters}]"
        start = rf'[\s"]*[{_SIGNS}]'
        if not (holds_one := pc.match_substring_regex(cells, splitter + start)).true_count:
            return cells
        inner = re.compile(rf"({splitter})(?={start})(?!{_NUMBER}\Z)")
        safe = [inner.sub(r"\1'", cell) for cell in cells.filter(holds_one).to_pylist()]
        return pc.replace_with_mask(cells, holds_one, pa.array(safe, pa.string()))


def frame_csv(frame: pd.DataFrame) -> bytes:
    columns = [
        pa.array(series) if series.dtype.kind in "if" else cells_of(series)
        for _, series in frame.items()
    ]
    content = Csv().header(list(frame.columns)) + Csv().lines(columns)
    return content if content.isascii() else codecs.BOM_UTF8 + content


def write_for_excel(chunks: Iterable[bytes], sink: IO[bytes], spool: IO[bytes]) -> None:
    """Excel reads UTF-8 as such only after a byte-order mark, which plain ASCII does without.

    The chunks wait in `spool` until it is known which they are.
    """
    chunks = iter(chunks)
    for chunk in chunks:
        spool.write(chunk)
        if not chunk.isascii():
            sink.write(codecs.BOM_UTF8)
            break
    spool.seek(0)
    shutil.copyfileobj(spool, sink)
    sink.writelines(chunks)
