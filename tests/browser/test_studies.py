import re
from urllib.parse import urljoin

from playwright.sync_api import expect

from benchmarks.serving import free_port, serve
from mindmerge_core.model.teaching import teaching_cohort
from tests.browser.user import LONG


def with_example_cohort(user):
    user.go("Ensemble")
    user.click("Use the synthetic teaching cohort")
    return user


def test_a_study_and_its_job_survive_a_refresh_and_a_restart_and_can_be_deleted(visit, tmp_path):
    port = free_port()
    with serve(tmp_path, port=port) as address:
        user = with_example_cohort(visit(address))
        user.unfold("Expert settings")
        user.type("Resamples", "1500")
        user.page.get_by_role("button", name="Run the ensemble").click()
        user.sees("of 1500)", LONG)
        user.page.reload()
        user.sees("The fused graph has", LONG)
        user.go("What if")
        user.type("BUN (mg/dL)", "34")
        risk = user.risk.inner_text()
        before = user.page.get_by_label("BUN (mg/dL)", exact=True).element_handle()
    with serve(tmp_path, port=port):
        # The open tab finds the new server by itself, and its first edit counts.
        user.page.wait_for_function("field => !field.isConnected", arg=before, timeout=LONG)
        user.settle()
        expect(user.risk).to_have_text(risk)
        user.type("Age (years)", "85")
        user.sees("Age 85 years")
        user.sees("matching patient(s) in the cohort")
        user.go("Studies")
        user.click("Rename")
        user.type("New name", "<b>Pilot</b>")
        user.page.keyboard.press("Escape")
        user.sees("<b>Pilot</b>")
        user.click("Delete")
        user.click("Delete for good")
        user.go("What if")
        user.sees("adults in intensive care")
    assert not [path for path in (tmp_path / "home" / "studies").rglob("*") if path.suffix]


def test_two_tabs_keep_both_their_versions(user, visit, server):
    second = visit(f"{server}/ensemble", beside=with_example_cohort(user))
    second.sees("Synthetic teaching cohort")
    for tab, seed in ((user, "1"), (second, "2")):
        tab.unfold("Expert settings")
        tab.type("Seed", seed)
    second.sees("Another tab changed this study")
    user.go("Studies")
    user.sees(re.compile(r"Synthetic teaching cohort( \(\d+\))? \(copy\)"))


def test_a_study_deleted_in_one_tab_is_gone_from_another_and_from_its_links(user, visit, server, tmp_path):
    teaching_cohort(200).to_csv(path := tmp_path / "ward9.csv", index=False)
    user.go("Cohort")
    user.upload(path)
    user.click("First rows", "tab")
    link = urljoin(server, user.page.get_by_role("link", name="Download as read").get_attribute("href"))
    assert user.page.request.get(link).ok
    second = visit(f"{server}/studies", beside=user)
    second.click("Delete")
    second.page.get_by_role("button", name="Delete for good").locator("visible=true").dblclick(delay=100)
    second.settle()

    assert user.page.request.get(link).status == 403
    user.click("Missing values", "tab")
    user.sees("has been deleted")
    second.page.reload()
    second.sees("Start a new study")
    expect(second.page.get_by_text("ward9.csv")).to_have_count(0)
