import pytest

from tests.oracle import Oracle
from tests.support import customers


@pytest.fixture(scope="session", params=[2, 3], ids=["two classes", "three classes"])
def frame(request):
    return customers(1200, request.param)


@pytest.fixture(scope="session")
def oracle(frame):
    return Oracle(frame)
