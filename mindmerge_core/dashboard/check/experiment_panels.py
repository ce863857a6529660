"""The results of a recovery experiment."""

import streamlit as st

from mindmerge_core.dashboard.shared.download_link import download
from mindmerge_core.dashboard.shared.graph_view import show_graph
from mindmerge_core.dashboard.widgets import chart, frame_as_text, quiet, show_tabs
from mindmerge_core.discovery.method_names import CYCLE_BREAKER_NAMES, method_name
from mindmerge_core.discovery.settings import METHODS
from mindmerge_core.evaluation.experiment import SWEEPS, Experiment, printed, summarise
from mindmerge_core.measures.graphs import recovery
from mindmerge_core.views.figures import sensitivity_lines, similarity_map
from mindmerge_core.views.graph import DrawnArc, graph_data
from mindmerge_core.views.recovery import over_truth, results_table, stages

_SYMBOLS = {"threshold": "θ", "lambda1": "λ₁", "lambda2": "λ₂"}


def _draw(experiment: Experiment, arcs: list[DrawnArc], key: str) -> None:
    show_graph(graph_data(experiment.network.variables, arcs, experiment.network.graph.edges), key)


def _methods(experiment: Experiment) -> None:
    summary = summarise(experiment.scores)
    in_paper = printed(experiment.name, experiment.first.codes.shape[1])
    frame_as_text(results_table(summary, [method_name(method) for method in summary.index], in_paper))
    quiet(
        "An arc counts only with the right direction. Methods of one Scott-Knott ESD rank differ negligibly."
    )
    if len(in_paper):
        quiet(
            "The printed values are Table 2 of Zhang et al. 2024. Reruns on bnlearn also fall short of them."
        )
    download("Download every score", lambda: experiment.scores.to_csv(index=False), "recovery.csv")


def _graph(experiment: Experiment) -> None:
    sample = experiment.first
    with st.container(key="inline-method", horizontal=True, vertical_alignment="center"):
        method = st.selectbox("Method", METHODS, format_func=method_name, width=380)
        dag = experiment.first_runs[method].dag
        score = recovery(dag, sample.truth)
        quiet(
            f"On the first sample: F1 {score.f1:.2f}, recall {score.recall:.2f}, "
            f"CPDAG distance {score.cpdag_distance}."
        )
    _draw(experiment, over_truth(sample.names, dag, sample.truth), "over truth")


def _steps(experiment: Experiment) -> None:
    with st.container(key="inline-steps", horizontal=True):
        method = st.selectbox("Method", ("paper", "mindmerge"), format_func=method_name, width=290)
        steps = stages(experiment.first.names, experiment.first_runs[method], method)
        name = st.segmented_control(
            "Step", steps, default=next(iter(steps)), required=True, label_visibility="collapsed"
        )
    step = steps[name]
    quiet(step.text)
    _draw(experiment, step.arcs, "steps")


def _similarity(experiment: Experiment) -> None:
    quiet(
        "The cosine similarity of the learners' graphs. Fusion gains most from learners that err differently."
    )
    with st.container(width=620):
        chart(similarity_map(experiment.similarity), "similarity")


def _sensitivity(experiment: Experiment) -> None:
    quiet("The published method with one setting changed. Its own are θ = 0.85, λ₁ = 1 and λ₂ = 0.5.")
    means = experiment.variations.groupby(["setting", "value"], sort=False)[["f1", "recall"]].mean()
    for column, setting in zip(st.columns(len(SWEEPS)), SWEEPS, strict=True):
        with column:
            chart(sensitivity_lines(means.xs(setting), _SYMBOLS[setting]), setting)


def _cycle_breakers(experiment: Experiment) -> None:
    variations = experiment.variations
    summary = summarise(variations[variations["setting"] == "cycle_breaker"], by="value")
    frame_as_text(results_table(summary, [CYCLE_BREAKER_NAMES[name] for name in summary.index]))
    quiet(
        "The paper also compares MIGGA. Its definition could not be had, "
        "so the weakest arc's removal stands here."
    )


def experiment_panels(experiment: Experiment) -> None:
    panels = {
        "All methods": _methods,
        "Learned over true": _graph,
        "Step through a run": _steps,
        "Learners' similarity": _similarity,
        "Sensitivity": _sensitivity,
        "Cycle breakers": _cycle_breakers,
    }
    show_tabs(panels, "experiment", experiment)
