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
from lrcore.findings import Finding
from lrcore.phrases import quote, quoted
from lrcore.tables import typed_files, workbooks
from lrcore.tables.options import OF_SHEET, OF_TEXT, OF_TYPED, Expectation, Reading

_TABLE_SUFFIXES = [
    *("csv", "tsv", "tab", "txt", "data", "dat", "xlsx", "xlsm", "xls", "ods", "parquet"),
    *("sav", "zsav", "dta", "sas7bdat", "xpt", "arff"),
]

_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "zip": rb"PK\x03\x04",
    "Excel": rb"\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1[\0-\x08\x0e-\x1f]",  # and not a column that is called PAR1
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
    findings: list[Finding]
    sheets: Sequence[str] = ()  # a workbook's sheets, or an archive's tables
    labels: Mapping[str, str] = field(default_factory=dict)  # by column name
    is_sheet: bool = False

    @property
    def sheet_read(self) -> str:
        """A sentence, if there was a choice."""
        if len(self.sheets) < 2:
            return ""
        return f"Of {quoted(self.sheets)}, {quote(str(self.reading.sheet))} was read."


def unpack(file: pa.NativeFile, asked: Reading, expected: Expectation = Expectation()) -> Contents:
    kind = kind_of(file)
    with refusing_damage(kind):
        if kind == "zip":
            contents = _unzip(_whole(file), asked, expected)
        else:
            contents = _open(_gunzip(file) if kind == "gzip" else file, asked, expected)
    if contents.sheet_read and asked.sheet is None:
        contents.findings.append(Finding("sheet", contents.sheet_read))
    return contents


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
        return workbooks.Workbook(_whole(file)).sheets if kind_of(file) == "Excel" else []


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
        return Contents(file, unsheeted, asked.without_effect("a text file", OF_TEXT))
    if kind in ("gzip", "zip"):
        raise InputError("This archive holds another archive. Unpack it, and try again.")
    content = _whole(file)
    with refusing_damage(kind):
        if kind == "Excel":
            return _sheet(workbooks.Workbook(content), asked, expected)
        if kind == "Parquet":
            findings = asked.without_effect("a Parquet file", OF_TYPED)
            return Contents(typed_files.read_parquet(content), unsheeted, findings)
        findings = asked.without_effect(f"this {kind} file", ("encoding", *OF_TYPED))
        if kind == "ARFF":
            return Contents(typed_files.read_arff(content, asked.encoding), unsheeted, findings)
        frame, labels = typed_files.read_statistical(content, kind, asked.encoding)
        return Contents(frame, unsheeted, findings, labels=labels)


def _sheet(workbook: workbooks.Workbook, asked: Reading, expected: Expectation) -> Contents:
    chosen = None if asked.sheet is None else _choose(asked.sheet, workbook.sheets)
    text, sheet = workbook.as_csv(chosen, expected.percent_as_shown)
    reading = replace(asked, encoding="utf-8", delimiter=",", sheet=sheet)
    findings = asked.without_effect("a workbook", ("sheet", *OF_SHEET))
    return Contents(pa.BufferReader(text), reading, findings, workbook.sheets, is_sheet=True)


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
