"""Saved settings on another table: what fits applies, and the rest is listed."""

import pytest

import lrcore
from lrcore.dashboard.misfits import fitted
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.workspace import Workspace
from lrcore.settings import Settings
from tests.support import customers

FRAME = customers(200).round({"age": -1})
TABLE = lrcore.read_table(FRAME)
FITTING = {"features": ["age", "plan", "region"], "penalty": "firth", "min_count": 2}


@pytest.mark.parametrize(
    ("asked", "applied", "listed"),
    [
        ({}, {}, None),
        ({"reference": {"y": "yes"}}, {"positive": "no"}, None),
        ({"positive": "NO"}, {"positive": "no"}, None),
        (
            {"features": ["tier", "age", "size"]},
            {"features": ["age"]},
            "features “tier” and “size”",
        ),
        (
            {"reference": {"plan": "gold", "region": "south"}},
            {"reference": {"region": "south"}},
            "reference “plan: gold”",
        ),
        (
            {"crosses": [("age", "tier"), ("age", "plan")]},
            {"crosses": [("age", "plan")]},
            "crosses “age × tier”",
        ),
        (
            {"where": {"plan": ["gold", "pro", "plus"], "size": (1, None), "age": (20, 70)}},
            {"where": {"plan": ["pro", "plus"], "age": (20, 70)}},
            "where “plan: gold”, “size: from: 1.0” and “size: to”",
        ),
        ({"positive": "maybe", "counts": "n"}, {}, "positive “maybe”; counts “n”"),
        (
            {"kinds": {"age": "category"}, "reference": {"age": "40"}, "missing_codes": {"x": []}},
            {"kinds": {"age": "category"}, "reference": {"age": "40"}},
            "missing codes “x”",
        ),
    ],
    ids=lambda each: "+".join(each) if isinstance(each, dict) else "",
)
def test_what_fits_applies_and_the_rest_is_listed(asked, applied, listed):
    settings, finding = fitted(Settings.of("y", FITTING | asked), TABLE)
    assert settings == Settings.of("y", FITTING | applied)
    assert str(finding) == str(
        listed and f"These saved settings don't fit this table: {listed}. The rest apply."
    )
    assert lrcore.fit(TABLE, "y", **settings.options).stop == "converged"


def test_a_reference_class_is_spelled_as_the_table_spells_it():
    settings, finding = fitted(Settings.of("plan", {"reference": {"plan": "PLUS"}}), TABLE)
    assert (settings.reference, finding) == ({"plan": "plus"}, None)


def test_a_piece_that_needs_a_later_one_is_kept():
    asked = Settings.of("spend", {"where": {"region": ["north"], "x": ["a"]}, "cut": 900})
    settings, finding = fitted(asked, TABLE)
    assert (settings.cut, settings.where) == (900, {"region": ["north"]})
    assert "table: where “x: a”. " in finding.message


def test_an_absent_target_takes_its_cut_and_threshold_with_it():
    current = Workspace(Upload("a.csv", FRAME.replace({"yes": 1, "no": 0}).to_csv().encode()))
    asked = Settings.of("score", {"cut": 0.5, "penalty": "ridge"})
    current.resume(current.project.changed(settings=asked, threshold=0.2, title="Kept"))
    assert current.settings == Settings.of("y", {"penalty": "ridge"})
    assert (current.threshold, current.project.title) == (0.5, "Kept")
    assert "target “score”; cut “0.5”" in current.misfit.message
