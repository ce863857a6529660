"""Each page's script, run in this process, so that an error or a deprecation in it fails the test."""

import subprocess
import sys

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from mindmerge_core.dashboard.server import streamlit_internals
from mindmerge_core.dashboard.shared import graph_view
from mindmerge_core.dashboard.state.cache import Cache
from mindmerge_core.dashboard.state.work import Work
from mindmerge_core.evaluation.internal import validate
from mindmerge_core.resources import SITE
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.views.wording import percent

PAGES = sorted((SITE / "pages").glob("*.py"))


@pytest.fixture(scope="module")
def validated(recipe):
    return validate(recipe, "split", ["naive-bayes"], Runner())


@pytest.fixture
def current(store, monkeypatch):
    # Links need the shell's navigation, and a component is registered with one runtime only.
    monkeypatch.setattr(st, "page_link", lambda *_, **__: None)
    graph_view._component.cache_clear()
    monkeypatch.setattr(streamlit_internals, "is_session_open", lambda _: True)
    return Work("local", "browser", store)


def run(page, current):
    app = AppTest.from_file(page, default_timeout=120)
    app.session_state["work"] = current
    app.run()
    assert [exception.value for exception in app.exception] == []
    assert [error.value for error in app.error] == []
    return app


def text_of(app):
    return " ".join(element.proto.body for element in app.get("html"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
@pytest.mark.parametrize("has_model", [False, True])
def test_every_page_shows_with_and_without_a_model(page, has_model, current, recipe, model, validated):
    if has_model:
        current.study.recipe = recipe
        current.study.adopt(model, recipe).record(validated)
    assert len(run(page, current).title) == 1


def test_a_typed_finding_reaches_the_study_and_the_risk(current):
    app = run(SITE / "pages" / "what_if.py", current)
    next(field for field in app.number_input if field.label == "BUN (mg/dL)").set_value(34).run()
    assert current.entry.scenario.findings == {"bun": 34}
    assert f'"mm-risk">{percent(current.entry.model.risk({"bun": 34}).value)}<' in text_of(app)


def test_emptying_the_cache_changes_nothing_on_a_page(current):
    current.pages.selected = ("bun",)
    page = SITE / "pages" / "network.py"
    before = text_of(run(page, current))
    current.cache = Cache()
    assert "Markov blanket" in before
    assert text_of(run(page, current)) == before


@pytest.mark.slow
def test_the_first_screen_does_not_wait_for_numba():
    script = f"""
import sys, app
from streamlit.testing.v1 import AppTest
from mindmerge_core.dashboard.state.work import Work
page = AppTest.from_file({str(SITE / "pages" / "what_if.py")!r}, default_timeout=120)
page.session_state["work"] = Work("local", "browser", None)
print(len(page.run().number_input) > 0, "numba" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=SITE, text=True).split() == [
        "True",
        "False",
    ]
