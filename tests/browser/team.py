"""What a team's server has around it, on loopback: an OpenID provider, and nginx for HTTPS."""

import re
import subprocess
from contextlib import contextmanager

import pytest
from oidc_provider_mock import User as Account
from oidc_provider_mock import run_server_in_thread

from benchmarks.serving import wait_for_port

ENVIRONMENT = {"no_proxy": "localhost,127.0.0.1"}
VERDICTS = {
    **{name: {"email_verified": True} for name in ("first", "second", "leaver", "unlisted")},
    "unverified": {"email_verified": False},
    "silent": {},
}
SECRETS = """
[auth]
redirect_uri = "{redirect_uri}"
cookie_secret = "a secret for this test alone, long enough"
client_id = "mindmerge"
client_secret = "none"
server_metadata_url = "http://localhost:{provider_port}/.well-known/openid-configuration"

[mindmerge]
allowed_users = [
    "First@example.org", "second@example.org", "leaver@example.org",
    "unverified@example.org", "silent@example.org"
]
"""
# The location is that of docs/deployment.md, with a lower limit.
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        location / {{
            proxy_pass {upstream};
            proxy_http_version 1.1;
            proxy_set_header Host {host};
            proxy_set_header X-Forwarded-For $remote_addr;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection upgrade;
            proxy_buffering off;
            proxy_request_buffering off;
            client_max_body_size 1m;
        }}
    }}
}}
"""


def write_secrets(folder, redirect_uri, provider_port):
    (folder / ".streamlit").mkdir()
    secrets = SECRETS.format(redirect_uri=redirect_uri, provider_port=provider_port)
    (folder / ".streamlit" / "secrets.toml").write_text(secrets)


def _without_style_sheet(response):
    """The provider's pages would ask another host for it."""
    if response.mimetype == "text/html":
        response.set_data(re.sub(r"<link[^>]*>", "", response.get_data(as_text=True)))
    return response


@contextmanager
def provider(port):
    accounts = [
        Account(sub=name, claims={"email": f"{name}@example.org", **verdict})
        for name, verdict in VERDICTS.items()
    ]
    with pytest.MonkeyPatch.context() as patch, run_server_in_thread(port, user_claims=accounts) as server:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        server.app.after_request(_without_style_sheet)
        yield


@contextmanager
def proxy(folder, port, upstream, host="$host"):
    if not (folder / "key.pem").exists():
        request = (
            "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out certificate.pem"
        )
        subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(NGINX.format(port=port, upstream=upstream, host=host))
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"]) as process:
        try:
            wait_for_port(port, process)
            yield
        finally:
            process.terminate()


def press(user, name):
    """A button that leads to another site."""
    user.page.get_by_role("button", name=name, exact=True).first.click()


def sign_in(user, name):
    press(user, "Sign in")
    press(user, name)
    user.settle()
    return user
