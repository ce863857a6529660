"""Editing what is known before the data are seen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from mindmerge_core.dashboard.build.recipe_in_hand import revise
from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import quiet
from mindmerge_core.discovery.constraints import MAX_PARENTS
from mindmerge_core.model.knowledge import Edit, Knowledge, edited
from mindmerge_core.model.recipe import Recipe


def knowledge_editor(recipe: Recipe) -> None:
    """What was said of a column that is now set aside is shown too, and waits until it is used again."""
    knowledge = recipe.knowledge
    in_use = {variable.name: variable.label for variable in recipe.plan.variables}
    groups = (*knowledge.tiers, *knowledge.forbidden, *knowledge.required)
    labels = with_those_set_aside(in_use, (name for group in groups for name in group))
    _tiers(labels, knowledge)
    _new_arc(in_use)
    _stated_arcs(labels, knowledge)
    controls.number(
        "Most parents of any variable",
        knowledge.max_parents,
        lambda limit: _know(partial(replace, max_parents=limit)),
        "parents",
        span=(1, MAX_PARENTS),
        placeholder="no limit",
        width=220,
    )


def with_those_set_aside(in_use: dict[str, str], named: Iterable[str]) -> dict[str, str]:
    return in_use | {name: f"{name} (not in use)" for name in sorted(named) if name not in in_use}


def _know(change: Callable[[Knowledge], Knowledge]) -> None:
    revise(lambda recipe: recipe.changed(knowledge=change(recipe.knowledge)))


def _tiers(labels: dict[str, str], knowledge: Knowledge) -> None:
    def store(number: int, names: list[str]) -> None:
        _know(partial(_with_tier, number=number, names=names))

    quiet("Tiers put variables in order of time: no arc goes from a later tier to an earlier one.")
    for number, tier in enumerate([*knowledge.tiers, ()]):
        label = "Tier 1 (earliest)" if number == 0 else f"Tier {number + 1}"
        controls.several(label, labels, tier, partial(store, number), f"tier {number}")


def _with_tier(knowledge: Knowledge, number: int, names: Sequence[str]) -> Knowledge:
    """A variable that joins this tier leaves any other."""
    others = [tuple(name for name in tier if name not in names) for tier in knowledge.tiers]
    tiers = [*others[:number], tuple(names), *others[number + 1 :]]
    return replace(knowledge, tiers=tuple(tier for tier in tiers if tier))


def _new_arc(labels: dict[str, str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        source, target = (
            st.selectbox(end, labels, index=None, format_func=labels.__getitem__, key=f"{end} {work().key}")
            for end in ("Arc from", "Arc to")
        )
        edits: tuple[Edit, Edit] = ("forbid", "require")
        for edit in edits:
            if st.button(edit.title(), disabled=source == target or None in (source, target)):
                _know(partial(edited, edit=edit, arc=(str(source), str(target))))
                st.rerun()


def _stated_arcs(labels: dict[str, str], knowledge: Knowledge) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for word, arcs in (("Forbidden", knowledge.forbidden), ("Required", knowledge.required)):
            for arc in arcs:
                controls.button(
                    f"{word}: {labels[arc[0]]} → {labels[arc[1]]}",
                    partial(_know, partial(edited, edit="release", arc=arc)),
                    key=f"{word} {arc}",
                    help="Withdraw this",
                    icon=":material/close:",
                )
