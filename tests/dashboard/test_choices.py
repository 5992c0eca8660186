"""Whatever was done before, doing something and then taking it back restores the settings."""

import random
from dataclasses import replace

import numpy as np
import pytest

from lrcore.dashboard import project_file
from lrcore.dashboard.settling import Settled
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.workspace import Workspace
from lrcore.errors import InputError
from lrcore.features.selection import select
from lrcore.fitting.training import solver_for
from tests.support import customers

ROWS = np.arange(90)
FRAME = customers(len(ROWS)).assign(
    name=[f"Person {n}" for n in ROWS],
    day=[f"2024-{n % 12 + 1:02}-{n % 28 + 1:02}" for n in ROWS],
    n=ROWS % 4 + 1,
    **{
        f"is {colour}": (k == ROWS % 3).astype(int)
        for k, colour in enumerate(["red", "green", "blue"])
    },
)
UPLOAD = Upload("mine.csv", FRAME.to_csv(index=False).encode())
ONE_HOT = ("is red", "is green", "is blue")


class Visit:
    """Each action does what a control does, and returns the way to set that control back."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.current = Workspace(UPLOAD)

    def pick(self, options):
        return self.random.choice(list(options))

    def change(self, do, undo):
        self.current.change(**do)
        return lambda: self.current.change(**undo)

    def others(self):
        settings = self.current.settings
        return [name for name in FRAME if name not in (*settings.targets, settings.counts)]

    def in_use(self):
        return sorted({*self.current.settled.main_effects, *self.current.settings.crossed})

    def target(self):
        return self.change(
            {"target": self.pick([*FRAME, "y", "y", ONE_HOT])},
            {"target": self.current.settings.target},
        )

    def positive(self):
        if not refusal(self.current) and (target := self.current.selection.cases.target).positive:
            return self.change({"positive": target.classes[0]}, {"positive": target.positive})
        return None

    def use(self):
        name = self.pick(self.others())
        was = name in self.in_use()
        self.current.use({name: not was})
        return lambda: self.current.use({name: was})

    def kind(self):
        name = self.pick(["age", "n", "name", "day"])
        kind = self.pick(["days", "month"] if name == "day" else ["number", "category"])
        shown = self.current.settled.kind(name)
        if name == "day" and name not in self.current.project.choices.options.kinds:
            shown = None
        return self.change({"kinds": {name: kind}}, {"kinds": {name: shown}})

    def add_cross(self):
        crosses = self.current.settings.crosses
        new = tuple(self.random.sample(self.others(), 2))
        if set(new) in map(set, crosses):
            return None
        return self.change(
            {"crosses": [*crosses, new], "searched": self.pick([True, False])}, {"crosses": crosses}
        )

    def remove_cross(self):
        crosses = self.current.settings.crosses
        return self.change({"crosses": crosses[:-1]}, {"crosses": crosses})

    def bend(self):
        binned = self.current.settings.binned
        numbers = [name for name in self.in_use() if self.current.settled.kind(name) == "number"]
        return numbers and self.change(
            {"binned": [*{*binned} ^ {self.pick(numbers)}]}, {"binned": binned}
        )

    def crosses_only(self):
        def flip():
            choices = self.current.project.choices
            self.current.choose(choices.changed(crosses_only=not choices.crosses_only))

        flip()
        return flip

    def counts(self):
        if (settings := self.current.settings).target == "n":
            return None
        return self.change(
            {"counts": None if settings.counts else "n"}, {"counts": settings.counts}
        )

    def prepare(self):
        option, name, value = self.pick(
            [
                ("where", "region", ["north"]),
                ("where", "age", (30, None)),
                ("where", "plan", ["basic", "pro"]),
                ("missing_codes", "n", [4]),
                ("missing_codes", "plan", ["pro"]),
            ]
        )
        was = getattr(self.current.settings, option).get(name)
        return self.change({option: {name: None if was else value}}, {option: {name: was}})

    def merge(self):
        was = self.current.project.choices.options.merge.get("plan", {}).get("plus")
        return self.change(
            {"merge": {"plan": {"plus": None if was else "basic"}}},
            {"merge": {"plan": {"plus": was}}},
        )

    def cut(self):
        return self.change({"cut": self.pick([None, 3, 45])}, {"cut": self.current.settings.cut})

    def reference(self):
        was = self.current.project.choices.options.reference.get("plan")
        return self.change(
            {"reference": {"plan": self.pick(["plus", "pro"])}}, {"reference": {"plan": was}}
        )

    def training(self):
        option, values = self.pick(
            {
                "solver": ["gd", "newton"],
                "iterations": [5, 100],
                "min_count": [1, 25],
                "missing": ["keep", "drop"],
            }.items()
        )
        settings = self.current.settings
        was = (
            solver_for(settings, 2).iterations
            if option == "iterations"
            else getattr(settings, option)
        )
        return self.change({option: self.pick(values)}, {option: was})

    def reading(self):
        """Without a header no column has its name, so every choice lies dormant."""
        self.read(header=False)
        return lambda: self.read(header=None)

    def read(self, **changes):
        before = self.current
        self.current = Workspace(UPLOAD, reading=replace(before.project.reading, **changes))
        self.current.carry_on_from(before)


ACTIONS = [
    *(Visit.target, Visit.positive, Visit.use, Visit.use, Visit.kind, Visit.add_cross),
    *(Visit.remove_cross, Visit.bend, Visit.crosses_only, Visit.counts, Visit.prepare),
    *(Visit.merge, Visit.cut, Visit.reference, Visit.training, Visit.reading),
]
# What the user chose can be refused, but never for a clash that lrcore could have set aside.
FAIR_REFUSALS = ("The target", "Every row of", "holds no numbers", "Row counts must", "No row")


def refusal(current):
    try:
        select(current.table, current.settings)
    except InputError as error:
        return str(error)
    return None


def comparable(settings):
    """A found term that was taken back is remembered as declined, so only those in use count."""
    in_use = sorted({*settings.found} & {tuple(sorted(term)) for term in settings.searchable})
    crosses, binned = sorted(settings.crosses), sorted(settings.binned)
    return settings.changed(crosses=crosses, binned=binned, searched=in_use)


@pytest.mark.parametrize("seed", [*range(10), 128])
def test_random_actions_can_be_taken_back(seed):
    visit = Visit(seed)
    for _ in range(40):
        action = visit.pick(ACTIONS)
        before = visit.current.settings
        take_back = action(visit)
        if action is not Visit.reading and (reason := refusal(visit.current)):
            assert any(piece in reason for piece in FAIR_REFUSALS), reason
        if take_back and (action is Visit.reading or visit.pick([True, False])):
            take_back()
            assert comparable(visit.current.settings) == comparable(before), action.__name__


@pytest.mark.parametrize("seed", range(100, 106))
def test_undo_a_saved_project_and_an_earlier_run_each_bring_the_settings_back(seed):
    visit = Visit(seed)
    current = visit.current
    earlier = [(current.project, current.settings)]
    for _ in range(25):
        action = visit.pick([each for each in ACTIONS if each is not Visit.reading])
        action(visit)
        earlier.append((current.project, current.settings))
        saved = project_file.loads(project_file.dumps(current.project))
        assert Settled(saved.choices, current.settled.as_read).settings == current.settings
        assert Settled.of(current.settings, current.settled.as_read).settings == current.settings
    for project, settings in reversed(earlier):
        current.resume(project)
        assert (current.project, current.settings, current.misfit) == (project, settings, None)


def test_a_dormant_cross_outlasts_changes_to_the_others():
    current = Workspace(UPLOAD)
    current.change(crosses=[("age", "plan")])
    current.use({"age": False})
    current.change(crosses=[("spend", "region")])
    current.use({"age": True})
    assert current.settings.crosses == (("age", "plan"), ("spend", "region"))
