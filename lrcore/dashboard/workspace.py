"""One visitor's project, table and results. Each upload gets a new one, so none go stale."""

import copy
import itertools
import weakref
from collections.abc import Callable, Hashable, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self, TypeVar, cast

from lrcore.analysis.likely_target import check_is_table
from lrcore.codebook import Codebook
from lrcore.dashboard import ledger
from lrcore.dashboard.choices import Choices
from lrcore.dashboard.jobs import Job, Shelf
from lrcore.dashboard.misfits import fitted
from lrcore.dashboard.project import Project, Source, View
from lrcore.dashboard.runs import MOST_RUNS, PastRun
from lrcore.dashboard.settling import Settled
from lrcore.dashboard.upload import Upload
from lrcore.errors import InputError
from lrcore.features.selection import Selection, select
from lrcore.findings import Finding
from lrcore.fitting.fit import Fit
from lrcore.fitting.footprint import footprint
from lrcore.model import Model
from lrcore.settings import SOLVER_OPTIONS, Settings
from lrcore.solvers.solve import Monitor
from lrcore.spelling import name_key
from lrcore.tables.options import Reading
from lrcore.tables.reader import read
from lrcore.tables.table import Table

T = TypeVar("T")
Role = Literal["test", "to score", "model"]

# The options that leave the cases and the terms as they are.
_TRAINING = {
    *SOLVER_OPTIONS,
    "penalty",
    "strength",
    "l1_ratio",
    "max_weights",
    "intervals",
    "searched",
}
_LARGE_VALUES = 1_000_000  # rows × terms × classes
_LARGE_WEIGHTS = 2_000
_serial = itertools.count()


