"""What a reviewer would ask of the model."""

from functools import partial
from typing import Any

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
            config: dict[str, Any] = {
                column: st.column_config.NumberColumn(heading, format="%.3g")
                if check.table[column].dtype.kind == "f"
                else heading
                for column, heading in check.headings.items()
            }
            st.dataframe(check.table, hide_index=True, column_config=config, placeholder="")
