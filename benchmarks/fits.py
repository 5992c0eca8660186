"""From a DataFrame to fitted weights, against the fastest peer."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor

import lrcore
from benchmarks import peers
from benchmarks.growth import ridge
from benchmarks.measure import against_fastest, agree, heading, race
from benchmarks.workloads import SHAPES, Workload, make


def against_peers(name: str, work: Workload, label: str) -> None:
    ours = ridge(work).history["loss"].iloc[-1] * len(work.table)
    contestants: dict[str, Callable[[], object]] = {"lrcore": partial(ridge, work)}
    for peer, solve in peers.contenders(name, work).items():
        for tolerance in peers.TOLERANCES:
            gap = peers.objective(work, solve(tolerance)) / ours - 1
            agree(f"{label}, where {peer} did better", -gap, 1e-9)
            if gap <= 1e-6:
                contestants[peer] = partial(solve, tolerance)
                break
    against_fastest(label, race(contestants))


def fits(seed: int) -> None:
    heading("A ridge fit, to within 1e-6 of the best objective")
    for name in SHAPES:
        against_peers(name, make(name, seed), name)


def awkward_fits(seed: int) -> None:
    heading("The same on awkward tables")
    work = make("mixed", seed, 0.63)
    table = work.table
    variants = {
        "mixed × 0.63, as text": table.astype(dict.fromkeys(work.categorical, "str")),
        "mixed × 0.63, sorted by the target": table.sort_values("y"),
        "mixed × 0.63, badly scaled": table.assign(
            x0=table.x0 * 1e9 + 1e12, x1=np.exp(2 * table.x1) / 1e6
        ),
    }
    for label, variant in variants.items():
        against_peers("mixed", replace(work, table=variant), label)
    for name, scale in (("mixed", 0.04), ("dense", 0.03), ("softmax", 0.05), ("wide", 0.1)):
        against_peers(name, make(name, seed, scale), f"{name} × {scale}")


def standard_errors(seed: int) -> None:
    heading("The default fit, with standard errors and findings")
    for name in ("dense", "mixed"):
        _standard_errors(name, make(name, seed))


def _standard_errors(name: str, work: Workload) -> None:
    labels = work.table["y"].to_numpy()

    def ours() -> lrcore.Fit:
        fit = lrcore.fit(work.table, "y", crosses=work.crosses)
        _ = fit.findings, fit.coefficients
        return fit

    def full_rank() -> Workload:
        """The peers can't drop redundant columns, so they get the model with none."""
        table = work.table.copy()
        for a, b in work.crosses:
            first, second = (table[each].cat.codes.astype(np.int32) for each in (a, b))
            table[a + b] = np.where((first > 0) & (second > 0), first * 1000 + second, 0)
        return Workload(
            table, work.numeric, work.categorical + [a + b for a, b in work.crosses], []
        )

    def with_glum() -> float:
        frame = peers.categorical_frame(full_rank())
        model = GeneralizedLinearRegressor(
            family="binomial", alpha=0, drop_first=True, gradient_tol=1e-6
        )
        with warnings.catch_warnings(action="ignore"):
            model.fit(frame, labels)
            errors = model.std_errors(
                frame, labels, robust=False, expected_information=True, dispersion=1
            )
        return float(errors[1])

    def with_statsmodels() -> float:
        return float(sm.Logit(labels, sm.add_constant(peers.numbers(work))).fit(disp=0).bse[1])

    contestants: dict[str, Callable[[], float]] = {"glum": with_glum}
    if not work.categorical:  # it needs a dense matrix, which for mixed is over a gigabyte
        contestants["statsmodels"] = with_statsmodels
    error = ours().coefficients.set_index("term").loc["x0", "std_error"] * work.table["x0"].std(
        ddof=0
    )
    for peer, solve in contestants.items():
        agree(f"{name}'s standard errors, with {peer}", abs(solve() / error - 1), 1e-3)
    against_fastest(name, race({"lrcore": ours, **contestants}))
