"""From probabilities to decisions: the threshold, its costs and its confusion matrix."""

from functools import partial

import streamlit as st

from lrcore.analysis.curves import Curves
from lrcore.charts import evaluation as charts
from lrcore.dashboard import controls, display
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Workspace
from lrcore.features.target import Target
from lrcore.phrases import count, percent


def decisions(current: Workspace, curves: Curves, target: Target) -> None:
    if not curves.has_threshold:
        st.caption("Each row is given its most probable class.")
        display.chart(charts.confusion(curves.confusion(), target), "confusion")
        return
    negative, positive = (code(target.event(label)) for label in target.classes)
    alarm, miss, slider = st.columns([1, 1, 2], gap="medium")
    with alarm:
        false_alarm = _cost("Cost of a false alarm", "false_alarm_cost", positive, negative)
    with miss:
        missed = _cost("Cost of a miss", "miss_cost", negative, positive)
    with slider:
        hint = f"Predict {positive} from this probability up. It is saved in the model."
        steps = sorted({*curves.thresholds.tolist(), current.threshold})
        bar = partial(st.select_slider, options=steps, format_func="{:g}".format)
        threshold = controls.bound(bar, "Threshold", current.threshold, current.set_threshold, hint)

    best = curves.best_threshold(false_alarm, missed)
    cases = curves.confusion(threshold)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"At {threshold:g} the model finds **{percent(cases[1, 1] / cases[1].sum())}** "
            f"of the rows with {positive}, and raises "
            f"{count(cases[0, 1], 'false alarm')}. For these costs, the cheapest threshold is "
            f"**{best:g}**.",
            width="stretch",
        )
        # Not a callback, which could run before that of a cost that the same click has left.
        hint = "The threshold with the lowest cost on the held-out rows."
        if st.button("Use the cheapest", help=hint):
            current.set_threshold(best)
            st.rerun()
    left, right = st.columns(2)
    with left:
        display.chart(charts.confusion(cases, target), "confusion")
    with right:
        display.chart(charts.costs(curves, false_alarm, missed, threshold, target), "costs")


def _cost(label: str, name: str, predicted: str, actual: str) -> float:
    hint = f"What it costs to predict {predicted} for a row with {actual}."
    box = partial(st.number_input, min_value=0.0, max_value=1e12, step=1.0, format="%g")
    return controls.view(box, label, name, hint)
