"""The exported SQL on a model of many levels, joined to its table of weights."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import lrcore
from benchmarks.measure import agree, heading, row, seconds
from benchmarks.public import public_file
from tests import engines

_ROWS = 10_000_000
_SPARK = Path(sys.prefix, "spark-4")  # where `make bench` installs it


def spark(seed: int) -> None:
    heading("Scoring in Spark, in local mode")
    if not (path := public_file("amazon_access_train.csv")):
        return
    sys.path.append(str(_SPARK))
    found = lrcore.suggest(path, "ACTION")
    model = lrcore.fit(path, "ACTION", crosses=found.crosses).model
    training = pd.read_csv(path).drop(columns="ACTION")
    drawn = np.random.default_rng(seed).integers(0, len(training), _ROWS)
    expected = model.predict_proba(training)["1"].to_numpy()[drawn]
    weights = model.weights_table()
    query = model.to_sql("requests", "spark", weights_table="weights")

    with engines.spark(memory="4g") as engine, tempfile.TemporaryDirectory() as folder:
        engine.load("requests", pa.table(training).take(drawn))
        engine.load("weights", pa.table(weights))
        began = time.perf_counter()
        engine.session.sql(query).first()
        start = time.perf_counter() - began
        began = time.perf_counter()
        engine.session.sql(query).write.parquet(f"{folder}/scored")
        whole = time.perf_counter() - began
        scored = pd.read_parquet(f"{folder}/scored", columns=["p_1"])["p_1"]
    agree("the probabilities", np.abs(np.sort(scored) - np.sort(expected)).max(), 1e-9)

    work = f"amazon, a query of {len(query) / 1000:.0f} KB and a table of {len(weights):,} rows"
    first = f"its first row, {seconds(start)}"
    row(f"{work}: {_ROWS:,} rows, written as Parquet", seconds(whole), first, whole / start)
