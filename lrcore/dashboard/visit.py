"""All that the server holds for one browser tab, in one place, so that it can go at once."""

import copy
from collections.abc import Sequence, Set
from dataclasses import dataclass

from lrcore import limits
from lrcore.dashboard import ledger, project_file
from lrcore.dashboard.history import History
from lrcore.dashboard.project import Project
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.samples import SAMPLES
from lrcore.samples.lessons import LESSONS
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
        self._empty()
        self.is_released = False

    def _empty(self) -> None:
        self.workspace: Workspace | None = None
        self.given = ""  # the digest of the table that the app itself began with
        self.refusal: Refusal | None = None
        self.history = History()
        self.lost: Project | None = None  # work whose table the server no longer has
        self._stand_in: int | None = None  # the workspace that was opened for want of it
        self.message: str | None = None  # an error, for the page that is drawn next
        self.notice: str | None = None  # and a passing remark
        self.faults: dict[str, str] = {}  # why a change or a download failed, by control

    # Opening

    def open_file(self, file: Upload) -> None:
        """A project or a plain table. If it can't be read, the open workspace stays as it is."""
        if project_file.is_project(file):
            try:
                file, project = project_file.read(file.content)
            except InputError as error:
                self._refuse(Refusal(file.name, None, Reading(), str(error)))
                return
            self.take_up(file, project)
            self.record()
        elif not self._is_missed(file):
            self._open(file, Reading())
        if self.lost and self._is_missed(file) and self.take_up(file, self.lost):
            self.lost, self.notice = None, "Your work is back as you left it."

    def _is_missed(self, upload: Upload) -> bool:
        return self.lost is not None and self.lost.source.digest == upload.digest

    def open_sample(self, name: str) -> None:
        self._open(_sample(name), Reading(), SAMPLES[name].settings)

    def open_lesson(self, name: str) -> None:
        lesson = LESSONS[name]
        self.open_sample(lesson.sample)
        if self.workspace and not self.refusal:
            self.workspace.restore(lesson.settings)
            self.workspace.show(lesson=name, across=lesson.surface[0], up=lesson.surface[1])

    def read_again(self, upload: Upload, reading: Reading) -> None:
        """The choices made on the open file stay, and apply wherever their columns still exist."""
        before = self.workspace
        if (opened := self._open(upload, reading)) and before and upload is before.upload:
            opened.carry_on_from(before)

    def take_up(self, upload: Upload, project: Project) -> bool:
        """Whether the file could be read as the project says."""
        self.refusal = None
        current = self.workspace
        if not current or upload is not current.upload:
            self._open(upload, project.reading)
        elif project.reading != current.project.reading:
            self.read_again(upload, project.reading)
        if self.refusal or not self.workspace:
            return False
        self.workspace.resume(project)
        return True

    def _open(
        self, upload: Upload, reading: Reading, settings: Settings | None = None
    ) -> Workspace | None:
        self.refusal = None
        if before := self.workspace:
            ledger.shared.hold(before, 0)  # about to go, so it mustn't crowd out the next
        try:
            self.workspace = Workspace(upload, settings, reading)
        except InputError as error:
            if before:
                before.hold_memory()
            fits = ledger.shared.has_room(len(upload.content))
            kept = upload if fits and not isinstance(error, limits.NoRoomError) else None
            self._refuse(Refusal(upload.name, kept, reading, str(error)))
            return None
        if before:
            before.close()
        return self.workspace

    def _refuse(self, refusal: Refusal) -> None:
        self.refusal = refusal
        ledger.shared.hold(refusal, len(refusal.upload.content) if refusal.upload else 0)

    def dismiss_refusal(self) -> None:
        self.refusal = None

    # Work that a tab remembers, and the server doesn't

    def recall(self, projects: Sequence[Project], *, reopen: bool) -> None:
        """The last was open. Its table may be a sample, or the one that every visit starts with."""
        assert self.workspace is not None
        start = self.workspace
        for project in projects:
            is_open = reopen and project is projects[-1]
            is_given = project.source.digest == self.given
            if not (upload := start.upload if is_given else self._file_of(project)):
                self.lost, self._stand_in = project, start.serial if is_open else None
            elif is_open:
                self.take_up(upload, project)

    @property
    def only_waits(self) -> bool:
        """Whether nothing is open but a stand-in for the lost table."""
        return bool(self.lost and self.workspace and self.workspace.serial == self._stand_in)

    def apply_lost(self) -> None:
        if self.lost and self.workspace:
            self.workspace.resume(self.lost)
        self.drop_lost()

    def drop_lost(self) -> None:
        self.lost = None

    # Retention

    @property
    def files(self) -> set[Upload]:
        """All that the visitor has uploaded."""
        files = set(self.history.files.values())
        if current := self.workspace:
            files |= {current.upload, *current.files.values()}
        if self.refusal and self.refusal.upload:
            files.add(self.refusal.upload)
        return {file for file in files if not file.sample and file.digest != self.given}

    @property
    def nbytes(self) -> int:
        return ledger.shared.held_by(self, self.workspace, self.refusal)

    def copy(self) -> "Visit":
        """One that goes its own way from here, sharing what never changes."""
        twin = copy.copy(self)
        twin.workspace = self.workspace and self.workspace.copy()
        twin.history, twin.faults = self.history.copy(), {}
        return twin

    def forget(self, files: Set[Upload]) -> None:
        if self.workspace and self.workspace.upload in files:
            self.release()
        elif self.workspace and files & self.files:
            self.history, self.refusal = History(), None
            self.workspace.drop(files)

    def release(self) -> None:
        self.is_released = True
        if self.workspace:
            self.workspace.close()
        self._empty()

    # Undo

    def record(self) -> None:
        """Whatever has changed since the last call becomes one step."""
        if (current := self.workspace) and not self.only_waits:
            self.history.record(current.upload, current.project)

    def move(self, steps: int) -> None:
        """Back through the history with -1, and forward again with 1."""
        self.record()
        if not (project := self.history.neighbour(steps)):
            return
        change = self.history.change(steps)
        if not (upload := self._file_of(project)):
            self.lost = project
        elif self.take_up(upload, project) and self.workspace:
            self.history.move(steps, self.workspace.project)
            self.notice = f"{'Undone' if steps < 0 else 'Redone'}: {change}."

    def _file_of(self, project: Project) -> Upload | None:
        source = project.source
        if self.workspace and self.workspace.project.source == source:
            return self.workspace.upload
        if source.sample in SAMPLES:
            return _sample(source.sample)
        return self.history.files.get(source)


def _sample(name: str) -> Upload:
    return Upload(f"{name}.csv", SAMPLES[name].content(), sample=name)
