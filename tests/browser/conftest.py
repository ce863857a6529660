import re
from functools import partialmethod

import pytest
from oidc_provider_mock import User as Account
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import Locator, expect

from benchmarks.serving import chromium, find_chromium, free_port, serve
from tests.browser.user import User

expect.set_options(timeout=20_000)
PRESS_MILLISECONDS = 100
OUR_DEPRECATION = re.compile(
    r"(mindmerge_core/\S+|pages/\w+|app)\.py:\d+: \w*(Deprecation|Future|Pandas\d)Warning"
)


@pytest.fixture(autouse=True)
def every_press_lasts_as_a_persons_does(monkeypatch):
    """A field that loses the focus sends its value while the button is still down."""
    monkeypatch.setattr(Locator, "click", partialmethod(Locator.click, delay=PRESS_MILLISECONDS))


@pytest.fixture(scope="package")
def browser():
    if find_chromium() is None:
        pytest.skip("Chromium is not on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with serve(folder, env={"PYTHONWARNINGS": "default::DeprecationWarning"}) as address:
        yield address
    log = (folder / "server.log").read_text()
    assert "Failed" not in log, log
    assert not OUR_DEPRECATION.search(log), log


@pytest.fixture
def visit(browser):
    """Opens an address in a new browser profile. No page may ask another host for anything, or crash."""
    users = []

    def open_page(address, **options):
        users.append(User(browser, address, **options))
        return users[-1]

    yield open_page
    for user in users:
        user.page.context.close()
    assert [problem for user in users for problem in user.problems] == []


@pytest.fixture
def user(visit, server):
    return visit(server)


SECRETS = """
[auth]
redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
cookie_secret = "a secret for this test alone, long enough"
client_id = "mindmerge"
client_secret = "none"
server_metadata_url = "http://localhost:{provider}/.well-known/openid-configuration"

[mindmerge]
allowed_users = ["First@example.org", "second@example.org", "unverified@example.org"]
"""


@pytest.fixture(scope="package")
def shared(browser, tmp_path_factory):
    """A server behind a local sign-in provider: its address, the provider's host, and its folder."""
    folder = tmp_path_factory.mktemp("shared")
    port = free_port()
    names = ("first", "second", "unlisted", "unverified")
    accounts = [
        Account(sub=name, claims={"email": f"{name}@example.org", "email_verified": name != "unverified"})
        for name in names
    ]
    with pytest.MonkeyPatch.context() as patch, run_server_in_thread(user_claims=accounts) as provider:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        (folder / ".streamlit").mkdir()
        (folder / ".streamlit" / "secrets.toml").write_text(
            SECRETS.format(port=port, provider=provider.server_port)
        )
        with serve(folder, port=port, env={"no_proxy": "localhost,127.0.0.1"}) as address:
            yield address, f"localhost:{provider.server_port}", folder


@pytest.fixture
def sign_in(visit, shared):
    def signed_in(name):
        user = visit(shared[0], other_hosts=[shared[1]])
        # The provider's own page asks for a style sheet elsewhere, so its form is posted without showing it.
        with user.page.expect_request("**/auth/login*") as login:
            user.page.route("**/auth/login*", lambda route: route.abort())
            user.page.get_by_role("button", name="Sign in").click()
        client = user.page.request
        asked = client.get(login.value.url, max_redirects=0).headers["location"]
        user.page.goto(client.post(asked, form={"sub": name}, max_redirects=0).headers["location"])
        user.settle()
        return user

    return signed_in
