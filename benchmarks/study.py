"""What a study's design costs a fit, whether its intervals hold, and the time of term tests."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

import lrcore
from benchmarks.measure import heading, race, row, seconds
from benchmarks.workloads import make

DESIGNS: dict[str, dict[str, Any]] = {
    "case weights": {"case_weights": "weight"},
    "1,000 clusters": {"cluster": "site"},
    "clusters of five": {"cluster": "person"},
    "prevalence": {"prevalence": 0.02},
}
_SIMULATIONS = 300


def study(seed: int) -> None:
    costs(seed)
    term_tests(seed)
    coverage(seed)


def costs(seed: int) -> None:
    heading("The default fit under a study's design, against the same without")
    for name in ("dense", "mixed", "survey"):
        work, random = make(name, seed), np.random.default_rng(seed)
        rows = len(work.table)
        table = work.table.assign(
            weight=random.lognormal(0, 0.6, rows),
            site=random.integers(1000, size=rows),
            person=np.arange(rows) // 5,
        )
        features = work.numeric + work.categorical
        fit = partial(lrcore.fit, table, "y", features=features, crosses=work.crosses)
        for what, errors in (("fit", False), ("fit and errors", True)):
            designs = {"plain": {}, **DESIGNS}
            times = race({key: partial(_run, fit, each, errors) for key, each in designs.items()})
            for key in DESIGNS:
                ours, plain = times[key], times["plain"]
                label = f"{name}, {key}: {what}"
                row(label, seconds(ours), seconds(plain), ours / plain)


def _run(fit: partial[lrcore.Fit], options: dict[str, Any], errors: bool) -> object:
    result = fit(**options)
    return result.coefficients if errors else result


def term_tests(seed: int) -> None:
    heading("A fit of 200 columns with its term tests, against the fit alone")
    random = np.random.default_rng(seed)
    for rows in (5_000, 50_000):
        numbers = random.normal(size=(rows, 200))
        outcomes = random.logistic(size=rows) < numbers @ random.normal(0, 0.15, 200)
        table = pd.DataFrame(numbers).add_prefix("x").assign(y=outcomes)
        fit = partial(lrcore.fit, table, "y", penalty="none")
        times = race({"fit": fit, "tests": lambda fit=fit: fit().term_tests})  # type: ignore[misc]
        tests, alone = times["tests"], times["fit"]
        row(f"{rows:,} rows", seconds(tests), seconds(alone), tests / alone)


def coverage(seed: int) -> None:
    """Outcomes are tied within a cluster by a copula, so that the true weights stay as stated."""
    print("\n## 95% intervals under weights and clusters\n")
    print("| Clusters | Penalty | Term | Shown | Covered |\n|---|---|---|---|---|")
    random, truth = np.random.default_rng(seed), pd.Series({"own": 1.0, "shared": 0.5, "rare": 1.0})
    for clusters in (12, 30, 200):
        cluster = np.repeat(np.arange(clusters), 10)
        for penalty in ("auto", "firth"):
            shown, covered = truth * 0, truth * 0
            for _ in range(_SIMULATIONS):
                table = pd.DataFrame(
                    {
                        "own": random.normal(size=len(cluster)),
                        "shared": random.normal(size=clusters)[cluster],
                        "rare": (cluster < 2).astype(float),
                    }
                )
                noise = 0.6 * random.normal(size=clusters)[cluster]
                noise += 0.8 * random.normal(size=len(cluster))
                table["y"] = special.logit(special.ndtr(noise)) < table @ truth - 0.5
                table = table.assign(id=cluster, w=random.lognormal(0, 0.5, len(cluster)))
                fit = lrcore.fit(table, "y", cluster="id", case_weights="w", penalty=penalty)
                limits = fit.coefficients.set_index("term").loc[truth.index]
                shown += limits["ci_low"].notna()
                covered += (limits["ci_low"] <= truth) & (truth <= limits["ci_high"])
            for term in truth.index:
                share = f"{covered[term] / shown[term]:.0%}" if shown[term] else ""
                often = shown[term] / _SIMULATIONS
                print(f"| {clusters} | {penalty} | {term} | {often:.0%} | {share} |")
