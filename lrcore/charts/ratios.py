"""The axis of a forest plot."""

import math

import numpy as np

from lrcore.arrays import Floats

_MOST_TICKS = 8
_SPACINGS = [np.arange(100, 1000, step) / 100 for step in (1, 2, 5, 10, 20)]
_SPACINGS += [np.array(each) for each in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))]


def log_axis(ratios: Floats, low: Floats, high: Floats) -> tuple[tuple[float, float], list[float]]:
    """Its ends and ticks. A very wide interval runs off the side, and doesn't squeeze the rest."""
    centres = np.log10([*ratios, 1.0]).clip(-20, 20)
    ends = np.log10([*ratios, *low, *high, 1.0])
    left = max(np.nanmin(ends), np.nanmin(centres) - 0.7)
    right = min(np.nanmax(ends), np.nanmax(centres) + 0.7)
    room = max(0.04 * (right - left), 0.01)
    first, last = 10 ** (left - room), 10 ** (right + room)
    powers = np.arange(math.floor(left - room), math.ceil(right + room) + 1)
    powers = powers[powers % math.ceil((right - left + 1) / (_MOST_TICKS - 1)) == 0]
    for digits in _SPACINGS:
        marks = np.unique([float(f"{digit:g}e{power}") for power in powers for digit in digits])
        if len(ticks := marks[(first <= marks) & (marks <= last)]) <= _MOST_TICKS:
            break
    return (first, last), ticks.tolist()
