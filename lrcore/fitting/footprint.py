"""How large a fit will be, known before anything is built."""

import math
from typing import NamedTuple

from lrcore import limits
from lrcore.features.assembly import FEW_CELLS
from lrcore.features.cases import Cases
from lrcore.features.factors.curve import ramps_for
from lrcore.features.factors.ranges import ranges_for
from lrcore.settings import SHRINKING, Settings
from lrcore.solvers.hessians import MOST_EXACT, WIDE
from lrcore.tables import lists


class Footprint(NamedTuple):
    weights: int  # at most: a cross has fewer where some of its cells never occur
    memory: int  # bytes at the peak, roughly


def footprint(cases: Cases, settings: Settings) -> Footprint:
    rows, classes = len(cases), len(cases.target.scored)
    total = cases.observations.total
    levels = {name: len(each.labels) for name, each in cases.categories.items()}
    options = {
        name: len(lists.options_among(each.labels))
        for name, each in cases.categories.items()
        if cases.kinds[name] == "list"
    }
    levels |= options
    for name, edges in settings.binned.items():
        levels[name] = len(edges) + 1 if edges else ranges_for(total, name in settings.crossed)

    width, columns = int(settings.intercept), 0
    for names in [*((name,) for name in settings.features or ()), *settings.crosses]:
        shapes = ramps_for(total, len(names), settings.has_sharp_curves) + 2 * (len(names) == 1)
        depth = shapes ** sum(name in settings.smooth for name in names)
        cells = min(rows, math.prod(levels.get(name, 1) for name in names))
        products = math.prod(options.get(name, 1) for name in names)
        width += depth * cells
        columns += depth * (cells if depth > 1 and cells <= FEW_CELLS * products else products)
    weights = classes * width
    size = (len(cases.target.classes) - 1) * width
    # A wide model with few rows for each weight gets ridge, which needs no Hessian.
    is_shrunk = settings.penalty in SHRINKING or (
        settings.penalty == "auto" and total * math.log(len(cases.target.classes)) < 40 * size
    )
    most = WIDE if is_shrunk and not settings.intervals and not settings.monotone else MOST_EXACT
    squares = 5 if settings.has_likelihood else 8  # a sandwich keeps its meat and bread too
    hessian = squares * weights**2 if size <= most else 0
    if settings.penalty == "lasso":  # its path is followed in five folds at once
        columns += 5 * (classes + 3)
        hessian = max(hessian, 9 * min(weights, WIDE) ** 2 + 30 * weights)
    return Footprint(weights, 8 * (rows * (columns + 4 * classes + 6) + 40 * weights + hessian))


def check_room(what: str, cases: Cases, settings: Settings, copies: int = 1) -> None:
    """Refuse now what could never fit in memory."""
    memory = copies * footprint(cases, settings).memory
    limits.check_size(f"{what} needs about", memory, limits.budget())