class Workspace:
    def __init__(
        self, upload: Upload, settings: Settings | None = None, reading: Reading = Reading()
    ) -> None:
        self.upload = upload
        reserve = partial(ledger.shared.reserve, "Reading this file")
        table = read(upload.stream(), reading, reserve=reserve)
        check_is_table(table)
        self.settled = Settled.of(settings, table) if settings else Settled(Choices(), table)
        source = Source(name=upload.name, digest=upload.digest, sample=upload.sample)
        self.project = Project(
            source=source,
            reading=reading,
            settings=self.settled.in_full,
            choices=self.settled.choices,
        )
        self.misfit: Finding | None = None  # saved settings that didn't apply
        self.files: dict[Role, Upload] = {}
        self.runs: list[PastRun] = []
        self._begin({})

    def _begin(self, jobs: dict[str, Job[Any]]) -> None:
        self.serial = next(_serial)
        self.actions: dict[str, Callable[[], object]] = {}  # what the widgets do
        self._memos: dict[str, tuple[Hashable, Any]] = {}
        self._jobs = jobs
        self._shelf = Shelf()
        self.hold_memory()
        weakref.finalize(self, _stop_all, self._jobs)

    def copy(self) -> Self:
        """With the same table and finished results, which are never changed."""
        twin = copy.copy(self)
        twin.files, twin.runs = dict(self.files), list(self.runs)
        twin._begin({name: job for name, job in list(self._jobs.items()) if job.done.is_set()})
        return twin

    def hold_memory(self) -> None:
        """The files, the table, and as much again for the design matrix of the current fit."""
        files = [self.upload, *self.files.values()]
        ledger.shared.hold(self, sum(len(each.content) for each in files) + 2 * self.table.nbytes)

    def keep(self, role: Role, upload: Upload) -> None:
        with ledger.shared.reserve("Keeping this file", len(upload.content)):
            self.files[role] = upload
            self.hold_memory()

    def drop(self, files: Set[Upload]) -> None:
        """And every result, since some were made from them."""
        self.files = {role: file for role, file in self.files.items() if file not in files}
        self.close()
        self._begin({})

    def close(self) -> None:
        """Stop its work now, without waiting for it to be collected."""
        _stop_all(self._jobs)
        self._jobs.clear()

    # The project

    @property
    def table(self) -> Table:
        """With the chosen codes for missing read as blank."""
        return self.settled.table

    @property
    def settings(self) -> Settings:
        return self.settled.settings

    @property
    def view(self) -> View:
        return self.project.view

    @property
    def threshold(self) -> float:
        return self.project.threshold

    def set_threshold(self, threshold: float) -> None:
        self.project = self.project.changed(threshold=threshold)

    def note(self, **changes: str) -> None:
        """Set the title or the notes."""
        self.project = self.project.changed(**changes)

    @property
    def codebook(self) -> Codebook:
        return self.project.codebook.over(self.table.labels)

    def relabel(self, codebook: Codebook) -> None:
        self.project = self.project.changed(codebook=codebook)

    def show(self, **changes: Any) -> None:
        self.project = self.project.changed(view=self.view.changed(**changes))

    def change(self, **options: Any) -> None:
        """Choose some options of `fit`."""
        self._settle(self.settled.revised(**options))

    def choose(self, choices: Choices) -> None:
        self._settle(Settled(choices, self.settled.as_read))

    def use(self, use: Mapping[str, bool]) -> None:
        self.choose(self.project.choices.using(use))

    def restore(self, settings: Settings) -> None:
        self._settle(Settled.of(settings, self.settled.as_read))

    def resume(self, project: Project) -> None:
        """Take up work that was done on this table or another, as far as it fits."""
        settled = self._as_it_was(project)
        self.misfit = None
        if settled is None:
            settings, self.misfit = fitted(project.settings, self.settled.as_read)
            settled = Settled.of(settings, self.settled.as_read)
            if self.misfit and _outcome(settings) != _outcome(project.settings):
                project = project.for_another_outcome()
        self._take(project, settled)

    def _as_it_was(self, project: Project) -> Settled | None:
        """With its dormant choices too, if they still come to its settings."""
        if project.source.digest == self.upload.digest:
            with suppress(InputError):
                settled = Settled(project.choices, self.settled.as_read)
                if settled.in_full == project.settings:
                    return settled
        return None

    def carry_on_from(self, other: "Workspace") -> None:
        """Take over the work on another reading of the same file."""
        self._follow(other.project, Settled(other.project.choices, self.settled.as_read))
        self.files = other.files
        self.hold_memory()

    def _settle(self, settled: Settled) -> None:
        if settled.choices != self.project.choices:
            self._follow(self.project.changed(view=self.view.changed(replay=None)), settled)

    def _follow(self, project: Project, settled: Settled) -> None:
        is_same = _outcome(settled.settings) == _outcome(project.settings)
        self._take(project if is_same else project.for_another_outcome(), settled)

    def _take(self, project: Project, settled: Settled) -> None:
        self.project = project.changed(
            source=self.project.source,
            reading=self.project.reading,
            settings=settled.in_full,
            choices=settled.choices,
        )
        self.settled = settled
        self.hold_memory()

    @property
    def titled(self) -> Callable[[str], str]:
        """Gives a column's name with any label.

        Streamlit keeps such a function for the whole session, so it must not hold the table.
        """
        return self.codebook.with_name

    def adopt(self, model: Model) -> None:
        """A saved model's settings, for this table."""
        columns = self.table.columns.values()
        guessed = {name_key(column.name): column.guess.feature_kind for column in columns}
        differing = {
            name: kind
            for name, kind in model.kinds.items()
            if name_key(name) in guessed and kind != guessed[name_key(name)]
        }
        positive = model.target.positive
        settings = model.settings.changed(kinds=model.settings.kinds | differing, positive=positive)
        self.resume(self.project.changed(settings=settings, threshold=model.threshold))

    # What follows from the settings

    @property
    def terms_key(self) -> str:
        """Changes when the rows, the columns or the terms do."""
        return self.settings.model_dump_json(exclude={*_TRAINING, "reference"})

    @property
    def fit_key(self) -> str:
        return self.settings.model_dump_json(exclude={"reference"})

    @property
    def selection(self) -> Selection:
        selection = self.memo("selection", self.fit_key, self._select)
        if isinstance(selection, InputError):
            raise selection.with_traceback(None)
        return selection

    def _select(self) -> Selection | InputError:
        """A refusal is remembered too, as each page asks several times."""
        settings = self.settings
        plain = settings.changed(reference={})
        try:
            base = self.memo("cases", self.terms_key, lambda: select(self.table, plain))
        except InputError as error:
            return error
        training = {name: getattr(settings, name) for name in _TRAINING}
        return replace(base, settings=base.settings.model_copy(update=training))

    @property
    def is_large(self) -> bool:
        """Whether training waits for a button."""
        cases, settings = self.selection.cases, self.selection.settings
        values = len(cases) * (len(cases.values) + len(settings.crosses)) * len(cases.target.scored)
        return values > _LARGE_VALUES or footprint(cases, settings).weights > _LARGE_WEIGHTS

    def memo(self, name: str, key: Hashable, compute: Callable[[], T]) -> T:
        """One remembered value for each name, so memory stays bounded."""
        entry = self._memos.get(name)
        if entry is None or entry[0] != key:
            self._memos.pop(name, None)
            entry = self._memos[name] = key, compute()
        return cast(T, entry[1])

    def latest_job(self, name: str) -> Job[Any] | None:
        """Whatever its key."""
        return self._jobs.get(name)

    def job(self, name: str, key: Hashable) -> Job[Any] | None:
        """The job for this key, if there is one. A job for another key is stopped, or shelved."""
        job = self._jobs.get(name)
        if job and job.key == key:
            return job
        earlier = self._shelf.take(name, key)
        if job:
            self._shelf.put(name, job)
            self.forget(name)
        if earlier:
            self._jobs[name] = earlier
        return earlier

    def start(
        self, name: str, key: Hashable, work: Callable[[Monitor], T], size: int = 0
    ) -> Job[T]:
        self.forget(name)
        job = self._jobs[name] = Job(key, work, size)
        return job

    def forget(self, name: str) -> None:
        if job := self._jobs.pop(name, None):
            job.stop()
        for memo in [memo for memo in self._memos if memo.startswith(f"{name}:")]:
            self._memos.pop(memo, None)

    def record(self, fit: Fit) -> None:
        settings = self.settings.changed(reference={})
        again = [run.number for run in self.runs if run.settings == settings]
        number = again[0] if again else 1 + max((run.number for run in self.runs), default=0)
        others = [run for run in self.runs if run.number != number]
        self.runs = [PastRun.of(number, settings, fit), *others][:MOST_RUNS]

    @property
    def comparable_runs(self) -> list[PastRun]:
        """Those that predict the same classes, the latest first."""
        return [run for run in self.runs if _classes(run.settings) == _classes(self.settings)]


def _classes(settings: Settings) -> object:
    """All that decides which class a row is in."""
    return settings.target, settings.cut, settings.merge.get(settings.target_name)


def _outcome(settings: Settings) -> object:
    """What a probability is the probability of."""
    return _classes(settings), settings.positive


def _stop_all(jobs: Mapping[str, Job[Any]]) -> None:
    for job in list(jobs.values()):
        job.stop()
