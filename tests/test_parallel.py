import os
import subprocess
import sys
import threading

import pytest

from lrcore import parallel


@pytest.mark.parametrize("limit", ["OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT"])
def test_a_parents_limit_sets_the_threads(limit):
    code = "from lrcore import parallel; print(parallel.thread_count())"
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {limit: "1"})
    assert int(printed) == 1


@pytest.mark.parametrize(("rows", "in_place"), [(100, True), (1_000_000, False)])
def test_only_a_large_job_leaves_the_callers_thread(rows, in_place):
    def work(item):
        nested = parallel.each(abs, [-item] * 20, rows=rows)
        return sum(nested), threading.current_thread() is threading.main_thread()

    assert parallel.each(work, range(20), rows=rows) == [(20 * n, in_place) for n in range(20)]
