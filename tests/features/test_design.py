"""The three products, against the dense formulas."""

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.features.selection import select
from lrcore.fitting.problem import Problem
from lrcore.settings import Settings
from tests.support import customers, in_range


@pytest.fixture(scope="module", params=[50, 4_000, 70_000], ids=["tiny", "one block", "blocks"])
def design_and_matrix(request):
    """Every kind of term, and the same matrix written out by pandas."""
    frame = customers(request.param)
    frame["shop"] = (
        np.random.default_rng(1).integers(0, 40, len(frame)).astype(str).astype(object) + "s"
    )
    frame.loc[::7, "spend"] = np.nan
    frame = frame.assign(u=np.sin(frame.index), v=np.cos(frame.index * 2) ** 3)
    crosses = [
        ("plan", "region"),
        ("shop", "plan"),
        ("spend", "plan"),
        ("age", "region"),
        ("age", "spend"),
        ("u", "plan"),
        ("region", "u"),
        ("u", "v"),
        ("plan", "v", "spend"),
    ]
    options = {"crosses": crosses, "binned": ["age"], "smooth": ["u", "v"]}
    selection = select(lrcore.read_table(frame), Settings.of("y", options))
    problem = Problem.of(selection.cases, selection.settings)

    shapes = {
        (curve.column, shape.label, term.is_cross): (curve.knots, shape.heights)
        for term in problem.encoder.terms
        for curve in term.curves
        for shape in curve.shapes(alone=not term.is_cross)
    }

    def column(label):
        value = np.ones(len(frame))
        for part in label.split(" × "):
            if part.startswith("age"):
                value *= in_range(frame.age, part[4:])
            elif "=" in part:
                name, level = part.split("=")
                value *= frame[name] == level
            elif part == "spend is missing":
                value *= frame.spend.isna()
            elif part in frame:
                own = frame[part]
                value *= ((own - own.mean()) / own.std(ddof=0)).fillna(0)
            elif part != "(Intercept)":
                name, shape = part[:-1].split(" (")
                value *= np.interp(frame[name], *shapes[name, shape, "×" in label])
        return value

    return problem.design, pd.DataFrame(
        [np.asarray(column(each)) for each in problem.encoder.labels]
    ).to_numpy().T


def test_times(design_and_matrix):
    design, matrix = design_and_matrix
    weights = np.random.default_rng(0).normal(size=(3, design.width))
    np.testing.assert_allclose(design.times(weights), weights @ matrix.T, atol=1e-10)


def test_transposed_times(design_and_matrix):
    design, matrix = design_and_matrix
    residuals = np.random.default_rng(0).normal(size=(3, design.rows))
    np.testing.assert_allclose(design.transposed_times(residuals), residuals @ matrix, atol=1e-8)


def test_gram(design_and_matrix):
    design, matrix = design_and_matrix
    curvature = np.random.default_rng(0).random(design.rows)
    expected = matrix.T * curvature @ matrix
    np.testing.assert_allclose(design.gram(curvature), expected, atol=1e-7)
    np.testing.assert_allclose(design.gram_diagonal(curvature[None])[0], expected.diagonal())


def test_some_rows(design_and_matrix):
    design, matrix = design_and_matrix
    rows = np.arange(3, design.rows, design.rows // 9)
    np.testing.assert_allclose(design[rows].times(np.eye(design.width)), matrix[rows].T, atol=1e-12)


def test_quadratic_forms(design_and_matrix):
    design, matrix = design_and_matrix
    root = np.random.default_rng(0).normal(size=(design.width, 5))
    expected = ((matrix @ root) ** 2).sum(axis=1)
    np.testing.assert_allclose(design.quadratic_forms(root @ root.T), expected, atol=1e-9)


def test_some_columns_alone(design_and_matrix):
    design, matrix = design_and_matrix
    random = np.random.default_rng(5)
    columns = np.flatnonzero(random.random(design.width) < 0.3)
    narrow, part = design.restricted(columns), matrix[:, columns]
    weights, curvature = random.normal(size=(2, len(columns))), random.random(design.rows)
    np.testing.assert_allclose(narrow.times(weights), weights @ part.T, atol=1e-9)
    np.testing.assert_allclose(narrow.gram(curvature), part.T * curvature @ part, atol=1e-7)
