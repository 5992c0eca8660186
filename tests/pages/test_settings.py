"""A change of one setting keeps the others, and sets aside those that it leaves meaningless."""

import pytest

from tests.pages.driver import start
from tests.support import customers

BEFORE = {
    "features": ("age", "spend", "plan"),
    "crosses": (("age", "plan"), ("spend", "region")),
    "smooth": ("age",),
    "kinds": {},
    "merge": {"plan": {"plus": "pro"}},
    "reference": {"plan": "pro", "region": "south"},
    "positive": "no",
    "counts": "n",
    "penalty": "ridge",
    "iterations": 7,
    "tolerance": 0.1,
    "searched": (("age",), ("age", "plan"), ("region", "spend")),
}
NEW_TARGET = {"positive": None, "searched": False}


@pytest.fixture
def app():
    frame = customers(60).round({"age": 0}).assign(n=[1, 2] * 30)
    return start(frame).configure(target="y").configure(**BEFORE)


@pytest.mark.parametrize(
    ("change", "after"),
    [
        ({"solver": "newton"}, {}),
        ({"solver": "gd"}, {"iterations": None, "tolerance": None}),
        ({"solver": "gd", "iterations": 3}, {"iterations": 3, "tolerance": None}),
        ({"reference": {"plan": "basic"}}, {"reference": {"plan": "basic", "region": "south"}}),
        ({"min_count": 5}, {}),
        (
            {"merge": {"plan": {"basic": "free"}}},
            {"merge": {"plan": {"plus": "pro", "basic": "free"}}},
        ),
        (
            {"kinds": {"age": "category", "plan": "category"}},
            {"kinds": {"age": "category"}, "smooth": ()},
        ),
        ({"crosses": ()}, {"crosses": (), "reference": {"plan": "pro"}}),
        (
            {"crosses": (), "smooth": ()},
            {"crosses": (), "smooth": (), "reference": {"plan": "pro"}, "searched": False},
        ),
        (
            {"counts": "age"},
            {
                "counts": "age",
                "features": ("spend", "plan", "n"),
                "crosses": (("spend", "region"),),
                "smooth": (),
            },
        ),
        (
            {"target": "plan"},
            {
                "features": ("age", "spend", "y"),
                "crosses": (("spend", "region"),),
                "reference": {"region": "south"},
                **NEW_TARGET,
            },
        ),
        (
            {"target": "n"},
            {"features": ("age", "spend", "plan", "y"), "counts": None, **NEW_TARGET},
        ),
    ],
    ids=lambda each: "+".join(each),
)
def test_what_a_change_takes_with_it(app, change, after):
    settings = app.configure(**change).workspace.settings
    assert {name: getattr(settings, name) for name in BEFORE} == BEFORE | after


def test_a_new_target_that_leaves_no_term_brings_back_every_column():
    app = start(customers()).configure(features=[], crosses=[("age", "plan")]).run()
    columns = app.set("Target", "plan").go("features").widget("Columns")
    assert columns.value == ["age", "spend", "region", "y"]


def test_a_threshold_and_its_costs_belong_to_one_positive_class():
    def choices():
        app.go("evaluate")
        return [
            app.widget(name).value for name in ("Threshold", "Cost of a false", "Cost of a miss")
        ]

    app = start(customers()).go("evaluate")
    app.set("Threshold", 0.2).set("Cost of a false alarm", 0).set("Cost of a miss", 0)
    app.go("train").set("Penalty", "firth")
    assert choices() == [0.2, 0, 0]
    app.go("data").set("Positive class", "no")
    assert choices() == [0.5, 1, 1]


def test_a_run_that_is_repeated_keeps_its_number_and_another_target_has_its_own():
    app = start(customers()).go("train").set("Penalty", "firth").set("Penalty", "auto")
    assert app.go("evaluate", "Compare runs").table("Run")["Run"].tolist() == [1, 2]
    assert app.go("data").set("Target", "plan").go("evaluate").table("Run")["Run"].tolist() == [3]
