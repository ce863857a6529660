from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from benchmarks.serving import serve
from mindmerge_core.formats.model_file import open_model
from mindmerge_core.model.teaching import teaching_cohort
from mindmerge_core.views.wording import percent
from tests.browser.user import LONG

PAGES = ("network", "lab_rules", "cohort", "bands", "ensemble", "validation", "benchmarks", "studies")


def test_no_page_opens_before_sign_in(visit, shared):
    user = visit(shared[0])
    for page in PAGES:
        user.page.goto(f"{shared[0]}/{page}")
        user.sees("This dashboard holds patient data")
        expect(user.page.locator("h1")).to_have_text(["MINDMerge"])


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("unlisted", "not on the list of allowed users"),
        ("unverified", "has not verified"),
        ("silent", "has not verified"),
    ],
)
def test_an_account_that_is_not_allowed_is_turned_away(sign_in, shared, name, reason):
    user = sign_in(name)
    user.sees(reason)
    assert user.page.request.put(f"{shared[0]}/_stcore/upload_file/session/file").text() == "Sign in first."


def test_users_see_only_their_own_studies_and_downloads_and_no_value_is_logged(
    sign_in, visit, shared, tmp_path
):
    first = sign_in("first")
    second = sign_in("second")
    teaching_cohort(200).assign(surname="Zzyzx").to_csv(path := tmp_path / "ward7.csv", index=False)
    first.go("Cohort")
    first.upload(path)
    first.click("First rows", "tab")
    link = urljoin(
        first.page.url, first.page.get_by_role("link", name="Download as read").get_attribute("href")
    )
    assert "Zzyzx" in first.page.request.get(link).text()
    assert [other.page.request.get(link).status for other in (second, visit(shared[0]))] == [403, 403]
    first.click("Time-stamped records", "tab")
    expect(first.page.get_by_label("folder on this machine")).to_have_count(0)
    for user, count in ((first, 1), (second, 0)):
        user.go("Studies")
        expect(user.page.get_by_role("button", name="Rename")).to_have_count(count)
    first.page.request.get(f"{shared[0]}/auth/logout", max_redirects=0)
    assert first.page.request.get(link).status == 403
    assert "Zzyzx" not in (shared[2] / "server.log").read_text()


def test_taking_a_user_off_the_list_closes_their_open_tab(sign_in, shared):
    user = sign_in("leaver")
    expect(user.risk).to_be_visible()
    secrets = shared[2] / ".streamlit" / "secrets.toml"
    draft = secrets.with_suffix(".new")
    draft.write_text(secrets.read_text().replace("leaver@", "successor@"))
    with user.page.expect_event("load"):
        draft.replace(secrets)
    user.sees("not on the list of allowed users")


def test_the_header_shows_who_is_signed_in_and_covers_nothing(sign_in, shared):
    user = sign_in("first")
    account = user.page.locator(".st-key-account")
    expect(user.risk).to_be_visible()
    assert user.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")
    for width in (1366, 780, 390):
        user.page.set_viewport_size({"width": width, "height": 768})
        user.settle()
        account.get_by_role("button", name="Sign out").click(trial=True)
        box = account.bounding_box()
        for control in user.page.locator(
            "header :is(a, button, img, [data-testid=stTopNavSection]):visible"
        ).all():
            other = control.bounding_box()
            assert other["x"] + other["width"] <= box["x"] or box["x"] + box["width"] <= other["x"], width
    user.page.goto(f"{shared[0]}/benchmarks")
    expect(account).to_contain_text("first@example.org")


def test_the_command_refuses_another_address_without_sign_in(command):
    assert "set up sign-in" in command("--address", "0.0.0.0")[2]


def test_the_demonstration_serves_twenty_users_their_own_answers_while_an_ensemble_runs(visit, tmp_path):
    with serve(tmp_path, options=["--demo"]) as address:
        teacher = visit(f"{address}/cohort")
        model = open_model("example:icu")
        teacher.sees("takes no uploads")
        expect(teacher.page.locator("input[type=file]")).to_have_count(0)
        teacher.click("Use the synthetic teaching cohort")
        teacher.go("Ensemble")
        teacher.unfold("Expert settings")
        teacher.type("Resamples", "2000")
        students = [visit(address) for _ in range(20)]
        findings = [{"age": 20 + 17 * (n % 5), "bun": (5, 12, 22, 60)[n // 5]} for n in range(20)]
        expect(students[-1].risk).to_be_visible(timeout=LONG)
        teacher.page.get_by_role("button", name="Run the ensemble").click()
        teacher.sees("of 2000)", LONG)
        for label, name in (("Age (years)", "age"), ("BUN (mg/dL)", "bun")):
            for student, see in zip(students, findings, strict=True):
                student.page.get_by_label(label, exact=True).fill(str(see[name]))
                student.page.keyboard.press("Enter")
        for student, see in zip(students, findings, strict=True):
            expect(student.risk).to_have_text(percent(model.risk(see).value), timeout=LONG)
        teacher.sees("The fused graph has", LONG)
    assert "Failed" not in (tmp_path / "server.log").read_text()
    assert not (tmp_path / "home").exists()
