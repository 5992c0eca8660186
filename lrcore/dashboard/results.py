"""The fit and the evaluation for the current settings, each started when it is needed."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar, cast

import pandas as pd
import streamlit as st

from lrcore.analysis.evaluation import Evaluation, cross_validate, evaluate_on
from lrcore.analysis.probing import Probe
from lrcore.analysis.splits import Scheme
from lrcore.charts.results import FitCharts
from lrcore.dashboard import controls
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.waiting import computed, finish, queued
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.export.files import file_stem, unfinished
from lrcore.features.selection import Selection
from lrcore.fitting.diagnosis.ending import more_iterations
from lrcore.fitting.fit import Fit, fit_selection
from lrcore.fitting.footprint import footprint
from lrcore.fitting.trained import Trained
from lrcore.fitting.training import solver_for
from lrcore.lazy import cached_property
from lrcore.model import Model
from lrcore.settings import SOLVER_OPTIONS
from lrcore.solvers.solve import Monitor

T = TypeVar("T")

_BYTES_TO_READ_A_BYTE = 5


@dataclass(frozen=True, eq=False)
class Result:
    """A fit, with what the pages derive from it."""

    fit: Fit

    @cached_property
    def charts(self) -> FitCharts:
        """Not the fit's own, which would refer back to it and so keep its memory for longer."""
        return FitCharts(self.fit)

    @property
    def probe(self) -> Probe:
        return self.charts.probe

    @property
    def importance(self) -> pd.Series:
        return self.charts.ranking

    @cached_property
    def version(self) -> str:
        settings = (self.fit.settings.model_dump_json() + self.fit.given.model_dump_json()).encode()
        return hashlib.sha256(self.fit.trained.weights.tobytes() + settings).hexdigest()


def result(current: Workspace, *, offers_continue: bool = True) -> Result | None:
    """None while a large table waits for its Train button, which this draws."""
    like = None if current.is_large else _like(current)  # the Train button would keep it alive
    job = current.job("fit", current.fit_key)
    train = partial(_train, current.selection, None, like)
    start = partial(current.start, "fit", current.fit_key, train, _size(current))
    with st.container():
        if job is None and current.is_large:
            st.info(
                "This model is large, so it trains when you ask. Nothing is trained for "
                "these settings yet."
            )
            hint = "Fit the model with these settings."
            controls.action("Train", start, hint, type="primary", icon=":material/play_arrow:")
            return None
        limit = solver_for(current.settings, len(current.selection.cases.target.classes)).iterations
        trained: Result = finish(current, "fit", job or start(), limit)
        if offers_continue:
            offer_to_continue(current, trained, past_the_limit=False)
    current.memo("fit:recorded", trained, lambda: current.record(trained.fit))
    return _as_reported(current, trained)


def _like(current: Workspace) -> Trained | None:
    """The fit that is about to be replaced, if only the solver or its limits have changed."""
    job = current.latest_job("fit")
    if job is None or not job.done.is_set() or job.failed:
        return None
    before: Fit = job.result().fit
    now = current.selection.settings.model_dump(exclude=SOLVER_OPTIONS)
    return before.trained if before.settings.model_dump(exclude=SOLVER_OPTIONS) == now else None


def _as_reported(current: Workspace, trained: Result) -> Result:
    """With the visitor's references and labels, which need no new fit."""
    fit, reference, codebook = trained.fit, current.settings.reference, current.project.codebook
    if reference:
        key = trained, str(reference)
        trained = current.memo("fit:reference", key, lambda: Result(fit.with_reference(reference)))
    if codebook == trained.fit.given:
        return trained
    key = trained, codebook.model_dump_json()
    return current.memo("fit:labelled", key, lambda: Result(trained.fit.with_codebook(codebook)))


def offer_to_continue(current: Workspace, trained: Result, *, past_the_limit: bool) -> None:
    """After Stop, or with a higher limit after a run that fell short at its own."""
    fit, label = trained.fit, "Continue"
    iterations = solver_for(current.settings, fit.trained.objective.family.classes).iterations
    if fit.stop != "stopped":
        is_cut_short = fit.stop == "iteration-limit" and not fit.inference.at_optimum
        if not (past_the_limit and is_cut_short and more_iterations(iterations) > iterations):
            return
        iterations = more_iterations(iterations)
        label += f" to {iterations:,}"

    def carry_on() -> None:
        current.change(iterations=iterations)
        train = partial(_train, current.selection, trained.fit.trained, trained.fit.trained)
        current.start("fit", current.fit_key, train, _size(current))

    hint = "Go on from these weights, without starting again."
    controls.action(label, carry_on, hint, key="continue", icon=":material/play_arrow:")


