"""Step 5: read what the model says."""

from functools import partial

import streamlit as st

from lrcore.charts.explanation import importance_chart
from lrcore.dashboard import display, results, shell
from lrcore.dashboard.panels import effects, term_tests, weights, what_if

current = shell.begin(__file__, "Explain")

if trained := results.result(current):
    display.cautions(trained.fit, "nearly-redundant", "searched")
    words, ranking = st.columns([3, 2], gap="medium")
    with words:
        label = effects.choose_class(trained)
        effects.sentences(current, trained, label)
        effects.choose_references(current, trained)
    with ranking:
        st.markdown("**Columns by importance**")
        display.chart(importance_chart(trained.importance), "importance")

    views = {
        "Odds ratios": partial(effects.forest, current, trained, label),
        "One column": partial(effects.profile, trained, label),
        "What if": partial(what_if.show, trained, label),
        "Coefficients": partial(weights.table, current, trained),
        "Tests": partial(term_tests.show, current, trained),
    }
    if trained.importance.empty:  # an intercept alone
        views = {name: views[name] for name in ("Coefficients", "Tests")}
    for tab, draw in zip(
        st.tabs(list(views), key="explain tab", on_change="rerun"), views.values(), strict=True
    ):
        if tab.open:
            with tab:
                draw()
    shell.lead_to("predict", "Next: put it to use")
