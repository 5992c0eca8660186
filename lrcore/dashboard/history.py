"""The steps of a visit, for Undo and Redo. Any change of the project or the file is a step."""

from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import BaseModel

from lrcore import limits
from lrcore.dashboard import ledger
from lrcore.dashboard.project import Project
from lrcore.dashboard.workspace import Upload
from lrcore.phrases import listing, quote

MOST_STEPS = 100


@dataclass(frozen=True)
class Step:
    upload: Upload
    project: Project


class History:
    def __init__(self) -> None:
        self._steps: list[Step] = []
        self._now = -1

    def record(self, step: Step) -> None:
        if step != self.neighbour(0):
            self._steps = [*self._steps[: self._now + 1], step][-MOST_STEPS - 1 :]
            self._now = len(self._steps) - 1
            while self._now and not self._has_room():
                del self._steps[0]
                self._now -= 1
            ledger.shared.hold(self, self._other_files())

    def copy(self) -> "History":
        twin = History()
        twin._steps, twin._now = self._steps[:], self._now
        ledger.shared.hold(twin, ledger.shared.held_by(self))
        return twin

    @property
    def files(self) -> set[Upload]:
        return {step.upload for step in self._steps}

    def neighbour(self, offset: int) -> Step | None:
        index = self._now + offset
        return self._steps[index] if 0 <= index < len(self._steps) else None

    def move(self, offset: int, arrived: Step) -> None:
        self._now += offset
        self._steps[self._now] = arrived
        ledger.shared.hold(self, self._other_files())

    def change(self, offset: int) -> str:
        """What lies between this step and its neighbour, in a few words."""
        first, second = sorted([self._now, self._now + offset])
        before, after = self._steps[first], self._steps[second]
        if before.upload is not after.upload:
            return f"opening {quote(after.upload.name)} in place of {quote(before.upload.name)}"
        names = [*dict.fromkeys(_differences(before.project, after.project))] or ["settings"]
        return f"the change of {listing(names, 3).replace('_', ' ')}"

    def _other_files(self) -> int:
        """The bytes of the files that only the history holds."""
        uploads = self.files - {self._steps[self._now].upload}
        return sum(len(upload.content) for upload in uploads)

    def _has_room(self) -> bool:
        ledger.shared.hold(self, 0)
        size = self._other_files()
        return size <= limits.max_file_bytes() and ledger.shared.has_room(size)


def _differences(before: BaseModel, after: BaseModel) -> Iterator[str]:
    for name, value in after:
        earlier = getattr(before, name)
        if value != earlier and name != "choices":  # the settings say it in the user's words
            yield from _differences(earlier, value) if isinstance(value, BaseModel) else [name]
