"""How well the model fits, and a test of each term."""

from functools import partial

import numpy as np
import streamlit as st

from lrcore.dashboard import display, results
from lrcore.dashboard.panels import weights
from lrcore.dashboard.results import Result
from lrcore.dashboard.workspace import Workspace
from lrcore.fitting.inference import STATISTIC_NAMES
from lrcore.fitting.term_tests import term_tests


def show(current: Workspace, trained: Result) -> None:
    fit = trained.fit
    with st.container(horizontal=True):
        for name, label in STATISTIC_NAMES.items():
            value = fit.statistics[name]
            digits = 3 if "R²" in label else 1
            st.metric(label, f"{value:,.{digits}f}" if np.isfinite(value) else "n/a")
    if fit.trained.penalty.shrinks or not fit.inference.at_optimum:
        st.caption("Tests need a fit without ridge or the lasso, at its optimum.")
        return

    is_simple = fit.inference.has_likelihood
    columns = display.numbers("%.2f", statistic="χ²" if is_simple else "Wald's F")
    tests = results.derived(current, "tests", trained.version, partial(term_tests, fit.inference))
    display.table(tests, columns | {"term": "Term"} | weights.p_value_column(fit))
    st.caption(
        "Each whole term is tested against the model without it, by "
        + ("the likelihood ratio, or Wald's test for a curve." if is_simple else "Wald's test.")
        + " Crosses that contain it are left out of both."
    )
