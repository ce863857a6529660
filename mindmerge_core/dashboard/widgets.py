"""Small pieces that every page uses. Text reaches Markdown only through `plain`, and HTML only as `Html`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mindmerge_core.errors import InputError
from mindmerge_core.views.html import Html, bullets, html_table, style_sheet, tag

_MARKUP = re.compile(r"[\\`*\[\]<#$~|&]|(?<![^\W_])_|_(?![^\W_])|^[>+=-]|(?<=\d)[.)](?= )")
# Links, emoji and arrows are found after escapes are undone, so an invisible joiner breaks them up.
_SHORTCUT = re.compile(r":(?=\S)|@|www(?=\.)|-(?=[->])|[<>](?=[-=])", re.IGNORECASE)


def plain(text: object) -> str:
    """Markdown that shows as `text`."""
    joined = _SHORTCUT.sub(lambda match: match[0] + "\u2060", " ".join(str(text).split()))
    return _MARKUP.sub(lambda match: "\\" + match[0], joined)


@cache
def _style() -> Html:
    return style_sheet("style.css", "dashboard.css")


def apply_style() -> None:
    show(_style())


def show(html: Html, **options: Any) -> None:
    st.html(html.markup, **options)


def heading(text: str) -> None:
    st.header(plain(text), anchor=False)


def paragraph(text: str = "", lead: str = "", **options: Any) -> None:
    """The `lead` comes first, in bold."""
    st.markdown(f"**{plain(lead)}** {plain(text)}" if lead else plain(text), **options)


def warning(text: str) -> None:
    st.warning(plain(text))


def info(text: str) -> None:
    st.info(plain(text))


def toast(text: str) -> None:
    """For the answer to a press, which must be seen wherever the page is scrolled to."""
    st.toast(plain(text), duration="long")


def error(text: str) -> None:
    st.error(plain(text))


def page_title(text: str, is_shown: bool = True) -> None:
    """The Explore pages need the room, so only a screen reader gets their title."""
    with st.container(key="title" if is_shown else "hidden-title"):
        st.title(text, anchor=False)


@contextmanager
def attempt() -> Iterator[None]:
    """Show a mistake in the input where it happens, and go on with the page."""
    try:
        yield
    except InputError as mistake:
        error(str(mistake))


def quiet(text: str) -> None:
    if text:
        show(tag("p", "mm-quiet", text))


def notes(lines: Sequence[str]) -> None:
    if lines:
        show(bullets(lines))


def chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def table(frame: pd.DataFrame, **options: Any) -> None:
    st.dataframe(frame, hide_index=True, placeholder="", **options)


def frame_as_text(frame: pd.DataFrame) -> None:
    """A small table that can be read by a screen reader, searched and copied."""
    if len(frame):
        show(html_table(frame))


def show_tabs(panels: Mapping[str, Callable[..., Any]], key: str, *arguments: Any) -> None:
    """Only the open tab's panel is computed."""
    for tab, panel in zip(st.tabs(list(panels), key=key, on_change="rerun"), panels.values(), strict=True):
        if tab.open:
            with tab, attempt():
                panel(*arguments)


def next_step(page: str, label: str) -> None:
    st.page_link(f"pages/{page}.py", label=label, icon=":material/arrow_forward:")
