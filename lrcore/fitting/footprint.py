"""How large a fit will be, known before anything is built."""

import math
from typing import NamedTuple

from lrcore import limits
from lrcore.features.cases import Cases
from lrcore.features.factors.ranges import MOST_STEPS, RANGES_IN_A_CROSS
from lrcore.settings import Settings
from lrcore.solvers.hessians import MOST_EXACT
from lrcore.tables import lists


class Footprint(NamedTuple):
    weights: int  # at most: a cross has fewer where some of its cells never occur
    memory: int  # bytes at the peak, roughly


def footprint(cases: Cases, settings: Settings) -> Footprint:
    rows, classes = len(cases), len(cases.target.scored)
    levels = {name: len(each.labels) for name, each in cases.categories.items()}
    options = {
        name: len(lists.options_among(each.labels))
        for name, each in cases.categories.items()
        if cases.kinds[name] == "list"
    }
    levels |= options
    in_cross = levels | dict.fromkeys(settings.binned, RANGES_IN_A_CROSS)
    features = settings.features or ()
    width = settings.intercept + MOST_STEPS * len(settings.binned)
    width += sum(levels.get(name, 1) for name in features)
    width += sum(
        min(rows, math.prod(in_cross.get(name, 1) for name in pair)) for pair in settings.crosses
    )

    terms = [*((name,) for name in features), *settings.crosses]
    columns = sum(math.prod(options.get(name, 1) for name in names) for names in terms)
    columns += len(settings.binned)
    weights = classes * width
    hessian = 5 * weights**2 if (len(cases.target.classes) - 1) * width <= MOST_EXACT else 0
    return Footprint(weights, 8 * (rows * (columns + 4 * classes + 6) + 40 * weights + hessian))


def check_room(what: str, cases: Cases, settings: Settings, copies: int = 1) -> None:
    """Refuse now what could never fit in memory."""
    memory = copies * footprint(cases, settings).memory
    limits.check_size(f"{what} needs about", memory, limits.budget())
