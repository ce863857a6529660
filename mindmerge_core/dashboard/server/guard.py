"""Who may reach the server, and what its pages may load."""

from ipaddress import ip_address
from urllib.parse import urlsplit
from uuid import uuid4

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from mindmerge_core.dashboard.server import access, addresses, downloads, streamlit_internals
from mindmerge_core.dashboard.server.sign_in import SignIn
from mindmerge_core.dashboard.server.tab_socket import TabSocket

# Whatever a page holds, the browser asks no other host for anything. Components load from blobs.
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
        "worker-src 'self' blob:; form-action 'self'; base-uri 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_BROWSER_COOKIE_SECONDS = 365 * 86400
_OTHER_SITE = "Another site may not use this dashboard."


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def why_refused(scope: Scope) -> str | None:
    try:
        return _why_refused_when_shared(scope) if access.is_shared() else _why_refused_without_sign_in(scope)
    except ValueError:
        return "The request's address is not valid."


def _why_refused_when_shared(scope: Scope) -> str | None:
    request = HTTPConnection(scope)
    path = scope["path"]
    if not streamlit_internals.redirect_uri():
        return "The server's secrets.toml can't be read, or has no redirect_uri."
    if request.headers.get("origin", addresses.shared_origin()) != addresses.shared_origin():
        return _OTHER_SITE
    host = request.headers.get("host", "")
    if not addresses.is_shared_host(host) and not streamlit_internals.is_health_check(path):
        return "This dashboard is served under another name."
    if _carries_files(path) and not access.owner_of(SignIn.find(request.cookies)):
        return "Sign in first."
    return None


def _carries_files(path: str) -> bool:
    folders = (
        addresses.path_to(f"{downloads.ROUTE}/"),
        addresses.path_to(f"{streamlit_internals.MEDIA_ROUTE}/"),
    )
    return streamlit_internals.is_upload(path) or path.startswith(folders)


def _why_refused_without_sign_in(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    client = scope.get("client")
    name = urlsplit(f"//{host}").hostname
    # Streamlit would answer another origin by looking up this machine's external address.
    if urlsplit(headers.get("origin", f"//{host}")).netloc != host:
        return _OTHER_SITE
    if access.is_demo():
        return "The demonstration takes no uploads." if streamlit_internals.is_upload(scope["path"]) else None
    is_proxied = "forwarded" in headers or "x-forwarded-for" in headers
    hosts = (client[0] if client else None, name, st.get_option("server.address"))
    if is_proxied or not all(map(is_loopback, hosts)):
        return "Without sign-in, this dashboard serves only its own machine, on a loopback address."
    return None


def _as_the_browser_asked(scope: Scope) -> Scope:
    """A proxy changes the scheme and may change the port. Redirects and Streamlit's origin check use both."""
    origin = urlsplit(addresses.shared_origin())
    restored = dict(scope)
    MutableHeaders(scope=restored)["host"] = origin.netloc
    if scope["type"] == "http":
        restored["scheme"] = origin.scheme
    return restored


class Guard:
    """ASGI middleware. It holds however the server was started and whatever address it listens on."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                is_page = headers.get("content-type", "").startswith("text/html")
                if is_page and access.BROWSER_COOKIE not in HTTPConnection(scope).cookies:
                    # It lets a refresh find this browser's work again, and ties download links to it.
                    cookie = addresses.cookie(access.BROWSER_COOKIE, uuid4().hex, _BROWSER_COOKIE_SECONDS)
                    headers.append("Set-Cookie", cookie)
            await send(message)

        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif reason := why_refused(scope):
            refusal = PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose(1008)
            await refusal(scope, receive, send_with_headers)
        elif not access.is_shared():
            await self.app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await TabSocket(_as_the_browser_asked(scope), receive, send).serve(self.app)
        else:
            await self.app(_as_the_browser_asked(scope), receive, send_with_headers)
