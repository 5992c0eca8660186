"""How the limits follow from the host's memory."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from lrcore import InputError, limits
from lrcore.limits import MB


@pytest.fixture
def host(monkeypatch):
    """Pretends to be a host with this much free memory and these files about its containers."""

    def pretend(megabytes, files):
        def read_text(path):
            if path.as_posix() not in files:
                raise FileNotFoundError(path)
            return files[path.as_posix()]

        memory = SimpleNamespace(available=megabytes * MB)
        monkeypatch.delenv(limits.SETTING, raising=False)
        monkeypatch.setattr(Path, "read_text", read_text)
        monkeypatch.setattr("psutil.virtual_memory", lambda: memory)
        monkeypatch.setattr(limits, "_host_budget", limits._host_budget.__wrapped__)

    return pretend


@pytest.mark.parametrize(
    ("free", "files", "budget"),
    [
        (1000, {}, 700),
        (50, {}, 64),
        (
            8000,
            {
                "/proc/self/cgroup": "0::/apps/a:b\n",
                "/sys/fs/cgroup/apps/a:b/memory.max": "max\n",
                "/sys/fs/cgroup/apps/memory.max": f"{1350 * MB}\n",
            },
            700,
        ),
        (
            8000,
            {
                "/proc/self/cgroup": "5:cpu:/other\n4:memory:/a\n",
                "/sys/fs/cgroup/memory/a/memory.limit_in_bytes": f"{2350 * MB}\n",
            },
            1400,
        ),
    ],
)
def test_the_budget_is_most_of_what_the_host_and_its_containers_leave(host, free, files, budget):
    host(free, files)
    assert limits.budget() == pytest.approx(budget * MB, abs=1)


def test_the_limits_grow_with_the_memory_up_to_a_point(host, monkeypatch):
    host(100_000, {})
    assert (limits.max_file_bytes(), limits.max_weights()) == (200 * MB, 10_000_000)
    monkeypatch.setenv(limits.SETTING, "4000")
    assert (limits.max_file_bytes(), limits.max_weights()) == (500 * MB, 4000 * MB // 800)


def test_a_size_at_the_limit_is_allowed():
    limits.check_size("This is", 3 * MB, 3 * MB)
    with pytest.raises(limits.NoRoomError, match="This is 5 MB, and the limit here is 3 MB"):
        limits.check_size("This is", 5 * MB, 3 * MB)


def test_files_are_kept_half_an_hour_unless_set(monkeypatch):
    monkeypatch.setenv(limits.KEEP_SETTING, "")
    assert limits.keep_seconds() == 30 * 60
    monkeypatch.setenv(limits.KEEP_SETTING, "1")
    assert limits.keep_seconds() == 1
    monkeypatch.setenv(limits.KEEP_SETTING, "1 min")
    with pytest.raises(InputError, match=r"whole number of seconds, such as 600\."):
        limits.keep_seconds()
