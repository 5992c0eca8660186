"""Tables whose true weights are known, for the defaults' held-out loss and intervals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lrcore

_TEST_ROWS = 5_000


@dataclass(frozen=True)
class Simulated:
    table: pd.DataFrame
    test: pd.DataFrame
    large: pd.Series  # the true weights of the large effects, by term
    small: pd.Series


def numbers(seed: int, rows: int, columns: int, large: int = 0, spread: float = 0.1) -> Simulated:
    """Normal columns. `large` of them have an effect of ±1, and the rest one of about `spread`."""
    random = np.random.default_rng(seed)
    truth = pd.Series(random.normal(0, spread, columns), [f"x{j}" for j in range(columns)])
    truth.iloc[:large] = random.choice([-1.0, 1.0], large)
    frame = pd.DataFrame(random.normal(size=(rows + _TEST_ROWS, columns)), columns=truth.index)
    frame["y"] = (random.random(len(frame)) < expit(frame @ truth)).astype(int)
    return Simulated(frame[:rows], frame[rows:], truth[:large], truth[large:])


def rare_level(seed: int, rows: int, effect: float = 4.0) -> Simulated:
    """Eight rows of one level, nearly all of which are positive."""
    random = np.random.default_rng(seed)
    x, is_rare = random.normal(size=rows), np.arange(rows) < 8
    y = random.random(rows) < expit(-0.5 + 0.7 * x + effect * is_rare)
    frame = pd.DataFrame({"x": x, "site": np.where(is_rare, "rare", "usual"), "y": y.astype(int)})
    return Simulated(frame, frame, pd.Series({"site=rare": effect}), pd.Series({"x": 0.7}))


def coverage(draw: Callable[[int], Simulated], seeds: range, **options: Any) -> pd.DataFrame:
    """For large and small effects: the share that has an interval, and of those, that covers."""
    outcomes = []
    for seed in seeds:
        drawn = draw(seed)
        table = lrcore.fit(drawn.table, "y", **options).coefficients.set_index("term")
        for size, truth in (("large", drawn.large), ("small", drawn.small)):
            low, high = table["ci_low"][truth.index], table["ci_high"][truth.index]
            covers = truth.between(low, high).astype(float).where(low.notna())
            outcomes.append(pd.DataFrame({"size": size, "shown": low.notna(), "covers": covers}))
    return pd.concat(outcomes).groupby("size").mean()


def held_out_loss(fit: lrcore.Fit, test: pd.DataFrame) -> float:
    return float(log_loss(test["y"], fit.model.predict_proba(test)["1"]))


def tuned_ridge_loss(drawn: Simulated) -> float:
    """scikit-learn's, with its strength chosen by cross-validation."""
    grid = {"logisticregression__C": np.logspace(-4, 1, 11)}
    peer = GridSearchCV(
        make_pipeline(StandardScaler(), LogisticRegression()), grid, scoring="neg_log_loss"
    )
    peer.fit(drawn.table.drop(columns="y"), drawn.table["y"])
    return float(log_loss(drawn.test["y"], peer.predict_proba(drawn.test.drop(columns="y"))))


OFFER_COLUMNS = ["age", "income", "visits", "score", "plan", "region", "shop", "contact"]


def offers(seed: int, rows: int) -> pd.DataFrame:
    """Skew, gaps, rare levels, lists and households."""
    random, shares = np.random.default_rng(seed), 1 / np.arange(1, 41)
    age, income = random.integers(18, 80, rows), random.lognormal(10, 0.8, rows).round()
    visits, score = random.poisson(2, rows), random.normal(size=rows).round(3)
    plan, shop = random.integers(0, 3, rows), random.choice(40, rows, p=shares / shares.sum())
    log_odds = np.log(income / 9e4) / 2 + np.tanh((age - 40) / 8) / 2 + 0.2 * visits * (plan == 1)
    log_odds += score / 2 + random.normal(0, 0.3, 40)[shop]
    columns = {
        "age": age,
        "income": np.where(random.random(rows) < 0.05, np.nan, income),
        "visits": visits,
        "score": score,
        "plan": np.array(list("abc"))[plan],
        "region": random.choice(["North", "South", "East", "West", "Isles"], rows),
        "shop": np.char.add("Shop ", shop.astype(str)),
        "contact": random.choice(["Email", "Email; Phone", "Phone; Post", "Post; Email"], rows),
        "weight": random.lognormal(0, 0.5, rows).round(2),
        "household": random.integers(0, rows // 3, rows),
        "offers": 1 + random.poisson(1, rows),
        "y": (random.random(rows) < expit(log_odds)) * 1,
    }
    return pd.DataFrame(columns)
