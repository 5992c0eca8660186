import pytest

from tests.engines import ENGINES

_SERVERS = ("postgres", "spark")


@pytest.fixture(
    scope="session",
    params=[
        pytest.param(name, marks=[pytest.mark.engines] if name in _SERVERS else [])
        for name in ENGINES
    ],
)
def engine(request):
    """Each database, started once, and far from UTC."""
    with ENGINES[request.param]() as started:
        started.set_zone("Pacific/Kiritimati")
        yield started
