"""The method's settings."""

from dataclasses import replace
from functools import partial
from typing import Any

from mindmerge_core.dashboard.build.knowledge_editor import with_those_set_aside
from mindmerge_core.dashboard.build.recipe_in_hand import choose, revise
from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.widgets import quiet
from mindmerge_core.discovery.method_names import CYCLE_BREAKER_NAMES, method_name
from mindmerge_core.discovery.settings import (
    CYCLE_BREAKERS,
    MAX_RESAMPLES,
    METHODS,
    MOST_UNSELECTED,
    Settings,
)
from mindmerge_core.model.recipe import Recipe

_LARGEST_WEIGHT = 100.0
_LARGEST_LAMBDA = 1e6


def _set(name: str, value: Any) -> None:
    revise(lambda recipe: recipe.changed(settings=replace(recipe.settings, **{name: value})))


def _with_method(recipe: Recipe, method: str) -> Recipe:
    """A threshold that was typed stays, unless the new method's is on another scale."""
    last = recipe.settings
    is_same_scale = Settings(method).thresholds_credibility == last.thresholds_credibility
    threshold = last.threshold if is_same_scale else None
    return recipe.changed(settings=replace(last, method=method, threshold=threshold))


def settings_editor(settings: Settings) -> None:
    def number(label: str, name: str, span: tuple[float, float], **options: Any) -> None:
        controls.number(
            label, getattr(settings, name), partial(_set, name), f"setting {name}", span, **options
        )

    controls.select(
        "Method",
        {method: method_name(method) for method in METHODS},
        settings.method,
        lambda method: revise(partial(_with_method, method=method)),
        "method",
    )
    if settings.is_resampled:
        number("Resamples", "resamples", (1, MAX_RESAMPLES))
    if settings.has_threshold:
        usual = replace(settings, threshold=None).cutoff
        top = 1.0 if settings.thresholds_credibility else _LARGEST_WEIGHT
        number("Threshold θ", "threshold", (0.0, top), placeholder=f"{usual:g}")
        controls.select(
            "Cycle breaker",
            {name: CYCLE_BREAKER_NAMES[name] for name in CYCLE_BREAKERS},
            settings.cycle_breaker,
            partial(_set, "cycle_breaker"),
            "cycle breaker",
        )
        if settings.cycle_breaker == "cbamn":
            number("λ₁ (closeness to the fused weights)", "lambda1", (0.01, _LARGEST_LAMBDA))
            number("λ₂ (sparsity)", "lambda2", (0.0, _LARGEST_LAMBDA))
    number("Seed", "seed", (0, 2**31))


def selection_editor(recipe: Recipe) -> None:
    plan = recipe.plan
    quiet(
        "Selection keeps the variables that pass chi-square, Boruta and random-forest importance, and the "
        f"demographics. The default method uses it above {MOST_UNSELECTED} variables, and the others always."
    )
    selects = recipe.settings.selects_among(len(plan.variables))
    controls.switch("Select variables", selects, partial(_set, "select"), "select")
    pinned = recipe.choices.pinned
    labels = {
        variable.name: variable.label
        for variable in plan.variables
        if variable.kind not in ("outcome", "demographic") or variable.name in pinned
    }
    controls.several(
        "Also keep, such as known confounders",
        with_those_set_aside(labels, pinned),
        pinned,
        lambda names: choose(pinned=tuple(names)),
        "pinned",
        disabled=not selects,
    )
