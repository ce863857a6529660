"""Previewing the graph at another threshold."""

from dataclasses import replace
from functools import partial

import streamlit as st

from mindmerge_core.dashboard.state.learning_job import is_learning, refit
from mindmerge_core.dashboard.widgets import quiet
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.study.entry import Entry
from mindmerge_core.views.arcs import at_threshold
from mindmerge_core.views.graph import DrawnArc, model_arcs


def threshold_preview(entry: Entry, shows_ghosts: bool) -> list[DrawnArc]:
    """Shows the slider, if the method has a threshold, and returns the arcs to draw."""
    model = entry.model
    if model.provenance is None:
        return model_arcs(model)
    settings = model.provenance.settings
    threshold = _slider(settings, entry.key) if settings.has_threshold else settings.cutoff
    is_moved = threshold != settings.cutoff
    if is_moved:
        quiet("A preview from the stored resamples. The answers still come from the fitted graph.")
        if entry.recipe and st.button("Refit at this threshold", disabled=is_learning()):
            refit(entry, settings=replace(settings, threshold=threshold))
            st.rerun()
    return at_threshold(model, threshold, with_ghosts=shows_ghosts or is_moved)


def _slider(settings: Settings, key: str) -> float:
    cutoff = float(settings.cutoff)
    slider = partial(st.slider, min_value=0.0, value=cutoff, key=f"threshold {key}")
    if settings.thresholds_credibility:
        return slider("Threshold (credibility)", max_value=1.0, step=0.01)
    return slider("Threshold (weight)", max_value=max(10.0, cutoff), step=0.05)
