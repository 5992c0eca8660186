"""What a file holds, told by its first bytes: text to split, or a typed frame.

Every unpacked size is checked before the memory is spent.
"""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

import pandas as pd
import pyarrow as pa

from lrcore import limits
from lrcore.errors import InputError
from lrcore.phrases import quote, quoted
from lrcore.tables import typed_files, workbooks
from lrcore.tables.options import Expectation, Reading

_TABLE_SUFFIXES = [
    *("csv", "tsv", "tab", "txt", "data", "dat", "xlsx", "xlsm", "xls", "ods", "parquet"),
    *("sav", "zsav", "dta", "sas7bdat", "xpt", "arff"),
]

_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "zip": rb"PK\x03\x04",
    "Excel": rb"\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[h-s][\x01\x02]\x01",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
    "ARFF": rb"(?i)(\xef\xbb\xbf)?(\s|%[^\n]*\n)*@relation\s",
}
_SIGNATURE_BYTES = 2**16  # ARFF may open with pages of comments


@dataclass(frozen=True)
class Contents:
    data: pa.NativeFile | pd.DataFrame
    reading: Reading  # what was asked, and what the container settles
    sheets: Sequence[str] = ()  # a workbook's sheets, or an archive's tables
    labels: Mapping[str, str] = field(default_factory=dict)  # by column name
    is_sheet: bool = False


def unpack(file: pa.NativeFile, asked: Reading, expected: Expectation = Expectation()) -> Contents:
    kind = kind_of(file)
    with refusing_damage(kind):
        if kind == "gzip":
            return _open(_gunzip(file), asked, expected)
        if kind == "zip":
            return _unzip(_whole(file), asked, expected)
    return _open(file, asked, expected)


def parquet_in_batches(file: pa.NativeFile) -> Iterator[tuple[pd.DataFrame, float]]:
    with refusing_damage("Parquet"):
        yield from typed_files.parquet_batches(file)


def sheets_in(file: pa.NativeFile) -> list[str]:
    """A workbook's sheets or an archive's tables, whether or not they can be read."""
    kind = kind_of(file)
    with refusing_damage(kind):
        if kind == "gzip":
            file = _gunzip(file)
        elif kind == "zip":
            content = _whole(file)
            if len(names := _tables_in(content)) > 1:
                return names
            file = _member(content, names[0])
        return workbooks.sheet_names(_whole(file)) if kind_of(file) == "Excel" else []


def kind_of(file: pa.NativeFile) -> str:
    start = file.read_at(_SIGNATURE_BYTES, 0)
    kind = next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, start)), "text")
    if kind == "zip":
        with refusing_damage("workbook or zip"):
            return "Excel" if workbooks.is_workbook(_whole(file)) else kind
    return kind


def _open(file: pa.NativeFile, asked: Reading, expected: Expectation) -> Contents:
    kind = kind_of(file)
    unsheeted = replace(asked, sheet=None)
    if kind == "text":
        return Contents(file, unsheeted)
    if kind in ("gzip", "zip"):
        raise InputError("This archive holds another archive. Unpack it, and try again.")
    content = _whole(file)
    with refusing_damage(kind):
        if kind == "Excel":
            sheets = workbooks.sheet_names(content)
            chosen = None if asked.sheet is None else _choose(asked.sheet, sheets)
            text, sheet = workbooks.as_csv(content, chosen, expected.percent_as_shown)
            reading = replace(asked, encoding="utf-8", delimiter=",", sheet=sheet)
            return Contents(pa.BufferReader(text), reading, sheets, is_sheet=True)
        if kind == "Parquet":
            return Contents(typed_files.read_parquet(content), unsheeted)
        if kind == "ARFF":
            return Contents(typed_files.read_arff(content, asked.encoding), unsheeted)
        frame, labels = typed_files.read_statistical(content, kind, asked.encoding)
        return Contents(frame, unsheeted, labels=labels)


def _whole(file: pa.NativeFile) -> bytes:
    limits.check_file_size(file.size())
    return file.read_at(file.size(), 0)


def _choose(sheet: str | int, sheets: Sequence[str]) -> str:
    if isinstance(sheet, int) and 0 <= sheet < len(sheets):
        return sheets[sheet]
    if not isinstance(sheet, str) or sheet not in sheets:
        raise InputError(f"There is no sheet {quote(str(sheet))}, only {quoted(sheets)}.")
    return sheet


def _gunzip(file: pa.NativeFile) -> pa.NativeFile:
    limit = limits.max_file_bytes()
    content = gzip.GzipFile(fileobj=io.BytesIO(_whole(file))).read(limit + 1)
    limits.check_size("Unpacked, this file is over", len(content), limit)
    return pa.BufferReader(content)


def _unzip(content: bytes, asked: Reading, expected: Expectation) -> Contents:
    names = _tables_in(content)
    if len(names) == 1:
        return _open(_member(content, names[0]), asked, expected)
    name = _choose(asked.sheet or 0, names)
    inner = _open(_member(content, name), replace(asked, sheet=None), expected)
    return replace(inner, reading=replace(inner.reading, sheet=name), sheets=names)


def _tables_in(content: bytes) -> list[str]:
    """Largest first, as a read-me or a codebook is smaller than the data that it describes."""
    members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    members.sort(key=lambda member: member.file_size, reverse=True)
    paths = {member.filename: PurePosixPath(member.filename.lower()) for member in members}
    names = [
        name
        for name, path in paths.items()
        if path.suffix[1:] in _TABLE_SUFFIXES and not path.name.startswith((".", "~$"))
    ]
    if not names:
        raise InputError("This zip archive holds no CSV file, workbook or other table.")
    return names


def _member(content: bytes, name: str) -> pa.NativeFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    size = archive.getinfo(name).file_size
    limits.check_size("Unpacked, this file is", size, limits.max_file_bytes())
    return pa.BufferReader(archive.open(name).read(size))


@contextmanager
def refusing_damage(kind: str, remedy: str = "Save it again, or save it as CSV.") -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError, ImportError):
        raise
    except Exception as error:  # on damaged bytes, these libraries raise errors of every type
        raise InputError(
            f"This {kind} file is damaged or protected by a password. {remedy}"
        ) from error
