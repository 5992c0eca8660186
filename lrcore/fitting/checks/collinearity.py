"""Generalised variance inflation factors (Fox and Monette, 1992)."""

import numpy as np
import pandas as pd

from lrcore.codebook import Codebook
from lrcore.families import LARGEST_EXPONENT
from lrcore.fitting.checks.check import Check, obstacle
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.effects.variables import term_title
from lrcore.phrases import figure, quote, quoted

_TITLE = "Overlap between columns"
_MOST_INFLATION = 5  # of a variance, for each degree of freedom: the usual rule of thumb
_SINGULAR = 1e-13


def collinearity(model: Coefficients, codebook: Codebook) -> Check:
    inference, encoder = model.inference, model.encoder
    if model.trained.penalty.shrinks:
        return Check(_TITLE, "A penalised fit has no variance inflation factors.")
    if reason := obstacle(inference):
        return Check(_TITLE, reason)
    assert inference.covariance is not None
    free = model.trained.objective.free
    owners = np.broadcast_to(encoder.owners, free.shape)[free]
    kept = owners >= encoder.has_intercept
    owners, covariance = owners[kept], inference.covariance[np.ix_(kept, kept)]
    if len(set(owners)) < 2:
        return Check(_TITLE, "With fewer than two terms, none can overlap.")
    errors = np.sqrt(covariance.diagonal())
    correlation = covariance / np.outer(errors, errors)
    if np.linalg.eigvalsh(correlation)[0] < _SINGULAR:
        return Check(_TITLE, "This can't be checked, as some errors are fixed by the others.")
    inverse, rows = np.linalg.inv(correlation), []
    for owner in np.unique(owners):
        own, term = np.ix_(owners == owner, owners == owner), encoder.terms[owner]
        log_gvif = np.linalg.slogdet(correlation[own])[1] + np.linalg.slogdet(inverse[own])[1]
        degrees = len(own[0])
        is_crossed = not model.trained.problem.settings.crossed.isdisjoint(term.columns)
        gvif, widening = np.exp([min(log_gvif, LARGEST_EXPONENT), log_gvif / (2 * degrees)])
        rows.append((term_title(term, codebook), degrees, gvif, widening, is_crossed))
    table = pd.DataFrame(rows, columns=["term", "df", "gvif", "widening", "is_crossed"])
    judged = table[~table.pop("is_crossed")].sort_values("widening", ascending=False)
    inflated = judged["term"][judged["widening"] ** 2 > _MOST_INFLATION].tolist()
    sentences = []
    if len(judged):
        worst = judged.iloc[0]
        sentences.append(
            f"Other columns say much of what {quoted(inflated)} can, so such effects are hard to "
            "tell apart. Predictions are unharmed."
            if inflated
            else "No column overlaps the others enough to matter."
        )
        sentences.append(
            f"Overlap widens the interval of {quote(worst['term'])} most, "
            f"{figure(worst['widening'])} times (generalised VIF {figure(worst['gvif'])})."
        )
    if len(judged) < len(table):
        sentences.append("A cross always overlaps its own columns, so those are not judged.")
    return Check(_TITLE, " ".join(sentences), table, bool(inflated))
