"""The user's saved studies."""

from datetime import datetime
from functools import partial

import streamlit as st

from mindmerge_core.dashboard.server.downloads import forget_links
from mindmerge_core.dashboard.shared.sign_in import sign_out_button
from mindmerge_core.dashboard.state import keeping
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import attempt, bound, page_title, plain, quiet
from mindmerge_core.study.study import Study
from mindmerge_core.study.study_store import SavedVersion, StudyStore
from mindmerge_core.views.html import tag

current = work()


def row(store: StudyStore, saved: SavedVersion) -> None:
    is_open = current.saved is not None and current.saved.id == saved.id
    with (
        st.container(border=True, horizontal=True, vertical_alignment="center", key=f"study {saved.id}"),
        attempt(),
    ):
        when = (
            f"Saved {datetime.fromisoformat(saved.time).astimezone():%d %B %Y, %H:%M}" if saved.time else ""
        )
        st.html(
            tag("b", "", saved.name)
            + " "
            + tag("span", "mm-badge", "open here" * is_open)
            + tag("p", "mm-quiet", when)
        )
        if st.button("Open", key=f"open {saved.id}", disabled=is_open):
            keeping.switch(current, *store.open(saved.id))
            st.switch_page("pages/what_if.py")
        with st.popover("Rename", disabled=not saved.time):
            bound(st.text_input, "New name", saved.name, partial(store.rename, saved.id), f"name {saved.id}")
        with st.popover("Delete"):
            st.write(plain(f"This removes {saved.name} and its patients' rows for good."))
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
