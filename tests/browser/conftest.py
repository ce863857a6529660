import re
from functools import partialmethod

import pytest
from playwright.sync_api import Locator, expect

from benchmarks.serving import chromium, find_chromium, free_port, serve
from tests.browser import team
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

    def open_page(address, browser=browser, **options):
        users.append(User(browser, address, **options))
        return users[-1]

    yield open_page
    for user in users:
        user.page.context.close()
    assert [problem for user in users for problem in user.problems] == []


@pytest.fixture
def user(visit, server):
    return visit(server)


@pytest.fixture(scope="package")
def shared(browser, tmp_path_factory):
    """A server behind a local sign-in provider: its address, the provider's host, and its folder."""
    folder = tmp_path_factory.mktemp("shared")
    provider_port = free_port()
    team.write_secrets(folder, "http://127.0.0.1:{port}/oauth2callback", provider_port)
    with team.provider(provider_port), serve(folder, env=team.ENVIRONMENT) as address:
        yield address, f"localhost:{provider_port}", folder


@pytest.fixture
def sign_in(visit, shared):
    def signed_in(name, **options):
        return team.sign_in(visit(shared[0], other_hosts=[shared[1]], **options), name)

    return signed_in
