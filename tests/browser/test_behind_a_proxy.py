"""A team's server as it is deployed: behind nginx, on HTTPS at port 443, under a base path."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from benchmarks.serving import QUIET, find_chromium, free_port, serve
from mindmerge_core.model.teaching import teaching_cohort
from tests.browser import team

ADDRESS = "https://mindmerge.test/tools/mm"
REDIRECT_URI = "HTTPS://MindMerge.Test:443/tools/mm/oauth2callback"
GATE = "This dashboard holds patient data"


class Site:
    """Each part can be stopped, and started again on its port."""

    def __init__(self, folder):
        self.folder = folder
        self.ports = {part: free_port() for part in ("provider", "server", "proxy")}
        self.running = {}
        team.write_secrets(folder, REDIRECT_URI, self.ports["provider"])

    def start(self, part, **options):
        port = self.ports[part]
        if part == "provider":
            context = team.provider(port)
        elif part == "proxy":
            context = team.proxy(self.folder, port, f"http://127.0.0.1:{self.ports['server']}", **options)
        else:
            variables = {**team.ENVIRONMENT, "STREAMLIT_SERVER_BASE_URL_PATH": "tools/mm"}
            context = serve(self.folder, env=variables, port=port)
        self.running[part] = ExitStack()
        self.running[part].enter_context(context)

    def stop(self, part):
        self.running[part].close()


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    if shutil.which("nginx") is None:
        pytest.skip("nginx is not on PATH")
    site = Site(tmp_path_factory.mktemp("site"))
    with ExitStack() as stack:
        for part in site.ports:
            site.start(part)
            stack.callback(site.stop, part)
        yield site
    log = (site.folder / "server.log").read_text()
    assert "Failed" not in log, log


@pytest.fixture(scope="module")
def mapped_browser(browser, site):
    """It finds the site's name and port 443 at the proxy, so the test needs no privileged port."""
    rule = f"--host-resolver-rules=MAP mindmerge.test:443 127.0.0.1:{site.ports['proxy']}"
    arguments = [*QUIET, rule, "--no-proxy-server", "--ignore-certificate-errors"]
    with browser.browser_type.launch(executable_path=find_chromium(), args=arguments) as launched:
        yield launched


@pytest.fixture
def open_tab(visit, mapped_browser, site):
    def opened(page="", **options):
        provider = f"localhost:{site.ports['provider']}"
        return visit(f"{ADDRESS}/{page}".rstrip("/"), mapped_browser, other_hosts=[provider], **options)

    return opened


def status_of(user, link):
    return user.page.evaluate("async link => (await fetch(link)).status", link)


def test_signing_out_ends_that_sign_in_in_every_tab_and_copy_and_no_other(site, open_tab, tmp_path):
    user = team.sign_in(open_tab(), "first")
    elsewhere = team.sign_in(open_tab(), "first")
    cookies = user.page.context.cookies()
    teaching_cohort(200).assign(surname="Zzyzx").to_csv(path := tmp_path / "ward7.csv", index=False)
    second_tab = open_tab("cohort", beside=user)
    second_tab.upload(path)
    second_tab.click("First rows", "tab")
    assert b"Zzyzx" in second_tab.download("Download as read")
    link = second_tab.page.get_by_role("link", name="Download as read").get_attribute("href")
    copy = open_tab("studies", storage_state={"cookies": cookies})
    copy.sees("ward7")
    assert status_of(copy, link) == 200

    team.press(user, "Sign out")
    for tab in (second_tab, copy):
        tab.sees(GATE)
        assert "ward7" not in tab.page.content()
    assert status_of(copy, link) == 403
    team.press(user, "End session")
    user.sees(GATE)
    expect(user.page.get_by_role("alert")).to_have_count(0)
    elsewhere.go("Studies")
    elsewhere.sees("ward7")

    site.stop("server")
    site.start("server")
    open_tab("studies", storage_state={"cookies": cookies}).sees(GATE)
    open_tab("studies", beside=elsewhere).sees("ward7")
    team.sign_in(open_tab(beside=user), "first").go("Studies")


def test_the_graph_cookies_and_a_refused_upload_under_the_base_path(open_tab, tmp_path):
    user = team.sign_in(open_tab(), "second")
    user.go("Cohort")
    (path := tmp_path / "large.csv").write_text("age,aki\n" + "68,1\n" * 300_000)
    user.upload(path)
    user.sees("The upload failed. The file is larger than this server, or the proxy in front of it, accepts.")
    user.go("What if")
    user.go("Network")
    assert user.arcs()
    ours = [cookie for cookie in user.page.context.cookies() if cookie["name"].startswith("mindmerge")]
    assert [(each["path"], each["secure"], each["httpOnly"]) for each in ours] == [
        ("/tools/mm", True, True)
    ] * 2


def test_a_tab_that_lost_its_connection_goes_on_only_under_its_own_sign_in(site, open_tab):
    next_user = team.sign_in(open_tab(), "second")
    user = team.sign_in(open_tab(), "first")
    average = user.risk.inner_text()
    user.page.evaluate("window.isSamePage = true")
    with user.page.expect_websocket():
        site.stop("proxy")
        site.start("proxy", host="$host:443")
    user.type("BUN (mg/dL)", "60")
    expect(user.risk).not_to_have_text(average)
    assert user.page.evaluate("window.isSamePage")

    site.stop("proxy")
    user.page.context.add_cookies(next_user.page.context.cookies("https://mindmerge.test/tools/mm"))
    account = user.page.locator(".st-key-account")
    connecting = user.page.get_by_test_id("stStatusWidget")
    assert connecting.bounding_box()["y"] >= account.bounding_box()["y"] + account.bounding_box()["height"]
    site.start("proxy")
    expect(account).to_contain_text("second@example.org")
    expect(user.risk).to_have_text(average)


def test_a_refused_consent_and_a_provider_that_is_down_each_get_one_message(site, open_tab):
    user = open_tab()
    alerts = user.page.get_by_role("alert")
    team.press(user, "Sign in")
    team.press(user, "Deny")
    expect(alerts).to_contain_text("cancelled or refused at the provider")
    site.stop("provider")
    team.press(user, "Sign in")
    expect(alerts).to_contain_text("provider is not answering")
    site.start("provider")
    expect(team.sign_in(user, "first").risk).to_be_visible()

    cookies = user.page.context.cookies()
    site.stop("provider")
    team.press(user, "Sign out")
    user.sees(GATE)
    site.start("provider")
    open_tab(storage_state={"cookies": cookies}).sees(GATE)
