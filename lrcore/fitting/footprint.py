"""How large a fit will be, known before anything is built, and room for it in the budget."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from lrcore import limits, parallel
from lrcore.features.cases import Cases, Selection
from lrcore.features.learning import MOST_STEPS, RANGES_IN_A_CROSS
from lrcore.settings import Settings
from lrcore.solvers.curvature import MOST_EXACT
from lrcore.solvers.run import Monitor
from lrcore.tables.levels import Levels


class Footprint(NamedTuple):
    weights: int  # at most: a cross has fewer where some of its cells never occur
    memory: int  # bytes at the peak, roughly


def footprint(cases: Cases, settings: Settings) -> Footprint:
    rows, classes = len(cases), len(cases.target.scored)
    levels = {
        name: len(each.labels) for name, each in cases.values.items() if isinstance(each, Levels)
    }
    in_cross = levels | dict.fromkeys(settings.binned, RANGES_IN_A_CROSS)
    features = settings.features or ()
    width = settings.intercept + MOST_STEPS * len(settings.binned)
    width += sum(levels.get(name, 1) for name in features)
    width += sum(
        min(rows, math.prod(in_cross.get(name, 1) for name in pair)) for pair in settings.crosses
    )

    columns = len(features) + len(settings.binned) + len(settings.crosses)
    weights = classes * width
    hessian = 5 * weights**2 if (classes - 1 or 1) * width <= MOST_EXACT else 0
    return Footprint(weights, 8 * (rows * (columns + 4 * classes + 6) + 40 * weights + hessian))


@contextmanager
def room_for(what: str, selection: Selection, monitor: Monitor, copies: int = 1) -> Iterator[None]:
    """Queue until the work fits in memory, or refuse it now if it never could."""
    monitor.stage = "Waiting for other fits to finish"
    memory = copies * footprint(selection.cases, selection.settings).memory
    with limits.ledger.reserve(what, memory), parallel.single_threaded_blas():
        monitor.stage = "Preparing"
        yield
