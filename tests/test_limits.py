import gc
import io
import threading
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import lrcore
from lrcore import limits
from lrcore.analysis.splits import Scheme
from lrcore.dashboard import ledger as dashboard_ledger
from lrcore.dashboard import results
from lrcore.dashboard.ledger import Ledger
from lrcore.dashboard.workspace import Upload, Workspace
from lrcore.solvers.solve import Monitor
from tests.support import customers, read


@pytest.fixture
def small_host(monkeypatch):
    monkeypatch.setenv(limits.SETTING, "80")


class Unread(io.BytesIO):
    def read(self, *_):
        raise AssertionError("the file was read before it was refused")


def test_a_large_file_is_refused_unread(tmp_path):
    path = tmp_path / "large.csv"
    with path.open("wb") as stream:
        stream.truncate(201 * limits.MB)
    with pytest.raises(lrcore.InputError, match="This file is 201 MB, and the limit here is"):
        lrcore.read_table(path)


def test_limits_scale_down_with_the_memory(small_host):
    with pytest.raises(lrcore.InputError, match="limit here is 10 MB"):
        lrcore.read_table(Unread(bytes(11 * limits.MB)))


def test_a_containers_cap_sets_the_budget(monkeypatch):
    monkeypatch.setattr(limits, "_container_limits", lambda: iter([1024 * limits.MB]))
    assert 400 < limits._host_budget.__wrapped__() / limits.MB < 600


def test_unpacked_sizes_are_checked_before_unpacking(small_host):
    packed, far, parquet = io.BytesIO(), io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(30 * limits.MB))
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1000000"] = 1
    workbook.save(far)
    pd.DataFrame({"x": np.zeros(4_000_000)}).to_parquet(parquet)
    long_text = io.BytesIO(pd.DataFrame({"x": ["word " * 2000] * 5000}).to_parquet())
    for content in (packed, far, parquet, long_text):
        assert len(content.getvalue()) < limits.MB
        with pytest.raises(lrcore.InputError, match="limit here is 20 MB"):
            lrcore.read_table(content)


def test_columns_classes_and_weights(small_host):
    with pytest.raises(lrcore.InputError, match="5,001 columns"):
        read(",".join(f"c{n}" for n in range(5001)) + "\n" + ",".join("1" * 5001))
    rows = np.arange(6000)
    frame = pd.DataFrame(
        {"a": pd.Categorical(rows % 2000), "b": rows * 0.5, "y": [f"k{n}" for n in rows % 101]}
    )
    with pytest.raises(lrcore.InputError, match="101 classes"):
        lrcore.fit(frame, "y")
    with pytest.raises(lrcore.InputError, match="limit here"):
        lrcore.fit(frame[frame.y != "k0"], "y")


def test_heavy_work_queues_until_there_is_room(small_host):
    ledger, order = Ledger(), []

    def second():
        with ledger.reserve("Second", 50 * limits.MB):
            order.append("second")

    with ledger.reserve("First", 50 * limits.MB):
        waiting = threading.Thread(target=second)
        waiting.start()
        waiting.join(0.2)
        order.append("first")
    waiting.join()
    assert order == ["first", "second"]


def test_open_tables_share_the_budget_until_they_are_released(small_host):
    ledger, visitor = Ledger(), threading.Event()
    ledger.hold(visitor, 60 * limits.MB)
    with (
        pytest.raises(lrcore.InputError, match="already open leave 20 MB"),
        ledger.reserve("This", 30 * limits.MB),
    ):
        pass
    del visitor
    gc.collect()
    with ledger.reserve("This", 80 * limits.MB):
        pass


def test_only_the_dashboard_shares_the_budget_with_open_tables(small_host, monkeypatch):
    monkeypatch.setattr(dashboard_ledger, "shared", Ledger())
    content = customers(60_000).to_csv(index=False).encode()
    current = Workspace(Upload("mine.csv", content))
    dashboard_ledger.shared.hold(current, 79 * limits.MB)
    with pytest.raises(lrcore.InputError, match=r"This evaluation needs .* already open"):
        results.evaluate(current.selection, Scheme(), Monitor())
    longer = content + content.partition(b"\n")[2] * 3
    with pytest.raises(lrcore.InputError, match=r"Reading this file needs .* already open"):
        Workspace(Upload("other.csv", longer))
    assert len(lrcore.read_table(io.BytesIO(longer))) == 240_000
    assert len(lrcore.evaluate(current.table, "y").probabilities) == 60_000
