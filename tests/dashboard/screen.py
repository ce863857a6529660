"""A tab of the dashboard, run in this process, so that an error or a deprecation in a page fails the test."""

from streamlit.testing.v1 import AppTest

from mindmerge_core.dashboard.server import job_queue
from mindmerge_core.dashboard.shared import graph_view
from mindmerge_core.dashboard.state import keeping
from mindmerge_core.dashboard.state.tab import Tab
from mindmerge_core.dashboard.state.work import Work
from mindmerge_core.resources import SITE


def wait_for_jobs():
    """Jobs run in turn, so this one starts after the others have ended and their callbacks have run."""
    job_queue.submit(lambda _: None, is_compiled=False).future.result(timeout=180)


def _shell():
    import runpy

    import streamlit as st

    from mindmerge_core.dashboard.shared.page_run import run_page

    page = st.session_state["page"]
    run_page(page, lambda: runpy.run_path(page), "local")


class Screen:
    def __init__(self, page, study=None):
        self.app = AppTest.from_function(_shell, default_timeout=120)
        if study:
            self.app.session_state["tab"] = Tab("local", "browser", Work(keeping.store_of("local"), study))
        self.go(page)

    @property
    def work(self):
        return self.app.session_state["tab"].work

    @property
    def study(self):
        return self.work.study

    @property
    def text(self):
        alerts = [*self.app.info, *self.app.warning, *self.app.error, *self.app.toast]
        markup = [element.proto.body for element in self.app.get("html")]
        return " ".join([*markup, *(alert.value.replace("\\", "") for alert in alerts)])

    def run(self):
        graph_view._component.cache_clear()
        self.app.run()
        assert [exception.value for exception in self.app.exception] == []
        return self

    def go(self, page):
        self.app.session_state["page"] = str(SITE / "pages" / f"{page}.py")
        return self.run()

    def tab(self, key, label):
        self.app.session_state[key] = label
        return self.run()

    def widget(self, kind, label):
        return next(each for each in getattr(self.app, kind) if each.label.startswith(label))

    def type(self, label, text):
        self.widget("text_input", label).set_value(text)
        return self.run()

    def pick(self, label, value, kind="selectbox"):
        self.widget(kind, label).set_value(value)
        return self.run()

    def press(self, label):
        self.widget("button", label).click()
        return self.run()

    def upload(self, name, content):
        self.app.file_uploader[0].set_value((name, content, "application/octet-stream"))
        return self.run()

    def finish_jobs(self):
        wait_for_jobs()
        return self.run()
