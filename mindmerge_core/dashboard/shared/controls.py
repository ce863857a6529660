"""Fields and buttons that act on the user's work, which alone holds the state.

With each event a browser sends every widget's value, as it was before it heard of the last change. So a field
whose value changed for another reason becomes a new widget, and the old one's echo reaches nothing. Nothing
acts in Streamlit's callbacks, which run in any order, can be cut short, and may be those of a study that has
since been closed. `apply_events` acts instead, before the page runs.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from operator import eq
from typing import Any
from uuid import uuid4

import streamlit as st

from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import plain, toast
from mindmerge_core.errors import InputError
from mindmerge_core.variables.cells import format_number
from mindmerge_core.variables.typed_number import plain_number

Store = Callable[[Any], object]


@dataclass
class _Field:
    widget_key: str
    shown: Any
    labels: list[str]  # of its options
    store: Store


@dataclass
class _Controls:
    """Those that one session shows for one piece of work."""

    work_key: str
    fields: dict[str, _Field] = field(default_factory=dict)
    presses: list[Callable[[], object]] = field(default_factory=list)


def _controls() -> _Controls:
    controls = st.session_state.get("controls")
    if controls is None or controls.work_key != work().key:
        controls = _Controls(work().key)
        st.session_state["controls"] = controls
    return controls


def apply_events() -> None:
    """The fields first, so that a button acts on what was typed just before it was pressed."""
    controls = _controls()
    for each in list(controls.fields.values()):
        sent = st.session_state.get(each.widget_key, each.shown)
        if sent != each.shown:
            each.shown = sent
            _act(partial(each.store, sent))
    while controls is _controls() and controls.presses:
        _act(controls.presses.pop(0))


def _act(action: Callable[[], object]) -> None:
    try:
        with work().lock:
            action()
    except InputError as mistake:
        toast(str(mistake))


def button(label: str, action: Callable[[], object], submits: bool = False, **options: Any) -> None:
    """With `submits`, it is the button of a form."""
    widget = st.form_submit_button if submits else st.button
    widget(plain(label), on_click=_controls().presses.append, args=(action,), **options)


def bound(
    show_widget: Callable[[str, bool], object],
    key: str,
    value: Any,
    store: Store,
    labels: Iterable[str] = (),
    is_same: Callable[[Any, Any], bool] = eq,
) -> None:
    """`show_widget` gets the widget's key, and whether the widget is new."""
    fields = _controls().fields
    labels = list(labels)
    last = fields.get(key)
    if last and last.widget_key in st.session_state and last.labels == labels and is_same(last.shown, value):
        last.store = store
        show_widget(last.widget_key, False)
    else:
        widget_key = f"{key} {uuid4().hex}"
        show_widget(widget_key, True)
        fields[key] = _Field(widget_key, value, labels, store)


def text(
    label: str,
    value: str,
    store: Store,
    key: str,
    is_same: Callable[[str, str], bool] = eq,
    **options: Any,
) -> None:
    """`is_same` says whether what was typed means the value, and so can stay as it was typed."""

    def show_widget(widget_key: str, _is_new: bool) -> None:
        st.text_input(plain(label), value, key=widget_key, autocomplete="off", **options)

    bound(show_widget, key, value, store, is_same=is_same)


def number(
    label: str, value: float | None, store: Store, key: str, span: tuple[float, float], **options: Any
) -> None:
    """A whole number if the ends of its span are. With a placeholder, it may be left empty.

    Streamlit's own field drops a decimal comma, so that 0,85 becomes 85.
    """
    low, high = span
    is_whole = isinstance(low, int)

    def read(typed: str) -> float | None:
        if not typed.strip() and options.get("placeholder"):
            return None
        # Among whole numbers, the comma of 1,000 marks thousands.
        found = plain_number(typed, decimal="." if is_whole else None)
        if found is None or not low <= found <= high or (is_whole and not found.is_integer()):
            kind = "a whole number" if is_whole else "a number"
            raise InputError(f"{label} must be {kind} from {low:,.10g} to {high:,.10g}, not {typed!r}.")
        return int(found) if is_whole else found

    written = "" if value is None else format_number(value)
    text(label, written, lambda typed: store(read(typed)), key, **options)


def select(
    label: str, choices: Mapping[Any, str], value: Any, store: Store, key: str, **options: Any
) -> None:
    """`choices` has each one's text. With a placeholder, it can be emptied."""
    if value not in choices:
        value = None
    can_be_empty = value is None or "placeholder" in options

    def show_widget(widget_key: str, is_new: bool) -> None:
        # Streamlit offers to empty only a box whose default is empty.
        if can_be_empty and is_new:
            st.session_state[widget_key] = value
        st.selectbox(
            plain(label),
            list(choices),
            index=None if can_be_empty else list(choices).index(value),
            format_func=lambda choice: choices.get(choice, choice),
            key=widget_key,
            **options,
        )

    bound(show_widget, key, value, store, choices.values())


def several(
    label: str,
    choices: Mapping[Any, str],
    values: Iterable[Any],
    store: Store,
    key: str,
    widget: Callable[..., Any] = st.multiselect,
    **options: Any,
) -> None:
    chosen = list(values)

    def show_widget(widget_key: str, _is_new: bool) -> None:
        widget(
            plain(label), list(choices), default=chosen, format_func=choices.get, key=widget_key, **options
        )

    bound(show_widget, key, chosen, store, choices.values())


def switch(label: str, value: bool, store: Store, key: str, widget: Callable[..., Any] = st.toggle) -> None:
    bound(lambda widget_key, _: widget(plain(label), value, key=widget_key), key, value, store)


def slider(label: str, value: int, store: Store, key: str, last: int) -> None:
    def show_widget(widget_key: str, _is_new: bool) -> None:
        st.slider(plain(label), min_value=0, max_value=last, value=value, key=widget_key)

    bound(show_widget, key, value, store, labels=[str(last)])
