"""The user's saved studies."""

from datetime import datetime
from functools import partial

import streamlit as st

from mindmerge_core.dashboard.server.downloads import forget_links
from mindmerge_core.dashboard.shared.sign_in import sign_out_button
from mindmerge_core.dashboard.state import keeping
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import attempt, bound, page_title, paragraph, quiet, show
from mindmerge_core.study.study import Study
from mindmerge_core.study.study_store import SavedVersion, StudyStore
from mindmerge_core.views.html import Html, join, tag

current = work()


def caption(saved: SavedVersion, is_open: bool) -> Html:
    parts = [tag("b", "", saved.name)]
    if is_open:
        parts.append(tag("span", "mm-badge", "open here"))
    if saved.time:
        time = datetime.fromisoformat(saved.time).astimezone()
        parts.append(tag("p", "mm-quiet", f"Saved {time:%d %B %Y, %H:%M}"))
    return join(parts, separator=" ")


def row(store: StudyStore, saved: SavedVersion) -> None:
    is_open = current.saved is not None and current.saved.id == saved.id
    with (
        st.container(border=True, horizontal=True, vertical_alignment="center", key=f"study {saved.id}"),
        attempt(),
    ):
        show(caption(saved, is_open))
        if st.button("Open", key=f"open {saved.id}", disabled=is_open):
            keeping.switch(current, *store.open(saved.id))
            st.switch_page("pages/what_if.py")
        with st.popover("Rename", disabled=not saved.time):
            bound(
                st.text_input,
                "New name",
                value=saved.name,
                store=partial(store.rename, saved.id),
                key=f"name {saved.id}",
            )
        with st.popover("Delete"):
            paragraph(f"This removes {saved.name} and its patients' rows for good.")
            if st.button("Delete for good", key=f"delete {saved.id}", type="primary"):
                keeping.delete(current, saved.id)
                forget_links()
                st.rerun()


page_title("Studies")
with st.container(horizontal=True, vertical_alignment="center"):
    if st.button("Start a new study", type="primary"):
        keeping.switch(current, Study(), None)
        st.switch_page("pages/cohort.py")
    sign_out_button()
    quiet(
        "A study saves itself once it has a cohort, a model of your own or a named scenario. "
        "Only you can see it."
    )
if current.store:
    for each in current.store.studies():
        row(current.store, each)
