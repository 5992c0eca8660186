"""Tables and comparisons that several test files use."""

import html
import io
import json
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lrcore

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
CASES = DATA / "cases"
SAMPLES = ROOT / "lrcore" / "samples"
SHARED = ROOT.parent / "shared" / "data"
WORKED = json.loads((DATA / "worked" / "expected.json").read_text(encoding="utf-8"))


def file(text, encoding="utf-8"):
    return io.BytesIO(text.encode(encoding))


def approved(path, text):
    """The record that `text` is held to. With APPROVE=1, `text` becomes that record."""
    if os.environ.get("APPROVE"):
        path.write_text(text, "utf-8", newline="\n")
    return path.read_text("utf-8")


def read(text, **options):
    return lrcore.read_table(file(text), **options)


def customers(rows=600, classes=2, seed=0):
    """Two numbers and two categories, with modest effects, so that the optimum is finite."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.normal(45, 12, rows).round(1),
            "spend": random.gamma(4, 250, rows).round(2),
            "plan": random.choice(["basic", "plus", "pro"], rows, p=[0.5, 0.3, 0.2]),
            "region": random.choice(["north", "south"], rows, p=[0.6, 0.4]),
        }
    )
    signal = 0.05 * (frame.age - 45) - 0.001 * (frame.spend - 1000) + 0.7 * (frame.plan == "pro")
    scores = np.outer(signal, np.linspace(0, 1, classes)) + random.gumbel(size=(rows, classes))
    names = ["no", "yes"] if classes == 2 else [f"class {k}" for k in range(classes)]
    return frame.assign(y=np.array(names)[scores.argmax(axis=1)])


def in_range(values, label):
    """Which values a range's label names, read as a person would."""
    label = html.unescape(label).replace(",", "")
    if label == "(blank)":
        return values.isna()
    if label[0] in "<≥":
        return values < float(label[2:]) if label[0] == "<" else values >= float(label[2:])
    low, *high = re.split("–| to ", label)
    if high and high[0][0] == "<":
        return values.between(float(low), float(high[0][2:]), inclusive="left")
    return values.between(float(low), float(high[0] if high else low))


def by_term(fit, column="estimate", label=None):
    table = fit.coefficients
    table = table if label is None else table[table["class"] == label]
    return table.set_index("term")[column]


def found(result, kind):
    return [finding for finding in result.findings if finding.kind == kind]


def check_against_r(expected, folder):
    """Fit as R did, and compare everything that R reported, to 1e-6."""
    table = lrcore.read_table(folder / expected["file"])
    numeric = [
        name if name in table.columns else list(table.columns)[int(name.split()[1]) - 1]
        for name in expected["numeric"]
    ]
    renamed = dict(zip(expected["numeric"], numeric, strict=True))
    reference = dict(expected["categorical"])
    if "reference_class" in expected:
        reference[expected["target"]] = expected["reference_class"]
    fit = lrcore.fit(
        table,
        expected["target"],
        features=[*numeric, *expected["categorical"]],
        kinds=dict.fromkeys(expected["categorical"], "category"),
        crosses=expected["crosses"],
        reference=reference,
        positive=expected.get("positive"),
        counts=expected["weights"],
        missing="drop",
        penalty="firth" if expected["firth"] else "auto",
    )
    assert (fit.stop, fit.rows_used) == ("converged", expected["rows_used"])
    assert fit.log_likelihood == pytest.approx(expected["log_likelihood"], rel=1e-6)
    assert fit.statistics["aic"] == pytest.approx(expected["aic"], rel=1e-6)
    assert fit.coefficients["std_error"].notna().sum() == len(expected["terms"])
    for term in expected["terms"]:
        name = renamed.get(term["term"], term["term"].replace(":", " × "))
        for column in ("estimate", "std_error"):
            ours = by_term(fit, column, term.get("class"))[name]
            assert ours == pytest.approx(term[column], rel=1e-6, abs=1e-12), (name, column)
    ours = fit.model.predict_proba(table).iloc[fit.selection.positions[:5]]
    theirs = pd.DataFrame(expected["first_probabilities"]).rename(
        columns={0: expected.get("positive")}
    )
    np.testing.assert_allclose(ours[theirs.columns], theirs, rtol=1e-6)
    return fit


def at_rates(rates, size, values=None):
    """Counts `n` of `y` at each value of `x`: `size` cases, with these shares of them positive."""
    events = np.round(np.multiply(rates, size))
    return pd.DataFrame(
        {
            "x": np.repeat(range(len(rates)) if values is None else values, 2),
            "y": [0, 1] * len(rates),
            "n": np.column_stack([size - events, events]).ravel(),
        }
    )
