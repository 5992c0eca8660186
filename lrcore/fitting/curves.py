"""The fitted curves, as their heights at the knots."""

import numpy as np
import pandas as pd

from lrcore.features.terms import Rows, Term
from lrcore.fitting.coefficients import Coefficients

COLUMNS = ["class", "term", "value", "estimate", "ci_low", "ci_high"]


def curves(coefficients: Coefficients) -> pd.DataFrame:
    """Log odds against each curve's average, for the curves that move scores most first."""
    mains = (term for term in coefficients.encoder.terms if term.curves and not term.is_cross)
    found = sorted((_heights(coefficients, term) for term in mains), key=lambda each: -each[0])
    frames = [frame for _, frame in found] or [pd.DataFrame(columns=COLUMNS)]
    return pd.concat(frames, ignore_index=True)


def _heights(coefficients: Coefficients, term: Term) -> tuple[float, pd.DataFrame]:
    (curve,), encoder = term.curves, coefficients.encoder
    knots, shares = np.array(curve.knots), np.divide(curve.counts, sum(curve.counts))
    design = np.zeros((len(knots), encoder.width))
    design[:, encoder.spans[term]] = term.matrix(Rows({curve.column: knots}, len(knots))).T
    scored = np.flatnonzero(coefficients.against_reference.any(axis=1))
    combinations = np.kron(coefficients.against_reference[scored], design - shares @ design)
    estimates = combinations @ coefficients.trained.weights.ravel()
    limits = coefficients.intervals.wald(combinations)
    labels = np.array(coefficients.target.scored, object)[scored].repeat(len(knots))
    columns = labels, term.name, np.tile(knots, len(scored)), estimates, limits.low, limits.high
    size = float(np.tile(shares, len(scored)) @ np.abs(estimates))
    return size, pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))
