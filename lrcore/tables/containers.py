"""Workbooks and Parquet files, whose unpacked size is checked before they are unpacked."""

import csv
import io
import re
import zipfile
import zlib
from functools import cache, partial

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from lrcore import limits
from lrcore.errors import InputError
from lrcore.phrases import quote, quoted
from lrcore.tables.convert import as_cell

_ZIP, _PARQUET, _OLD_WORKBOOK = b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0"
_BYTES_PER_SHEET_CELL = 32
_TEXT_TYPES = pa.string(), pa.large_string()
_DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, ValueError, OSError, RuntimeError, EOFError


def is_parquet(file: pa.NativeFile) -> bool:
    return _signature(file) == _PARQUET


def is_workbook(file: pa.NativeFile) -> bool:
    if _signature(file) == _OLD_WORKBOOK:
        raise InputError("This is an .xls or password-protected workbook. Save it as plain .xlsx.")
    return _signature(file) == _ZIP


def _signature(file: pa.NativeFile) -> bytes:
    return file.read_at(4, 0)


def sheet_as_csv(content: bytes, sheet: str | int | None) -> tuple[bytes, str, list[str]]:
    """One sheet as UTF-8 CSV, so that it is read like any file; its name; every sheet's name."""
    try:
        _check_unpacked(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = workbook.sheet_names
        load = cache(partial(workbook.get_sheet_by_name, load_merged_cells=False))
        if sheet is None:
            visible = SheetVisibleEnum.Visible
            shown = (each.name for each in workbook.sheets_metadata if each.visible == visible)
            sheet = next((name for name in shown if load(name).height > 1), 0)
        if isinstance(sheet, int) and 0 <= sheet < len(names):
            sheet = names[sheet]
        if not isinstance(sheet, str) or sheet not in names:
            raise InputError(f"There is no sheet {quote(str(sheet))}, only {quoted(names)}.")
        rows = load(sheet).to_python(skip_empty_area=False)
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            "This is an archive or a damaged workbook. Unpack it, or save it again as .xlsx or CSV."
        ) from None
    margin = min(
        (next(i for i, x in enumerate(row) if x != "") for row in rows if any(row)), default=0
    )
    text = io.StringIO()
    # A cell's line breaks become spaces, so that line numbers are the sheet's row numbers.
    csv.writer(text).writerows(
        [" ".join(as_cell(cell).splitlines()) for cell in row[margin:]] for row in rows
    )
    return text.getvalue().encode(), sheet, names


def _check_unpacked(content: bytes) -> None:
    limit = 2 * limits.max_file_bytes()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_size("Unpacked, this workbook is", size, limit)
        for name in archive.namelist():
            if "worksheets/" in name:
                # A sheet is loaded as a full grid, so one far-off cell can cost gigabytes.
                xml = archive.read(name)
                letters = {match[1] for match in re.finditer(rb' r="([A-Z]{1,3})\d', xml)}
                width = max(map(_column_number, letters), default=0)
                last = re.search(rb' r="[A-Z]*(\d{1,9})"', xml[max(0, xml.rfind(b' r="')) :])
                grid = width * int(last[1] if last else 0) * _BYTES_PER_SHEET_CELL
                limits.check_size("Out to its farthest cell, a sheet takes", grid, limit)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def parquet_as_frame(file: pa.NativeFile) -> pd.DataFrame:
    limits.check_file_size(file.size())
    try:
        metadata = pyarrow.parquet.read_metadata(file)
        encoded = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
        size = max(encoded, 8 * metadata.num_rows * metadata.num_columns)
        limits.check_size("Unpacked, this Parquet file is", size, 2 * limits.max_file_bytes())
        # Text stays dictionary-encoded until its full size is known too.
        schema = metadata.schema.to_arrow_schema()
        texts = [field.name for field in schema if field.type in _TEXT_TYPES]
        table = pyarrow.parquet.ParquetFile(file, read_dictionary=texts).read()
        size = sum(map(_expanded_size, table.columns))
        limits.check_size("Unpacked, this Parquet file is", size, 2 * limits.max_file_bytes())
        frame = table.to_pandas(ignore_metadata=True)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError):
        raise InputError(
            "This Parquet file is damaged. Save it again, or save it as CSV."
        ) from None
    unnamed_index = [name for name in frame if name.startswith("__index_level_")]
    return frame.astype(dict.fromkeys(texts, "str")).drop(columns=unnamed_index)


def _expanded_size(column: pa.ChunkedArray) -> int:
    size = column.nbytes
    for chunk in column.chunks:
        if pa.types.is_dictionary(chunk.type) and len(chunk.dictionary):
            size += len(chunk) * chunk.dictionary.nbytes // len(chunk.dictionary)
    return int(size)
