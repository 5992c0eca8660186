"""Rules of appearance that hold on every page and chart."""

import re
from itertools import pairwise

import numpy as np
import pytest

from tests.pages.driver import Widget, start
from tests.pages.outline import FIRST, Outline
from tests.support import customers

COLOURS = [(46, 134, 193), (230, 159, 0), (0, 158, 115)]  # of the classes, in order


@pytest.fixture(scope="module")
def walk(frame):
    """The outline of every view, and the charts and the elements of each."""
    app, views = start(frame).configure(crosses=[("plan", "region")]), []
    outline = Outline(FIRST if frame.y.nunique() == 2 else "three_classes", app)
    for page, view in app.every_view():
        outline.add(f"{page.title()} {view}".strip())
        views.append((app.charts, list(app.main)))
    return outline, views


@pytest.fixture(scope="module")
def views(walk):
    return walk[1]


@pytest.fixture(scope="module")
def charts(views):
    return {name: chart for charts, _ in views for name, chart in charts.items()}


def rgb(colour):
    if colour.startswith("#"):
        return tuple(bytes.fromhex(colour[1:]))
    return tuple(int(part) for part in re.findall(r"[\d.]+", colour)[:3])


def test_the_outline_of_every_view(walk):
    walk[0].check()


def test_a_class_has_one_colour_on_every_chart(frame, charts):
    colours, seen = dict(zip(sorted(set(frame.y)), COLOURS, strict=False)), set()
    for name, chart in charts.items():
        for trace in chart.traces:
            label = re.sub("^(y =|observed,) ", "", trace.get("name", "")).partition(",")[0]
            if label in colours:
                style = trace.get("marker") or trace.get("line")
                colour = style["color"] if style else trace["colorscale"][-1][1]
                assert rgb(colour) == colours[label], name
                seen.add(name)
    assert seen >= {"balance", "ROC", "Calibration"}
    explained = colours[re.search("(yes|class .)", charts["forest"].title("x"))[0]]
    assert rgb(charts["forest"].traces[1]["marker"]["color"]) == explained
    assert rgb(charts["waterfall"].traces[0]["increasing"]["marker"]["color"]) == explained


def test_two_classes_are_shaded_from_one_colour_through_white_to_the_other():
    (shading,) = start(customers()).go("train").charts["decision"].of_type("heatmap")
    places, colours = zip(*shading["colorscale"], strict=True)
    assert places == (0, 0.5, 0.5, 1)
    assert [rgb(colour) for colour in colours] == [COLOURS[0]] * 2 + [COLOURS[1]] * 2
    assert all(opacity(colour) < 0.1 for colour in colours[1:3])


def opacity(colour):
    return float(colour[:-1].split(",")[3])


def test_every_shading_runs_from_zero_to_one_and_lets_text_show(charts):
    for chart in charts.values():
        for shading in chart.of_type("heatmap"):
            places, colours = zip(*shading["colorscale"], strict=True)
            assert (places[0], places[-1]) == (0, 1)
            assert all(0 < opacity(colour) < 1 for colour in colours)


def test_axes_have_names_and_room_and_the_legend_sits_above(charts):
    for name, chart in charts.items():
        assert 1 <= chart.layout["legend"]["y"] < 1.1
        assert 0 <= chart.layout["legend"]["x"] < 0.5
        for key, axis in chart.layout.items():
            if "axis" in key and name != "balance":
                assert axis["title"]["text"] or axis["ticktext"], name
                assert axis["automargin"]
                assert all(0 <= end <= 1 for end in axis.get("domain", []))
                if axis.get("tickformat") == ".0%" and "range" in axis:
                    assert axis["range"] == pytest.approx([0, 1], abs=0.05)
    loss, accuracy = (charts["history"].layout[key]["domain"] for key in ("yaxis", "yaxis2"))
    assert all(low < high for low, high in pairwise([*accuracy, *loss]))


def test_a_legend_names_nothing_twice(charts):
    for name, chart in charts.items():
        listed = [
            trace["name"]
            for trace in chart.of_type("scatter")
            if trace.get("showlegend", True) and "name" in trace
        ]
        assert len(listed) == len(set(listed)), name
        assert not [each for each in listed if re.search("observed|limit", each)], name


def test_every_control_has_a_line_of_help(views):
    controls = [node for _, nodes in views for node in nodes if isinstance(node, Widget)]
    assert len(controls) > 50
    assert [control.label for control in controls if not control.proto.help] == []


def test_a_table_shows_no_index_of_bare_row_numbers(views):
    tables = [node for _, nodes in views for node in nodes if node.type == "dataframe"]
    assert len(tables) > 8
    for table in tables:
        is_hidden = '"_index": {"hidden": true}' in table.proto.columns
        assert is_hidden == np.issubdtype(table.value.index.to_numpy().dtype, np.integer)


def test_text_in_a_chart_is_escaped_and_a_long_label_keeps_both_ends():
    names = {"basic": "<b>%{x}", "plus": "a" * 41 + "z", "pro": "b" * 42 + "z"}
    app = start(customers().replace(names)).go("explain", "One column").set("Column", "plan")
    assert app.charts["profile"].layout["xaxis"]["ticktext"] == [
        "&lt;b&gt;%&#123;x}",
        names["plus"],
        f"{'b' * 24}…{'b' * 16}z",
    ]


def test_only_a_shading_of_probabilities_has_a_colour_bar(charts):
    for name, chart in charts.items():
        for trace in (*chart.of_type("heatmap"), *chart.of_type("contour")):
            assert trace.get("showscale", True) == ("colorbar" in trace), name