def _size(current: Workspace) -> int:
    """The most bytes that a fit of these settings holds."""
    selection = current.selection
    return current.memo(
        "footprint", current.fit_key, lambda: footprint(selection.cases, selection.settings).memory
    )


def _train(
    selection: Selection, earlier: Trained | None, like: Trained | None, monitor: Monitor
) -> Result:
    """It takes up an `earlier` run where that ended."""
    monitor.earlier = earlier.as_solved if earlier else None
    with queued("This fit", footprint(selection.cases, selection.settings).memory, monitor):
        fit = fit_selection(selection, monitor, like)
    if earlier and fit.stop == "stopped" and len(fit.history) < len(earlier.solution.history):
        fit = Fit(selection, earlier)  # it was stopped again before the run was taken up
    trained = Result(fit)
    monitor.stage = "Checking the fit"
    monitor.solution = monitor.earlier = None
    _ = trained.fit.findings, trained.importance  # worked out here, so that the page needn't wait
    return trained


def model(current: Workspace, trained: Result) -> Model:
    build = partial(trained.fit.model.with_threshold, current.threshold)
    return current.memo("fit:model", (trained, current.threshold), build)


def file_name(current: Workspace, ending: str, fit: Fit | None = None) -> str:
    """A file that holds a `fit` says so if its training fell short."""
    parts = [file_stem(current.upload.name), unfinished(fit) if fit else "", ending]
    return "-".join(part for part in parts if part)


def evaluate(selection: Selection, how: Scheme | Upload, monitor: Monitor) -> Evaluation:
    memory = footprint(selection.cases, selection.settings).memory
    if isinstance(how, Upload):
        memory += _BYTES_TO_READ_A_BYTE * len(how.content)
    else:
        memory *= 4 if len(selection.cases) < 100_000 else 2  # small folds are fitted side by side
    with queued("This evaluation", memory, monitor):
        monitor.stage = "Testing on held-out rows"
        if isinstance(how, Upload):
            return evaluate_on(selection, how.stream(), monitor)
        return cross_validate(selection, how, monitor)


def how_held_out(current: Workspace) -> Scheme | Upload | None:
    """None until the choice is complete."""
    view = current.view
    others = set(current.table.columns) - set(current.settings.targets)
    if view.hold_out == "group":
        return Scheme(group=view.group) if view.group in others else None
    if view.hold_out == "order":
        return Scheme(order=view.order) if view.order in others else None
    return current.files.get("test") if view.hold_out == "test" else Scheme()


def evaluation(current: Workspace, how: Scheme | Upload, steps: int | None = None) -> Evaluation:
    """For a run that was stopped after some `steps`, each fold's fit ends there too."""
    selection = current.selection
    if steps is not None:
        selection = replace(selection, settings=selection.settings.changed(iterations=steps))
    work = partial(evaluate, selection, how)
    key = _evaluation_key(current, how, steps)
    return computed(current, "evaluation", key, work, _size(current))


def held_out(current: Workspace, fit: Fit) -> Callable[[], Evaluation | str]:
    """For a download: gives the evaluation, or the reason why there is none."""
    if fit.stop == "stopped":
        return lambda: "Training was stopped early."
    how = how_held_out(current) or Scheme()
    job = current.job("evaluation", _evaluation_key(current, how))

    def obtain() -> Evaluation | str:
        try:
            if job and not job.is_abandoned:
                return cast(Evaluation, job.result())
            return evaluate(fit.selection, how, Monitor())
        except InputError as error:
            return str(error)

    return obtain


def _evaluation_key(current: Workspace, how: Scheme | Upload, steps: int | None = None) -> Hashable:
    return current.fit_key, how, steps


def derived(
    current: Workspace, name: str, key: Hashable, work: Callable[[Monitor], T], what: str = "This"
) -> T:
    """For work that refits the model or passes over its rows, and so needs as much memory."""
    memory = _size(current)

    def in_turn(monitor: Monitor) -> T:
        with queued(what, memory, monitor):
            return work(monitor)

    return computed(current, name, key, in_turn)
