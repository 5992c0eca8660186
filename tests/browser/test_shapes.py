"""Typing an edge and picking a cross, which only a browser does as a person would."""

import pytest
from playwright.sync_api import expect

from tests.support import customers


@pytest.mark.journey
def test_typed_edges_and_a_cross_of_three_reach_explain(visit, saved):
    visitor = visit()
    visitor.upload(saved(customers(1200)))
    visitor.go("Features")
    visitor.cross("plan", "region")
    visitor.cross("plan × region", "spend")
    expect(visitor.widget("stMultiSelect", "Crosses")).to_contain_text("plan × region × spend")
    visitor.open("Curves and ranges")
    visitor.press("Ranges")
    visitor.type("Edges", "71", "stMultiSelect")
    visitor.page.keyboard.press("Escape")
    visitor.press("Increasing")
    visitor.go("Explain")
    visitor.says("≥ 71")
