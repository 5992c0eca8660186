"""What a reviewer would ask of the model."""

from functools import partial

import streamlit as st

from lrcore.dashboard import display, results
from lrcore.dashboard.results import Result
from lrcore.dashboard.text import sentence
from lrcore.dashboard.workspace import Workspace
from lrcore.fitting.checks import checks


def show(current: Workspace, trained: Result) -> None:
    fit = trained.fit
    work = partial(checks, fit.odds_ratios, fit.variables, fit.codebook)
    for name, check in results.derived(current, "checks", trained.version, work).items():
        icon = ":orange[:material/warning:] " if check.needs_attention else ""
        st.markdown(f"{icon}**{check.title}.** {sentence(check.message)}")
        display.remedies(check.remedies, f"check:{name}")
        if name != "model" and len(check.table):
            fractions = check.table.select_dtypes("float")
            headings = {key: text for key, text in check.headings.items() if key in fractions}
            display.table(check.table, {**check.headings, **display.numbers("%.3g", **headings)})
