"""Visitors share one budget of memory, and are told what would not fit."""

import platform
import threading

import numpy as np
import psutil
import pytest

import lrcore
from lrcore.dashboard import ledger
from lrcore.limits import MB, SETTING
from tests.pages.driver import start
from tests.support import customers


@pytest.fixture(autouse=True)
def shared(monkeypatch):
    monkeypatch.setenv(SETTING, "200")
    monkeypatch.setattr(ledger, "shared", ledger.Ledger())  # without other tests' visitors
    return ledger.shared


def free(shared):
    """The most bytes that there is room for, to within a hundredth of a megabyte."""
    return next(size for size in range(200 * MB, 0, -MB // 100) if shared.has_room(size))


def test_a_visitor_holds_their_files_and_twice_their_table_and_no_more_after_a_refusal(shared):
    content = customers(20_000).to_csv(index=False).encode()
    app = start(content)
    held = len(content) + 2 * app.workspace.table.nbytes
    assert 200 * MB - free(shared) == pytest.approx(held, abs=MB / 100)
    app.go("predict").upload("File to score", content)
    assert 200 * MB - free(shared) == pytest.approx(held + len(content), abs=MB / 100)
    with app.expecting("was not loaded"):
        app.go("data").upload("Upload your table", content + b"1,2,3,4,5,6,7\n" + content[-999:])
    assert 200 * MB - free(shared) == pytest.approx(held + 2 * len(content), abs=MB / 50)


def test_light_work_always_has_room_and_running_work_will_make_some(shared):
    other_visitor = threading.Event()
    with shared.reserve("This", 150 * MB):
        assert free(shared) == 200 * MB
    shared.hold(other_visitor, 300 * MB)
    assert [shared.has_room(size) for size in (16 * MB - 1, 16 * MB)] == [True, False]
    with shared.reserve("This", 16 * MB - 1):
        pass
    refusal = "This needs about 16 MB, and tables already open leave 0 MB"
    with pytest.raises(lrcore.InputError, match=refusal), shared.reserve("This", 16 * MB):
        pass


def test_work_that_fits_beside_other_work_does_not_wait(shared):
    def second():
        with shared.reserve("Second", 100 * MB):
            started.set()

    started = threading.Event()
    with shared.reserve("First", 100 * MB):
        threading.Thread(target=second, daemon=True).start()
        assert started.wait(10)


def test_a_scored_file_is_offered_only_where_it_and_a_copy_fit(shared):
    app, other_visitor = start(customers()).go("predict"), threading.Event()
    app.upload("File to score", customers(110_000)).set("Give reasons", True)
    size = len(app.download("Scored file"))
    shared.hold(other_visitor, free(shared) - 3 * size)
    assert app.run().widget("Scored file")
    shared.hold(other_visitor, 0)
    shared.hold(other_visitor, free(shared) - int(1.5 * size))
    assert "isn't enough free memory" in app.run().text
    assert not app.main.download_button


def test_the_uploader_states_the_largest_file():
    assert start().file_uploader[0].proto.max_upload_size_mb == 25


class Spare:
    def __init__(self, shared, megabytes, **options):
        self.is_released = False
        shared.hold(self, megabytes * MB)
        shared.offer(self, megabytes * MB, **options)

    def release(self):
        self.is_released = True


def test_what_is_on_offer_goes_in_order_and_only_as_far_as_it_helps(shared):
    present = threading.Event()
    shared.hold(present, 80 * MB)
    spares = [Spare(shared, 40), Spare(shared, 40), Spare(shared, 40, first=True)]
    assert [shared.has_room(size * MB) for size in (120, 121)] == [True, False]
    with pytest.raises(lrcore.InputError), shared.reserve("This", 121 * MB):
        pass
    assert not any(each.is_released for each in spares)
    for size, released in ((40, [0, 0, 1]), (80, [1, 0, 1]), (120, [1, 1, 1])):
        with shared.reserve("This", size * MB):
            assert [each.is_released for each in spares] == released


def test_work_does_not_wait_for_ever_behind_that_of_a_visitor_who_has_left(shared, monkeypatch):
    monkeypatch.setattr(ledger, "_PATIENCE", 0.01)
    absent = Spare(shared, 100)
    with shared.reserve("Theirs", 100 * MB), shared.reserve("Mine", 50 * MB):
        assert absent.is_released


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="others have no way to ask")
def test_freed_memory_goes_back_to_the_system():
    blocks = [np.ones(8_000) for _ in range(1_000)]  # 64 MB, in pieces that stay on the heap
    del blocks[1::2], blocks[1::2]  # those that remain keep the heap from shrinking
    before = psutil.Process().memory_info().rss
    ledger.clear_up()
    assert before - psutil.Process().memory_info().rss > 30 * MB
