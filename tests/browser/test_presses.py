"""What a person's hands do: pressing without Enter, and clicking twice."""

import re

from playwright.sync_api import expect

from mindmerge_core.formats.model_file import open_model
from mindmerge_core.views.wording import percent

ICU = open_model("example:icu")
MAP = "Mean arterial pressure (mmHg)"


def shown(**findings):
    return percent(ICU.risk(findings).value)


def type_without_enter(user, label, text):
    field = user.page.get_by_label(label, exact=True)
    field.click(click_count=3)
    user.page.keyboard.type(text)


def press(user, name, milliseconds):
    """Where the button was when the press began, as a hand does."""
    box = user.page.get_by_role("button", name=name).bounding_box()
    user.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=milliseconds)
    user.settle()


def test_a_press_takes_the_value_that_was_typed_without_enter(user):

    user.click("Scenarios", "tab")
    for milliseconds in (0, 40, 100, 300):
        user.type(MAP, "75")
        type_without_enter(user, MAP, "50")
        press(user, "Pin as baseline", milliseconds)
        expect(user.page.get_by_label(MAP, exact=True)).to_have_value("50")
        expect(user.risk).to_have_text(shown(map=50))
        user.sees("Pinned baseline: Mean arterial pressure 50")
        user.click("Clear findings")
    for value in ("75", "50"):
        type_without_enter(user, MAP, value)
        press(user, "Save scenario", 100)
    expect(user.page.locator(".mm-figure")).to_have_text([shown(map=75), shown(map=50)])


def test_a_double_click_acts_once(user):
    def double_click(name, gap):
        box = user.page.get_by_role("button", name=name).locator("visible=true").bounding_box()
        for _ in range(2):
            user.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=30)
            user.page.wait_for_timeout(gap)
        user.settle()

    user.click("Scenarios", "tab")
    for name, bun, gap in (("Low", "10", 0), ("Middle", "25", 80), ("High", "60", 250)):
        user.type("BUN (mg/dL)", bun)
        type_without_enter(user, "Name", name)
        double_click("Save scenario", gap)
    names = user.page.locator(".mm-pair b")
    expect(names).to_have_text(["Low", "Middle", "High"])

    user.click(re.compile("^Low"))
    double_click("Delete", 250)
    expect(names).to_have_text(["Middle", "High"])
    expect(user.page.get_by_role("button", name="Load its findings").locator("visible=true")).to_have_count(0)

    double_click("Clear findings", 40)
    expect(user.risk).to_have_text(shown())
    expect(user.page.get_by_label("BUN (mg/dL)", exact=True)).to_have_value("")


def test_on_a_phone_the_risk_stays_in_view_while_a_finding_is_typed(visit, server):
    user = visit(server, viewport={"width": 390, "height": 500})
    user.type("Lactate (mmol/L)", "1,2")
    user.page.get_by_role("button", name="Clear findings").scroll_into_view_if_needed()
    glance = user.page.locator(".mm-glance")
    expect(glance).to_contain_text(shown(lactate=1.2))
    expect(glance).to_be_in_viewport(ratio=1)
