"""A sign-in is a file on the server. The browser holds only a random token, which is worthless without it."""

import hmac
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_urlsafe
from typing import Any

from mindmerge_core.dashboard.server import streamlit_internals
from mindmerge_core.runtime.storage import home, write_atomically

SIGN_IN_COOKIE = "mindmerge_sign_in"
SIGN_IN_SECONDS = 12 * 3600


@dataclass(frozen=True)
class SignIn:
    file: Path
    claims: dict[str, Any]
    # As the provider's metadata gives it. For a provider with many tenants it is not the token's own.
    provider_issuer: str
    id_token: str
    ends: float

    @property
    def address(self) -> str:
        return str(self.claims.get("email") or "")

    @staticmethod
    def begin(claims: Mapping[str, Any], provider_issuer: str, id_token: str) -> str:
        """The token for the browser's cookie."""
        token = token_urlsafe()
        file = _file_of(token)
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _remove_expired(file.parent)
        fields = {
            "claims": claims,
            "provider_issuer": provider_issuer,
            "id_token": id_token,
            "ends": time.time() + SIGN_IN_SECONDS,
        }
        write_atomically(json.dumps(fields).encode(), file)
        return token

    @staticmethod
    def find(cookies: Mapping[str, str]) -> "SignIn | None":
        """This browser's sign-in, unless it has ended."""
        file = _file_of(cookies.get(SIGN_IN_COOKIE, ""))
        try:
            found = SignIn(file, **json.loads(file.read_bytes()))
        except (OSError, ValueError):
            return None
        return found if time.time() < found.ends else None

    def end(self) -> None:
        self.file.unlink(missing_ok=True)


def _file_of(token: str) -> Path:
    """The name doesn't give the token away, and a new `cookie_secret` ends every sign-in."""
    digest = hmac.new(streamlit_internals.cookie_secret().encode(), token.encode(), "sha256")
    return home() / "sign-ins" / f"{digest.hexdigest()}.json"


def _remove_expired(folder: Path) -> None:
    for file in folder.glob("*.json"):
        with suppress(FileNotFoundError):
            if time.time() - file.stat().st_mtime > SIGN_IN_SECONDS:
                file.unlink()
