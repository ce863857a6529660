import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from mindmerge_core.formats.model_file import open_model
from mindmerge_core.views.wording import percent

ICU = open_model("example:icu")
TEACHING = open_model("example:paper")


def shown(model, see=None, **more):
    return percent(model.risk(see, **more).value)


def test_the_first_screen_answers_and_fits_a_laptop(user):
    expect(user.risk).to_have_text(shown(ICU))
    for text in (
        "in hours 24–48",
        "adults in intensive care",
        "95% interval",
        "PhysioNet",
        "Not a medical device",
    ):
        user.sees(text)
    user.type("Age (years)", "68")
    user.pick("BUN band", "abnormal")
    expect(user.risk).to_have_text(shown(ICU, {"age": 68, "bun": "abnormal"}))
    assert user.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")
    assert user.page.locator(".mm-icons .on").count() == round(
        100 * ICU.risk({"age": 68, "bun": "abnormal"}).value
    )


def test_an_implausible_finding_replaces_the_risk_with_a_message(user):
    user.type("BUN (mg/dL)", "7350")
    user.sees("outside what this model covers")
    expect(user.risk).to_have_count(0)
    user.click("Clear findings")
    expect(user.risk).to_have_text(shown(ICU))
    expect(user.page.get_by_label("BUN (mg/dL)", exact=True)).to_have_value("")


def test_the_walkthrough_gives_the_papers_three_risks(user):
    for button, risk in (("Walk through", "33%"), ("Next step", "51%"), ("Next step", "10%")):
        user.click(button)
        expect(user.risk).to_have_text(risk)
    user.sees("no evidence that imaging protects")
    user.sees("Illustrative: not learned from patients")
    user.sees("Pinned 33% → now 10%")


def test_observing_and_intervening_stand_side_by_side(user):
    user.pick("Model", "Teaching")
    user.type("BUN (mg/dL)", "34")
    user.click("Observe or intervene", "tab")
    user.page.get_by_test_id("stButtonGroup").get_by_text("BUN").click()
    expect(user.page.locator(".mm-figure").nth(0)).to_have_text(shown(TEACHING, {"bun": 34}))
    expect(user.page.locator(".mm-figure").nth(1)).to_have_text(shown(TEACHING, do={"bun": 34}))
    expect(user.risk).to_have_text(shown(TEACHING, do={"bun": 34}))
    user.sees("no hidden confounding")


def test_scenarios_are_saved_compared_loaded_and_printed(user):
    user.click("Scenarios", "tab")
    for name, bun in (("Low", "10"), ("High", "60")):
        user.type("BUN (mg/dL)", bun)
        user.type("Name", name)
    expect(user.page.locator(".mm-figure")).to_have_text([shown(ICU, {"bun": 10}), shown(ICU, {"bun": 60})])
    user.click(re.compile("^Low"))
    user.page.get_by_role("button", name="Load its findings").locator("visible=true").click()
    expect(user.risk).to_have_text(shown(ICU, {"bun": 10}))
    user.page.keyboard.press("Escape")
    user.page.set_content(user.download("Printable summary").decode())
    expect(user.risk).to_have_text(shown(ICU, {"bun": 10}))
    assert len(re.findall(rb"/Type /Page\b", user.page.pdf(format="A4"))) == 1


def test_any_variable_can_be_the_target_and_a_file_can_be_scored(user, tmp_path):
    user.pick("Risk of", "Ventilation")
    target = {"mech_vent": "yes"}
    expect(user.risk).to_have_text(shown(ICU, target=target))
    user.click("Score a file", "tab")
    (path := tmp_path / "new.csv").write_text("age,gcs\n68,3\n,15\n")
    user.upload(path)
    scores = pd.read_csv(io.BytesIO(user.download("Download 2 risks")))
    expected = [ICU.risk(see, target=target).value for see in ({"age": 68, "gcs": 3}, {"gcs": 15})]
    assert scores["risk"].tolist() == pytest.approx(expected)


def test_two_browsers_do_not_share_findings(user, visit, server):
    user.type("BUN (mg/dL)", "60")
    expect(user.risk).to_have_text(shown(ICU, {"bun": 60}))
    expect(visit(server).risk).to_have_text(shown(ICU))
