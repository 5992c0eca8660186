"""The result of one check."""

from dataclasses import dataclass, field

import pandas as pd

from lrcore.findings import Remedy
from lrcore.fitting.inference import Inference

_HEADINGS = {
    "term": "Term",
    "statistic": "χ²",
    "p_value": "p-value",
    "gvif": "Generalised VIF",
    "widening": "Interval widened by",
    "line": "Line",
    "cooks_distance": "Cook's distance",
    "odds_ratio": "Odds ratio",
    "without": "Without the row",
    "move": "Move, in standard errors",
}


@dataclass(frozen=True, eq=False)
class Check:
    title: str
    message: str
    table: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    needs_attention: bool = False
    remedies: tuple[Remedy, ...] = ()

    def __str__(self) -> str:
        return self.message

    @property
    def headings(self) -> dict[str, str]:
        """What to print above each column of the table."""
        return {name: _HEADINGS.get(name, name) for name in self.table.columns}


def obstacle(inference: Inference) -> str:
    """Why this fit can't be checked, if it can't."""
    if inference.trained.penalty.selects:
        return "This can't be checked under the lasso, whose weights have no standard errors."
    if not inference.at_optimum:
        return "This can't be checked, as the weights are not an optimum."
    if inference.covariance is None:
        return "This can't be checked, as the weights have no standard errors."
    return ""
