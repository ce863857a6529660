"""Every name of Streamlit's that is not in its public API. Any release may change them.

tests/browser/test_streamlit_internals.py checks each against a running server. Run it before raising the
bound on Streamlit in requirements.txt.
"""

from collections.abc import Mapping
from typing import Any

import streamlit as st
from starlette.types import Scope
from streamlit import auth_util
from streamlit.proto.AuthRedirect_pb2 import AuthRedirect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import get_instance
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web import cli
from streamlit.web.server.starlette.starlette_auth_routes import _create_oauth_client
from streamlit.web.server.starlette.starlette_routes import (
    BASE_ROUTE_MEDIA,
    BASE_ROUTE_UPLOAD_FILE,
    ROUTE_HEALTH,
)

MEDIA_ROUTE = BASE_ROUTE_MEDIA
# Where `st.login`, `st.logout` and the provider send the browser.
SIGN_IN_ROUTE = "auth/login"
SIGN_OUT_ROUTE = "auth/logout"
CALLBACK_ROUTE = "oauth2callback"
# The message that sends a tab to the empty address, which is its own.
RELOAD = ForwardMsg(auth_redirect=AuthRedirect(url="")).SerializeToString()
_PROVIDER = "default"
_LONGEST_REDIRECT = 1024


def is_upload(path: str) -> bool:
    return f"/{BASE_ROUTE_UPLOAD_FILE}" in path


def is_health_check(path: str) -> bool:
    return path.endswith(f"/{ROUTE_HEALTH}")


def has_secrets() -> bool:
    """Reading `st.secrets` without a file is an error."""
    return st.secrets.load_if_toml_exists()


def cookie_secret() -> str:
    return auth_util.get_signing_secret()


def redirect_uri() -> str:
    """With `{port}` filled in."""
    return auth_util.get_redirect_uri(auth_util.get_secrets_auth_section()) or ""


def provider_client() -> Any:
    """Authlib's client for the provider in `[auth]`. It adds PKCE, and checks an Entra token's issuer."""
    client, _ = _create_oauth_client(_PROVIDER)
    return client


def provider_sign_out_url(endpoint: str, id_token: str, claims: Mapping[str, Any]) -> str:
    settings = auth_util.get_secrets_auth_section()
    return auth_util.build_logout_url(
        end_session_endpoint=endpoint,
        client_id=provider_client().client_id,
        post_logout_redirect_uri=redirect_uri(),
        id_token=id_token,
        logout_params=auth_util.get_logout_params(settings, _PROVIDER),
        user_claims=claims,
    )


def is_redirect(message: bytes) -> bool:
    """Whether this message to a tab is the one that `st.login` and `st.logout` send."""
    return len(message) <= _LONGEST_REDIRECT and ForwardMsg.FromString(message).HasField("auth_redirect")


def resumed_session(scope: Scope) -> str | None:
    """A tab that lost its connection names its session as the third of its WebSocket's protocols."""
    protocols = scope["subprotocols"]
    return protocols[2] if len(protocols) > 2 else None


def session_id() -> str:
    """That of the tab whose script is running."""
    context = get_script_run_ctx()
    return context.session_id if context else ""


def is_session_open(session: str) -> bool:
    return get_instance().is_active_session(session)


def close_session(session: str) -> None:
    """On the event loop. By itself, Streamlit keeps a closed tab's state until another one closes."""
    runtime = get_instance()
    if runtime.is_active_session(session):
        return
    if closed := runtime._session_mgr.get_session_info(session):
        runtime.close_session(session)
        # The runtime's loop still refers to the last session that it served.
        closed.session.session_state.clear()
    runtime.uploaded_file_mgr.remove_session_files(session)


def forget_upload(file_id: str) -> None:
    """Streamlit would keep its own copy for as long as the session lasts."""
    context = get_script_run_ctx()
    if context and isinstance(files := context.uploaded_file_mgr, MemoryUploadedFileManager):
        files.remove_file(context.session_id, file_id)


@st.fragment(run_every=24 * 3600)
def rerun_on_reconnecting() -> None:
    """Only a page with a timer is run when its connection returns.

    Otherwise, after a restart or a long sleep, the first edit would go to a session that has no such field.
    """


def run_command(arguments: list[str]) -> None:
    """As if `streamlit` had been typed with these arguments."""
    cli.main(arguments, prog_name="streamlit")
