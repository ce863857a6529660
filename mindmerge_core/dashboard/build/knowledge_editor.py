"""Editing what is known before the data are seen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from mindmerge_core.dashboard.widgets import bound, plain, quiet
from mindmerge_core.discovery.constraints import MAX_PARENTS
from mindmerge_core.model.knowledge import Edit, Knowledge, edited
from mindmerge_core.variables.variable import Variable

Store = Callable[[Knowledge], None]


def knowledge_editor(variables: Sequence[Variable], knowledge: Knowledge, store: Store, key: str) -> None:
    labels = {variable.name: variable.label for variable in variables}
    _tiers(labels, knowledge, store, key)
    _arcs(labels, knowledge, store, key)
    limit = partial(
        st.number_input, min_value=1, max_value=MAX_PARENTS, value=None, placeholder="no limit", width=220
    )
    bound(
        limit,
        "Most parents of any variable",
        value=knowledge.max_parents,
        store=lambda n: store(replace(knowledge, max_parents=n)),
        key=f"parents {key}",
    )


def _tiers(labels: dict[str, str], knowledge: Knowledge, store: Store, key: str) -> None:
    def put(number: int, names: list[str]) -> None:
        tiers = [
            names if n == number else [name for name in tier if name not in names]
            for n, tier in enumerate(shown)
        ]
        store(replace(knowledge, tiers=tuple(tuple(tier) for tier in tiers if tier)))

    quiet("Tiers put variables in order of time: no arc goes from a later tier to an earlier one.")
    shown = [*map(list, knowledge.tiers), []]
    for number, tier in enumerate(shown):
        label = "Tier 1 (earliest)" if number == 0 else f"Tier {number + 1}"
        bound(
            st.multiselect,
            label,
            value=tier,
            store=partial(put, number),
            key=f"tier {number} {key}",
            options=labels,
            format_func=labels.get,
        )


def _arcs(labels: dict[str, str], knowledge: Knowledge, store: Store, key: str) -> None:
    def apply(edit: Edit, arc: tuple[str, str]) -> None:
        store(edited(knowledge, edit, arc))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        source = st.selectbox(
            "Arc from", labels, index=None, format_func=labels.__getitem__, key=f"Arc from {key}"
        )
        target = st.selectbox(
            "Arc to", labels, index=None, format_func=labels.__getitem__, key=f"Arc to {key}"
        )
        for edit in ("forbid", "require"):
            st.button(
                edit.title(),
                on_click=apply,
                args=(edit, (source, target)),
                disabled=None in (source, target) or source == target,
            )
    with st.container(horizontal=True, gap="xsmall"):
        for word, arcs in (("Forbidden", knowledge.forbidden), ("Required", knowledge.required)):
            for arc in arcs:
                text = plain(f"{word}: {labels[arc[0]]} → {labels[arc[1]]}")
                st.button(
                    text,
                    key=f"{word} {arc}",
                    help="Withdraw this",
                    on_click=apply,
                    args=("release", arc),
                    icon=":material/close:",
                )
