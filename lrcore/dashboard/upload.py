"""A file as the visitor gave it."""

import hashlib
import io
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

import pyarrow as pa

from lrcore.lazy import cached_property
from lrcore.tables.reader import opened, read_whole


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    content: bytes
    sample: str | None = None

    @classmethod
    def of_path(cls, path: Path) -> Self:
        with opened(path) as stream:
            return cls(path.name, read_whole(stream))

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def stream(self) -> io.BytesIO:
        return io.BytesIO(self.content)

    def buffer(self) -> IO[bytes]:
        """For reading in batches, which Arrow then does without copying."""
        return pa.BufferReader(self.content)
