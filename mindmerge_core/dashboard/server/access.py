"""How the dashboard is being served: to its own machine, to signed-in users, or as a demonstration."""

import os
from hashlib import sha256
from typing import Any

import streamlit as st

from mindmerge_core.dashboard.server import streamlit_internals
from mindmerge_core.dashboard.server.sign_in import SignIn
from mindmerge_core.dashboard.server.verification import is_verified
from mindmerge_core.runtime.checks import as_tuple

BROWSER_COOKIE = "mindmerge_browser"
# Streamlit reads secrets.toml again at each edit, and takes one with a typing mistake for none at all.
_has_had_sign_in = False


def is_demo() -> bool:
    """Built-in examples only: no sign-in, no uploads and nothing stored."""
    return os.environ.get("MINDMERGE_DEMO", "") not in ("", "0")


def _secrets(section: str) -> Any:
    return st.secrets.get(section, {}) if streamlit_internals.has_secrets() else {}


def is_shared() -> bool:
    """Once sign-in is set up everyone must use it, since a proxy's requests also come from this machine."""
    global _has_had_sign_in
    if is_demo():
        return False
    _has_had_sign_in = _has_had_sign_in or bool(_secrets("auth"))
    return _has_had_sign_in


def is_private() -> bool:
    return not is_demo() and not is_shared()


def why_not_allowed(sign_in: SignIn) -> str | None:
    """By the settings as they are now, so that taking a user off the list ends their access."""
    settings = _secrets("mindmerge")
    address = sign_in.address
    if not address:
        return "The sign-in provider gave no e-mail address for this account."
    # Bytes fold only A to Z. Unicode's folding would make different addresses the same.
    allowed = {
        str(each).encode().lower() for each in as_tuple("allowed_users", settings.get("allowed_users"))
    }
    if address.encode().lower() not in allowed:
        return f"{address} is not on the list of allowed users."
    if not is_verified(sign_in.claims, sign_in.provider_issuer, settings.get("trusted_issuer")):
        return f"The sign-in provider has not verified that {address} belongs to this account."
    return None


def owner_of(sign_in: SignIn | None) -> str | None:
    """The name of the user's own folder, or None if they may not come in."""
    if not is_shared():
        return "local"
    if sign_in is None or why_not_allowed(sign_in):
        return None
    return sha256(f"{sign_in.claims['iss']} {sign_in.claims['sub']}".encode()).hexdigest()[:32]


def current_sign_in() -> SignIn | None:
    """That of the tab whose script is running."""
    return SignIn.find(st.context.cookies) if is_shared() else None


def owner() -> str | None:
    return owner_of(current_sign_in())
