"""lrcore as a scikit-learn estimator."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.features.target import read_labels
from lrcore.fitting.fit import fit
from lrcore.settings import Kind, PenaltyName, Settings, SolverName
from lrcore.tables.convert import as_text
from lrcore.tables.reader import ArrowStream, as_frame, read_table
from lrcore.tables.source import unique_names


@dataclass(kw_only=True, repr=False, eq=False)
class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A logistic regression on columns of numbers, text and blanks.

    The parameters are the options of `lrcore.fit`, and None leaves one at its default. An array's
    columns are named x0, x1 and so on. After `fit`, `model_` is the `lrcore.Model`, and `fit_` the
    whole `lrcore.Fit`, which holds the training rows and so is left out of a pickle.
    """

    where: Mapping[str, Any] | None = None
    missing_codes: Mapping[str, Any] | None = None
    kinds: Mapping[str, Kind] | None = None
    merge: Mapping[str, Mapping[str, str]] | None = None
    counts: str | None = None
    case_weights: str | None = None
    cluster: str | None = None
    prevalence: float | None = None
    missing: str | None = None
    features: Sequence[str] | None = None
    crosses: Sequence[Sequence[str]] | None = None
    smooth: Sequence[str] | None = None
    binned: Sequence[str] | Mapping[str, Sequence[float]] | None = None
    monotone: Mapping[str, str] | None = None
    positive: Any = None
    reference: Mapping[str, str] | None = None
    intercept: bool | None = None
    min_count: int | None = None
    solver: SolverName | None = None
    penalty: PenaltyName | None = None
    strength: float | None = None
    l1_ratio: float | None = None
    max_weights: int | None = None
    alpha: float | None = None
    iterations: int | None = None
    tolerance: float | None = None
    intervals: str | None = None
    searched: Any = None

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Whole weights count as so many rows, as `counts` do. Fractions are `case_weights`."""
        frame = self._frame(X, reset=True)
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        check_consistent_length(frame, labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has only one class, so there is nothing to predict.")
        self._names = _names_for(self.classes_)

        given = [*frame.columns, as_text(getattr(y, "name", None) or "y"), "sample_weight"]
        *self._columns, target, weight = unique_names(given)[0]
        frame = frame.set_axis(self._columns, axis=1)
        options = self._options(target, [] if _is_table(X) else [*frame.select_dtypes("number")])
        frame[target] = pd.Categorical.from_codes(codes, self._names)
        if sample_weight is not None:
            frame[weight] = weights = _checked_weights(sample_weight, len(frame))
            option = "case_weights" if (weights % 1).any() else "counts"
            if options.get(option):
                raise InputError(f"sample_weight takes the place of {option}. Give one of them.")
            options[option] = weight

        self.fit_ = fit(frame, target, **options)
        self.model_ = self.fit_.model
        if self.fit_.stop != "converged":
            warnings.warn(self.fit_.ending.message, ConvergenceWarning, stacklevel=2)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`."""
        check_is_fitted(self)
        frame = self._frame(X, reset=False).set_axis(self._columns, axis=1)
        # A class whose rows were all left out has no probability.
        probabilities = self.model_.predict_proba(frame)
        return probabilities.reindex(columns=self._names, fill_value=0.0).to_numpy(copy=True)

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of the second of two classes, or the log-probability of each of more."""
        logs = np.log(np.maximum(self.predict_proba(X), np.finfo(float).tiny))
        return logs[:, 1] - logs[:, 0] if len(self.classes_) == 2 else logs

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        if _is_table(X):
            frame = validate_data(self, as_frame(X), reset=reset, skip_check_array=True)
            return frame.rename(columns=as_text)
        if isinstance(X, list):  # or NumPy would make text of the numbers beside any text
            X = np.array(X, object)
        array = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite="allow-nan")
        return pd.DataFrame(array).infer_objects().add_prefix("x")

    def _options(self, target: str, numbers: list[str]) -> dict[str, Any]:
        """An array's `numbers` are taken as they are, never for IDs or codes."""
        options = self.get_params()
        kinds = dict.fromkeys(numbers, "number") | {target: "category"}
        options["kinds"] = kinds | dict(self.kinds or {})
        options["missing_codes"] = {name: [] for name in numbers} | dict(self.missing_codes or {})
        if self.positive is None and len(self._names) == 2 and target not in (self.reference or {}):
            options["positive"] = self._names[1]
        return options

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "fit_"}


def _is_table(data: object) -> bool:
    return isinstance(data, pd.DataFrame | ArrowStream)


def _names_for(classes: NDArray[Any]) -> list[str]:
    """The labels as text, unless one would be read as blank, as NA is, or as another."""
    names = [as_text(label) for label in classes.tolist()]
    table = read_table(pd.DataFrame({"y": pd.Categorical(names)}))
    read = read_labels(table, Settings(target="y", kinds={"y": "category"}))
    if all(names) and [read.labels[code] for code in read.codes] == names:
        return names
    return [f"class {index}" for index in range(len(names))]


def _checked_weights(sample_weight: ArrayLike, rows: int) -> Floats:
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (rows,):
        raise InputError(f"sample_weight needs one number for each of the {rows:,} rows.")
    if weights.min() < 0 or not weights.any():
        raise InputError("sample_weight must be 0 or more, and can't be zero for every row.")
    return weights
