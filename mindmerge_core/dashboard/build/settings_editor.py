"""The method's settings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mindmerge_core.dashboard.build.recipe_in_hand import change, choose
from mindmerge_core.dashboard.widgets import bound, quiet
from mindmerge_core.discovery.method_names import CYCLE_BREAKER_NAMES, method_name
from mindmerge_core.discovery.settings import (
    CYCLE_BREAKERS,
    MAX_RESAMPLES,
    METHODS,
    MOST_UNSELECTED,
    Settings,
)
from mindmerge_core.model.recipe import Recipe


def settings_editor(settings: Settings, store: Callable[[Settings], None]) -> None:
    def edit(widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        bound(
            widget,
            label,
            value=getattr(settings, name),
            store=lambda value: store(replace(settings, **{name: value})),
            key=f"setting {name} {settings.method}",
            **options,
        )

    # The methods' thresholds are on different scales.
    bound(
        st.selectbox,
        "Method",
        value=settings.method,
        store=lambda name: store(replace(settings, method=name, threshold=None)),
        key="method",
        options=METHODS,
        format_func=method_name,
    )
    if settings.is_resampled:
        edit(st.number_input, "Resamples", "resamples", min_value=1, max_value=MAX_RESAMPLES)
    if settings.has_threshold:
        usual = replace(settings, threshold=None).cutoff
        top = 1.0 if settings.thresholds_credibility else 100.0
        edit(
            partial(st.number_input, value=None),
            "Threshold θ",
            "threshold",
            min_value=0.0,
            max_value=top,
            placeholder=f"{usual:g}",
        )
        edit(
            st.selectbox,
            "Cycle breaker",
            "cycle_breaker",
            options=CYCLE_BREAKERS,
            format_func=CYCLE_BREAKER_NAMES.get,
        )
        if settings.cycle_breaker == "cbamn":
            edit(st.number_input, "λ₁ (closeness to the fused weights)", "lambda1", min_value=0.01, step=0.1)
            edit(st.number_input, "λ₂ (sparsity)", "lambda2", min_value=0.0, step=0.1)
    edit(st.number_input, "Seed", "seed", min_value=0, max_value=2**31)


def selection_editor(recipe: Recipe) -> None:
    settings = recipe.settings
    plan = recipe.plan
    quiet(
        "Selection keeps the variables that pass chi-square, Boruta and random-forest importance, and the "
        f"demographics. The default method uses it above {MOST_UNSELECTED} variables, and the others always."
    )
    selects = settings.selects_among(len(plan.variables))
    bound(
        st.toggle,
        "Select variables",
        value=selects,
        store=lambda on: change(settings=replace(settings, select=on)),
        key="select",
    )
    labels = {
        variable.name: variable.label
        for variable in plan.variables
        if variable.kind not in ("outcome", "demographic")
    }
    pinned = [name for name in recipe.choices.pinned if name in labels]
    bound(
        st.multiselect,
        "Also keep, such as known confounders",
        value=pinned,
        store=lambda names: choose(pinned=tuple(names)),
        key=f"pinned {recipe.cohort.key}",
        options=labels,
        format_func=labels.get,
        disabled=not selects,
    )
