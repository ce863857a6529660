"""Whether an account's e-mail address can be believed. At many providers anyone can claim any address."""

import re
from collections.abc import Mapping
from typing import Any

# Microsoft Entra sends no `email_verified`. It sends `xms_edov` if the app's registration asks for it.
_VERDICTS = ("email_verified", "xms_edov")
# Entra's `common` and `organizations` endpoints have "{tenantid}" in place of a tenant.
_ENTRA_ISSUER = re.compile(
    r"https://(login\.microsoftonline\.(com|us)|sts\.windows\.net)/(?P<tenant>[0-9a-f-]{36})/(v2\.0)?"
)
_ALL_PERSONAL_ACCOUNTS = "9188040d-6c67-4c5b-b112-36a304b66dad"


def is_verified(claims: Mapping[str, Any], provider_issuer: str, trusted_issuer: str | None) -> bool:
    """The provider's word decides. Without it, the issuer must be one organisation's own."""
    verdicts = [str(claims[name]).lower() for name in _VERDICTS if claims.get(name) is not None]
    if verdicts:
        return all(verdict in ("true", "1") for verdict in verdicts)
    return claims["iss"] == trusted_issuer or _is_one_entra_tenant(provider_issuer)


def _is_one_entra_tenant(issuer: str) -> bool:
    match = _ENTRA_ISSUER.fullmatch(issuer)
    return match is not None and match["tenant"] != _ALL_PERSONAL_ACCOUNTS
