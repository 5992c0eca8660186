"""The axis of a forest plot."""

import math
from collections.abc import Iterator

import numpy as np

from lrcore.arrays import Floats

_MOST_TICKS = 8
_NARROW = 4  # up to this ratio of its ends, an axis has evenly spaced ticks


def log_axis(ratios: Floats, low: Floats, high: Floats) -> tuple[tuple[float, float], list[float]]:
    """Its ends and ticks. A very wide interval runs off the side, and doesn't squeeze the rest."""
    centres = np.log10([*ratios, 1.0]).clip(-20, 20)
    ends = np.log10([*ratios, *low, *high, 1.0])
    left = max(np.nanmin(ends), np.nanmin(centres) - 0.7)
    right = min(np.nanmax(ends), np.nanmax(centres) + 0.7)
    room = max(0.04 * (right - left), 0.002)
    first, last = 10 ** (left - room), 10 ** (right + room)
    choices = (marks[(first <= marks) & (marks <= last)] for marks in _spacings(first, last))
    ticks = next(each for each in choices if len(each) <= _MOST_TICKS)
    return (first, last), [float(f"{tick:.6g}") for tick in ticks]


def _spacings(first: float, last: float) -> Iterator[Floats]:
    """From the finest to the coarsest."""
    if last / first <= _NARROW:
        for step in (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5):
            yield np.arange(0, last, step)
    powers = np.arange(math.floor(math.log10(first)), math.log10(last))
    for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3)):
        yield np.outer(10.0**powers, digits).ravel()
    for decades in (1, 2, 5, 10):
        yield 10.0 ** powers[powers % decades == 0]
