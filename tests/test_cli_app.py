"""What `lrcore app` asks of Streamlit. The browser tests start it for real."""

import os
from unittest import mock

import pytest
from click.testing import CliRunner

from lrcore.cli import main
from tests.support import ROOT


@pytest.mark.parametrize("port", [None, 1, 65535])
def test_the_app_listens_on_this_machine_only_and_sends_no_statistics(port):
    with mock.patch("streamlit.web.cli.main") as streamlit:
        CliRunner().invoke(main, ["app", *([f"--port={port}"] if port else [])])
    assert streamlit.call_args.args[0] == [
        "run",
        str(ROOT / "streamlit_app.py"),
        "--server.address=127.0.0.1",
        "--browser.gatherUsageStats=false",
        *([f"--server.port={port}"] if port else []),
    ]


def test_the_app_is_told_of_a_file_that_exists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch("streamlit.web.cli.main") as streamlit, mock.patch.dict(os.environ):
        assert CliRunner().invoke(main, ["app", "a.csv"]).exit_code == 2
        (tmp_path / "a.csv").touch()
        CliRunner().invoke(main, ["app", "a.csv"])
        assert (streamlit.call_count, os.environ["LRCORE_FILE"]) == (1, str(tmp_path / "a.csv"))


@pytest.mark.parametrize("port", [0, 65536])
def test_a_port_that_cannot_exist_is_refused(port):
    with mock.patch("streamlit.web.cli.main") as streamlit:
        result = CliRunner().invoke(main, ["app", f"--port={port}"])
    assert (result.exit_code, streamlit.called) == (2, False)
