"""Files that declare their columns' types: Parquet, SPSS, Stata, SAS and ARFF."""

import io
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import arff
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from lrcore import limits
from lrcore.errors import InputError
from lrcore.tables import sniffing
from lrcore.tables.column import shortest
from lrcore.tables.convert import as_text

_TEXT_TYPES = pa.string(), pa.large_string()
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
_BYTES_PER_OBJECT = 32
_CELLS_AT_ONCE = 2**20


def read_parquet(content: bytes) -> pd.DataFrame:
    file = pa.BufferReader(content)
    metadata = pyarrow.parquet.read_metadata(file)
    encoded = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    limits.check_unpacked(max(encoded, 8 * metadata.num_rows * metadata.num_columns))
    # Text stays dictionary-encoded until its full size is known too.
    texts = [field.name for field in metadata.schema.to_arrow_schema() if field.type in _TEXT_TYPES]
    table = _parquet_file(file, read_dictionary=texts).read()
    limits.check_unpacked(sum(map(_expanded_size, table.columns)))
    return from_arrow(table).astype(dict.fromkeys(texts, "str"))


def parquet_batches(file: pa.NativeFile) -> Iterator[tuple[pd.DataFrame, float]]:
    """A file of any size, and with each batch the share of its rows that have been read."""
    parquet = _parquet_file(file, pre_buffer=False, buffer_size=2**20)
    rows, done = parquet.metadata.num_rows, 0
    if not rows:
        yield from_arrow(parquet.read()), 1
    for batch in parquet.iter_batches(max(1, _CELLS_AT_ONCE // parquet.metadata.num_columns)):
        done += len(batch)
        yield from_arrow(batch), done / rows


def _parquet_file(file: pa.NativeFile, **options: object) -> pyarrow.parquet.ParquetFile:
    # In nanoseconds, the default, Spark's dates before 1677 or after 2262 would wrap around.
    return pyarrow.parquet.ParquetFile(file, coerce_int96_timestamp_unit="us", **options)


def from_arrow(table: pa.Table | pa.RecordBatch) -> pd.DataFrame:
    frame = table.to_pandas(ignore_metadata=True, types_mapper=_NULLABLE.get)
    return frame.drop(columns=[name for name in frame if name.startswith("__index_level_")])


def _expanded_size(column: pa.ChunkedArray) -> int:
    size = column.nbytes
    for chunk in column.chunks:
        if pa.types.is_dictionary(chunk.type) and len(chunk.dictionary):
            size += len(chunk) * chunk.dictionary.nbytes // len(chunk.dictionary)
    return int(size)


def read_statistical(
    content: bytes, package: str, encoding: str | None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table, with declared missing values blank, and its variables' labels."""
    import pyreadstat  # slow to import, and seldom needed

    readers: dict[str, Callable[..., Any]] = {
        "SPSS": pyreadstat.read_sav,
        "Stata": pyreadstat.read_dta,
        "SAS": pyreadstat.read_sas7bdat,
        "SAS transport": pyreadstat.read_xport,
    }
    read = readers[package]
    _, about = read(io.BytesIO(content), metadataonly=True, encoding=encoding)
    row_bytes = sum(max(8, width) for width in about.variable_storage_width.values())
    limits.check_unpacked(row_bytes * (about.number_rows or 0))
    # A file need not say how many rows it has, so reading stops one row past the limit.
    most_rows = limits.max_unpacked_bytes() // row_bytes + 1
    frame, about = read(
        io.BytesIO(content), encoding=encoding, dates_as_pandas_datetime=True, row_limit=most_rows
    )
    limits.check_unpacked(row_bytes * len(frame))
    for name, stored in about.readstat_variable_types.items():
        if stored == "float" and frame[name].dtype.kind == "f":  # Stata's default
            frame[name] = shortest(frame[name].to_numpy(np.float32))
    for name, value_labels in about.variable_value_labels.items():
        frame[name] = _labelled(frame[name], value_labels)
    return frame, {name: label for name, label in about.column_names_to_labels.items() if label}


def _labelled(codes: pd.Series, labels: Mapping[object, str]) -> pd.Series:
    """Categories, unless labels are the exception, as at the two ends of a scale."""
    occurring = sorted(codes.dropna().unique())
    if 2 * sum(code in labels for code in occurring) <= len(occurring):
        return codes
    names = {code: labels.get(code) or as_text(code) for code in occurring}
    return codes.map(names).astype(pd.CategoricalDtype(dict.fromkeys(names.values())))


def read_arff(content: bytes, encoding: str | None) -> pd.DataFrame:
    encoding = encoding or sniffing.detect_encoding(pa.BufferReader(content))
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise sniffing.wrong_encoding(encoding) from None
    # A sparse file lists few of its cells, and the reader fills in the rest.
    columns = len(re.findall(r"(?im)^\s*@attribute", text))
    limits.check_unpacked(_BYTES_PER_OBJECT * columns * text.count("\n"))
    # The reader has no type for dates, which are recognised later like any others.
    text = re.sub(r"""(?im)^(@attribute\s+(?:'.*?'|".*?"|\S+)\s+)date\b.*""", r"\1string", text)
    try:
        relation = arff.loads(text)
    except arff.ArffException as error:
        raise InputError(f"This ARFF file can't be read, at line {error.line}.") from None
    frame = pd.DataFrame(relation["data"], columns=[name for name, _ in relation["attributes"]])
    for name, declared in relation["attributes"]:
        if isinstance(declared, list):
            frame[name] = pd.Categorical(frame[name], declared)
    return frame
