"""See how well each method recovers a network whose truth is known."""

from functools import partial

import streamlit as st

from mindmerge_core.dashboard.check.experiment_panels import experiment_panels
from mindmerge_core.dashboard.shared import job_progress
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import attempt, heading, page_title, quiet, uploader
from mindmerge_core.evaluation.experiment import Experiment, run_experiment
from mindmerge_core.evaluation.known_networks import STANDARD, fetch_network, local_network, random_network
from mindmerge_core.formats.model_file import MODEL_SUFFIXES, parse_model
from mindmerge_core.model.teaching import teaching_model
from mindmerge_core.runtime.runner import Runner

JOB = "experiment"
NETWORKS = {
    "teaching": "Teaching network (illustrative)",
    "random": "A random network",
    **{name: name.title() for name in STANDARD},
    "file": "From a BIF file",
}
pages = work().pages
page_title("Benchmarks")

with st.container(horizontal=True, vertical_alignment="bottom"):
    name = st.selectbox(
        "Known network", NETWORKS, format_func=NETWORKS.__getitem__, key="known", persist_state="session"
    )
    n_nodes = st.number_input("Variables", min_value=5, max_value=200, value=30) if name == "random" else 0
    n_rows = st.selectbox(
        "Rows in a sample",
        (500, 1000, 2000, 5000, 20000),
        index=1,
        format_func="{:,}".format,
        key="rows",
        persist_state="session",
    )
    n_samples = st.number_input(
        "Samples", min_value=1, max_value=100, value=10, key="samples", persist_state="session"
    )
    seed = st.number_input("Seed", min_value=0, max_value=10**6, key="first seed", persist_state="session")
    button = st.container(width="content")

network = None
with st.container(), attempt():
    if name == "teaching":
        network = teaching_model().network
    elif name == "random":
        network = random_network(n_nodes, seed)
    elif name != "file":
        network = work().cache.get("standard network", name, lambda: local_network(name))
    elif file := uploader("A BIF or XMLBIF network, or a saved model", MODEL_SUFFIXES):
        opening = partial(parse_model, file.getvalue(), file.name)
        network = work().cache.get("uploaded network", file.file_id, opening).network
needs_download = name in STANDARD and network is None


def run(runner: Runner) -> Experiment:
    runner.progress.begin("Getting the network")
    truth = network or fetch_network(name)
    return run_experiment(name, truth, n_rows, range(seed, seed + n_samples), runner)


def keep(experiment: Experiment) -> None:
    pages.experiment = experiment


button.button(
    "Download it and run" if needs_download else "Run every method",
    type="primary",
    on_click=jobs.start,
    args=(JOB, run, keep),
    disabled=jobs.is_running(JOB) or not (network or needs_download),
)
with st.container():
    job_progress.watch(JOB)
    if needs_download:
        quiet("This network is not on this machine. pgmpy will download it from its collection of examples.")

if experiment := pages.experiment:
    size = f"{len(experiment.network.nodes)} variables, {experiment.network.graph.number_of_edges()} arcs"
    samples = f"{experiment.scores['sample'].nunique()} sample(s) of {experiment.first.codes.shape[1]:,} rows"
    heading(f"{NETWORKS[experiment.name]}: {size}, {samples}")
    experiment_panels(experiment)
else:
    quiet(
        "Each method learns from samples of a known network, so its mistakes can be counted. Run them to see."
    )
