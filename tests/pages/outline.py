"""Outlines: what a page asked Streamlit and Plotly to draw, as text to compare with a kept file.

They hold the layout still: containers, controls with their bounds, and the styling and extent of
each chart. They don't show that a figure is right, which the other tests do. After a deliberate
change, write them again, and read the difference before you commit it:

    APPROVE=1 pytest tests/pages -k outline
"""

import re
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import streamlit as st
from pandas.io.formats.style import Styler
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import ScriptRunContext

from tests.figures import decoded
from tests.support import approved

FOLDER = Path(__file__).with_name("outlines")
FIRST = "two_classes"  # the others leave out the lines that this one has

_COMMANDS = {  # each with the place that `st` calls it on
    name: each.__self__
    for name, each in vars(st).items()
    if isinstance(getattr(each, "__self__", None), DeltaGenerator)
} | {"_dialog": None}
_AREAS = {0: "main", 1: "sidebar", 2: "overlay", 3: "app"}
_UNSEEN = {"help", "on_change", "on_click", "on_dismiss", "format_func", "max_upload_size"}
_OTHERS_TEXT = {"code", "html", "_bidi_component"}


@dataclass
class Node:
    text: str
    children: dict = field(default_factory=dict)

    def lines(self):
        return [self.text, *(line for child in self.children.values() for line in child.lines())]


class Outline:
    """Views of an app, one after another. What has been written once is only counted after that."""

    def __init__(self, name, app):
        self._file, self._app, self._written = FOLDER / f"{name}.txt", app, []
        first = "" if name == FIRST else (FOLDER / f"{FIRST}.txt").read_text("utf-8")
        self._seen = {line.strip() for line in first.splitlines()}
        app.drawing = Drawing()

    def add(self, heading, *within, with_progress=False):
        """The page as it stands, or only its parts whose lines hold one of these texts.

        A text that ends in "/.." stands for the part around that one.
        """
        root = self._app.drawing.tree(with_progress)
        parts = [_first_with(text, root) for text in within] or root.children.values()
        self._written += ["", f"# {heading}", *self._unseen(parts, "")]

    def _unseen(self, nodes, indent):
        lines, skipped = [], 0
        for node in nodes:
            if self._seen.issuperset(node.lines()):
                skipped += len(node.lines())
                continue
            lines += [f"{indent}({skipped} as before)"] if skipped else []
            lines += [indent + node.text, *self._unseen(node.children.values(), indent + "  ")]
            self._seen.add(node.text)
            skipped = 0
        return [*lines, f"{indent}({skipped} as before)"] if skipped else lines

    def check(self):
        text = "\n".join(self._written[1:]) + "\n"
        assert text == approved(self._file, text), __doc__


def _first_with(text, root):
    def search(parent):
        for node in parent.children.values():
            if text.removesuffix("/..") in node.text:
                yield parent if text.endswith("/..") else node
            yield from search(node)

    found = next(search(root), None)
    assert found, f"Nothing on the page has {text!r}"
    return found


class Drawing:
    """The calls of the latest run, with the arguments that the app gave and no defaults."""

    def __init__(self):
        self._calls, self._is_inside = [], False

    @contextmanager
    def recording(self):
        reset = ScriptRunContext.reset

        def begin_run(*arguments, **options):
            self._calls.clear()
            return reset(*arguments, **options)

        with ExitStack() as patches:
            patches.enter_context(mock.patch.object(ScriptRunContext, "reset", begin_run))
            for name, place in _COMMANDS.items():
                spy = self._spy(name, getattr(DeltaGenerator, name))
                patches.enter_context(mock.patch.object(DeltaGenerator, name, spy))
                patches.enter_context(mock.patch.object(st, name, partial(spy, place), create=True))
            for name in ("set_page_config", "navigation"):
                spy = partial(self._of_app, name, getattr(st, name))
                patches.enter_context(mock.patch.object(st, name, spy))
            yield

    def _spy(self, name, command):
        def spy(place, *arguments, **options):
            if self._is_inside:  # one command may be built on another
                return command(place, *arguments, **options)
            path = tuple(place._active_dg._cursor.delta_path)
            self._is_inside = True
            try:
                value = command(place, *arguments, **options)
            finally:
                self._is_inside = False
            if tuple(place._active_dg._cursor.delta_path) == path and name == "html":
                return value  # the style sheet, which takes no place
            self._calls.append((path, name, arguments, options, value))
            return value

        return spy

    def _of_app(self, name, command, *arguments, **options):
        self._calls.append(((3, len(self._calls)), name, arguments, options, None))
        return command(*arguments, **options)

    def tree(self, with_progress=False):
        """Progress is shown in an `empty`, and whether there is any depends on the machine."""
        slots = [path for path, name, *_ in self._calls if name == "empty" and not with_progress]
        root = Node("")
        for path, *call in sorted(self._calls, key=lambda call: call[0]):
            if any(path[: len(slot)] == slot for slot in slots):
                continue
            parent = root
            for depth, index in enumerate(path[:-1]):
                part = Node(f"part {index + 1}" if depth else _AREAS[index])
                parent = parent.children.setdefault(index, part)
            parent.children[path[-1]] = _node(*call)
        return root


