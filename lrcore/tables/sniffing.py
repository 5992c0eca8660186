"""A file's encoding and delimiter, and its first records."""

import codecs
import csv
import io
import re
from itertools import islice
from typing import NamedTuple

import chardet
import numpy as np
import pyarrow as pa
from clevercsv import Sniffer

from lrcore.errors import InputError
from lrcore.tables.options import DELIMITERS, ENCODINGS

_BLOCK_BYTES = 2**20
_HEAD_BYTES = 2**20
_EVIDENCE_BYTES = 2**18
_PAGE_BYTES = 2**12
_HEAD_ROWS = 200
_SNIFFED_LINES = 50
_NOT_A_TABLE = "This doesn't look like a table. Save it as CSV, .xlsx or .parquet and try again."


class Record(NamedTuple):
    number: int  # counted from 1, empty records included
    line: int
    cells: list[str]


def detect_encoding(file: pa.NativeFile) -> str:
    # chardet weighs only the start of what it is given, and ASCII tells it nothing.
    file.seek(_first_non_ascii(file) // _PAGE_BYTES * _PAGE_BYTES)
    found = chardet.detect(
        file.read(_EVIDENCE_BYTES),
        include_encodings=["ascii", *ENCODINGS],
        compat_names=False,
        prefer_superset=False,
    )["encoding"]
    if found is None:
        raise InputError(_NOT_A_TABLE)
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
    if "\0" in text or re.match(r'\s*(<[?!]|<html|\[\s*\{|\{\s*"[^"]*"\s*:)', text, re.I):
        raise InputError(_NOT_A_TABLE)
    return text


def detect_delimiter(head: str) -> str:
    if declared := re.match(r'"?sep=([,;\t|])', head, re.I):
        return declared[1]
    first_lines = "".join(head[:16_000].splitlines(keepends=True)[:_SNIFFED_LINES])
    dialect = Sniffer().sniff(first_lines, delimiters=list(DELIMITERS))
    return (dialect and dialect.delimiter) or ","


def head_records(head: str, delimiter: str, skip_lines: int = 0) -> list[Record]:
    """The first records after `skip_lines`, which are enough to find the header."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True)
    records = []
    line = 1
    try:
        for number, cells in enumerate(islice(reader, skip_lines + _HEAD_ROWS), 1):
            if line > skip_lines:
                records.append(Record(number, line, cells))
            line = reader.line_num + 1
    except csv.Error:
        raise open_quote(line) from None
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
