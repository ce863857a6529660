"""A dashboard server and a headless browser, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

MINDMERGE = (sys.executable, "-m", "mindmerge_core.cli", "--port")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_port(port: int, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError("The server did not start.")


@contextmanager
def serve(
    folder: Path,
    command: Sequence[object] = MINDMERGE,
    options: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    port: int | None = None,
) -> Iterator[str]:
    """The address of `command PORT options`. Its log and its studies go in `folder`."""
    port = port or free_port()
    variables = {
        **os.environ,
        "STREAMLIT_SERVER_HEADLESS": "true",
        "MINDMERGE_HOME": str(folder / "home"),
        **(env or {}),
    }
    arguments = [*map(str, command), str(port), *options]
    with (
        (folder / "server.log").open("ab") as log,
        subprocess.Popen(arguments, cwd=folder, env=variables, stdout=log, stderr=log) as process,
    ):
        try:
            wait_for_port(port, process)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
