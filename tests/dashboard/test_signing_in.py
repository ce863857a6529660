"""Sign-ins, who is allowed, and what the guard lets through on a team's server."""

import asyncio
import os
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import httpx
import pytest
import streamlit as st
from starlette.requests import Request

from mindmerge_core.dashboard.server import access, provider, streamlit_internals
from mindmerge_core.dashboard.server.guard import Guard, why_refused
from mindmerge_core.dashboard.server.sign_in import SIGN_IN_COOKIE, SignIn
from mindmerge_core.dashboard.server.verification import is_verified

ISSUER = "https://login.example.org"
HOSPITAL = "0a1b2c3d-0000-1111-2222-333344445555"
PERSONAL = "9188040d-6c67-4c5b-b112-36a304b66dad"
entra = "https://login.microsoftonline.com/{}/v2.0".format


def run(coroutine):
    """In a thread, since after a browser test Playwright's event loop holds this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


@pytest.fixture(autouse=True)
def secrets(monkeypatch):
    auth = {"redirect_uri": "https://ward.example/mm/oauth2callback", "cookie_secret": "one"}
    secrets = {"auth": auth, "mindmerge": {"allowed_users": ["Ann@strasse.example"]}}
    monkeypatch.setattr(st, "secrets", secrets)
    monkeypatch.setattr(st, "get_option", {"server.baseUrlPath": "/mm/"}.get)
    monkeypatch.setattr(streamlit_internals, "has_secrets", lambda: True)
    monkeypatch.setattr(streamlit_internals, "cookie_secret", lambda: auth["cookie_secret"])
    monkeypatch.setattr(streamlit_internals, "redirect_uri", lambda: auth.get("redirect_uri", ""))
    monkeypatch.setattr(access, "_has_had_sign_in", False)
    return secrets


def signed_in(email="ann@STRASSE.example"):
    claims = {"iss": ISSUER, "sub": "ann", "email": email, "email_verified": True}
    return {SIGN_IN_COOKIE: SignIn.begin(claims, ISSUER, "an ID token")}


def request(path="/mm/", cookies=None, host="ward.example", **headers):
    headers |= {"host": host, "cookie": "; ".join(map("=".join, (cookies or {}).items()))}
    return {"type": "http", "path": path, "headers": [(k.encode(), v.encode()) for k, v in headers.items()]}


def test_a_users_folder_keeps_its_released_name():
    # printf 'https://login.example.org ann' | sha256sum | cut -c -32
    assert access.owner_of(SignIn.find(signed_in())) == "31939fc1d14895649db066d37420fefb"


@pytest.mark.parametrize("email", ["bob@strasse.example", "ann@straße.example", "", None])
def test_only_the_listed_address_is_allowed(email):
    assert access.owner_of(SignIn.find(signed_in(email))) is None


@pytest.mark.parametrize(
    ("claims", "provider_issuer", "expected"),
    [
        ({"email_verified": True}, "https://accounts.google.com", True),
        ({"email_verified": "true"}, "https://accounts.google.com", True),
        ({"email_verified": False}, "https://accounts.google.com", False),
        ({"email_verified": "false"}, "https://accounts.google.com", False),
        ({"email_verified": None}, ISSUER, False),
        ({}, ISSUER, False),
        ({}, entra(HOSPITAL), True),
        ({}, f"https://sts.windows.net/{HOSPITAL}/", True),
        ({"xms_edov": False}, entra(HOSPITAL), False),
        ({}, entra(PERSONAL), False),
        ({}, f"{ISSUER}/{HOSPITAL}/v2.0", False),
        ({"iss": entra(HOSPITAL), "tid": HOSPITAL}, entra("{tenantid}"), False),
        ({"iss": entra(HOSPITAL), "xms_edov": True}, entra("{tenantid}"), True),
    ],
)
def test_an_address_counts_if_it_is_verified_or_from_one_tenant(claims, provider_issuer, expected):
    assert is_verified({"iss": provider_issuer, **claims}, provider_issuer, None) is expected


def test_a_trusted_issuer_stands_in_for_a_missing_verdict_only():
    assert is_verified({"iss": ISSUER}, ISSUER, ISSUER)
    assert not is_verified({"iss": ISSUER, "email_verified": False}, ISSUER, ISSUER)
    assert not is_verified({"iss": entra(PERSONAL)}, entra("{tenantid}"), entra(HOSPITAL))


def test_a_sign_in_ends_after_twelve_hours_and_its_file_goes(monkeypatch):
    cookies = signed_in()
    file = SignIn.find(cookies).file
    began = time.time()
    monkeypatch.setattr(time, "time", lambda: began + 11.9 * 3600)
    signed_in()
    assert SignIn.find(cookies)
    monkeypatch.setattr(time, "time", lambda: began + 12.1 * 3600)
    assert SignIn.find(cookies) is None
    signed_in()
    assert not file.exists()


def test_a_redirect_uri_outside_the_base_path_is_named_as_the_problem(secrets, caplog):
    secrets["auth"]["redirect_uri"] = "https://ward.example/oauth2callback"
    response = run(provider.sign_in(Request(request("/mm/auth/login"))))
    assert response.headers["location"] == "/mm/?problem=misplaced"
    assert "must be /mm/oauth2callback" in caplog.text


@pytest.mark.parametrize(
    ("error", "problem"),
    [
        (httpx.ReadTimeout("slow"), "unreachable"),
        (httpx.HTTPStatusError("down", request=None, response=httpx.Response(503)), "unreachable"),
        (httpx.HTTPStatusError("no such tenant", request=None, response=httpx.Response(404)), "failed"),
        (ValueError("not JSON"), "failed"),
    ],
)
@pytest.mark.parametrize("step", [provider.sign_in, provider.finish_sign_in])
def test_a_provider_that_is_down_is_told_from_other_failures(monkeypatch, step, error, problem):
    monkeypatch.setattr(streamlit_internals, "provider_client", Mock(side_effect=error))
    response = run(step(Request(request() | {"query_string": b"code=1"})))
    assert response.headers["location"] == f"/mm/?problem={problem}"


def test_a_new_cookie_secret_ends_every_sign_in(secrets):
    cookies = signed_in()
    secrets["auth"]["cookie_secret"] = "two"
    assert SignIn.find(cookies) is None


def test_the_servers_files_do_not_give_a_token_away():
    cookies = signed_in()
    file = SignIn.find(cookies).file
    assert cookies[SIGN_IN_COOKIE] not in file.name + file.read_text()
    assert os.name == "nt" or file.parent.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "route", ["_stcore/upload_file/session/file", "media/a.png", "mindmerge/download/token"]
)
def test_files_pass_only_under_a_live_and_allowed_sign_in(route):
    live = signed_in()
    ended = signed_in()
    SignIn.find(ended).end()
    assert why_refused(request(f"/mm/{route}", live)) is None
    for cookies in ({}, {SIGN_IN_COOKIE: "made-up"}, ended, signed_in("bob@strasse.example")):
        assert why_refused(request(f"/mm/{route}", cookies)) == "Sign in first."


@pytest.mark.parametrize(
    ("written", "origin", "hosts"),
    [
        ("https://Ward.Example:443", "https://ward.example", ["ward.example", "WARD.example:443"]),
        ("http://ward.example:80", "http://ward.example", ["ward.example", "ward.example:80"]),
        ("https://ward.example:8443", "https://ward.example:8443", ["ward.example", "ward.example:8443"]),
        ("http://[::1]:8501", "http://[::1]:8501", ["[::1]:8501"]),
    ],
)
def test_every_spelling_of_the_shared_address_is_served(secrets, written, origin, hosts):
    secrets["auth"]["redirect_uri"] = f"{written}/mm/oauth2callback"
    assert [host for host in hosts if why_refused(request(host=host, origin=origin))] == []


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"host": "ward.example:8443"},
        {"host": "ward.example:port"},
        {"origin": "http://ward.example"},
        {"origin": "https://ward.example:8443"},
        {"origin": "null"},
    ],
)
def test_other_names_and_sites_are_refused(headers):
    assert why_refused(request(**headers))


def test_settings_that_become_unreadable_close_the_server(secrets):
    assert why_refused(request()) is None
    secrets["auth"].clear()
    assert "can't be read" in why_refused(request(host="localhost"))
    assert access.owner_of(None) is None


@pytest.mark.parametrize("ending", ["signed out", "taken off the list", "settings unreadable"])
def test_nothing_crosses_a_tabs_socket_once_its_access_has_ended(secrets, ending):
    """The tab here ignores the order to reload, and goes on clicking."""
    cookies = signed_in()
    # Protocol buffers with one field that Streamlit's messages lack.
    before = b"\xfa\x3f\x06before"
    after = b"\xfa\x3f\x05after"
    endings = {
        "signed out": SignIn.find(cookies).end,
        "taken off the list": secrets["mindmerge"].clear,
        "settings unreadable": secrets.clear,
    }
    heard = []
    shown = []
    from_tab = asyncio.Queue()

    async def to_tab(message):
        shown.append(message.get("bytes"))
        if message.get("bytes") == streamlit_internals.RELOAD:
            from_tab.put_nowait({"type": "websocket.receive", "bytes": after})
            from_tab.put_nowait({"type": "websocket.disconnect"})

    async def streamlit(_scope, receive, send):
        await send({"type": "websocket.accept"})
        from_tab.put_nowait({"type": "websocket.receive", "bytes": before})
        heard.append((await receive()).get("bytes"))
        await send({"type": "websocket.send", "bytes": before})
        endings[ending]()
        from_tab.put_nowait({"type": "websocket.receive", "bytes": after})
        await send({"type": "websocket.send", "bytes": after})
        heard.append((await receive()).get("bytes"))

    scope = request("/mm/_stcore/stream", cookies) | {"type": "websocket", "subprotocols": ["streamlit"]}
    run(asyncio.wait_for(Guard(streamlit)(scope, from_tab.get, to_tab), 30))
    assert heard == [before, None]
    assert shown == [None, before, streamlit_internals.RELOAD]
