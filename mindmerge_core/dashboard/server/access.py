"""How the dashboard is being served: to its own machine, to signed-in users, or as a demonstration."""

import os
from hashlib import sha256
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from mindmerge_core.dashboard.server import streamlit_internals
from mindmerge_core.runtime.checks import as_tuple

BROWSER_COOKIE = "mindmerge_browser"


def is_demo() -> bool:
    """Built-in examples only: no sign-in, no uploads and nothing stored."""
    return os.environ.get("MINDMERGE_DEMO", "") not in ("", "0")


def _secrets(section: str) -> Any:
    return st.secrets.get(section, {}) if streamlit_internals.has_secrets() else {}


def is_shared() -> bool:
    """Once sign-in is set up everyone must use it, since a proxy's requests also come from this machine."""
    return not is_demo() and bool(_secrets("auth"))


def is_private() -> bool:
    return not is_demo() and not is_shared()


def shared_host() -> str:
    return urlsplit(_secrets("auth").get("redirect_uri", "")).netloc


def is_allowed(user: Any) -> bool:
    listed = as_tuple("allowed_users", _secrets("mindmerge").get("allowed_users"))
    allowed = {str(address).casefold() for address in listed}
    email = str(user.get("email") or "").casefold()
    is_unverified = str(user.get("email_verified")).lower() == "false"
    return bool(email) and email in allowed and not is_unverified


def owner() -> str | None:
    """The name of the user's own folder, or None if they may not come in."""
    if not is_shared():
        return "local"
    if not (st.user.get("is_logged_in") and is_allowed(st.user)):
        return None
    return sha256(f"{st.user.get('iss')} {st.user.get('sub')}".encode()).hexdigest()[:32]
