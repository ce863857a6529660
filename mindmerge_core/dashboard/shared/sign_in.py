"""Who the user is."""

import streamlit as st

from mindmerge_core.dashboard.server import access
from mindmerge_core.dashboard.widgets import plain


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
