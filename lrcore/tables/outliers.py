"""Numbers that stand apart from the rest: codes for missing, slips of entry, and false zeros.

A long tail is none of these. Its steps grow as it goes out, so a gap counts only when it is wide
for the range of the rest and, if the rest has a tail, for the steps that lead up to it.
"""

import re
from itertools import takewhile

import numpy as np

from lrcore.arrays import Floats, Ints, Mask
from lrcore.spelling import number_label

Ends = tuple[float, float]

_NINES = re.compile(r"9+(\.9+)?")
_CODE = re.compile(r"9+(\.9+)?|9*[78]|9+6|77+|88+")  # the nines, and their usual neighbours
_FEWEST_ROWS = 20
_MOST_FAR_VALUES = 5
_TAIL_STEPS = 20
_WIDE_GAP = 2.5  # times the spread of the rest
_SAMPLE_ROWS = 1000


def ends_of(values: Floats) -> Ends:
    """The lowest and the highest. A column keeps its own, which spares the rules here a pass."""
    if not len(values):
        return np.nan, np.nan
    return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))


def missing_codes(values: Floats, ends: Ends | None = None) -> list[float]:
    """Values such as 999 or -99 at either end, with any neighbours such as 998."""
    lowest, highest = ends or ends_of(values)
    if not any(_NINES.fullmatch(number_label(end)) for end in (-lowest, highest)):
        return []
    distinct, counts = np.unique(values[~np.isnan(values)].astype(float), return_counts=True)
    low = _codes_at_top(-distinct[::-1], counts[::-1])
    high = _codes_at_top(distinct[low:], counts[low:])
    # Codes at the top may have hidden how far the ones at the bottom are.
    rest = slice(len(distinct) - high)
    low = low or _codes_at_top(-distinct[rest][::-1], counts[rest][::-1])
    return [*distinct[:low].tolist(), *distinct[rest.stop :].tolist()]


def _codes_at_top(rising: Floats, counts: Ints) -> int:
    """How many of the highest distinct values are codes. The low end comes here negated."""
    labels = [number_label(value) for value in rising[:-5:-1].tolist()]
    if not labels or not _NINES.fullmatch(labels[0]):
        return 0
    # A neighbour may be real, as 7 is on a scale from 1 to 7, so fewer are tried too.
    for size in range(len(list(takewhile(_CODE.fullmatch, labels))), 0, -1):
        if len(rising) - size >= 2 and _are_codes(rising, counts, size):
            return size
    return 0


def _are_codes(rising: Floats, counts: Ints, size: int) -> bool:
    rest, codes = rising[:-size], rising[-size:]
    gap, spread = codes[0] - rest[-1], _spread(rest)
    rows = counts[-size:].sum()
    if np.mean(rest % 10 == 9) > 0.5:  # prices end in 9 too
        return False
    if rest[-1] <= 0 and (codes[-1] >= 99 or rows > 2):  # negated, the only negative values
        return True
    if codes[-1] < 99:  # a single 9 must stand clear of a scale that ends, and doesn't thin out
        is_scale = spread == len(rest) - 1 and counts[-size - 1] > 0.01 * counts.sum()
        return bool(is_scale and gap >= 3 and (rows > 1 or len(rest) == 2))
    if len(rest) <= 11:
        return bool(gap > 2 * spread)
    is_wide = gap > (0.3 if rows > 1 else 2) * spread
    return bool(is_wide and (_is_short(rest, counts) or _surprise(codes[0], rest) > 5))


def far_values(values: Floats, ends: Ends | None = None) -> Mask:
    """Rows whose value is too far from all the others to be a measurement. NaN is never far."""
    is_near = _keeps_near_sample(values, ends or ends_of(values))
    if is_near or len(present := values[~np.isnan(values)]) < _FEWEST_ROWS:
        return np.zeros(len(values), bool)
    distinct, counts = np.unique(present, return_counts=True)
    highest = _last_near(distinct, counts)
    lowest = -_last_near(-distinct[::-1], counts[::-1])
    return (values < lowest) | (values > highest)


def _keeps_near_sample(values: Floats, ends: Ends) -> bool:
    """If so none is far, as the rest spread at least as widely. It spares sorting a long column."""
    sample = np.unique(values[:_SAMPLE_ROWS])
    inner = sample[~np.isnan(sample)][_MOST_FAR_VALUES:-_MOST_FAR_VALUES]
    if not len(inner):
        return False
    reach = _WIDE_GAP * (inner[-1] - inner[0])
    return bool(inner[0] - reach <= ends[0] and ends[1] <= inner[-1] + reach)


def _last_near(rising: Floats, counts: Ints) -> float:
    for far in range(min(_MOST_FAR_VALUES, len(rising) - 5), 0, -1):
        rest, first = rising[:-far], rising[-far]
        # One value may recur as a code does. Several must be rare, or they are a group of cases.
        are_few = counts[-far:].sum() <= (0.2 if far == 1 else 0.05) * counts.sum()
        is_wide = first - rest[-1] > _WIDE_GAP * _spread(rest)
        if are_few and is_wide and (_is_short(rest, counts) or _surprise(first, rest) > 8):
            return float(rest[-1])
    return float(rising[-1])


def _spread(rest: Floats) -> float:
    """The range, but for any far values at the other end."""
    return float(rest[-1] - rest[min(_MOST_FAR_VALUES, len(rest) // 20)])


def _is_short(rest: Floats, counts: Ints) -> bool:
    """Whether there is no tail: the values reach little farther above their median than below."""
    below = np.cumsum(counts[: len(rest)])
    median = rest[np.searchsorted(below, below[-1] / 2)]
    return bool(below[-1] >= 50 and rest[-1] - median <= 1.6 * (median - rest[0]))


def _surprise(value: float, rest: Floats) -> float:
    """The step up to `value`, as a multiple of the one that the tail of `rest` foretells.

    In a power-law tail, the log of the ratio between the k-th and the next largest value is about
    1/k of the first such step (Hill's estimate). Lighter tails have smaller steps.
    """
    tail = rest[-min(_TAIL_STEPS, len(rest) // 2 + 1) :]
    origin = rest[len(rest) // 20]
    logs = np.log(tail - origin)
    return float((np.log(value - origin) - logs[-1]) / np.mean(logs[1:] - logs[0]))


def false_zeros(values: Floats) -> Mask:
    """Rows with 0 or -1 where no measurement comes near 0, as with a blood pressure."""
    none = np.zeros(len(values), bool)
    if (values[:_SAMPLE_ROWS] < -1).any():  # which spares most other columns a pass
        return none
    low = values <= 0
    are_few = 3 <= np.count_nonzero(low) < 0.3 * len(values)
    if not are_few or not np.isin(values[low], (0, -1)).all():
        return none
    rest = values[values > 0]
    if len(np.unique(rest)) < _FEWEST_ROWS:
        return none
    lower, median, upper = np.quantile(rest, [0.25, 0.5, 0.75])
    return low & (median > 2.3 * (upper - lower) and rest.min() > median / 4)
