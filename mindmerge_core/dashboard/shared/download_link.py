"""A button that downloads something of the user's work."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mindmerge_core.dashboard.server import downloads
from mindmerge_core.dashboard.state.tab import work


def download(label: str, make: Callable[[], str | bytes], file_name: str, **options: Any) -> None:
    """The file is made only when asked for, and never after its study has been deleted."""
    st.link_button(label, downloads.address_of(work().links, label, make, file_name), **options)
