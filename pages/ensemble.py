"""Run the five learners on resamples, and fuse their graphs."""

import streamlit as st

from mindmerge_core.dashboard.build.knowledge_editor import knowledge_editor
from mindmerge_core.dashboard.build.recipe_in_hand import build_title, recipe_or_directions
from mindmerge_core.dashboard.build.settings_editor import selection_editor, settings_editor
from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.shared.explore_step import explore_step
from mindmerge_core.dashboard.shared.graph_view import show_graph
from mindmerge_core.dashboard.shared.job_progress import watch_learning
from mindmerge_core.dashboard.shared.no_arcs import explain_no_arcs
from mindmerge_core.dashboard.state.learning_job import is_learning, learn
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import attempt, frame_as_text, heading, paragraph, quiet
from mindmerge_core.model.knowledge import clinical_constraints
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.study.entry import Entry
from mindmerge_core.views import wording
from mindmerge_core.views.graph import graph_data, model_arcs
from mindmerge_core.views.tables import outcome_summary, selection_overlap, selection_table

study = work().study


def recipe_panel(recipe: Recipe) -> None:
    plan = recipe.plan
    summary = outcome_summary(recipe.cohort.table, plan)
    quiet(f"{recipe.cohort.name}: {len(plan.variables)} variables. {summary}")
    is_ready = False
    with st.container(), attempt():
        clinical_constraints(plan.variables, plan.outcome, recipe.usable_knowledge)
        is_ready = True
    controls.button("Run the ensemble", learn, type="primary", disabled=is_learning() or not is_ready)
    with st.container():
        watch_learning()
    with st.expander("Prior knowledge"):
        if plan.outcome:
            quiet("Always: nothing leaves the outcome, and nothing points into age, sex or race.")
        knowledge_editor(recipe)
    if plan.outcome:
        with st.expander("Variable selection"):
            selection_editor(recipe)
    with st.expander("Expert settings"):
        settings_editor(recipe.settings)


def result(entry: Entry) -> None:
    model = entry.model
    network = model.network
    with st.container(horizontal=True, vertical_alignment="center"):
        paragraph(lead=f"The fused graph has {len(model.arcs)} arcs.")
        explore_step(entry, "what_if", "Ask what if")
        explore_step(entry, "network", "Inspect the network")
    with st.container():
        explain_no_arcs(model)
    show_graph(graph_data(network.variables, model_arcs(model), network.graph.edges), "fused")
    quiet(wording.origin(model))
    if model.provenance and model.provenance.selection:
        heading("Variable selection")
        tests = selection_table(model)
        by_variable, overlap = st.columns([1.5, 1], gap="large")
        with by_variable:
            frame_as_text(tests)
        with overlap:
            frame_as_text(selection_overlap(tests))


build_title("Ensemble")
if recipe := recipe_or_directions():
    left, right = st.columns([1, 2.6], gap="medium")
    with left:
        recipe_panel(recipe)
    with right:
        if entry := study.built:
            result(entry)
        elif study.last_learned:
            quiet(
                "The cohort or the settings have changed since the last run. Run the ensemble again to see "
                "their graph. Your earlier models, scenarios and validations stay."
            )
        else:
            quiet(
                "Five algorithms each learn a graph on every resample of the cohort. "
                "The fused graph will appear here."
            )
