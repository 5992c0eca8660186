"""The project file: a zip of the table, byte for byte, and the project as JSON.

docs/project-format.md describes it.
"""

import io
import json
import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import pydantic_core
from pydantic import ValidationError

from lrcore import limits
from lrcore.dashboard import ledger
from lrcore.dashboard.project import Project
from lrcore.dashboard.upload import Upload
from lrcore.errors import InputError
from lrcore.export.files import zipped
from lrcore.samples import SAMPLES
from lrcore.tables.containers import refusing_damage

FORMAT = "lrcore-project"
VERSION = 1
SUFFIX = ".lrcore"

_DOCUMENT = "lrcore-project.json"
_MOST_DOCUMENT_BYTES = 16 * limits.MB


def write(upload: Upload, project: Project) -> bytes:
    suffix = re.search(r"\.[A-Za-z0-9]{1,8}\Z", upload.name)
    table = f"table{suffix[0]}" if suffix else "table"
    return zipped({_DOCUMENT: dumps(project), table: upload.content})


def is_project(file: Upload) -> bool:
    """A project whose name was changed still is one, and so is one that was cut short."""
    if file.name.lower().endswith(SUFFIX):
        return True
    with suppress(InputError), refusing_damage("zip"):
        return _DOCUMENT in zipfile.ZipFile(file.stream()).namelist()
    return False


def read(content: bytes) -> tuple[Upload, Project]:
    limits.check_file_size(len(content))
    with refusing_damage("project", "Save it again."):
        archive = zipfile.ZipFile(io.BytesIO(content))
        project = loads(_member(archive, _DOCUMENT, _MOST_DOCUMENT_BYTES).decode("utf-8-sig"))
        (name,) = (name for name in archive.namelist() if PurePosixPath(name).stem == "table")
        upload = Upload(project.source.name, _member(archive, name, limits.max_file_bytes()))
    sample = SAMPLES.get(project.source.sample or "")
    if sample and sample.content() == upload.content:
        upload = replace(upload, sample=project.source.sample)
    return upload, project


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("the other methods unpack without bound, whatever size is asked for")
    limits.check_size("Unpacked, this project is", member.file_size, limit)
    with ledger.shared.reserve("Opening this project", 2 * member.file_size):
        return archive.open(member).read(member.file_size)


def dumps(project: Project) -> str:
    fields = project.model_dump(mode="json", exclude_defaults=True)
    document = {"format": FORMAT, "format_version": VERSION, **fields}
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


def loads(text: str) -> Project:
    try:
        raw = pydantic_core.from_json(text)
    except ValueError:
        raise _damaged("it isn't valid JSON") from None
    if not isinstance(raw, dict) or raw.pop("format", None) != FORMAT:
        raise InputError("This is not an lrcore project. Choose a file that lrcore saved.")
    version = raw.pop("format_version", None)
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"This project has format version {version}, from a newer lrcore; this one reads up "
            f"to version {VERSION}. Upgrade lrcore."
        )
    if version != VERSION:
        raise _damaged("it has no format version")
    try:
        return Project.model_validate(_without_unknown_hints(raw))
    except ValidationError as error:
        fault = error.errors()[0]
        raise _damaged(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None


def _without_unknown_hints(raw: dict[str, Any]) -> dict[str, Any]:
    """`choices` and `view` change with the pages, and the model doesn't depend on them."""
    try:
        Project.model_validate(raw)
    except ValidationError as error:
        for fault in error.errors():
            match fault["loc"]:
                case ("choices", *_):
                    raw.pop("choices", None)
                case ("view", name, *_):
                    raw["view"].pop(name, None)
    return raw


def _damaged(cause: str) -> InputError:
    return InputError(f"This project file is damaged ({cause}). Save it again.")
