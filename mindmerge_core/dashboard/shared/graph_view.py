"""The interactive graph as a Streamlit component."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from mindmerge_core.dashboard.state.page_state import Selection
from mindmerge_core.resources import ASSETS


@cache
def _component() -> Any:
    script = (ASSETS / "graph.js").read_text(encoding="utf-8")
    return st.components.v2.component("mindmerge_graph", js=script, isolate_styles=False)


def show_graph(
    data: dict[str, Any],
    key: str,
    selected: Selection = (),
    select: Callable[[Selection], None] | None = None,
) -> None:
    names = [node["name"] for node in data["nodes"]]
    ids: dict[Selection, int | str] = {(name,): number for number, name in enumerate(names)}
    ids |= {(names[edge["from"]], names[edge["to"]]): edge["id"] for edge in data["edges"]}

    def clicked() -> None:
        if select and (chosen := st.session_state[key].get("clicked")) is not None:
            select(next((selection for selection, identifier in ids.items() if identifier == chosen), ()))

    _component()(key=key, data={**data, "selected": ids.get(selected)}, on_clicked_change=clicked)
