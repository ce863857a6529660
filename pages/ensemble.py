"""Run the five learners on resamples, and fuse their graphs."""

import streamlit as st

from mindmerge_core.dashboard.build.knowledge_editor import knowledge_editor
from mindmerge_core.dashboard.build.recipe_in_hand import change, recipe_or_directions
from mindmerge_core.dashboard.build.settings_editor import selection_editor, settings_editor
from mindmerge_core.dashboard.shared.graph_view import show_graph
from mindmerge_core.dashboard.shared.job_progress import watch_learning
from mindmerge_core.dashboard.state.learning_job import is_learning, learn
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import attempt, frame_as_text, next_step, page_title, quiet
from mindmerge_core.model.knowledge import clinical_constraints
from mindmerge_core.study.study import LEARNED
from mindmerge_core.views import wording
from mindmerge_core.views.graph import graph_data, model_arcs
from mindmerge_core.views.tables import outcome_summary, selection_overlap, selection_table

study = work().study
page_title("Ensemble")

if recipe := recipe_or_directions():
    plan = recipe.plan
    is_ready = False
    left, right = st.columns([1, 2.6], gap="medium")
    with left:
        quiet(
            f"{recipe.cohort.name}: {len(plan.variables)} variables. "
            f"{outcome_summary(recipe.cohort.table, plan)}"
        )
        with st.container(), attempt():
            clinical_constraints(plan.variables, plan.outcome, recipe.usable_knowledge)
            is_ready = True
        st.button(
            "Run the ensemble",
            type="primary",
            on_click=learn,
            args=(recipe,),
            disabled=is_learning() or not is_ready,
        )
        with st.container():
            watch_learning()
        with st.expander("Prior knowledge"):
            if plan.outcome:
                quiet("Always: nothing leaves the outcome, and nothing points into age, sex or race.")
            knowledge_editor(
                plan.variables, recipe.usable_knowledge, lambda new: change(knowledge=new), recipe.cohort.key
            )
        if plan.outcome:
            with st.expander("Variable selection"):
                selection_editor(recipe)
        with st.expander("Expert settings"):
            settings_editor(recipe.settings, lambda new: change(settings=new))
    with right:
        entry = study.entries.get(LEARNED)
        if entry is None or study.is_stale(entry):
            quiet(
                "The cohort or the settings have changed since the last run. "
                "Run the ensemble again to see their graph."
                if entry
                else "Five algorithms each learn a graph on every resample of the cohort. "
                "The fused graph will appear here."
            )
        else:
            network = entry.model.network
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**The fused graph has {len(entry.model.arcs)} arcs.**")
                next_step("what_if", "Ask what if")
                next_step("network", "Inspect the network")
            show_graph(graph_data(network.variables, model_arcs(entry.model), network.graph.edges), "fused")
            quiet(wording.origin(entry.model))
            if entry.model.provenance and entry.model.provenance.selection:
                st.header("Variable selection", anchor=False)
                tests = selection_table(entry.model)
                for column, shown in zip(
                    st.columns([1.5, 1], gap="large"), (tests, selection_overlap(tests)), strict=True
                ):
                    with column:
                        frame_as_text(shown)
