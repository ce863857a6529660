"""The routes that take a browser to the OpenID provider and back."""

import logging
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from mindmerge_core.dashboard.server import access, streamlit_internals
from mindmerge_core.dashboard.server.addresses import cookie, path_to
from mindmerge_core.dashboard.server.sign_in import SIGN_IN_COOKIE, SIGN_IN_SECONDS, SignIn
from mindmerge_core.errors import InputError

# The sign-in screen's address holds only a key, so that no link can put words on it.
PROBLEMS = {
    "unreachable": "The sign-in provider is not answering. Try again in a moment.",
    "refused": "Sign-in was cancelled or refused at the provider. Try again, and give your consent there.",
    "failed": "Sign-in did not finish. Try again. If it fails again, the server's log says why.",
    "unsaved": "The server could not store your sign-in; its disk may be full. Tell whoever runs it.",
    "misplaced": "The server's redirect_uri does not lead to this dashboard. Tell whoever runs it.",
}
_OAUTH_ERRORS = {
    "access_denied": "refused",
    "consent_required": "refused",
    "temporarily_unavailable": "unreachable",
}
_log = logging.getLogger(__name__)


async def sign_in(request: Request) -> Response:
    if access.owner_of(SignIn.find(request.cookies)):
        return _to_dashboard()
    redirect_uri = streamlit_internals.redirect_uri()
    callback = path_to(streamlit_internals.CALLBACK_ROUTE)
    if urlsplit(redirect_uri).path != callback:
        return _to_problem("misplaced", f"The path of redirect_uri must be {callback}")
    try:
        return await streamlit_internals.provider_client().authorize_redirect(request, redirect_uri)
    except Exception as error:
        return _to_failure(error)


async def finish_sign_in(request: Request) -> Response:
    if refusal := request.query_params.get("error"):
        return _to_problem(_OAUTH_ERRORS.get(refusal, "failed"), refusal)
    # The provider also sends a browser here after signing it out, and so does the Back button.
    if "code" not in request.query_params or access.owner_of(SignIn.find(request.cookies)):
        return _to_dashboard()
    try:
        client = streamlit_internals.provider_client()
        answer = await client.authorize_access_token(request)
        claims = answer["userinfo"]
        issuer = client.server_metadata["issuer"]
    except Exception as error:
        return _to_failure(error)
    # A browser has one sign-in, so that signing out leaves none behind.
    if earlier := SignIn.find(request.cookies):
        earlier.end()
    try:
        token = SignIn.begin(claims, issuer, answer["id_token"])
    except (InputError, OSError) as error:
        return _to_problem("unsaved", str(error))
    return RedirectResponse(path_to(), 302, {"Set-Cookie": cookie(SIGN_IN_COOKIE, token, SIGN_IN_SECONDS)})


async def sign_out(request: Request) -> Response:
    destination = path_to()
    if ended := SignIn.find(request.cookies):
        ended.end()
        destination = await _providers_sign_out(ended) or destination
    return RedirectResponse(destination, 302, {"Set-Cookie": cookie(SIGN_IN_COOKIE, "", 0)})


async def _providers_sign_out(ended: SignIn) -> str | None:
    """If the provider remembered the user, the next person at this browser could sign in as them."""
    try:
        metadata = await streamlit_internals.provider_client().load_server_metadata()
        if endpoint := metadata.get("end_session_endpoint"):
            return streamlit_internals.provider_sign_out_url(endpoint, ended.id_token, ended.claims)
    except Exception as error:
        _log.warning("A user was signed out here, but not at the provider: %r", error)
    return None


def _to_dashboard() -> Response:
    return RedirectResponse(path_to(), 302)


def _to_failure(error: Exception) -> Response:
    return _to_problem("unreachable" if _is_down(error) else "failed", f"{type(error).__name__}: {error}")


def _is_down(error: Exception) -> bool:
    """Authlib's errors are those of httpx or of httpx2, by its version. The two share only their names."""
    if response := getattr(error, "response", None):
        return response.is_server_error
    return "TransportError" in {kind.__name__ for kind in type(error).__mro__}


def _to_problem(problem: str, cause: str) -> Response:
    _log.warning("A sign-in did not finish: %.300r", cause)
    return RedirectResponse(f"{path_to()}?problem={problem}", 302)
