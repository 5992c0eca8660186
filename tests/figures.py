"""Reads the numbers back out of a Plotly chart, as a page or the report sends it."""

import base64

import numpy as np


class Chart:
    def __init__(self, spec):
        self.traces, self.layout = decoded(spec["data"]), decoded(spec["layout"])

    def named(self, name):
        return next(trace for trace in self.traces if trace.get("name") == name)

    def of_type(self, kind):
        return [trace for trace in self.traces if trace["type"] == kind]

    def title(self, axis):
        return self.layout[f"{axis}axis"]["title"]["text"]

    def labels(self, axis, places):
        """What is written on an axis of levels at these places."""
        ticks = self.layout[f"{axis}axis"]
        written = dict(zip(ticks["tickvals"], ticks["ticktext"], strict=True))
        return [written[round(place)] for place in places]

    def cells(self, field="text"):
        """What is written in each cell of a grid, by its labels across and up."""
        trace = next(trace for trace in self.of_type("scatter") if field in trace)
        places = zip(self.labels("x", trace["x"]), self.labels("y", trace["y"]), strict=True)
        return dict(zip(places, trace[field], strict=True))

    def shows(self, axis, values):
        """Whether the axis's range, if it has one, holds all these values."""
        options = self.layout[f"{axis}axis"]
        values = np.log10(values) if options.get("type") == "log" else values
        low, high = sorted(options.get("range", [-np.inf, np.inf]))
        return low <= np.min(values) and np.max(values) <= high


def decoded(value):
    if isinstance(value, list):
        return [decoded(each) for each in value]
    if not isinstance(value, dict):
        return value
    if "bdata" in value:
        array = np.frombuffer(base64.b64decode(value["bdata"]), value["dtype"])
        return array.reshape([int(size) for size in value.get("shape", "-1").split(",")])
    return {key: decoded(each) for key, each in value.items()}


def unpacked(frame):
    """One of the player's frames."""
    if isinstance(frame, list):
        return frame
    codes = np.frombuffer(base64.b64decode(frame["codes"]), "<i2")
    values = np.where(codes < 0, np.nan, frame["low"] + frame["unit"] * codes)
    return values.reshape(-1, frame["width"]) if frame["width"] else values
