"""Serving the dashboard."""

import os
from argparse import Namespace

from mindmerge_core.dashboard.server import access, streamlit_internals
from mindmerge_core.dashboard.server.guard import is_loopback
from mindmerge_core.errors import InputError
from mindmerge_core.resources import SITE


def serve(options: Namespace) -> None:
    if options.port is not None and not 0 < options.port < 65536:
        raise InputError(f"The port must be from 1 to 65535, not {options.port}.")
    if options.demo:
        os.environ["MINDMERGE_DEMO"] = "1"
    if options.cluster:
        os.environ["MINDMERGE_SCHEDULER"] = options.cluster
    if options.address and not is_loopback(options.address) and access.is_private():
        raise InputError("To serve other machines, set up sign-in (docs/deployment.md) or add --demo.")
    flags = []
    if options.port:
        flags.append(f"--server.port={options.port}")
    if options.address:
        flags.append(f"--server.address={options.address}")
    if not access.is_private():
        # The dashboard's own guard decides which host names are served.
        flags.append("--server.allowedHosts=*")
    streamlit_internals.run_command(["run", str(SITE / "app.py"), *flags])
