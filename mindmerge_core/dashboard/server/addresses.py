"""Where the dashboard is, as a browser sees it."""

from urllib.parse import urlsplit

import streamlit as st

from mindmerge_core.dashboard.server import access, streamlit_internals

_DEFAULT_PORTS = {"http": 80, "https": 443}


def _base() -> str:
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"/{base}" if base else ""


def path_to(route: str = "") -> str:
    """From the host's root, under `server.baseUrlPath`."""
    return f"{_base()}/{route}"


def shared_origin() -> str:
    """That of `redirect_uri` as a browser writes it: in lower case, and without a default port."""
    address = urlsplit(streamlit_internals.redirect_uri())
    host = address.netloc.lower().removesuffix(f":{_DEFAULT_PORTS.get(address.scheme)}")
    return f"{address.scheme}://{host}"


def is_shared_host(host: str) -> bool:
    """A proxy may leave the port out of a Host header, or add the default one."""
    asked = urlsplit(f"//{host}")
    served = urlsplit(shared_origin())
    port = served.port or _DEFAULT_PORTS.get(served.scheme)
    return asked.hostname == served.hostname and asked.port in (None, port)


def cookie(name: str, value: str, seconds: int) -> str:
    """A Set-Cookie header that neither scripts, nor other paths of the host, nor plain HTTP get to see."""
    header = f"{name}={value}; Path={_base() or '/'}; Max-Age={seconds}; HttpOnly; SameSite=Lax"
    if access.is_shared() and shared_origin().startswith("https:"):
        header += "; Secure"
    return header
