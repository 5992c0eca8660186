"""An evaluation's tables for each class, named and rounded for the page and the report."""

from collections.abc import Callable

import pandas as pd

from lrcore.analysis.evaluation import Evaluation
from lrcore.phrases import percent

_SHARES = ("sensitivity", "specificity", "precision", "npv")
_FIGURES = {
    "sensitivity": ("Sensitivity", "Of the class's rows, the share that is found. Also: recall."),
    "specificity": ("Specificity", "Of the other rows, the share that is not flagged."),
    "precision": ("Precision", "Of the flagged rows, the share that is right. Also: PPV."),
    "npv": ("Negative predictive value", "Of the rows not flagged, the share that is right."),
    "f1": ("F1", "The harmonic mean of sensitivity and precision."),
    "auc": ("AUC", "The area under the ROC curve. 0.5 is chance."),
    "gini": ("Gini", "The AUC rescaled, so that chance is 0 and the best is 1."),
    "ks": ("KS", "The widest gap between the true and false positive rates."),
    "average_precision": (
        "Average precision",
        "The area under the precision-recall curve. Chance is the class's share.",
    ),
    "slope": ("Calibration slope", "1 is right. Below it, the probabilities are too extreme."),
    "intercept": ("Calibration intercept", "0 is right. Below it, they are too high overall."),
}


def _rows(size: float) -> str:
    return f"{size:,.1f}".removesuffix(".0")


def _share(share: float) -> str:
    return percent(round(share, 12), 1)  # sums of case weights are a rounding error off


_LIFT: dict[str, tuple[str, Callable[[float], str]]] = {
    "tenth": ("Tenth", str),
    "cases": ("Rows", _rows),
    "events": ("In the class", _rows),
    "predicted": ("Predicted", _share),
    "observed": ("Observed", _share),
    "lift": ("Lift", "{:.2f}".format),
    "captured": ("Found so far", _share),
    "cumulative_lift": ("Lift so far", "{:.2f}".format),
}


def decisions(evaluation: Evaluation) -> pd.DataFrame:
    return _figures(evaluation.decisions, evaluation)


def ranking_and_calibration(evaluation: Evaluation) -> pd.DataFrame:
    return _figures(pd.concat([evaluation.discrimination, evaluation.calibration]), evaluation)


def lift(evaluation: Evaluation, label: str) -> pd.DataFrame:
    table = evaluation.lift[evaluation.lift["class"] == label]
    return pd.DataFrame(
        {title: list(map(written, table[name])) for name, (title, written) in _LIFT.items()}
    )


def _figures(table: pd.DataFrame, evaluation: Evaluation) -> pd.DataFrame:
    """For two classes, a row for each figure with its meaning. For more, a row for each class."""
    by_class: dict[str, dict[str, str]] = {}
    explained = []
    for label, metric, *estimate in table.itertuples(index=False):
        (name, meaning), (value, low, high) = _FIGURES[metric], _rounded(metric, estimate)
        interval = f"{low} to {high}" if low else ""
        row = by_class.setdefault(label, {"Class": label})
        row[name] = f"{value} ({interval})" if interval else value or "n/a"
        explained.append((name, value or "n/a", interval, meaning))
    if evaluation.target.positive:
        return pd.DataFrame(explained, columns=["Figure", "Value", "95% interval", "Meaning"])
    return pd.DataFrame(by_class.values())


def _rounded(metric: str, values: list[float]) -> list[str]:
    def written(value: float) -> str:
        return _share(value) if metric in _SHARES else f"{value:z.3f}"

    return ["" if pd.isna(value) else written(value) for value in values]
