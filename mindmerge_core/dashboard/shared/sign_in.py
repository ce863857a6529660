"""Signing in and out."""

import streamlit as st

from mindmerge_core.dashboard.server import access
from mindmerge_core.dashboard.widgets import error, paragraph


def gate() -> None:
    st.title("MINDMerge", anchor=False)
    if st.user.get("is_logged_in"):
        account = st.user.get("email") or "This account"
        error(f"{account} is not on the list of allowed users, or is not verified.")
        sign_out_button()
    else:
        paragraph("This dashboard holds patient data.")
        st.button("Sign in", on_click=st.login, type="primary")


def sign_out_button() -> None:
    if access.is_shared():
        st.button("Sign out", on_click=st.logout)
