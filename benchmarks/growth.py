"""A fit's memory, and how its time and memory grow with the rows."""

import pickle
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import lrcore
from benchmarks.measure import MB, heading, peak_memory, race, row, seconds
from benchmarks.workloads import SHAPES, Workload, make


def ridge(work: Workload) -> lrcore.Fit:
    fit = lrcore.fit(work.table, "y", crosses=work.crosses, penalty="ridge", strength=1)
    assert fit.model.rules  # the weights count as fitted only once they can score
    return fit


def _prepare_fit(path: Path) -> Callable[[], object]:
    ridge(make("small"))
    with path.open("rb") as file:
        return partial(ridge, pickle.load(file))


def _fit_memory(work: Workload) -> tuple[int, int]:
    """The table is made elsewhere, so that the fit can't reuse memory left over from making it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "workload")
        path.write_bytes(pickle.dumps(work, protocol=5))
        before, peak = peak_memory(_prepare_fit, path)
    return peak - before, peak


def growth(seed: int) -> None:
    heading("Memory of a fit, and ten times the rows")
    for name in list(SHAPES)[1:]:
        large, tenth = make(name, seed), make(name, seed, 0.1)
        (extra, peak), size = _fit_memory(large), 8 * large.table.size
        ours = f"{extra / MB:.0f} MB (process: {peak / MB:.0f} MB)"
        row(f"{name}: memory", ours, f"the table, {size / MB:.0f} MB", extra / size)
        less = max(_fit_memory(tenth)[0], MB)
        row(
            f"{name}: memory, 10× rows", f"{extra / MB:.0f} MB", f"{less / MB:.0f} MB", extra / less
        )
        times = race({"large": partial(ridge, large), "tenth": partial(ridge, tenth)})
        ratio = times["large"] / times["tenth"]
        row(f"{name}: time, 10× rows", seconds(times["large"]), seconds(times["tenth"]), ratio)
