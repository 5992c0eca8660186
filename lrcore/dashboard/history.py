"""The steps of a visit, for Undo and Redo. Any change of the project is a step."""

from collections.abc import Iterator

from pydantic import BaseModel

from lrcore import limits
from lrcore.dashboard import ledger
from lrcore.dashboard.project import Project, Source
from lrcore.dashboard.upload import Upload
from lrcore.phrases import listing, quote

MOST_STEPS = 100


class History:
    """The files of other steps are kept while there is room. The steps outlive them."""

    def __init__(self) -> None:
        self._steps: list[Project] = []
        self._now = -1
        self.files: dict[Source, Upload] = {}  # the open one last

    def record(self, upload: Upload, project: Project) -> None:
        if project != self.neighbour(0):
            self._steps = [*self._steps[: self._now + 1], project][-MOST_STEPS - 1 :]
            self._now = len(self._steps) - 1
        needed = {step.source for step in self._steps} - {project.source}
        others = [(source, file) for source, file in self.files.items() if source in needed]
        while (size := sum(len(file.content) for _, file in others)) > limits.max_file_bytes():
            del others[0]
        self.files = dict(others if upload.sample else [*others, (project.source, upload)])
        ledger.shared.hold(self, size)
        if size:
            ledger.shared.offer(self, size)
        else:
            ledger.shared.withdraw(self)

    def release(self) -> None:
        self.files = {}

    def copy(self) -> "History":
        twin = History()
        twin._steps, twin._now, twin.files = self._steps[:], self._now, self.files
        return twin

    def neighbour(self, offset: int) -> Project | None:
        index = self._now + offset
        return self._steps[index] if 0 <= index < len(self._steps) else None

    def move(self, offset: int, arrived: Project) -> None:
        self._now += offset
        self._steps[self._now] = arrived

    def change(self, offset: int) -> str:
        """What lies between this step and its neighbour, in a few words."""
        first, second = sorted([self._now, self._now + offset])
        before, after = self._steps[first], self._steps[second]
        if before.source != after.source:
            return f"opening {quote(after.source.name)} in place of {quote(before.source.name)}"
        names = [*dict.fromkeys(_differences(before, after))] or ["settings"]
        return f"the change of {listing(names, 3).replace('_', ' ')}"


def _differences(before: BaseModel, after: BaseModel) -> Iterator[str]:
    for name, value in after:
        earlier = getattr(before, name)
        if value != earlier and name != "choices":  # the settings say it in the user's words
            yield from _differences(earlier, value) if isinstance(value, BaseModel) else [name]
