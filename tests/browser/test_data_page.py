"""What only a browser shows: quick clicks in a grid, and what is in view."""

import pytest
from playwright.sync_api import expect

from tests.fitting.test_study import surveyed
from tests.support import customers


@pytest.mark.journey
def test_quick_ticks_are_all_kept_and_the_table_stays_put(visit, saved):
    frame = customers().assign(visits=lambda frame: (frame.index % 20).astype(str))
    frame.loc[:2, "visits"] = "lots"  # a warning above the table, which goes with the column
    visitor = visit(viewport={"width": 1200, "height": 1300})  # no spare width, so Use has its 65
    visitor.upload(saved(frame))
    visitor.says("count as missing")
    grid = visitor.main.locator("canvas").first
    box = grid.bounding_box()
    height = box["height"] / (1 + frame.shape[1])
    for row in (5, 0, 2, 3, 2, 1, 1):
        visitor.page.mouse.click(box["x"] + 32, box["y"] + height * (row + 1.5))
        visitor.page.wait_for_timeout(200)  # about when the reply to the last click arrives
    visitor.settle()
    expect(grid.locator("td", has_text="Left out by you")).to_have_count(3)
    assert grid.bounding_box() == box
    visitor.go("Features")
    expect(visitor.widget("stMultiSelect", "Columns")).to_have_text("Columnsspendplan")


@pytest.mark.parametrize("width", [390, 1024])
def test_a_small_matrix_is_wholly_in_view(visit, width):
    visitor = visit("features?sample=gender-interest", viewport={"width": width, "height": 1300})
    cells = visitor.main.locator("tbody td")
    expect(cells).to_have_count(5 * (2 + 8))
    expect(cells.last).to_be_in_viewport(ratio=0.9)
    expect(cells.first).to_be_in_viewport(ratio=0.9)


@pytest.mark.journey
def test_a_design_is_set_and_a_prevalence_cleared_by_typing(visit, saved):
    visitor = visit()
    visitor.upload(saved(surveyed().rename(columns={"home": "patient_id"})))
    visitor.choose("Target", "y")
    visitor.open("Study design")
    visitor.choose("Case weights", "w")
    visitor.choose("Cluster", "patient_id")
    visitor.type("True prevalence, %", "2.5")
    visitor.says("patient_id is the cluster and the true prevalence is 2.5%")
    visitor.type("True prevalence, %", "")
    visitor.go("Evaluate")
    visitor.says("keeping each patient_id whole, with rows weighted by w.")
