"""Who the user is."""

from hashlib import sha256

import streamlit as st

from mindmerge_core.dashboard.server import access
from mindmerge_core.dashboard.widgets import plain


def owner() -> str | None:
    """The name of the user's own folder, or None if they may not come in."""
    if not access.is_shared():
        return "local"
    if not (st.user.get("is_logged_in") and access.is_allowed(st.user)):
        return None
    return sha256(f"{st.user.get('iss')} {st.user.get('sub')}".encode()).hexdigest()[:32]


def gate() -> None:
    st.title("MINDMerge", anchor=False)
    if st.user.get("is_logged_in"):
        st.error(
            plain(
                f"{st.user.get('email') or 'This account'} is not on the list of allowed users, "
                "or is not verified."
            )
        )
        sign_out_button()
    else:
        st.write("This dashboard holds patient data.")
        st.button("Sign in", on_click=st.login, type="primary")


def sign_out_button() -> None:
    if access.is_shared():
        st.button("Sign out", on_click=st.logout)
