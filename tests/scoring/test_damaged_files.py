"""Each check on a model file, with a fault that only it can catch."""

import io
import json

import pytest

import lrcore
from tests.support import customers


@pytest.fixture(scope="module")
def saved():
    frame = customers(classes=3)
    frame.insert(1, "band", frame.age)
    frame["curved"] = frame.spend
    return lrcore.fit(frame, "y", binned=["band"], smooth=["curved"]).model.to_json()


def loaded(saved, path, value):
    """With the part at a path such as `rules 3 cells 0` replaced."""
    document = parent = json.loads(saved)
    *steps, last = (int(step) if step.isdecimal() else step for step in path.split())
    for step in steps:
        parent = parent[step]
    parent[last] = value(document) if callable(value) else value
    return lrcore.load(io.BytesIO(json.dumps(document).encode()))


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("threshold", -0.1, "threshold"),
        ("threshold", 1.1, "threshold"),
        ("rules", [], "rules"),
        ("rules 0 cells", [], "cells"),
        ("rules 1 factors 0", lambda document: len(document["factors"]), "factor that isn't there"),
        ("rules 1 factors 0", -1, "factors"),
        ("rules 4 cells 0", [99], "has a cell that isn't there"),
        ("rules 4 cells 0", [1], "out of order"),
        ("rules 4 cells 0", [2], "out of order"),
        ("rules 1 weights", [[0.5], [0.5]], "wrong number of weights"),
        ("target classes", ["a", "b", "b"], "classes are incomplete"),
        ("target reference", 3, "classes are incomplete"),
        ("target reference", -1, "classes are incomplete"),
        ("origin columns", ["age"], "formats don't match"),
        ("formats", lambda document: document["formats"] * 2, "formats don't match"),
        ("formats", lambda document: document["formats"][1:], "factor for 'age' is inconsistent"),
        ("factors 0 scale", 0, "inconsistent"),
        ("factors 1 edges", lambda document: document["factors"][1]["edges"][::-1], "inconsistent"),
        ("factors 1 levels", ["a", "a", "b", "c"], "inconsistent"),
        ("factors 5 knots", lambda document: document["factors"][5]["knots"][::-1], "inconsistent"),
        ("factors 5 counts", [1], "inconsistent"),
        ("rules 6 weights", [[0.5]] * 3, "wrong number of weights"),
        ("factors 3 counts", [1], "inconsistent"),
        ("factors 3 aliases", {"gold": 3}, "inconsistent"),
        ("target classes", ["a"], "classes are incomplete"),
        ("rules 0 weights 0 0", 1.1e100, "rules.0.weights.0.0: "),
        ("rules 0 weights 0 0", -1.1e100, "rules.0.weights.0.0: "),
        ("rules 4 cells 0 0", 2**31, "rules.4.cells.0.0: "),
        ("rules 4 cells 0 0", 2**31 - 1, "has a cell that isn't there"),
        ("rules 0 cells", [[], []], "wrong number of weights"),
        ("factors 0 mean", float("inf"), "finite"),
        ("format_version", 0, "format_version: "),
        ("colour", "red", "colour"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_fault_is_named(saved, path, value, cause):
    with pytest.raises(lrcore.InputError, match=f"damaged.*{cause}"):
        loaded(saved, path, value)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("rules 0 weights 0 0", 1e100),
        ("rules 0 weights 0 0", -1e100),
        ("threshold", 0),
        ("threshold", 1),
        ("target reference", 0),
        ("target reference", 2),
    ],
)
def test_a_value_at_its_limit_is_no_fault(saved, path, value):
    assert loaded(saved, path, value).classes == ("class 0", "class 1", "class 2")


def test_the_file_is_readable_with_a_line_for_each_rule():
    text = lrcore.fit(customers().replace("pro", "专业"), "y").model.to_json()
    assert "专业" in text
    assert sum('"weights"' in line for line in text.splitlines()) == len(json.loads(text)["rules"])
