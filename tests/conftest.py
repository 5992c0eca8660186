import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite(
    "tests.support", "tests.checks", "tests.pages.driver", "tests.pages.outline"
)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
