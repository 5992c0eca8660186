"""A user's work as one value. It holds no rows and no results, so it is cheap to keep or save."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from lrcore.settings import Settings
from lrcore.tables.options import Reading


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def changed(self, **changes: Any) -> Self:
        return self.model_validate(dict(self) | changes)


class Source(Value):
    """Which data. The digest tells whether another upload is the same file."""

    name: str
    digest: str
    sample: str | None = None


class View(Value):
    """The choices on each page that leave the model as it is. None leaves one to the page."""

    # Data and Features
    one_hot: bool = False
    next_cross: tuple[str, ...] = ()
    encoded_category: str | None = None
    heat_map: tuple[str, ...] | None = None
    # Train
    against: Literal["iteration", "seconds"] = "iteration"
    overlay: bool = False
    x: str | None = None
    y: str | None = None  # "" for no second feature
    replay: int | None = None
    # Evaluate
    hold_out: Literal["random", "group", "order", "test"] = "random"
    group: str | None = None
    order: str | None = None
    false_alarm_cost: float = Field(default=1.0, ge=0)
    miss_cost: float = Field(default=1.0, ge=0)
    # Explain
    explained_class: str | None = None
    referred_category: str | None = None
    profile: str | None = None
    partner: str | None = None
    term_filter: str = ""
    what_if_columns: tuple[str, ...] | None = None
    what_if: dict[str, float | str] = {}
    # Predict
    reasons: bool = False
    dialect: str = "sqlite"
    sql_table: str = "data"


class Project(Value):
    source: Source
    reading: Reading = Reading()
    settings: Settings
    threshold: float = Field(default=0.5, ge=0, le=1)
    view: View = View()

    def with_settings(self, settings: Settings) -> Self:
        """A replay belongs to one fit, and a threshold and its costs to one positive class."""
        project = self.changed(settings=settings, view=self.view.changed(replay=None))
        if (settings.target, settings.positive) == (self.settings.target, self.settings.positive):
            return project
        view = project.view.changed(false_alarm_cost=1, miss_cost=1)
        return project.changed(threshold=0.5, view=view)


def revised(old: Settings, changes: dict[str, Any]) -> Settings:
    """Change some settings, and drop whatever that leaves without a meaning."""
    for name in {"kinds", "reference"} & set(changes):
        changes[name] = getattr(old, name) | changes[name]
    if "merge" in changes:
        merged = {name: old.merge.get(name, {}) | new for name, new in changes["merge"].items()}
        changes["merge"] = old.merge | merged
    if changes.get("solver", old.solver) != old.solver:
        changes = {"iterations": None, "tolerance": None} | changes
    new = old.changed(**changes)
    if new.target != old.target:
        if new.features and len(old.targets) == 1:
            new = new.changed(features=(*new.features, old.target))
        new = new.changed(positive=None, reference={}, searched=False)
        new = new.changed(penalty="auto") if new.penalty == "firth" else new
    return _without_clashes(new, old)


def _without_clashes(new: Settings, old: Settings) -> Settings:
    counts = None if new.counts in new.targets else new.counts
    gone = {*new.targets, counts}
    retyped = {name for name, kind in new.kinds.items() if old.kinds.get(name) != kind}
    crosses = [pair for pair in new.crosses if not gone & set(pair)]
    features = new.features and [name for name in new.features if name not in gone]
    if not features and not crosses and new.target != old.target:
        features = None
    reference = {name: level for name, level in new.reference.items() if name not in retyped}
    if (new.min_count, new.merge) != (old.min_count, old.merge):
        reference = {}
    binned = [name for name in new.binned if name not in gone | retyped]
    new = new.changed(counts=counts, features=features, crosses=crosses, reference=reference)
    return new.changed(binned=binned, searched=new.searched and bool(crosses or new.binned))
