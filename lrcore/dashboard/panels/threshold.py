"""From probabilities to decisions: the threshold, its costs and its confusion matrix."""

from functools import partial

import streamlit as st

from lrcore.analysis.curves import Curves
from lrcore.charts import evaluation as charts
from lrcore.dashboard import controls, display
from lrcore.dashboard.text import code
from lrcore.dashboard.workspace import Workspace
from lrcore.features.target import Target


def decisions(current: Workspace, curves: Curves, target: Target) -> None:
    if not curves.has_threshold:
        st.caption("Each row is given its most probable class.")
        display.chart(charts.confusion(curves.confusion(), target), "confusion")
        return
    negative, positive = (code(f"{target.name} = {label}") for label in target.classes)
    alarm, miss, slider = st.columns([1, 1, 2], gap="medium")
    with alarm:
        false_alarm = _cost("Cost of a false alarm", "false_alarm_cost", positive, negative)
    with miss:
        missed = _cost("Cost of a miss", "miss_cost", negative, positive)
    with slider:
        hint = f"Predict {positive} from this probability up. It is saved in the model."
        bar = partial(st.slider, min_value=0.0, max_value=1.0, step=0.001, format="%.3f")
        threshold = controls.bound(bar, "Threshold", current.threshold, current.set_threshold, hint)

    best = curves.best_threshold(false_alarm, missed)
    cases = curves.confusion(threshold)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"At {threshold:.3f} the model finds **{cases[1, 1] / cases[1].sum():.0%}** "
            f"of the rows with {positive}, and raises "
            f"{cases[0, 1]:,.0f} false alarms. For these costs, the cheapest threshold is "
            f"**{best:.3f}**.",
            width="stretch",
        )
        hint = "The threshold with the lowest cost on the held-out rows."
        use = partial(current.set_threshold, best)
        controls.action(f"Use {best:.3f}", use, hint, disabled=best == threshold)
    left, right = st.columns(2)
    with left:
        display.chart(charts.confusion(cases, target), "confusion")
    with right:
        display.chart(charts.costs(curves.costs(false_alarm, missed), threshold, target), "costs")


def _cost(label: str, name: str, predicted: str, actual: str) -> float:
    hint = f"What it costs to predict {predicted} for a row with {actual}."
    box = partial(st.number_input, min_value=0.0, max_value=1e12, step=1.0, format="%g")
    return controls.view(box, label, name, hint)
