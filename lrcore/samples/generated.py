"""Samples from seeded generators, so their true models are known."""

import numpy as np
import pandas as pd
from scipy.special import expit


def churn() -> bytes:
    rows, random = 3_000, np.random.default_rng(7)
    contract = random.choice(["monthly", "one year", "two years"], rows, p=[0.55, 0.25, 0.2])
    plan = random.choice(["basic", "plus", "premium"], rows, p=[0.45, 0.35, 0.2])
    autopay = random.choice(["no", "yes"], rows, p=[0.55, 0.45])
    monthly = contract == "monthly"
    tenure = np.clip(random.gamma(2, np.where(monthly, 9, 17)).round(), 1, 84).astype(int)
    fee = np.select([plan == "basic", plan == "plus"], [32, 55], 82) + random.normal(0, 9, rows)
    calls = random.poisson(1.4, rows)
    log_odds = (
        -2.0
        - 0.035 * tenure
        + 0.018 * fee
        + np.where(monthly, 0.3 + 0.7 * calls, 0.1 * calls)
        - 0.6 * (contract == "two years")
        - 0.5 * (autopay == "yes")
    )
    table = {
        "customer_id": [f"C{number:05}" for number in range(1, rows + 1)],
        "tenure_months": tenure,
        "monthly_fee": fee.round(2),
        "support_calls": calls,
        "contract": contract,
        "plan": plan,
        "autopay": autopay,
        "region": random.choice(["east", "north", "south", "west"], rows),
        "churned": np.where(random.random(rows) < expit(log_odds), "yes", "no"),
    }
    return _csv(table)


def xor() -> bytes:
    rows, random = 400, np.random.default_rng(1)
    x, y = random.uniform(-1, 1, (2, rows)).round(3)
    colour = np.where(random.random(rows) < expit(-30 * x * y), "orange", "blue")
    return _csv({"x": x, "y": y, "colour": colour})


def _csv(columns: dict[str, object]) -> bytes:
    return str(pd.DataFrame(columns).to_csv(index=False, lineterminator="\n")).encode()
