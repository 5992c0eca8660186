"""Step 5: read what the model says."""

from functools import partial

import streamlit as st

from lrcore.dashboard import display, results, shell
from lrcore.dashboard.panels import (
    checks,
    effects,
    odds_table,
    references,
    term_tests,
    weights,
    what_if,
)

current = shell.begin(__file__, "Explain")

if trained := results.result(current):
    display.cautions(trained.fit, "nearly-redundant", "searched")
    words, ranking = st.columns([3, 2], gap="medium")
    with words:
        label = references.choose_class(trained.probe)
        effects.sentences(current, trained, label)
        references.choose(current, trained)
    with ranking:
        st.markdown("**Columns by importance**")
        display.chart(trained.charts.importance(), "importance")

    views = {
        "Odds ratios": partial(odds_table.show, current, trained, label),
        "One column": partial(effects.profile, trained, label),
        "Curves": partial(effects.all_curves, trained, label),
        "Marginal effects": partial(effects.marginal, current, trained, label),
        "What if": partial(what_if.show, current, trained.probe, trained.importance.index, label),
        "Coefficients": partial(weights.table, current, trained),
        "Tests": partial(term_tests.show, current, trained),
        "Checks": partial(checks.show, current, trained),
    }
    if len(trained.fit.settings.smooth) < 2:
        del views["Curves"]
    if trained.importance.empty:  # an intercept alone
        views = {name: views[name] for name in ("Coefficients", "Tests")}
    display.tabs("explain tab", views)
    shell.lead_to("predict", "Next: put it to use")
