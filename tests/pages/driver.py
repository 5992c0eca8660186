"""The app without a browser. Every run fails on an error box that the test did not expect."""

import json
import re
from contextlib import contextmanager, nullcontext
from unittest import mock

import pandas as pd
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.state.common import user_key_from_element_id
from streamlit.testing.v1 import AppTest  # noqa: TID251
from streamlit.testing.v1.element_tree import Block, Widget  # noqa: TID251
from streamlit.util import calc_hash

from tests.figures import Chart, unpacked
from tests.support import ROOT

PAGES = ["data", "features", "train", "evaluate", "explain", "predict"]
_TEXTS = ("markdown", "caption", "info", "success", "warning", "error", "toast")


def start(data=None, *, expected=(), **query):
    """A new visit, which uploads `data`. `expected` holds pieces of the errors that it may show."""
    app = App(expected, query).run()
    return app if data is None else app.upload("Upload your table", data)


def unmarked(markdown):
    """The text as a reader sees it."""
    return re.sub(r"\\(.)|`|\*\*", r"\1", markdown)


class App(AppTest):
    def __init__(self, expected, query, script=ROOT / "streamlit_app.py"):
        super().__init__(str(script), default_timeout=120)
        self.query_params.update(query)
        self._expected = list(expected)
        self._opened = {}  # AppTest forgets which tabs and expanders are open
        self._downloads = {}
        self.drawing = None  # an outline's record of each run

    def _run(self, *arguments, **options):
        """However a test starts a run, it ends here."""
        add_deferred, self._downloads = MediaFileManager.add_deferred, {}

        def keep_download(manager, build, *arguments, **options):
            name = add_deferred(manager, build, *arguments, **options)
            self._downloads[name] = build
            return name

        for key, value in self._opened.items():
            self.session_state[key] = value
        recording = self.drawing.recording() if self.drawing else nullcontext()
        with mock.patch.object(MediaFileManager, "add_deferred", keep_download), recording:
            super()._run(*arguments, **options)
        assert not self.exception
        for error in self.errors:
            assert any(piece in error for piece in self._expected), f"Unexpected error: {error}"
        return self

    @contextmanager
    def expecting(self, piece):
        """What is done inside must end with an error box that holds this text."""
        self._expected.append(piece)
        yield
        self._expected.remove(piece)
        assert any(piece in error for error in self.errors), self.text

    # What a visitor does

    def go(self, page, view=None):
        self.switch_page(f"pages/{page}.py").run()
        return self.open(view) if view else self

    def go_to(self, url_path):
        """A page that is a function, and has no file."""
        self._page_hash = calc_hash(url_path)
        return self.run()

    def open(self, label):
        """A tab, an expander or a popover that is drawn only when it is open."""
        key, value = self._views()[label]
        self._opened[key] = value
        return self.run()

    def set(self, label, value):
        return self.widget(label).set_value(value).run()

    def press(self, label):
        return _labelled(self.button, label).click().run()

    def upload(self, label, data, name="mine.csv"):
        content = data.to_csv(index=False).encode() if isinstance(data, pd.DataFrame) else data
        return _labelled(self.file_uploader, label).upload(name, content).run()

    def edit(self, row, **cells):
        """Change some cells in a row of the page's first table."""
        states = self._tree.get_widget_states()
        rows = self._edits(self.dataframe[0])
        rows[row] = rows.get(row, {}) | cells
        edits = {"edited_rows": rows, "added_rows": [], "deleted_rows": []}
        states.widgets.add(id=self.dataframe[0].proto.id, string_value=json.dumps(edits))
        return self._run(states)

    def download(self, label):
        content = self._downloads[_labelled(self.download_button, label).proto.deferred_file_id]()
        return content.encode() if isinstance(content, str) else content

    def every_view(self):
        """Opens each page and each of its views in turn, and yields both their names."""
        for page in PAGES:
            self.go(page)
            yield page, ""
            done = {tab.label for tab in self.tabs if tab.children}
            while closed := {k: view for k, view in self._views().items() if k not in done}:
                # Expanders open together, and before the next tab, which would hide them.
                names = [k for k, (_, value) in closed.items() if value is True] or [*closed][:1]
                self._opened.update(closed[name] for name in names)
                done.update(names)
                self.run()
                yield page, ", ".join(names)
        self._opened.clear()

    def visit_everything(self):
        for page, _ in self.every_view():
            assert self.title[0].value == page.title()

    # What a visitor sees

    def widget(self, label):
        return _labelled([node for node in self._tree if isinstance(node, Widget)], label)

    @property
    def errors(self):
        return [unmarked(error.value) for error in self.error]

    @property
    def text(self):
        return "\n".join(unmarked(node.value) for node in self._tree if node.type in _TEXTS)

    @property
    def metrics(self):
        return {unmarked(metric.label): metric.value for metric in self.metric}

    @property
    def charts(self):
        return {
            chart.key: Chart(json.loads(chart.proto.spec)) for chart in self.get("plotly_chart")
        }

    @property
    def film(self):
        """What the player was sent."""
        players = (node.proto for node in self._tree if node.type == "bidi_component")
        return json.loads(next(each.json for each in players if each.component_name == "player"))

    def frames(self, chart, tag, attribute):
        """The values that the player gives one of a chart's traces."""
        index = [trace.get("meta") for trace in self.charts[chart].traces].index(tag)
        tracks = {(each["trace"], each["attribute"]): each for each in self.film["charts"][chart]}
        return [unpacked(frame) for frame in tracks[index, attribute]["frames"]]

    def table(self, column):
        """The first table with a column of this name."""
        table = next(table for table in self.dataframe if column in table.value)
        shown = table.value
        for row, cells in self._edits(table).items():
            shown.loc[row, list(cells)] = list(cells.values())
        return shown

    def _edits(self, table):
        """Those that a browser lays over the table it was sent."""
        key = user_key_from_element_id(table.proto.id) if table.proto.id else None
        return dict(self.session_state[key]["edited_rows"]) if key else {}

    def _views(self):
        """For each label, the key and the value that open it."""
        views = {}
        for block in (node for node in self._tree if isinstance(node, Block)):
            if block.type == "tab_container":
                key = user_key_from_element_id(block.proto.tab_container.id)
                views |= {tab.label: (key, tab.label) for tab in block.children.values()}
            elif block.type in ("expander", "popover"):
                proto = block.proto.popover if block.type == "popover" else block.proto
                views.setdefault(proto.label, (user_key_from_element_id(proto.id), True))
        return {label: (key, value) for label, (key, value) in views.items() if key}

    # The two ways in that no visitor has

    @property
    def workspace(self):
        return self.session_state["visit"].workspace

    def configure(self, **options):
        """Set options of `fit` without finding their controls, which have tests of their own."""
        self.workspace.change(**options)
        return self


def _labelled(widgets, label):
    """The widget with this label, or else the first whose label starts with it."""
    labels = {unmarked(widget.label): widget for widget in reversed(list(widgets))}
    matches = [text for text in reversed(labels) if text.startswith(label)]
    assert matches, f"No {label!r} among {list(labels)}"
    return labels[label if label in labels else matches[0]]
