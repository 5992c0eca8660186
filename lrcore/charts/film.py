"""What changes in a figure from one iteration to the next, for a browser to play."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

# By a trace's tag (its `meta`) and attribute, the value in each frame: numbers, or else texts.
Tracks = Mapping[tuple[str, str], Sequence[Any] | np.ndarray]

_LARGEST_CODE = 32_000


class Cuts(list[Any]):
    """Frames that follow one another without blending."""


def packed(figure: go.Figure, tracks: Tracks) -> list[dict[str, Any]]:
    """As JSON. `still` is the figure's own value, which may be finer than its last frame."""
    traces = {trace.meta: (index, trace) for index, trace in enumerate(figure.data)}
    return [
        {
            "trace": traces[tag][0],
            "attribute": attribute,
            "frames": [_packed(frame) for frame in frames],
            "cuts": isinstance(frames, Cuts),
            "still": _packed(traces[tag][1][attribute]),
        }
        for (tag, attribute), frames in tracks.items()
        if tag in traces
    ]


def _packed(values: Any) -> dict[str, Any] | list[str]:
    """Numbers go as 16-bit codes, which is finer than any screen. NaN is -1."""
    array = np.asarray(values)
    if array.dtype.kind == "M":  # Plotly takes a date as milliseconds
        array = (array - np.datetime64(0, "ms")) / np.timedelta64(1, "ms")
    if array.dtype.kind in "UO":
        return list(values)
    known = array[~np.isnan(array)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
    unit = (high - low) / _LARGEST_CODE or 1.0
    codes = np.nan_to_num(np.round((array - low) / unit), nan=-1).astype("<i2")
    return {
        "low": low,
        "unit": unit,
        "codes": base64.b64encode(codes.tobytes()).decode(),
        "width": array.shape[1] if array.ndim == 2 else 0,
    }
