"""Over random models, a row gets one score: in every form of the model, however it was stored."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import lrcore
from lrcore.scoring.sql import is_too_wide_to_list
from tests.scoring.random_models import NUMBER, STORAGES, random_case
from tests.support import customers

pytestmark = pytest.mark.filterwarnings("ignore::lrcore.ScoringWarning", "ignore:.*never saw")

SEEDS = range(8)
SPARK_SEEDS = range(4)  # it takes seconds to compile each query


@pytest.fixture(params=SEEDS)
def case(request):
    return random_case(request.param)


def check(found, expected, tolerance=1e-9):
    """`found` has a column for each class, and then the prediction."""
    classes = expected.shape[1] - 2
    np.testing.assert_allclose(
        found.iloc[:, :classes].astype(float), expected.iloc[:, :classes], rtol=0, atol=tolerance
    )
    # Where a fit leaves the classes tied, rounding may pick either.
    ranked = np.sort(expected.iloc[:, :classes], axis=1)
    clear = ranked[:, -1] - ranked[:, -2] > 1e-6
    assert found.iloc[clear, classes].tolist() == expected["prediction"][clear].tolist()


def test_probabilities_are_finite_and_sum_to_one(case):
    np.testing.assert_allclose(case.expected.filter(regex="^p_").sum(axis=1, skipna=False), 1)


def test_json(case):
    loaded = lrcore.load(io.BytesIO(case.model.to_json().encode()))
    assert (loaded.threshold, loaded.settings) == (0.45, case.model.settings)
    assert loaded.formats == case.model.formats
    found = loaded.score(case.stored("text").to_pandas())
    pd.testing.assert_frame_equal(found, case.expected, check_exact=True)


@pytest.mark.parametrize("storage", STORAGES)
def test_frames_and_parquet(case, storage):
    table, parquet = case.stored(storage), io.BytesIO()
    pyarrow.parquet.write_table(table, parquet)
    for data in (table.to_pandas(), parquet, lrcore.read_table(table.to_pandas())):
        check(case.model.score(data), case.expected)


def test_a_row_alone_scores_as_it_does_among_others(case):
    rows = case.stored("text").to_pandas()
    alone = pd.concat(case.model.score(rows[n : n + 1]) for n in range(12))
    pd.testing.assert_frame_equal(alone, case.expected[:12])


def scored_by_module(model, rows):
    module = {}
    exec(model.to_python(), module)
    found = pd.DataFrame(map(module["predict_proba"], rows))
    return found.assign(prediction=list(map(module["predict"], rows)))


@pytest.mark.parametrize("storage", STORAGES)
def test_python(case, storage):
    """A float32 reaches the module as the double that is equal to it, not as 2.9."""
    found = scored_by_module(case.model, case.stored(storage).to_pylist())
    check(found, case.expected, 1e-5 if storage == "narrow" else 1e-9)


def scored_by_sql(engine, model, table, joined=False):
    engine.load("my table", table)
    if joined:  # by way of a CSV, as the page offers it
        csv = io.StringIO(model.weights_table().to_csv(index=False))
        engine.load("weights", pa.table(pd.read_csv(csv)))
    query = model.to_sql("my table", engine.dialect, "weights" if joined else None)
    found = engine.run(query).sort_values("id")
    assert list(found.columns[: table.num_columns]) == table.column_names
    prediction, *probabilities = found.columns[table.num_columns :]
    return found[[*probabilities, prediction]]


@pytest.mark.parametrize("storage", STORAGES)
def test_sql(engine, case, storage):
    if engine.dialect == "spark" and case.seed not in SPARK_SEEDS:
        pytest.skip("Spark runs the first few")
    joined = (case.seed // 3 + STORAGES.index(storage)) % 2 == 1
    found = scored_by_sql(engine, case.model, case.stored(storage), joined)
    assert list(found.columns) == list(case.expected.columns[:-1])
    has_only_doubles = engine.dialect == "sqlite" and storage == "narrow"
    check(found, case.expected, 1e-5 if has_only_doubles else 1e-9)


def numbered(frame):
    return pa.table(frame.assign(id=range(len(frame))))


def test_the_lassos_zeros_are_left_out(engine):
    shops = np.array(["ab", "AB", "501", "00501", *(f"shop {n}" for n in range(2_100))])
    frame = customers(9_000).assign(shop=[*shops[4:].repeat(3), *np.tile(shops[:4], 675)])
    frame.loc[frame.shop.isin(["ab", "501"]), "y"] = "yes"
    fit = lrcore.fit(frame, "y", penalty="lasso", strength=60, kinds={"shop": "category"})
    model, rows = fit.model, frame.drop(columns=["region", "y"])[6_290:6_310]
    assert set(model.kinds) == {"age", "spend", "plan", "shop"}
    assert [len(rule.cells) for rule in model.rules] == [1, 1, 1, 1, 2]
    assert "shop 7" not in model.to_sql("rows", engine.dialect)
    assert not is_too_wide_to_list(model)
    expected = model.score(rows)
    assert (expected["note"] == "").all()
    design = fit.trained.objective.probabilities(fit.trained.weights)[1, 6_290:6_310]
    np.testing.assert_allclose(expected["p_yes"], design)
    for joined in (False, True):
        check(scored_by_sql(engine, model, numbered(rows), joined), expected)
    unseen = model.score(rows[:1].assign(shop="new"))
    assert unseen["p_yes"].item() == expected["p_yes"].iloc[0]


@pytest.mark.parametrize("intercept", [True, False])
def test_a_model_with_no_weights_left(engine, intercept):
    frame = customers()
    model = lrcore.fit(frame, "y", penalty="lasso", max_weights=0, intercept=intercept).model
    model, rows = lrcore.load(io.BytesIO(model.to_json().encode())), pd.DataFrame({"other": [1, 2]})
    expected = model.score(rows)
    np.testing.assert_allclose(expected["p_yes"], (frame.y == "yes").mean() if intercept else 0.5)
    check(scored_by_sql(engine, model, numbered(rows)), expected)
    check(scored_by_module(model, rows.to_dict("records")), expected)


def test_extreme_numbers(engine):
    model = lrcore.fit(customers(classes=3), "y", crosses=[("age", "spend")]).model
    extremes = [1e308, -1e308, 1e30, np.inf, -np.inf, np.nan, 5e-324, 0]
    rows = customers(8).assign(age=extremes, spend=extremes[::-1])
    expected = model.score(rows)
    check(scored_by_sql(engine, model, numbered(rows)), expected)
    check(scored_by_module(model, rows.to_dict("records")), expected)


def test_what_cant_be_read_is_null_and_raises(engine):
    frame = customers().assign(day=pd.date_range("2020-01-01", periods=600).astype("str"))
    model = lrcore.fit(frame, "y", features=["age", "day"], kinds={"day": "month"}).model
    rows = pd.DataFrame(
        {
            "age": ["30", "n/a", "lots", "2,45", "30", "30"],
            "day": ["2024-02-29", "", "2024-02-29", "2024-02-29", "2023-02-29", "soon"],
        }
    )
    found = scored_by_sql(engine, model, numbered(rows))
    check(found[:2], model.score(rows[:2]))
    assert found[2:].isna().all(axis=None)
    for row in rows[2:].to_dict("records"):
        with pytest.raises(ValueError, match=r"in '(age|day)', .* is not a"):
            scored_by_module(model, [row])


def test_instants_follow_the_training_clock_through_summer_time(engine):
    moments = pd.Series(pd.date_range("2024-01-01", periods=600, freq="13h", tz="Europe/Berlin"))
    rows = customers().assign(at=moments)
    model = lrcore.fit(rows, "y", features=["at"], kinds={"at": "weekday"}).model
    by_name = lrcore.fit(rows.assign(at=moments.dt.day_name()), "y", features=["at"]).model
    expected = by_name.score(pd.DataFrame({"at": moments.dt.day_name()}))
    in_utc = pd.DataFrame({"at": moments.dt.tz_convert("UTC")})
    check(model.score(in_utc), expected)
    check(scored_by_module(model, in_utc.to_dict("records")), expected)
    stored = rows[["at"]] if engine.dialect == "sqlite" else in_utc  # it has only text for them
    check(scored_by_sql(engine, model, numbered(stored)), expected)


def test_a_filter_on_the_result_is_quick_to_plan(engine):
    """A planner that pasted each step into the next would never finish."""
    case = random_case(1)
    engine.load("t", case.stored("text"))
    query = case.model.to_sql("t", engine.dialect)
    found = engine.run(f"SELECT id FROM ({query}) AS q WHERE prediction = 'no' AND p_no > 0.56")
    assert sorted(found["id"]) == np.flatnonzero(case.expected["p_no"] > 0.56).tolist() != []


@pytest.fixture(scope="module")
def many_levels():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({name: random.zipf(1.15, 20_000) % 5000 for name in "ab"})
    rows["b"] = "b" + rows["b"].astype("str")
    options = {"crosses": [("a", "b")], "penalty": "ridge", "strength": 1}
    kinds = dict.fromkeys("ab", "category")
    return lrcore.fit(rows.assign(y=rows.index % 2), "y", kinds=kinds, **options).model, rows[:500]


def test_a_cross_of_many_levels(engine, many_levels):
    model, rows = many_levels
    assert len(model.to_sql("t", engine.dialect, "weights")) < 6000
    check(scored_by_sql(engine, model, numbered(rows), joined=True), model.score(rows))
    if engine.dialect != "spark":
        check(scored_by_sql(engine, model, numbered(rows)), model.score(rows))


@pytest.mark.parametrize("fault", ["a row short", "loaded twice", "another model's"])
def test_a_wrong_table_of_weights_gives_null(engine, fault):
    model, other = (lrcore.fit(customers(seed=seed), "y").model for seed in (0, 1))
    weights = model.weights_table()
    wrong = {
        "a row short": weights[:-1],
        "loaded twice": pd.concat([weights, weights], ignore_index=True),
        "another model's": other.weights_table(),
    }
    engine.load("weights", pa.table(wrong[fault]))
    engine.load("t", pa.table(customers(3)))
    assert engine.run(model.to_sql("t", engine.dialect, "weights"))["p_yes"].isna().all()


def test_more_values_than_a_select_may_have_columns(engine):
    if engine.dialect not in ("sqlite", "postgres"):
        pytest.skip("it has no such limit")
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(60, 900))).add_prefix("x")
    rows = rows.mask(random.random(rows.shape) < 0.05)
    model = lrcore.fit(rows.assign(y=rows.index % 2), "y", penalty="ridge", strength=9).model
    assert len(model.factors) > 1664
    check(scored_by_sql(engine, model, numbered(rows)), model.score(rows))


def test_the_python_module_needs_no_installed_package(tmp_path):
    case = random_case(0)
    row = case.stored("text").to_pylist()[20]
    source = f"{case.model.to_python()}\nprint(predict_proba({row!a})['no'])"
    (tmp_path / "exported.py").write_text(source, encoding="utf-8")
    printed = subprocess.check_output([sys.executable, "-S", "-I", tmp_path / "exported.py"])
    assert float(printed) == pytest.approx(case.expected["p_no"][20])


def test_the_python_module_warns_of_an_unseen_level_and_names_a_missing_column():
    model = lrcore.fit(customers(), "y", features=["plan"]).model
    with pytest.warns(UserWarning, match="'plan' has a level that training never saw"):
        scored_by_module(model, [{" PLAN": "trial"}])
    with pytest.raises(KeyError, match="no 'plan'"):
        scored_by_module(model, [{NUMBER: 1}])
