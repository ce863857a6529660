"""What the server does around the pages: start-up, extra routes and the guard."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.responses import FileResponse
from starlette.routing import Route

from mindmerge_core.dashboard.server import downloads, job_queue
from mindmerge_core.dashboard.server.failures import keep_values_out_of_logs
from mindmerge_core.dashboard.server.guard import Guard
from mindmerge_core.resources import ASSETS
from mindmerge_core.views.graph import vis_network_path

ICON = ASSETS / "icon.svg"
LOGO = ASSETS / "logo.svg"
MIDDLEWARE = [Middleware(Guard)]
ROUTES = [
    Route("/mindmerge/vis-network.js", lambda _: FileResponse(vis_network_path())),
    Route(downloads.ROUTE, downloads.serve),
]


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    keep_values_out_of_logs()
    with job_queue.running():
        yield
