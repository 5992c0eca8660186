"""The files of a published app. It carries lrcore's own source, so no registry need have that."""

import re
import sys
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from lrcore.errors import InputError
from lrcore.limits import MB

PACKAGE = Path(__file__).parents[1]
# An installed package has the app inside it, and a checkout or a published folder alongside.
APP = PACKAGE / "app" if (PACKAGE / "app").is_dir() else PACKAGE.parent

ENTRY = "streamlit_app.py"
PROJECT = "published.lrcore"
MODEL = "published-model.json"
SHOWCASE = "published-results.json"
OWNED = ("lrcore", MODEL, SHOWCASE)  # what publishing again removes first
HEADER = '"""Written by `lrcore publish`. Start with `streamlit run streamlit_app.py`."""\n'

_SOURCE = {".py", ".jinja", ".css", ".js", ".html"}
_GITHUB_LIMIT = 100 * MB
_README = """\
# An app published with lrcore

## What it makes public

Whoever can read this repository has all of this, and whoever can open the app sees it.

```text
{told}
```

## Deploy it on Streamlit Community Cloud

1. Push this folder, with `.streamlit`, to a repository on GitHub.
2. At share.streamlit.io, create an app from it, with `streamlit_app.py` as the main file.
3. Choose Python {python} in the advanced settings, and deploy.

## Try it first

```sh
pip install -r requirements.txt
streamlit run streamlit_app.py --server.address=127.0.0.1
```
"""

Files = dict[str, bytes]


def is_published(path: Path) -> bool:
    entry = path / ENTRY
    return entry.is_file() and entry.read_bytes().startswith(HEADER.strip().encode())


def model_only(model: str, showcase: str, told: Sequence[str]) -> Files:
    entry = "from lrcore.dashboard import model_only\n\nmodel_only.run(Path(__file__).parent)\n"
    return _app(entry, {MODEL: model.encode(), SHOWCASE: showcase.encode()}, told)


def with_data(project: bytes, told: Sequence[str]) -> Files:
    entry = 'from lrcore.dashboard import shell\n\nshell.run(Path(__file__).parent / "pages")\n'
    pages = _read(APP, sorted(APP.glob("pages/*.py")))
    samples = _read(PACKAGE.parent, sorted(PACKAGE.glob("samples/*.csv")))
    return _app(entry, {PROJECT: project, **pages, **samples}, told)


def _app(entry: str, content: Mapping[str, bytes], told: Sequence[str]) -> Files:
    if (size := max(map(len, content.values()))) > _GITHUB_LIMIT:
        raise InputError(
            f"This app would have a file of {size / MB:,.0f} MB, and GitHub takes none over "
            f"{_GITHUB_LIMIT // MB} MB. Publish the model only, or a smaller table."
        )
    source = [
        path
        for path in sorted(PACKAGE.rglob("*"))
        if path.suffix in _SOURCE and not path.is_relative_to(PACKAGE / "app")
    ]
    readme = _README.format(
        told="\n".join(f"- {sentence}" for sentence in told),
        python=f"{sys.version_info.major}.{sys.version_info.minor}",
    )
    return {
        ENTRY: f"{HEADER}\nfrom pathlib import Path\n\n{entry}".encode(),
        "README.md": readme.encode(),
        "requirements.txt": _requirements().encode(),
        ".gitignore": b"__pycache__/\n.venv/\n",
        **_read(APP, [APP / ".streamlit" / "config.toml"]),
        **_read(PACKAGE.parent, source),
        **content,
    }


def _read(root: Path, paths: Sequence[Path]) -> Files:
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def _requirements() -> str:
    """None newer than the author's, so that a later release can't break a rebuild.

    They aren't pinned, as the host's Python may be too old for the very same ones.
    """
    lower_bounds = re.findall(
        r"^([\w.-]+)(>=[\w.]+)", (APP / "requirements.txt").read_text("utf-8"), re.MULTILINE
    )
    return "".join(f"{name}{low},<={version(name).split('+')[0]}\n" for name, low in lower_bounds)
