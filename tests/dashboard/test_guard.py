import logging

import pytest
import streamlit as st

from mindmerge_core.dashboard.server.failures import keep_values_out_of_logs
from mindmerge_core.dashboard.server.guard import why_refused


@pytest.fixture(autouse=True)
def address(monkeypatch):
    settings = {"server.address": "127.0.0.1", "server.baseUrlPath": ""}
    monkeypatch.setattr(st, "get_option", settings.get)
    return settings


def request(client="127.0.0.1", **headers):
    return {
        "type": "http",
        "path": "/",
        "client": (client, 5000),
        "headers": [(k.replace("_", "-").encode(), v.encode()) for k, v in headers.items()],
    }


@pytest.mark.parametrize("host", ["localhost:8501", "127.0.0.1:8501", "[::1]:8501"])
def test_this_machines_own_browser_is_served(host):
    assert why_refused(request(host=host)) is None
    assert why_refused(request(host=host, origin=f"http://{host}")) is None


@pytest.mark.parametrize(
    "scope",
    [
        request("192.0.2.7", host="localhost:8501"),
        request(host="rebound.example:8501"),
        request(host="localhost:8501", origin="http://other.example"),
        request(host="localhost:8501", origin="http://localhost:9000"),
        request(host="localhost:8501", origin="null"),
        request(host="[broken"),
        request(host="localhost:8501", x_forwarded_for="192.0.2.7"),
    ],
)
def test_other_machines_names_and_sites_are_refused(scope):
    assert why_refused(scope)


@pytest.mark.parametrize("listening", ["0.0.0.0", None])
def test_a_server_that_listens_beyond_loopback_serves_nobody_without_sign_in(address, listening):
    address["server.address"] = listening
    assert "Without sign-in" in why_refused(request(host="localhost:8501"))


def test_the_demonstration_serves_anyone(monkeypatch):
    monkeypatch.setenv("MINDMERGE_DEMO", "1")
    visitor = request("192.0.2.7", host="class.example")
    assert why_refused(visitor) is None


def test_a_logged_error_says_where_but_not_what(caplog):
    factory = logging.getLogRecordFactory()
    value = "Jane " + "Roe"
    keep_values_out_of_logs()
    try:
        float(value)
    except ValueError as error:
        logging.getLogger("any.library").exception("Could not read %s", error)
    finally:
        logging.setLogRecordFactory(factory)
    assert "ValueError" in caplog.text
    assert "test_guard.py" in caplog.text
    assert value not in caplog.text
