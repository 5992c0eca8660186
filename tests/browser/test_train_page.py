"""The player in a real browser, errors that stay in view, and a phone."""

import numpy as np
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.journey

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
MOVING = {"history": ("loss", "y"), "bars": ("weights", "x")}
MOVING |= {"surface": ("head-gd", "x"), "decision": ("boundary-1", "z")}


def drawn(visitor):
    """A value from each chart that the player moves."""
    return visitor.page.evaluate(
        """moving => Object.entries(moving).map(([key, [tag, attribute]]) => {
            const chart = document.querySelector(`.st-key-${key} .js-plotly-plot`);
            const values = chart._fullData.find(trace => trace.meta == tag)[attribute];
            return attribute == "z" ? values[0][0] : values[0];
        })""",
        MOVING,
    )


def test_the_charts_move_together_and_the_server_hears_nothing_of_it(visit):
    visitor, sent = visit("?lesson=alpha", reduced_motion="reduce"), []
    page = visitor.page
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.reload()
    visitor.go("Train")
    status, scrub = page.get_by_text("· loss"), page.get_by_label("Iteration shown")
    expect(status).to_contain_text("Iteration 111 of 111")
    expect(visitor.main.locator(".js-plotly-plot .main-svg:first-child")).to_have_count(4)
    end, heard = drawn(visitor), len(sent)
    assert heard

    scrub.press("Home")
    assert drawn(visitor) == pytest.approx([np.log(2), 0, 0, 0], abs=1e-9)
    page.get_by_label("Step forward").click()
    expect(status).to_contain_text("Iteration 1 of")
    first = drawn(visitor)
    assert all(first)
    scrub.evaluate("input => { input.value = 0.5; input.dispatchEvent(new Event('input')) }")
    assert drawn(visitor)[1:] == pytest.approx(np.divide(first[1:], 2))
    page.get_by_label("Play", exact=True).click()
    expect(status).not_to_contain_text("Iteration 1 of")
    expect(status).to_contain_text("Iteration 111 of")
    expect(page.get_by_label("Play", exact=True)).to_be_visible()
    assert drawn(visitor) == pytest.approx(end, rel=1e-3)
    assert len(sent) == heard

    scrub.press("Home")
    scrub.press("ArrowRight")
    page.get_by_role("button", name="Open this step").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 → 2")
    expect(page.get_by_role("dialog")).to_contain_text("The loss goes from")
    page.keyboard.press("Escape")
    visitor.settle()
    assert drawn(visitor) == first

    page.get_by_label("Play", exact=True).click()  # a new run takes over from one that is playing
    visitor.slide("Alpha (learning rate)", "ArrowLeft")
    expect(status).to_contain_text("of 200")
    assert drawn(visitor)[0] == pytest.approx(end[0])


def test_a_refusal_is_on_the_screen_with_its_cause(visit, tmp_path):
    visitor = visit(viewport={"width": 1200, "height": 600})
    (broken := tmp_path / "model.json").write_text("{")
    visitor.open(reuse := "Reuse the settings of a saved model or project")
    with visitor.expecting("model"):
        visitor.main.locator("input[type=file]").last.set_input_files(broken)
    expect(visitor.main.get_by_test_id("stExpander").last.get_by_role("alert")).to_be_visible()
    with visitor.expecting("continuous"):
        visitor.choose("Target", "monthly_fee")
    visitor.main.get_by_text(reuse).scroll_into_view_if_needed()
    expect(visitor.widget("stSelectbox", "Target")).not_to_be_in_viewport()
    expect(visitor.errors).to_be_in_viewport(ratio=1)


def test_on_a_phone(visit):
    visitor = visit(**PHONE)
    visitor.go("Train")
    expect(visitor.sidebar.get_by_role("link", name="Train")).not_to_be_in_viewport()
    expect(visitor.main.get_by_text("Converged in")).to_be_in_viewport()
    expect(visitor.widget("stSlider", "Iterations")).not_to_be_in_viewport()
    chart = visitor.main.locator(".st-key-surface .js-plotly-plot")
    top = chart.bounding_box()["y"]
    touch = visitor.context.new_cdp_session(visitor.page)
    for kind, y in [("Start", 200), *(("Move", y) for y in range(180, 40, -20))]:
        finger = [{"x": 200, "y": top + y}]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": finger})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    visitor.page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 50")
