"""Choosing the shape of a number's effect: a line, a curve or ranges, and any direction."""

import re
from functools import partial

import streamlit as st

from lrcore.dashboard import controls, display
from lrcore.dashboard.panels import encoding
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.features.factors.ranges import written
from lrcore.features.shapes import idle_edges
from lrcore.phrases import quote

_EITHER_WAY = "either way"
_GROUPED = re.compile(r"-?\d{1,3}(,\d{3})+(\.\d*)?")


def numbers(current: Workspace) -> list[str]:
    """Those in use."""
    settings = current.settled.in_full
    used = dict.fromkeys([*(settings.features or ()), *sum(settings.crosses, ())])
    return [name for name in used if current.settled.kind(name) in ("number", "days")]


def bending(current: Workspace) -> None:
    """The quick way to give numbers curves."""
    settings = current.settings

    def bend(names: list[str]) -> None:
        current.change(
            smooth=[name for name in names if name not in settings.binned],
            binned={name: edges for name, edges in settings.binned.items() if name in names},
        )
        if added := [name for name in names if name not in settings.shaped]:
            current.show(shaped_number=added[-1])

    hint = (
        "Each gets a curve, as wiggly as the data supports. Under Curves and ranges, below, you "
        "can give it flat ranges instead, or a direction."
    )
    box = partial(
        st.multiselect, options=numbers(current), format_func=current.titled, placeholder="None"
    )
    controls.bound(box, "Numbers that may bend", list(settings.shaped), bend, hint)


def choose(current: Workspace) -> None:
    if not (names := numbers(current)):
        st.info("No number is in use, so there is nothing to shape.")
        return
    with st.container(horizontal=True, gap="medium"):
        name = controls.pick(
            "Number",
            "shaped_number",
            names,
            "Whose effect to shape.",
            usual=[*current.settings.shaped, *names][0],
            format_func=current.titled,
            width=240,
        )
        _shape(current, name)
        _direction(current, name)
    if name in current.settings.binned:
        _edges(current, name)
    encoding.picture(current, (name,), "shape")
    st.caption("The observed rates. After training, Explain draws the fitted effect.")


def _shape(current: Workspace, name: str) -> None:
    settings = current.settings
    smooth = [other for other in settings.smooth if other != name]
    binned = {other: edges for other, edges in settings.binned.items() if other != name}

    def reshape(shape: str) -> None:
        current.show(shaped_number=name)
        current.change(
            smooth=[*smooth, name] if shape == "Curve" else smooth,
            binned=binned | {name: ()} if shape == "Ranges" else binned,
        )

    now = "Curve" if name in settings.smooth else "Ranges" if name in settings.binned else "Line"
    hint = "A curve is continuous, and flat past the data. Ranges each get a weight, like levels."
    box = partial(controls.one_of, options=["Line", "Curve", "Ranges"])
    controls.bound(box, "Shape", now, reshape, hint)


def _direction(current: Workspace, name: str) -> None:
    monotone, has_two = current.settings.monotone, bool(current.selection.cases.target.positive)

    def hold(direction: str) -> None:
        chosen = {**monotone, name: direction}
        current.change(monotone={each: way for each, way in chosen.items() if way != _EITHER_WAY})

    hint = (
        "Whether the positive class's probability may only rise, or only fall, as the number "
        "grows. That holds in its crosses too."
        if has_two
        else "A direction needs two classes: more have no order."
    )
    options = [_EITHER_WAY, "increasing", "decreasing"]
    box = partial(controls.one_of, options=options, format_func=str.capitalize)
    now = monotone.get(name, _EITHER_WAY)
    controls.bound(box, "Direction", now, hold, hint, disabled=not has_two)


def _edges(current: Workspace, name: str) -> None:
    settings = current.selection.settings
    ranges = encoding.learned(current)[0].ranges(name, settings)
    shown = {written(edge, ranges.kind): edge for edge in settings.binned[name] or ranges.edges}

    def edge(text: str) -> float | str:
        if ranges.kind == "days":
            return text
        try:
            return float(text.replace(",", "") if _GROUPED.fullmatch(text) else text)
        except ValueError:
            raise InputError(f"{quote(text)} is not a number such as 30 or 2.5.") from None

    def cut(texts: list[str]) -> None:
        typed = " ".join(text for text in texts if text not in shown).replace(", ", " ").split()
        edges = [*(shown[text] for text in texts if text in shown), *map(edge, typed)]
        current.change(binned=settings.binned | {name: edges})

    hint = "Each starts a range. Type one and press Enter. Clear them all to have them picked."
    box = partial(st.multiselect, options=list(shown), accept_new_options=True, select_all=False)
    controls.bound(box, "Edges", list(shown), cut, hint, placeholder="Type an edge")
    display.findings(list(idle_edges(ranges, settings)), "Edges")
