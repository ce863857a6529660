"""Asking before something is deleted for good."""

from collections.abc import Callable

import streamlit as st

from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.widgets import paragraph


def ask_to_delete(consequence: str, delete: Callable[[], object], key: str) -> None:
    """The key is that of the thing, so that the open question never passes to the next in a list."""
    with st.popover("Delete", key=f"ask {key}"):
        paragraph(consequence)
        controls.button("Delete for good", delete, key=f"delete {key}", type="primary")
