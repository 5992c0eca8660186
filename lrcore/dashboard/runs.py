"""What is remembered of a visit's earlier fits: enough to compare and restore them, and no rows."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import pandas as pd

from lrcore.analysis.optimiser.routes import SOLVERS
from lrcore.charts.training import thinned
from lrcore.fitting.fit import Fit
from lrcore.phrases import count
from lrcore.settings import Settings

MOST_RUNS = 10


@dataclass(eq=False)
class PastRun:
    number: int
    settings: Settings
    method: str
    terms: str
    rows: int
    history: pd.DataFrame
    scores: dict[Hashable, pd.Series] = field(default_factory=dict)  # by how rows were held out

    @classmethod
    def of(cls, number: int, settings: Settings, fit: Fit) -> "PastRun":
        if fit.stop == "stopped":  # so that it is scored and restored as far as it got
            settings = settings.changed(iterations=len(fit.history) - 1)
        method = SOLVERS[settings.solver]
        if settings.solver == "gd":
            method += f", alpha {settings.alpha:g}"
        method += f", {fit.trained.penalty.title}"
        if fit.trained.penalty.shrinks:
            method += f" {fit.strength:g}"
        terms = count(len(fit.settings.features or ()), "column")
        if settings.crosses:
            terms += f", {count(len(settings.crosses), 'cross', 'crosses')}"
        if settings.smooth:
            terms += f", {len(settings.smooth)} smooth"
        if settings.binned:
            terms += f", {len(settings.binned)} binned"
        return cls(
            number, settings, method, terms, fit.rows_used, thinned(fit.trained.solution.history)
        )

    @property
    def name(self) -> str:
        return f"Run {self.number}: {self.method}"
