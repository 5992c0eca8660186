"""Whether the columns, taken together, say anything."""

import numpy as np
import pandas as pd

from lrcore.fitting.checks.check import Check, obstacle
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.term_tests import joint_test, needs_wald
from lrcore.phrases import count, p_clause, p_value

_TITLE = "The model as a whole"


def whole_model(model: Coefficients) -> Check:
    inference = model.inference
    if model.trained.penalty.shrinks:
        return Check(_TITLE, "A penalised fit has no such test. Judge it by its held-out results.")
    if reason := obstacle(inference):
        return Check(_TITLE, reason)
    terms = [index for index, term in enumerate(model.encoder.terms) if term.factors]
    test = joint_test(inference, terms)
    if np.isnan(test.p_value):
        return Check(_TITLE, "There are too few columns or clusters for a test of them all.")
    null = "the class shares alone" if model.encoder.has_intercept else "even odds"
    is_clear = test.p_value < 0.05
    verdict = (
        f"Together, the columns predict better than {null}, by more than chance would give"
        if is_clear
        else f"Together, the columns predict no better than {null}, beyond what chance would give"
    )
    statistic = "likelihood-ratio χ²"
    if needs_wald(inference, terms):
        statistic = "Wald's χ²" if inference.has_likelihood else "Wald's F"
    figures = (
        f"{statistic} = {test.statistic:,.2f} on "
        f"{count(test.df, 'degree')} of freedom, {p_clause(p_value(test.p_value))}"
    )
    return Check(_TITLE, f"{verdict} ({figures}).", pd.DataFrame([test]), not is_clear)
