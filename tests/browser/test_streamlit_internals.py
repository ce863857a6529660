"""Streamlit's private names, against what a real server and a real browser do."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.serving import serve
from mindmerge_core.dashboard.server import streamlit_internals
from mindmerge_core.dashboard.server.sign_in import SIGN_IN_COOKIE
from mindmerge_core.resources import ASSETS


@pytest.fixture
def upload_path(user, tmp_path):
    """Where the browser really sends a file."""
    file = tmp_path / "ward.csv"
    file.write_text("age,aki\n68,1\n")
    user.go("Cohort")
    with user.page.expect_request(lambda request: request.method == "PUT") as sent:
        user.upload(file)
    return urlsplit(sent.value.url).path


def test_the_route_that_takes_uploads_is_closed_in_the_demonstration_and_before_sign_in(
    upload_path, user, shared, tmp_path
):
    with serve(tmp_path, options=["--demo"]) as demonstration:
        for address, reason in ((demonstration, "takes no uploads"), (shared[0], "Sign in first")):
            response = user.page.request.put(address + upload_path, data="age\n68\n")
            assert response.status == 403
            assert reason in response.text()


def test_the_health_check_alone_is_served_under_another_name(user, shared):
    elsewhere = {"Host": "localhost"}
    health = user.page.request.get(f"{shared[0]}/{streamlit_internals.ROUTE_HEALTH}", headers=elsewhere)
    assert health.text() == "ok"
    assert user.page.request.get(shared[0], headers=elsewhere).status == 403


def test_signing_in_goes_by_our_routes_and_leaves_only_a_token_in_the_browser(sign_in):
    names = {cookie["name"] for cookie in sign_in("first").page.context.cookies()}
    assert SIGN_IN_COOKIE in names
    assert not [name for name in names if name.startswith("_streamlit_user")]


def test_a_closed_sessions_work_is_taken_over_and_an_open_ones_is_not(user, visit, server):
    average = user.risk.inner_text()
    user.type("BUN (mg/dL)", "60")
    expect(user.risk).not_to_have_text(average)
    raised = user.risk.inner_text()
    expect(visit(server, beside=user).risk).to_have_text(average)
    user.page.reload()
    expect(user.risk).to_have_text(raised)


def test_every_element_that_our_style_sheet_names_exists(user):
    rules = (ASSETS / "dashboard.css").read_text(encoding="utf-8")
    missing = set(re.findall(r'\[data-testid\^?="\w[\w-]*"\]', rules))
    user.go("Cohort")
    user.click("Use the synthetic teaching cohort")
    user.learn()
    user.unfold("Expert settings")
    for page in ("Ensemble", "What if", "Validation", "Network"):
        user.go(page)
        if page == "Network":
            user.click("Save or export", "tab")
        user.page.wait_for_timeout(600)  # a widget's code loads after the script has finished
        missing = {selector for selector in missing if not user.page.locator(selector).count()}
    assert missing == set()
