"""One look for every chart, and the one way that users' text gets into one."""

import html
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from lrcore.features.target import Target

Trace = dict[str, Any]

# Okabe and Ito's colours for colour-blind readers, with the blue lightened to read on dark too.
_CLASS_COLOURS = [
    "#2E86C1",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#D55E00",
    "#56B4E9",
    "#B8A900",
    "#8C8C8C",
]
# Runs and levels aren't classes, so they get other colours.
_OTHER_COLOURS = ["#8B5FD3", "#2FA89B", "#D1537B", "#8A9A1F", "#A9744F", "#7A8CA5"]
_SYMBOLS = ["circle", "diamond", "square", "triangle-up", "cross", "x", "star"]
DASHES = ["solid", "dash", "dot", "dashdot", "longdash", "longdashdot"]
ACCENT = _OTHER_COLOURS[0]
GREY = "#8A8F98"
ALARM = "#D7263D"
_LONGEST_LABEL = 42


def plain(text: str) -> str:
    """Plotly renders some HTML, links included, so users' text is escaped."""
    text = text if len(text) <= _LONGEST_LABEL else f"{text[:24]}…{text[-17:]}"
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def class_colour(index: int) -> str:
    return _CLASS_COLOURS[index % len(_CLASS_COLOURS)]


def class_symbol(index: int) -> str:
    return _SYMBOLS[index % len(_SYMBOLS)]


def other_colour(index: int) -> str:
    return _OTHER_COLOURS[index % len(_OTHER_COLOURS)]


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def chance_of(target: Target) -> str:
    """Names the positive class, as every chart of two classes must."""
    return f"P({target.event(target.classes[1], plain)})" if target.positive else "Probability"


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 15},
        "automargin": True,
        "zeroline": False,
        **options,
    }


def share_axis(title: str) -> dict[str, Any]:
    return axis(title, range=[-0.02, 1.02], tickformat=".0%")


def level_axis(title: str, labels: Sequence[str], **options: Any) -> dict[str, Any]:
    """Levels stand at 0, 1, 2..., so that 007 and 7, or two shortened labels, never merge."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": [plain(label) for label in labels]}
    return axis(plain(title), showgrid=False, **ticks, **options)


def dots(x: Any, y: Any, marker: dict[str, Any], **options: Any) -> Trace:
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker} | options


def line(x: Any, y: Any, name: str, colour: str, dash: str = "solid", **options: Any) -> Trace:
    style = {"color": colour, "dash": dash, "width": 2.5}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "name": name,
        "line": style,
    } | options


def history_mode(points: int) -> str:
    """A short run has a marker at each iteration."""
    return "lines+markers" if points <= 30 else "lines"


def head(colour: str) -> dict[str, Any]:
    """The marker that the player moves along a line."""
    return {"color": colour, "size": 11, "line": {"width": 1.5, "color": "white"}}


def cell_texts(x: Any, y: Any, texts: list[str], written: bool, **options: Any) -> Trace:
    """Text on the cells of a grid. Where it isn't written, it still shows on hover."""
    return dots(x, y, {"opacity": 0}, text=texts, mode="text" if written else "markers", **options)


def error_bars(middle: Any, low: Any, high: Any) -> dict[str, Any]:
    return {"array": high - middle, "arrayminus": middle - low, "width": 0}


def guide(x: Any, y: Any, name: str) -> Trace:
    return line(
        x, y, name, GREY, line={"color": GREY, "dash": "dot", "width": 1.5}, hoverinfo="skip"
    )


def figure(
    traces: Sequence[Trace], x: dict[str, Any], y: dict[str, Any], height: int = 360, **layout: Any
) -> go.Figure:
    defaults = {
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.01, "x": 0},
        "dragmode": False,  # or a finger on the chart couldn't scroll the page
        "hoverlabel": {"namelength": -1},
    }
    return go.Figure({"data": list(traces), "layout": defaults | layout})
