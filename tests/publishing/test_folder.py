"""The published folder, and the command that writes it."""

import subprocess
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement

from lrcore.dashboard import project_file
from lrcore.dashboard.workspace import Upload, Workspace
from lrcore.publishing import folder
from tests.support import ROOT, customers


@pytest.fixture
def project(tmp_path):
    current = Workspace(Upload("mine.csv", customers(200).to_csv(index=False).encode()))
    current.change(crosses=[("age", "plan")])
    current.note(title="Who stays", notes="First\nSecond")
    current.set_threshold(0.3)
    current.show(hold_out="test")
    (path := tmp_path / "mine.lrcore").write_bytes(
        project_file.write(current.upload, current.project)
    )
    return path


def test_with_the_data_it_holds_the_project_and_all_of_the_app(publish, project):
    app, told = publish(project, "--with-data", "--notes", "Other notes")
    upload, saved = project_file.read((app / folder.PROJECT).read_bytes())
    assert upload.content == project_file.read(project.read_bytes())[0].content
    assert (saved.title, saved.notes, saved.threshold) == ("Who stays", "Other notes", 0.3)
    assert (saved.settings.crosses, saved.view.hold_out) == ((("age", "plan"),), "random")
    assert "The whole of “mine.csv”, byte for byte: 200 rows and 5 columns." in told
    listed = ["git", "ls-files", "lrcore", "pages", ".streamlit"]
    needed = set(subprocess.check_output(listed, cwd=ROOT, text=True).split()) - {"lrcore/py.typed"}
    assert [name for name in needed if not (app / name).is_file()] == []


def test_no_library_may_be_newer_than_the_authors(publish):
    app, _ = publish(customers(100), "--with-data")
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    ours = [Requirement(line) for line in lines if not line.startswith("#")]
    theirs = [Requirement(line) for line in (app / "requirements.txt").read_text().splitlines()]
    assert [each.name for each in theirs] == [each.name for each in ours]
    for each in theirs:
        assert version(each.name) in each.specifier
        assert f"{version(each.name)}.1" not in each.specifier
        assert "0.0.1" not in each.specifier


def test_publishing_again_replaces_its_own_files_and_no_others(publish, project, tmp_path):
    (tmp_path / "app" / ".git").mkdir(parents=True)
    app, _ = publish(project)
    assert '"threshold": 0.3' in (app / folder.MODEL).read_text("utf-8")
    (app / "LICENSE").write_text("mine")
    (app / "lrcore" / "stale.py").touch()
    publish(project, "--with-data")
    assert {path.name for path in app.iterdir()} == {
        *(".git", ".gitignore", ".streamlit", "LICENSE", "README.md", "requirements.txt"),
        *("lrcore", "pages", folder.ENTRY, folder.PROJECT),
    }
    assert not (app / "lrcore" / "stale.py").exists()
    assert "history would keep" in publish(project, exit_code=1)[1]


def test_a_folder_of_other_work_is_left_alone(publish, tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / folder.ENTRY).write_text("mine")
    app, told = publish(customers(100), exit_code=1)
    assert "holds other files" in told
    assert [path.read_text() for path in app.iterdir()] == ["mine"]


def test_what_cannot_be_published_is_refused(publish, project, monkeypatch):
    assert "its own target" in publish(project, "--penalty", "ridge", exit_code=1)[1]
    assert "need a --target" in publish(customers(), "--penalty", "ridge", exit_code=1)[1]
    assert "no column “z”" in publish(customers(), "--target", "z", exit_code=1)[1]
    assert "200 characters" in publish(project, "--title", "x" * 201, exit_code=1)[1]
    assert "Can't write" in publish(project, "--with-data", to="mine.lrcore/app", exit_code=1)[1]
    monkeypatch.setattr(folder, "_GITHUB_LIMIT", 1000)
    assert "GitHub takes none over" in publish(project, "--with-data", exit_code=1)[1]
