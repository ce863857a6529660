"""Download links that work only in the browser, and under the sign-in, that they were made for.

Streamlit's own links work for anyone who has them.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from secrets import token_urlsafe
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
class Link:
    make: Callable[[], str | bytes]
    file_name: str
    holder: tuple[str | None, ...]
    token: str = field(default_factory=token_urlsafe)


# A link lasts as long as the work that it was made from.
_links: WeakValueDictionary[str, Link] = WeakValueDictionary()


def _holder(cookies: Mapping[str, str]) -> tuple[str | None, ...]:
    return cookies.get(BROWSER_COOKIE), cookies.get(SIGN_IN_COOKIE)


def address_of(
    links: dict[Hashable, Link], label: str, make: Callable[[], str | bytes], file_name: str
) -> str:
    """The link is kept in `links`, and dies with them."""
    holder = _holder(st.context.cookies)
    link = links.setdefault((label, file_name, holder), Link(make, file_name, holder))
    link.make = make
    _links[link.token] = link
    return path_to(f"{ROUTE}/{link.token}")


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
