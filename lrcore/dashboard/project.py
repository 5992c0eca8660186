"""A user's work as one value. It holds no rows and no results, so it is cheap to keep or save."""

from typing import Literal, Self

from pydantic import Field

from lrcore.codebook import Codebook
from lrcore.dashboard.choices import Choices, Value
from lrcore.settings import Settings
from lrcore.tables.options import Reading

MOST_TITLE = 200
MOST_NOTES = 20_000


class Source(Value):
    """Which data. The digest tells whether another upload is the same file."""

    name: str
    digest: str
    sample: str | None = None


class View(Value):
    """The choices on each page that leave the model as it is. None leaves one to the page."""

    # Data and Features
    one_hot: bool = False
    preparation: Literal["where", "merge", "missing_codes"] = "where"
    prepared_column: str | None = None
    next_cross: tuple[str, ...] = ()
    encoded_category: str | None = None
    shaped_number: str | None = None
    heat_map: tuple[str, ...] | None = None
    # Train
    against: Literal["iteration", "seconds"] = "iteration"
    overlay: bool = False
    x: str | None = None
    y: str | None = None  # "" for no second feature
    across: str | None = None  # the loss surface's weights, by name
    up: str | None = None
    replay: int | None = None  # the iteration whose step is open
    lesson: str | None = None
    # Evaluate
    hold_out: Literal["random", "group", "order", "test"] = "random"
    group: str | None = None
    order: str | None = None
    lifted_class: str | None = None
    false_alarm_cost: float = Field(default=1.0, ge=0)
    miss_cost: float = Field(default=1.0, ge=0)
    # Explain
    explained_class: str | None = None
    referred_category: str | None = None
    profile: str | None = None
    partner: str | None = None
    first_curve: int = 0
    term_filter: str = ""
    what_if_columns: tuple[str, ...] | None = None
    what_if: dict[str, float | str] = Field(default_factory=dict)  # "" is a blank
    # Predict
    scored_reading: Reading = Reading()
    reasons: bool = False
    dialect: str = "sqlite"
    sql_table: str = "data"
    joins_weights: bool = True  # where there are too many to list

    @property
    def costs(self) -> tuple[float, float]:
        return self.false_alarm_cost, self.miss_cost


class Project(Value):
    title: str = Field(default="", max_length=MOST_TITLE)
    notes: str = Field(default="", max_length=MOST_NOTES)
    source: Source
    reading: Reading = Reading()
    settings: Settings  # what the choices come to on this table, with every feature named
    choices: Choices = Choices()
    threshold: float = Field(default=0.5, ge=0, le=1)
    codebook: Codebook = Codebook()
    view: View = View()

    def for_another_outcome(self) -> Self:
        """A threshold and its costs belong to one positive class."""
        return self.changed(threshold=0.5, view=self.view.changed(false_alarm_cost=1, miss_cost=1))
