"""The manual's examples run, and its links lead somewhere."""

import re
import shlex

import pytest
from click.testing import CliRunner

from lrcore.cli import main
from lrcore.samples import SAMPLES
from lrcore.settings import Settings
from tests.support import ROOT

PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


@pytest.fixture(autouse=True)
def beside_the_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "churn.csv").write_bytes(SAMPLES["churn"].content())


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in PAGES[page]], ids=lambda page: page.name
)
def test_python_examples(page):
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL)), {})


def test_command_line_examples(tmp_path):
    for command in re.findall(
        r"^\$ lrcore (.*)", PAGES[ROOT / "docs/command-line.md"], re.MULTILINE
    ):
        assert CliRunner().invoke(main, shlex.split(command)).exit_code == 0, command
    assert len((tmp_path / "scored.csv").read_text().splitlines()) == 3001


def test_links():
    for page, text in PAGES.items():
        for target in re.findall(r"\]\(([^)#]+)", re.sub(r"(?s)```.*?```", "", text)):
            assert (page.parent / target).exists(), (page.name, target)


def test_every_option_is_documented():
    options = set(Settings.model_fields) - {"target"}
    assert not [name for name in options if f"`{name}`" not in PAGES[ROOT / "docs/python.md"]]
