"""Download links that work only in the browser, and under the sign-in, that they were made for.

Streamlit's own links work for anyone who has them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from secrets import token_urlsafe
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from mindmerge_core.dashboard.server.access import BROWSER_COOKIE
from mindmerge_core.dashboard.server.addresses import path_to
from mindmerge_core.dashboard.server.sign_in import SIGN_IN_COOKIE
from mindmerge_core.errors import InputError

ROUTE = "mindmerge/download"


@dataclass(eq=False)
class _Link:
    make: Callable[[], str | bytes]
    file_name: str
    holder: tuple[str | None, ...]
    token: str = field(default_factory=token_urlsafe)


# A link lasts as long as its session.
_links: WeakValueDictionary[str, _Link] = WeakValueDictionary()


def _holder(cookies: Mapping[str, str]) -> tuple[str | None, ...]:
    return cookies.get(BROWSER_COOKIE), cookies.get(SIGN_IN_COOKIE)


def download(label: str, make: Callable[[], str | bytes], file_name: str, **options: Any) -> None:
    """The file is made only when asked for."""
    session_links = st.session_state.setdefault("download links", {})
    link = session_links.setdefault((label, file_name), _Link(make, file_name, _holder(st.context.cookies)))
    link.make = make
    _links[link.token] = link
    st.link_button(label, path_to(f"{ROUTE}/{link.token}"), **options)


def forget_links() -> None:
    st.session_state.pop("download links", None)


def serve(request: Request) -> Response:
    link = _links.get(request.path_params["token"])
    if link is None or link.holder != _holder(request.cookies):
        return PlainTextResponse(
            "This link has expired, or was made for someone else. Ask for it again on its page.", 403
        )
    try:
        content = link.make()
    except InputError as error:
        return PlainTextResponse(str(error), 400)
    headers = {"Content-Disposition": f'attachment; filename="{link.file_name}"', "Cache-Control": "no-store"}
    return Response(content, media_type="application/octet-stream", headers=headers)
