"""Who may reach the server, and what its pages may load."""

from ipaddress import ip_address
from urllib.parse import urlsplit
from uuid import uuid4

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request, cookie_parser
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from mindmerge_core.dashboard.server import access, streamlit_internals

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
_COOKIE_TERMS = f"Path=/; Max-Age={365 * 86400}; HttpOnly; SameSite=Lax"


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def why_refused(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    client = scope.get("client")
    try:
        name = urlsplit(f"//{host}").hostname
        origin = urlsplit(headers.get("origin", f"//{host}")).netloc
    except ValueError:
        return "The request's address is not valid."
    # Streamlit would answer another origin by looking up this machine's external address.
    if origin != host:
        return "Another site may not use this dashboard."
    is_upload = streamlit_internals.is_upload(scope["path"])
    cookies = cookie_parser(headers.get("cookie", ""))
    if access.is_demo():
        return "The demonstration takes no uploads." if is_upload else None
    if access.is_shared():
        if host != access.shared_host() and not streamlit_internals.is_health_check(scope["path"]):
            return "This dashboard is served under another name."
        return "Sign in first." if is_upload and streamlit_internals.SIGN_IN_COOKIE not in cookies else None
    is_proxied = "forwarded" in headers or "x-forwarded-for" in headers
    addresses = (client[0] if client else None, name, st.get_option("server.address"))
    if is_proxied or not all(map(is_loopback, addresses)):
        return "Without sign-in, this dashboard serves only its own machine, on a loopback address."
    return None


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
                if is_page and access.BROWSER_COOKIE not in Request(scope).cookies:
                    # It lets a refresh find this browser's work again, and ties download links to it.
                    headers.append("Set-Cookie", f"{access.BROWSER_COOKIE}={uuid4().hex}; {_COOKIE_TERMS}")
            await send(message)

        answer = self.app
        if scope["type"] != "lifespan" and (reason := why_refused(scope)):
            answer = PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose(1008)
        await answer(scope, receive, send_with_headers)
