from playwright.sync_api import expect

from mindmerge_core import LabRules, read_records
from mindmerge_core.model.teaching import teaching_cohort
from mindmerge_core.views.wording import percent
from tests.browser.user import LONG


def test_a_validation_reaches_what_if_the_report_and_another_hospital(user, tmp_path):
    user.go("Cohort")
    teaching_cohort(700).to_csv(here := tmp_path / "here.csv", index=False)
    teaching_cohort(500, seed=3).drop(columns="asthma").to_csv(there := tmp_path / "there.csv", index=False)
    user.upload(here)
    user.learn()
    user.go("What if")
    user.sees("This model has not been validated")
    user.go("Validation")
    user.click("Validate")
    expect(user.page.locator(".mm-bars")).to_contain_text("Naive Bayes", timeout=LONG)
    user.click("Cancel")
    user.sees("Cancelled")
    user.click("Clear all")
    user.page.keyboard.press("Escape")
    user.click("Validate")
    user.sees("Hosmer–Lemeshow", LONG)
    user.click("Curves", "tab")
    expect(user.page.locator(".js-plotly-plot")).to_have_count(4)
    user.pick("Test by", "Another")
    user.upload(there)
    user.click("Validate")
    user.sees("What differs there", LONG)
    user.click("What differs there", "tab")
    user.sees("absent, so unknown for everyone")
    report = user.download("Download the report").decode()
    assert "By 5-fold cross-validation" in report
    assert "How there.csv differs" in report
    user.click("Recalibration", "tab")
    user.click("Use the recalibrated model")
    user.sees("the patients of there.csv (recalibrated)")
    user.pick("Model", "Learned")
    user.sees("By 5-fold cross-validation: AUC")


def test_lab_rules_work_with_no_upload(user):
    rules = LabRules().fit(read_records("example:rules"))
    user.go("Lab rules")
    user.sees("Death within 6 hours", LONG)
    user.pick("Stay", "S0007")
    user.page.get_by_role("slider").press("Home")
    expect(user.risk).to_have_text(percent(rules.explain_stay("S0007", 0).risk.value))
    user.unfold("Type the findings")
    user.sees("No rule applies, so this is the base rate")
    for finding in ("Lactate high at least 3 times", "pH low"):
        user.pick("In the last 24 hours", finding)
        user.page.keyboard.press("Escape")
    expect(user.risk).to_have_text(percent(rules.explain({"lactate high": 3, "pH low": 1}).risk.value))
    user.sees("unadjusted risk ratio")
    user.click("Other methods", "tab")
    user.sees("CBA")
    user.click("Evaluation", "tab")
    user.click("Evaluate on held-out stays")
    user.sees("than the base rate's", LONG)
