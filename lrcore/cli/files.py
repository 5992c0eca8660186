"""Opening what a command reads, and writing what it saves."""

import os
import shutil
import signal
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from lrcore.errors import InputError
from lrcore.phrases import quote
from lrcore.tables.reader import opened


@contextmanager
def seekable(path: Path) -> Iterator[IO[bytes]]:
    """A pipe is copied to the disk first, as a file's start is read more than once."""
    is_stdin = str(path) == "-"
    with nullcontext(sys.stdin.buffer) if is_stdin else opened(path) as stream:
        if stream.seekable() and not is_stdin:
            yield stream
            return
        with TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy


@contextmanager
def whole_or_nothing(path: Path, *inputs: Path) -> Iterator[IO[bytes]]:
    """Write beside `path`, and take its place only when all has gone well."""
    name = quote(str(path))
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{name} is also being read. Choose another name for --out.")
    is_device = path.exists() and not path.is_file()  # such as /dev/null, which must stay one
    path = path if is_device else Path(os.path.realpath(path))  # a link stays a link
    partial = path if is_device else path.with_name(f".{path.name}.{os.getpid()}.partial")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the clean-up below runs
    try:
        with partial.open("wb") as stream:
            if path.is_file():  # before any row is written, as they may be private
                with suppress(OSError, AttributeError):  # only some may, and Windows has no owners
                    os.chown(partial, path.stat().st_uid, path.stat().st_gid)
                shutil.copymode(path, partial)
            yield stream
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Can't write {name}: {error.strerror}.") from None
    finally:
        if not is_device:
            with suppress(OSError):
                partial.unlink()


def save(content: bytes, path: Path, *inputs: Path) -> None:
    with whole_or_nothing(path, *inputs) as stream:
        stream.write(content)


def write_folder(files: Mapping[str, bytes], folder: Path, replaced: Iterable[str]) -> None:
    """The `replaced` entries of the folder go, but only once all the new files are written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as scratch:
            new, old = Path(scratch, "new"), Path(scratch)
            for name, content in files.items():
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                (new / name).write_bytes(content)
            for name in replaced:
                with suppress(FileNotFoundError):
                    (folder / name).rename(old / name)
            shutil.copytree(new, folder, copy_function=os.replace, dirs_exist_ok=True)
    except OSError as error:
        raise InputError(f"Can't write {quote(str(folder))}: {error.strerror or error}.") from None
