"""All that the server holds for one browser tab, in one place, so that it can go at once."""

from dataclasses import dataclass

from lrcore import limits
from lrcore.dashboard import ledger, project_file
from lrcore.dashboard.history import History, Step
from lrcore.dashboard.project import Project
from lrcore.dashboard.workspace import Upload, Workspace
from lrcore.errors import InputError
from lrcore.samples import SAMPLES
from lrcore.settings import Settings
from lrcore.tables.options import Reading


@dataclass(frozen=True, eq=False)
class Refusal:
    """A file that couldn't be read. It is kept so that the visitor can say how to read it."""

    name: str
    upload: Upload | None  # None where there is no room to keep it, or no other way to read it
    reading: Reading
    reason: str


class Visit:
    def __init__(self) -> None:
        self.workspace: Workspace | None = None
        self.refusal: Refusal | None = None
        self.history = History()
        self.message: str | None = None  # an error, for the page that is drawn next
        self.notice: str | None = None  # and a passing remark

    def open_file(self, file: Upload) -> None:
        """A project or a plain table. If it can't be read, the open workspace stays as it is."""
        if not project_file.is_project(file):
            self._open(file, Reading())
            return
        try:
            upload, project = project_file.read(file.content)
        except InputError as error:
            self._refuse(Refusal(file.name, None, Reading(), str(error)))
        else:
            self.take_up(upload, project)

    def open_sample(self, name: str) -> None:
        sample = SAMPLES[name]
        self._open(Upload(f"{name}.csv", sample.content(), sample=name), Reading(), sample.settings)

    def read_again(self, upload: Upload, reading: Reading) -> None:
        """The choices made on the open file stay, and apply wherever their columns still exist."""
        before = self.workspace
        if (opened := self._open(upload, reading)) and before and upload is before.upload:
            opened.carry_on_from(before)

    def take_up(self, upload: Upload, project: Project) -> None:
        current = self.workspace
        if not current or upload is not current.upload:
            self._open(upload, project.reading)
        elif project.reading != current.project.reading:
            self.read_again(upload, project.reading)
        current = self.workspace
        if current and current.upload is upload:
            current.resume(project)

    def _open(
        self, upload: Upload, reading: Reading, settings: Settings | None = None
    ) -> Workspace | None:
        self.refusal = None
        if self.workspace:
            ledger.shared.hold(self.workspace, 0)  # about to go, so it mustn't crowd out the next
        try:
            self.workspace = Workspace(upload, settings, reading)
        except InputError as error:
            if self.workspace:
                self.workspace.hold_memory()
            fits = ledger.shared.has_room(len(upload.content))
            kept = upload if fits and not isinstance(error, limits.NoRoomError) else None
            self._refuse(Refusal(upload.name, kept, reading, str(error)))
            return None
        return self.workspace

    def _refuse(self, refusal: Refusal) -> None:
        self.refusal = refusal
        ledger.shared.hold(refusal, len(refusal.upload.content) if refusal.upload else 0)

    def dismiss_refusal(self) -> None:
        self.refusal = None

    # Undo

    def record(self) -> None:
        """Whatever has changed since the last call becomes one step."""
        if current := self.workspace:
            self.history.record(Step(current.upload, current.project))

    def move(self, steps: int) -> None:
        """Back through the history with -1, and forward again with 1."""
        self.record()
        if step := self.history.neighbour(steps):
            change = self.history.change(steps)
            self.take_up(step.upload, step.project)
            if self.workspace and self.workspace.upload is step.upload and not self.refusal:
                self.history.move(steps, Step(step.upload, self.workspace.project))
                self.notice = f"{'Undone' if steps < 0 else 'Redone'}: {change}."
