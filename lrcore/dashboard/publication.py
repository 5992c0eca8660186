"""The two kinds of published app, made from a workspace. The command and the page share them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from lrcore.analysis.evaluation import Evaluation
from lrcore.analysis.splits import Scheme
from lrcore.dashboard import project_file, results
from lrcore.dashboard.project import MOST_NOTES, MOST_TITLE
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.features.selection import select
from lrcore.findings import Finding
from lrcore.fitting.fit import Fit, fit_selection
from lrcore.publishing import disclosure, folder
from lrcore.publishing.redaction import redact
from lrcore.publishing.showcase import showcase
from lrcore.settings import Settings
from lrcore.solvers.solve import Monitor
from lrcore.tables.options import Reading


class Publication(ABC):
    told: list[str]  # what it makes public

    @abstractmethod
    def files(self) -> folder.Files: ...


class ModelOnly(Publication):
    def __init__(
        self, current: Workspace, fit: Fit, held_out: Callable[[], Evaluation | str]
    ) -> None:
        """`held_out` may give the reason why there is no evaluation."""
        self._project, self._fit, self._held_out = current.project, fit, held_out
        self._redaction = redact(fit)
        self.told = disclosure.of_model_only(self._redaction)

    def files(self) -> folder.Files:
        project, held_out = self._project, self._held_out()
        evaluation = (
            None if isinstance(held_out, str) else held_out.with_threshold(project.threshold)
        )
        shown = showcase(self._fit, self._redaction, evaluation, project.title, project.notes)
        model = self._redaction.model.with_threshold(project.threshold)
        return folder.model_only(model.to_json(), shown.model_dump_json(), self.told)


class WithData(Publication):
    def __init__(self, current: Workspace) -> None:
        self._upload, self._project = current.upload, current.project
        self.told = disclosure.with_data(current.upload.name, current.table)

    def files(self) -> folder.Files:
        project = self._project
        if project.view.hold_out == "test":  # that file is no part of a project
            project = project.changed(view=project.view.changed(hold_out="random"))
        return folder.with_data(project_file.write(self._upload, project), self.told)


def workspace_of(
    path: Path,
    title: str | None,
    notes: str | None,
    target: Sequence[str],
    options: dict[str, Any],
    reading: dict[str, Any],
) -> Workspace:
    """A project as it was saved, or a plain table with a target and options."""
    file = Upload.of_path(path)
    if project_file.is_project(file):
        if target or options or reading:
            raise InputError("A project has its own target and options. Change them in the app.")
        upload, project = project_file.read(file.content)
        current = Workspace(upload, reading=project.reading)
        current.resume(project)
    elif options and not target:
        raise InputError("Options need a --target.")
    else:
        current = Workspace(file, reading=Reading(**reading))
        if target:
            current.restore(select(current.table, Settings.of(target, options)).settings)
    if len(title or "") > MOST_TITLE or len(notes or "") > MOST_NOTES:
        raise InputError(f"A title may have {MOST_TITLE} characters, and notes {MOST_NOTES:,}.")
    current.note(**{k: v for k, v in {"title": title, "notes": notes}.items() if v is not None})
    return current


def of(current: Workspace, with_data: bool, monitor: Monitor) -> tuple[Publication, list[Finding]]:
    """With what the author should know of the model, which this fits."""
    fit = fit_selection(current.selection, monitor).with_reference(current.settings.reference)
    fit = fit.with_codebook(current.project.codebook)
    findings = [*filter(None, [current.misfit]), *(f for f in fit.findings if f.severity != "note")]
    if with_data:
        return WithData(current), findings
    held_out: Evaluation | str
    try:
        held_out = results.evaluate(
            fit.selection, results.how_held_out(current) or Scheme(), monitor
        )
    except InputError as error:
        held_out = str(error)
        findings.append(
            Finding("not-evaluated", f"There are no held-out results. {error}", (), "warning")
        )
    return ModelOnly(current, fit, lambda: held_out), findings
