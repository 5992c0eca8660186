"""What a paper's table, marginal effects, checks and report cost, beside the fit itself."""

import time
from collections.abc import Callable

import lrcore
from benchmarks import workloads
from benchmarks.measure import seconds
from lrcore.export.paper import FORMATS
from lrcore.export.paper.layout import Layout
from lrcore.export.report import report
from lrcore.solvers.solve import Monitor

# Each starts from what those before it left.
_STEPS: dict[str, Callable[[lrcore.Fit], object]] = {
    "Table": lambda fit: fit.table(),
    "Word file": lambda fit: FORMATS[".docx"](Layout.of(fit, Monitor())),
    "Margins": lambda fit: fit.margins,
    "Checks": lambda fit: fit.checks,
    "Rest of the report": lambda fit: report(fit, "", "data.csv"),
}


def paper(seed: int) -> None:
    print(f"\n## For a paper\n\n| Table | Fit | {' | '.join(_STEPS)} |\n|{'---|' * 7}", flush=True)
    for name, scale in (
        ("small", 1),
        ("small", 10),
        ("mixed", 0.1),
        ("mixed", 1),
        ("dense", 0.1),
        ("dense", 1),
    ):
        workload = workloads.make(name, seed, scale)
        began = time.perf_counter()
        fit = lrcore.fit(workload.table, "y", crosses=workload.crosses)
        times = [time.perf_counter() - began]
        for step in _STEPS.values():
            began = time.perf_counter()
            step(fit)
            times.append(time.perf_counter() - began)
        figures = " | ".join(map(seconds, times))
        print(f"| {name}, {len(workload.table):,} rows | {figures} |", flush=True)
