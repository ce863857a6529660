"""Every name of Streamlit's that is not in its public API. Any release may change them.

tests/browser/test_streamlit_internals.py checks each against a running server. Run it before raising the
bound on Streamlit in requirements.txt.
"""

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web import cli
from streamlit.web.server.starlette.starlette_routes import BASE_ROUTE_UPLOAD_FILE, ROUTE_HEALTH
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

SIGN_IN_COOKIE = USER_COOKIE_NAME


def is_upload(path: str) -> bool:
    return f"/{BASE_ROUTE_UPLOAD_FILE}" in path


def is_health_check(path: str) -> bool:
    return path.endswith(f"/{ROUTE_HEALTH}")


def has_secrets() -> bool:
    """Reading `st.secrets` without a file is an error."""
    return st.secrets.load_if_toml_exists()


def session_id() -> str:
    """That of the tab whose script is running."""
    context = get_script_run_ctx()
    return context.session_id if context else ""


def is_session_open(session: str) -> bool:
    return get_instance().is_active_session(session)


def run_command(arguments: list[str]) -> None:
    """As if `streamlit` had been typed with these arguments."""
    cli.main(arguments, prog_name="streamlit")
