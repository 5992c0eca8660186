"""From a finished fit to the loss surface's figure, on tables of every shape and size."""

from functools import partial

import lrcore
from benchmarks import workloads
from benchmarks.measure import heading, race, row, seconds
from lrcore.analysis.optimiser.surface import Landscape
from lrcore.charts.optimiser import surface_chart


def _draw(fit: lrcore.Fit) -> str:
    return surface_chart(Landscape(fit).surface()).to_json()


def surface(seed: int) -> None:
    heading("The loss surface, with gradient descent's run across it")
    for name in workloads.SHAPES:
        for scale in (0.1, 1.0):
            workload = workloads.make(name, seed, scale)
            fit = lrcore.fit(
                workload.table, "y", crosses=workload.crosses, penalty="ridge", strength=1
            )
            took = race({"lrcore": partial(_draw, fit)})["lrcore"]
            size = f"{len(workload.table):,} rows, {fit.trained.weights.size:,} weights"
            row(f"{name}, {size}", seconds(took), "a second", took)
