"""The sign-in screen, and who is signed in."""

from functools import cache

import streamlit as st

from mindmerge_core.dashboard.server import access
from mindmerge_core.dashboard.server.provider import PROBLEMS
from mindmerge_core.dashboard.server.tab_socket import tie_session_to
from mindmerge_core.dashboard.widgets import error, paragraph, show
from mindmerge_core.views.html import Html, element, style_sheet


def gate() -> None:
    st.title("MINDMerge", anchor=False)
    if (sign_in := access.current_sign_in()) and (reason := access.why_not_allowed(sign_in)):
        error(reason)
        st.button("Sign out", on_click=st.logout)
        return
    paragraph("This dashboard holds patient data.")
    if problem := PROBLEMS.get(st.query_params.get("problem", "")):
        error(problem)
    st.button("Sign in", on_click=st.login, type="primary")


@cache
def _style() -> Html:
    return style_sheet("account.css")


def show_account() -> None:
    """In the header of every page, where it takes none of the page's room."""
    sign_in = access.current_sign_in()
    if sign_in is None:
        return
    tie_session_to(sign_in)
    show(_style())
    with st.container(key="account", horizontal=True, vertical_alignment="center"):
        show(element("p", sign_in.address, css="mm-quiet", title=f"Signed in as {sign_in.address}"))
        st.button("Sign out", key="sign out", on_click=st.logout)
