"""The dashboard's shell. Serve it with `mindmerge` or `streamlit run app.py`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from mindmerge_core.dashboard.server import access, application
from mindmerge_core.dashboard.server.failures import FAILURE
from mindmerge_core.dashboard.shared import sign_in
from mindmerge_core.dashboard.shared.page_run import run_page
from mindmerge_core.dashboard.state import housekeeping
from mindmerge_core.dashboard.widgets import apply_style, error, show
from mindmerge_core.views.html import element, tag
from mindmerge_core.views.wording import DISCLAIMER

SECTIONS = {
    "Explore": {"what_if": "What if", "network": "Network", "lab_rules": "Lab rules"},
    "Build": {"cohort": "Cohort", "bands": "Bands", "ensemble": "Ensemble"},
    "Check": {"validation": "Validation", "benchmarks": "Benchmarks"},
}


def main() -> None:
    owner = access.owner()
    sections = SECTIONS if access.is_demo() else {"": {"studies": "Studies"}, **SECTIONS}
    pages = {
        section: [
            st.Page(f"pages/{name}.py", title=title, default=name == "what_if")
            for name, title in titles.items()
        ]
        for section, titles in sections.items()
    }
    page = st.navigation(pages, position="top" if owner else "hidden")
    st.set_page_config(page_title=f"{page.title} · MINDMerge", page_icon=str(application.ICON), layout="wide")
    st.logo(str(application.LOGO))
    apply_style()
    if owner is None:
        sign_in.gate()
    else:
        sign_in.show_account()
        run_page(page.title, page.run, owner)
    script = element("script", type="module", src=application.UPLOADS_SCRIPT)
    show(tag("p", "mm-quiet mm-footer", DISCLAIMER) + script, unsafe_allow_javascript=True)


@asynccontextmanager
async def _lifespan(app: st.App) -> AsyncIterator[None]:
    async with application.lifespan(app), housekeeping.running():
        yield


def _show_failure(_error: Exception) -> bool:
    error(FAILURE)
    return True


# With a callable, a page's own URL can't run that page without this shell.
app = st.App(
    main,
    lifespan=_lifespan,
    routes=application.ROUTES,
    middleware=application.MIDDLEWARE,
    exception_handlers=application.EXCEPTION_HANDLERS,
    on_script_error=_show_failure,
)