def _node(name, arguments, options, value):
    if name == "plotly_chart":
        return _chart(*arguments, **options)
    if name == "navigation":
        pages = (f"{p.title} /{p.url_path} {p.icon} {p.visibility}" for p in arguments[0])
        return _parent(name, pages)
    shown = options.get("format_func", lambda option: option)
    options = {key: each for key, each in options.items() if key not in _UNSEEN}
    if name != "container":  # whose keys the style sheet refers to
        options.pop("key", None)
    if name == "page_link":
        arguments = [f"/{arguments[0].url_path}"]
    if name == "_dialog":  # which Streamlit calls with its defaults
        options = {key: options[key] for key in ("title", "width")}
    if name in _OTHERS_TEXT:
        arguments, options = (), {} if name == "_bidi_component" else options
    if "options" in options:
        options["options"] = " | ".join(str(shown(option)) for option in options["options"])
    columns = options.pop("column_config", None) or {}
    words = [name.lstrip("_"), *(_written(each) for each in arguments if not callable(each))]
    words += [f"{key}={_written(each)}" for key, each in options.items()]
    if (
        isinstance(value, str | int | float | list | date)
        and name != "columns"
        and "button" not in name
    ):
        words.append(f"→ {_written(value)}")
    return _parent(" ".join(words), (f"{key}: {_written(each)}" for key, each in columns.items()))


def _parent(text, lines):
    return Node(text, dict(enumerate(map(Node, lines))))


def _chart(figure, key, **options):
    layout = figure.layout.to_plotly_json()
    is_timed = key.startswith("race") or "Seconds" in (figure.layout.xaxis.title.text or "")
    lines = [
        f"{name}: {_written(layout[name])}" for name in sorted(layout.keys() - {"template", "meta"})
    ]
    for trace in figure.data:
        style = decoded(trace.to_plotly_json())
        kind = style.pop("type")
        data = {name: style.pop(name) for name in ("x", "y", "z") if name in style}
        lines.append(f"{kind} {_fields(style)} {'' if is_timed else _fields(data)}".strip())
    return _parent(f"chart {_written(key)} {_fields(options)}", lines)


def _fields(values):
    return " ".join(
        f"{key}={_written(each)}" for key, each in sorted(values.items()) if each is not None
    )


def _written(value):
    if isinstance(value, Styler):
        value = value.data
    if isinstance(value, pd.DataFrame):
        return f"<{len(value)} rows of {_written(list(value.columns))}>"
    if isinstance(value, dict):
        return f"{{{_fields(value)}}}"
    if isinstance(value, str):
        text = re.sub(r"-[0-9a-f]{6}(?=\.\w+$)|_[0-9a-f]{6}(?=\.py$)| \([\d.e-]+ s\)", "", value)
        text = re.sub(r"\d+\.\d{4,}", lambda digits: _written(float(digits[0])), text)
        return '"' + re.sub(r"\s+", " ", text) + '"'
    if isinstance(value, float | np.floating):
        value = float(f"{round(value, 8):.7g}")  # or a last bit could tip the rounding
        return f"{value:z.0f}" if 100 <= abs(value) < 1e5 else f"{value:z.3g}"
    if isinstance(value, date | np.datetime64):
        return str(value)[:10]
    if isinstance(value, list | tuple | np.ndarray):
        return _extent(value)
    return str(value)


def _extent(values):
    """A few values in full, and of more, their number and their ends."""
    is_array = isinstance(values, np.ndarray)
    if len(values) <= (3 if is_array else 10) and not (is_array and values.ndim > 1):
        return f"[{', '.join(map(_written, values))}]"
    array = np.asarray(values)
    ends = array.flat[0], array.flat[-1]
    if array.dtype.kind in "if":
        ends = np.fmin.reduce(array, axis=None), np.fmax.reduce(array, axis=None)
    return f"[{'×'.join(map(str, array.shape))}: {_written(ends[0])} to {_written(ends[1])}]"
