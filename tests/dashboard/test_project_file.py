"""A project file gives back all of the work, and a bad one is refused with its cause."""

import io
import json
import zipfile

import pytest
import statsmodels.formula.api as smf

import lrcore
from lrcore.dashboard import project_file
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.visit import Visit
from lrcore.export.files import zipped
from lrcore.limits import MB, SETTING
from lrcore.tables.options import Reading
from tests.support import DATA, customers

FIXED = (DATA / "project-1" / "customers.lrcore").read_bytes()
DOCUMENT = "lrcore-project.json"


def opened(content, name="saved.lrcore"):
    visit = Visit()
    visit.open_file(Upload(name, content))
    return visit


def edited(table=None, **fields):
    archive = zipfile.ZipFile(io.BytesIO(FIXED))
    document = json.loads(archive.read(DOCUMENT)) | fields
    text = "\ufeff" + json.dumps(document)  # as some editors save it
    return zipped({DOCUMENT: text, "table.csv": table or archive.read("table.csv")})


@pytest.mark.parametrize("name", ["saved.lrcore", "renamed.zip"])
def test_a_file_of_version_1_opens_whole(name):
    current = opened(FIXED, name).workspace
    project = current.project
    assert (project.title, project.notes) == ("Who stays?", "Adults over 25.\nPro is read as plus.")
    assert (current.upload.name, current.misfit) == ("Kunden März.csv", None)
    assert project.reading == Reading(decimal=",", skip_rows=1)
    assert (project.threshold, project.view.miss_cost) == (0.3, 4)
    rows = customers(200, seed=5).query("age >= 25")
    rows = rows.assign(stays=1 * (rows.y == "no"), basic=1 * (rows.plan == "basic"))
    theirs = smf.logit("stays ~ age * basic + spend", rows).fit(disp=0).params
    ours = lrcore.fit(current.table, "y", **current.settings.options).coefficients["estimate"]
    assert sorted(ours[ours != 0]) == pytest.approx(sorted(theirs), rel=1e-6)


def test_dormant_choices_are_saved_too():
    current = opened(FIXED).workspace
    current.change(target="plan")
    again = opened(project_file.write(current.upload, current.project)).workspace
    assert (again.project, again.upload.content) == (current.project, current.upload.content)
    assert not again.settings.crosses
    again.change(target="y")
    assert (again.settings.crosses, again.settings.positive) == ((("age", "plan"),), "no")


@pytest.mark.parametrize("choices", [{}, {"later": 1}, 7, {"scoped": {"target 'y'": {"x": 1}}}])
def test_the_settings_hold_whatever_the_hints_say(choices):
    view = {"miss_cost": 2, "false_alarm_cost": -1, "later": True}
    current = opened(edited(choices=choices, view=view)).workspace
    assert current.project.settings == opened(FIXED).workspace.project.settings
    assert (current.view.costs, current.threshold, current.misfit) == ((1, 2), 0.3, None)


def test_only_a_samples_own_rows_pass_for_it():
    visit = Visit()
    visit.open_sample("xor")
    saved = project_file.write(visit.workspace.upload, visit.workspace.project)
    assert opened(saved).workspace.project.source.sample == "xor"
    for sample in ("xor", "absent"):
        source = {"name": "a.csv", "digest": "", "sample": sample}
        assert opened(edited(source=source)).workspace.project.source.sample is None


@pytest.mark.parametrize("name", ["../../x.csv", "no suffix", "a.b/c", "a.", "é.é"])
def test_the_uploads_name_is_never_a_path(name):
    content = customers(30).to_csv(index=False).encode()
    current = opened(content, name).workspace
    saved = project_file.write(current.upload, current.project)
    assert set(zipfile.ZipFile(io.BytesIO(saved)).namelist()) <= {DOCUMENT, "table.csv", "table"}
    assert opened(saved).workspace.upload.name == name


def packed_with_bzip2():
    source = zipfile.ZipFile(io.BytesIO(FIXED))
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name))
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged"),
        (FIXED[:-100], "damaged"),
        (FIXED[:1500] + bytes(20) + FIXED[1520:], "damaged"),
        (packed_with_bzip2(), "damaged"),
        (zipped({"table.csv": "a,b"}), "damaged"),
        (zipped({DOCUMENT: "[" * 100_000, "table": "a"}), "isn't valid JSON"),
        (zipped({DOCUMENT: "[]", "table": "a"}), "not an lrcore project"),
        (edited(title="\ud800"), "isn't valid JSON"),
        (edited(format="lrcore-model"), "not an lrcore project"),
        (edited(format_version=2), "version 2, from a newer lrcore"),
        (edited(format_version="1"), "no format version"),
        (edited(threshold=2), "threshold: Input should be less"),
        (edited(title="x" * 201), "title"),
        (edited(settings={"target": "y", "penalty": "rm -rf"}), "settings.penalty"),
        (edited(reading={"encoding": "rot13"}), "reading"),
        (edited(view=[]), "view"),
        (edited(table=b"a,b\n" * MB), "Unpacked, this project is 4 MB"),
        (edited(table=b"Export\na;b\n1;2\n3;4;5\n" + b"6;7\n" * 99), "line 4"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_project_is_refused_and_the_work_stays(content, cause, monkeypatch):
    monkeypatch.setenv(SETTING, "24")
    visit = opened(FIXED)
    work = visit.workspace
    visit.open_file(Upload("bad.lrcore", content))
    assert cause.lower() in visit.refusal.reason.lower()
    assert visit.workspace is work
