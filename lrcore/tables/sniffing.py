"""A file's encoding and delimiter, and its first records."""

import codecs
import csv
import io
import re
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

import chardet
import numpy as np
import pyarrow as pa

from lrcore.errors import InputError
from lrcore.spelling import name_key
from lrcore.tables.options import DELIMITERS, DETECTED_ENCODINGS, ENCODINGS

ROW_BYTES = 2**21

_BLOCK_BYTES = 2**20
_HEAD_BYTES = 2 * ROW_BYTES
_EVIDENCE_BYTES = 2**18
_PAGE_BYTES = 2**12
_HEAD_ROWS = 200
_SNIFFED_LINES = 50
NOT_A_TABLE = "This doesn't look like a table. Save it as CSV, .xlsx or .parquet and try again."
_WORD = re.compile(rb"(?:[\x80-\xff]\d?|[@-~])+")

# The default, 128 KB, is too little for a document in a cell. There is no setting for one reader.
csv.field_size_limit(max(csv.field_size_limit(), _HEAD_BYTES))


class Record(NamedTuple):
    number: int  # counted from 1, empty records included
    line: int
    cells: list[str]
    text: str  # its first line, as typed

    @property
    def extent(self) -> int:
        """How many cells there are up to the last one that holds anything."""
        cells = self.cells
        return next((end for end in range(len(cells), 0, -1) if cells[end - 1].strip()), 0)


def detect_encoding(file: pa.NativeFile) -> str:
    # chardet weighs only the start of what it is given, and ASCII tells it nothing.
    file.seek(_first_non_ascii(file) // _PAGE_BYTES * _PAGE_BYTES)
    sample = file.read(_EVIDENCE_BYTES)
    # Its models are of prose, and digits and repeats mislead them. UTF-16 shows by its zeros.
    words = sample if b"\0" in sample else b" ".join(dict.fromkeys(_WORD.findall(sample)))
    found = chardet.detect(
        words,
        include_encodings=["ascii", *DETECTED_ENCODINGS],
        compat_names=False,
        prefer_superset=False,
    )["encoding"]
    if found is None:
        raise InputError(NOT_A_TABLE)
    return "utf-8" if found == "ascii" else found


def _first_non_ascii(file: pa.NativeFile) -> int:
    """Its offset, or 0 if there is none."""
    file.seek(0)
    while block := file.read(_BLOCK_BYTES):
        if not block.isascii():
            return file.tell() - len(block) + int(np.argmax(np.frombuffer(block, np.uint8) > 127))
    return 0


def head_text(file: pa.NativeFile, encoding: str) -> str:
    file.seek(0)
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(file.read(_HEAD_BYTES))
    except UnicodeError:
        raise wrong_encoding(encoding) from None
    text = text.removeprefix("\ufeff")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{NOT_A_TABLE} If it is one, remove the NUL character on line {line}.")
    if re.match(r'\s*(<[?!]|<html|\[\s*\{|\{\s*"[^"]*"\s*:)', text, re.I):
        raise InputError(NOT_A_TABLE)
    return text


def preview(file: pa.NativeFile, encoding: str | None) -> str:
    """A few lines to judge an encoding by: the first, and then any that go beyond ASCII."""
    text = file.read_at(_EVIDENCE_BYTES, 0).decode(encoding or detect_encoding(file), "replace")
    lines = text.removeprefix("\ufeff").splitlines()
    telling = islice((line for line in lines[5:] if not line.isascii()), 3)
    return "\n".join(line[:300] for line in [*lines[:5], *telling])


def detect_delimiter(head: str, names: Collection[str] = ()) -> str:
    """`names` are the keys of the column names that are expected."""
    from clevercsv import Sniffer  # slow to import, and only text needs it

    if declared := re.match(r'"?sep=([,;\t|])', head, re.I):
        return declared[1]
    lines = head[:16_000].splitlines(keepends=True)[:_SNIFFED_LINES]
    top = name_key(lines[0]) if lines else ""
    is_one_name = " " not in top or top in names  # then any spaces below are inside its values
    candidates = [mark for mark in DELIMITERS if mark != " " or not is_one_name]
    dialect = Sniffer().sniff("".join(lines), delimiters=candidates)
    return (dialect and dialect.delimiter) or ","


def head_records(head: str, delimiter: str, skip_lines: int = 0) -> list[Record]:
    """The first records after `skip_lines`, which are enough to find the header."""
    lines = io.StringIO(head, newline="").readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    records = []
    line = 1
    for number, cells in zip(range(1, skip_lines + _HEAD_ROWS + 1), reader, strict=False):
        if line > skip_lines:
            records.append(Record(number, line, cells, lines[line - 1]))
        line = reader.line_num + 1
    return records


def open_quote(line: int) -> InputError:
    return InputError(
        f"A quotation mark opens on line {line} and doesn't close, so the rows below it can't be "
        "read. Close or remove it, and try again."
    )


def wrong_encoding(encoding: str) -> InputError:
    return InputError(
        f"This file isn't valid {ENCODINGS.get(encoding, encoding)} text. Choose its encoding, "
        "or save it as UTF-8."
    )
