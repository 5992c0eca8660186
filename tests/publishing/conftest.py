import pytest
from click.testing import CliRunner

from lrcore.cli import main


@pytest.fixture
def publish(tmp_path):
    """Runs the command on a table, and gives the folder and what was printed."""

    def run(frame, *flags, to="app", exit_code=0):
        file = frame
        if hasattr(frame, "to_csv"):
            frame.to_csv(file := tmp_path / "private-name.csv", index=False)
        arguments = ["publish", str(file), str(tmp_path / to), *flags]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == exit_code, result.stderr
        return tmp_path / to, result.output

    return run
