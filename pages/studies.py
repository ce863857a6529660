"""The user's saved studies."""

from functools import partial

import streamlit as st

from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.shared.deleting import ask_to_delete
from mindmerge_core.dashboard.state import keeping
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import attempt, page_title, quiet, show
from mindmerge_core.study.study import Study
from mindmerge_core.study.study_store import SavedVersion, StudyStore
from mindmerge_core.views.html import Html, join, tag

current = work()


def caption(saved: SavedVersion, is_open: bool) -> Html:
    parts = [tag("b", "", saved.name)]
    if is_open:
        parts.append(tag("span", "mm-badge", "open here"))
    if saved.time:
        parts.append(tag("p", "mm-quiet", f"Saved {saved.time:%d %B %Y, %H:%M}"))
    parts.append(tag("p", "mm-quiet", saved.problem))
    return join(parts, separator=" ")


def row(store: StudyStore, saved: SavedVersion) -> None:
    is_open = current.saved is not None and current.saved.id == saved.id
    with (
        st.container(border=True, horizontal=True, vertical_alignment="center", key=f"study {saved.id}"),
        attempt(),
    ):
        show(caption(saved, is_open))
        is_opened = st.button("Open", key=f"open {saved.id}", disabled=is_open or bool(saved.problem))
        with st.popover("Rename", key=f"rename {saved.id}", disabled=bool(saved.problem)):
            controls.text("New name", saved.name, partial(store.rename, saved.id), f"name {saved.id}")
        ask_to_delete(
            f"This removes {saved.name} and its patients' rows for good.",
            partial(keeping.delete, current, saved.id),
            key=saved.id,
        )
        if is_opened:
            keeping.open_study(current, saved.id)
            st.switch_page("pages/what_if.py")


page_title("Studies")
with st.container(horizontal=True, vertical_alignment="center"), attempt():
    if st.button("Start a new study", type="primary"):
        keeping.start(current, Study())
        st.switch_page("pages/cohort.py")
    quiet(
        "A study saves itself once it has a cohort, a model of your own or a named scenario. "
        "Only you can see it."
    )
if current.store:
    for each in current.store.studies():
        row(current.store, each)
