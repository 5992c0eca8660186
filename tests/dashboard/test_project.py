import pytest

from lrcore.dashboard.project import Project
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.workspace import Workspace
from lrcore.samples import SAMPLES
from lrcore.tables.options import Reading


def churn():
    return Workspace(Upload("a.csv", SAMPLES["churn"].content()), reading=Reading(header=True))


def test_a_project_survives_json():
    current = churn()
    current.change(crosses=[("contract", "support_calls")], positive="no", penalty="ridge")
    current.set_threshold(0.3)
    current.show(heat_map=("a", "b"), what_if={"category:zip": "007", "number:age": 7.0})
    assert Project.model_validate_json(current.project.model_dump_json()) == current.project


def test_a_project_that_was_kept_is_untouched_by_later_changes():
    current = churn()
    kept, saved = current.project, current.project.model_dump_json()
    current.change(kinds={"support_calls": "category"})
    current.show(overlay=True)
    assert kept.model_dump_json() == saved != current.project.model_dump_json()


def test_a_view_has_no_loose_fields():
    with pytest.raises(ValueError, match="overlai"):
        churn().show(overlai=True)
