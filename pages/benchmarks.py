"""See how well each method recovers a network whose truth is known."""

from functools import partial

import streamlit as st

from mindmerge_core.dashboard.check.experiment_panels import Finished, experiment_panels
from mindmerge_core.dashboard.shared import job_progress
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import attempt, page_title, quiet, uploader
from mindmerge_core.evaluation.known_networks import STANDARD, fetch_network, local_network, random_network
from mindmerge_core.evaluation.recovery import run_experiment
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
results = work().results
page_title("Benchmarks")

with st.container(horizontal=True, vertical_alignment="bottom"):
    name = st.selectbox(
        "Known network", NETWORKS, format_func=NETWORKS.__getitem__, key="known", persist_state="session"
    )
    n_nodes = st.number_input("Variables", 5, 200, 30) if name == "random" else 0
    n_rows = st.selectbox(
        "Rows in a sample", (500, 1000, 2000, 5000, 20000), 1, "{:,}".format, "rows", persist_state="session"
    )
    n_samples = st.number_input("Samples", 1, 100, 10, key="samples", persist_state="session")
    seed = st.number_input("Seed", 0, 10**6, key="first seed", persist_state="session")
    button = st.container(width="content")

network = None
with st.container(), attempt():
    if name == "teaching":
        network = teaching_model().network
    elif name == "random":
        network = random_network(n_nodes, seed)
    elif name != "file":
        network = work().remembered("standard network", name, lambda: local_network(name))
    elif file := uploader("A BIF or XMLBIF network, or a saved model", MODEL_SUFFIXES):
        opening = partial(parse_model, file.getvalue(), file.name)
        network = work().remembered("uploaded network", file.file_id, opening).network
needs_download = name in STANDARD and network is None


def run(runner: Runner) -> Finished:
    runner.progress.begin("Getting the network")
    truth = network or fetch_network(name)
    return Finished(name, truth, run_experiment(truth, n_rows, range(seed, seed + n_samples), runner))


button.button(
    "Download it and run" if needs_download else "Run every method",
    type="primary",
    on_click=jobs.start,
    args=(JOB, run, lambda done: results.update({JOB: done})),
    disabled=jobs.is_running(JOB) or not (network or needs_download),
)
with st.container():
    job_progress.watch(JOB)
    if needs_download:
        quiet("This network is not on this machine. pgmpy will download it from its collection of examples.")

if done := results.get(JOB):
    size = f"{len(done.network.nodes)} variables, {done.network.graph.number_of_edges()} arcs"
    samples = (
        f"{done.experiment.scores['sample'].nunique()} sample(s) of "
        f"{done.experiment.first.codes.shape[1]:,} rows"
    )
    st.header(f"{NETWORKS[done.name]}: {size}, {samples}", anchor=False)
    experiment_panels(done)
else:
    quiet(
        "Each method learns from samples of a known network, so its mistakes can be counted. Run them to see."
    )
