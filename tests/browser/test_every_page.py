import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from mindmerge_core.formats.model_file import open_model
from mindmerge_core.views.wording import percent
from tests.browser.user import LONG

PAGES = (
    "What if",
    "Network",
    "Lab rules",
    "Cohort",
    "Bands",
    "Ensemble",
    "Validation",
    "Benchmarks",
    "Studies",
)


@pytest.mark.parametrize(("theme", "width"), [("light", 1366), ("dark", 820)])
def test_every_page_passes_axe_fits_its_width_and_asks_no_other_host(visit, server, theme, width):
    user = visit(server, color_scheme=theme, viewport={"width": width, "height": 1000})
    faults = []
    user.go("Cohort")
    user.click("Use the synthetic teaching cohort")
    user.learn()
    for title in PAGES:
        user.go(title)
        if title == "Lab rules":
            expect(user.risk).to_be_visible(timeout=LONG)
        user.page.wait_for_timeout(600)
        assert user.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth"), (
            title
        )
        violations = Axe().run(user.page, "[data-testid=stMain]").response["violations"]
        faults += [
            (title, each["id"], each["nodes"][0]["html"][:150])
            for each in violations
            if each["impact"] in ("serious", "critical")
        ]
    assert faults == []


def test_a_finding_can_be_entered_by_keyboard_alone(user):
    user.settle()
    age = user.page.get_by_label("Age (years)", exact=True)
    expect(age).to_be_visible()  # a widget's code loads after the script has finished
    for _ in range(30):
        user.page.keyboard.press("Tab")
        if user.page.evaluate("() => document.activeElement.ariaLabel") == "Age (years)":
            break
    expect(age).to_be_focused()
    user.page.keyboard.type("85")
    user.page.keyboard.press("Tab")
    expect(user.risk).to_have_text(percent(open_model("example:icu").risk({"age": 85}).value))
