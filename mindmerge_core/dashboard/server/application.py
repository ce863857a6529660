"""What the server does around the pages: start-up, extra routes and the guard."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.responses import FileResponse
from starlette.routing import Route

from mindmerge_core.dashboard.server import downloads, job_queue, provider, streamlit_internals
from mindmerge_core.dashboard.server.addresses import path_to
from mindmerge_core.dashboard.server.failures import answer_unstored_upload, keep_values_out_of_logs
from mindmerge_core.dashboard.server.guard import Guard
from mindmerge_core.resources import ASSETS
from mindmerge_core.views.graph import vis_network_path

ICON = ASSETS / "icon.svg"
LOGO = ASSETS / "logo.svg"
MIDDLEWARE = [Middleware(Guard)]
EXCEPTION_HANDLERS = {OSError: answer_unstored_upload}
UPLOADS_SCRIPT = path_to("mindmerge/uploads.js")
ROUTES = [
    Route(path_to("mindmerge/vis-network.js"), lambda _: FileResponse(vis_network_path())),
    Route(UPLOADS_SCRIPT, lambda _: FileResponse(ASSETS / "uploads.js", media_type="text/javascript")),
    Route(path_to(f"{downloads.ROUTE}/{{token}}"), downloads.serve),
    # These take the place of Streamlit's, whose sign-in is a cookie that the server can't end.
    Route(path_to(streamlit_internals.SIGN_IN_ROUTE), provider.sign_in),
    Route(path_to(streamlit_internals.CALLBACK_ROUTE), provider.finish_sign_in),
    Route(path_to(streamlit_internals.SIGN_OUT_ROUTE), provider.sign_out),
]


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    keep_values_out_of_logs()
    with job_queue.running():
        yield
