"""What someone gets who changes no setting: held-out loss, and intervals that hold."""

from functools import partial
from typing import Any

import numpy as np

import lrcore
from benchmarks.simulations import coverage, held_out_loss, numbers, rare_level, tuned_ridge_loss

_TABLES = 200
_SIMULATIONS = {
    "400 × 60, 10 effects large": partial(numbers, rows=400, columns=60, large=10),
    "200 × 80, 6 effects large": partial(numbers, rows=200, columns=80, large=6),
    "2,000 × 20, 6 effects large": partial(numbers, rows=2000, columns=20, large=6),
    "A level of 8 rows in 1,000, effect 4": partial(rare_level, rows=1000),
}


def defaults(seed: int) -> None:
    seeds = range(seed * _TABLES, (seed + 1) * _TABLES)
    print("\n## Held-out loss of the default fit\n\n| Table | Against | Ratio |\n|---|---|---|")
    small = [numbers(each, rows=200, columns=40) for each in seeds[:30]]
    ratios = [held_out_loss(lrcore.fit(d.table, "y"), d.test) / tuned_ridge_loss(d) for d in small]
    print(f"| 200 × 40, small effects | scikit-learn's tuned ridge | {_summary(ratios)} |")
    for options in ({}, {"penalty": "ridge"}):
        ratios = [_after_a_slip(each, **options) for each in seeds[:30]]
        label = f"400 × 4, one slip of 48,000, {options.get('penalty', 'auto')}"
        print(f"| {label} | The clean table | {_summary(ratios)} |")

    print("\n## 95% intervals\n")
    print("| Table | Penalty | Large effects | Small effects |\n|---|---|---|---|")
    for name, draw in _SIMULATIONS.items():
        for penalty in ("auto", "none", "ridge", "firth"):
            cells = [
                f"{shown:.0%} shown, {covers:.0%} cover" if shown else "none shown"
                for shown, covers in coverage(draw, seeds, penalty=penalty).to_numpy()
            ]
            print(f"| {name} | {penalty} | {' | '.join(cells)} |", flush=True)


def _after_a_slip(seed: int, **options: Any) -> float:
    drawn = numbers(seed, rows=400, columns=4, large=1)
    clean, test = (each.assign(x0=1 + each["x0"] / 5) for each in (drawn.table, drawn.test))
    slipped = clean.assign(x0=clean["x0"].mask(clean.index == 0, 48_000))
    after, before = (held_out_loss(lrcore.fit(t, "y", **options), test) for t in (slipped, clean))
    return after / before


def _summary(ratios: list[float]) -> str:
    return f"{np.mean(ratios):.3f}, at worst {max(ratios):.3f}"
