"""See how well each method recovers a network whose truth is known."""

from functools import partial

import streamlit as st

from mindmerge_core.dashboard.check.experiment_panels import experiment_panels
from mindmerge_core.dashboard.shared import controls, job_progress
from mindmerge_core.dashboard.shared.uploads import file_line, upload_file
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import attempt, heading, page_title, quiet
from mindmerge_core.errors import InputError
from mindmerge_core.evaluation.experiment import Experiment, run_experiment
from mindmerge_core.evaluation.known_networks import STANDARD, fetch_network, local_network, random_network
from mindmerge_core.formats.model_file import MODEL_SUFFIXES, parse_model
from mindmerge_core.model.teaching import teaching_model
from mindmerge_core.network.network import Network
from mindmerge_core.preparation.plan import MAX_VARIABLES
from mindmerge_core.runtime.runner import Runner

JOB = "experiment"
NETWORKS = {
    "teaching": "Teaching network (illustrative)",
    "random": "A random network",
    **{name: name.title() for name in STANDARD},
    "file": "From a BIF file",
}
SIZES = {n_rows: f"{n_rows:,}" for n_rows in (500, 1000, 2000, 5000, 20000)}

current = work()
pages = current.pages
chosen = pages.benchmark


def number(label: str, name: str, span: tuple[int, int]) -> None:
    controls.number(label, getattr(chosen, name), partial(setattr, chosen, name), name, span)


def chosen_network() -> Network | None:
    """None for a standard network that is not on this machine, and before a file is given."""
    if chosen.network == "teaching":
        return teaching_model().network
    if chosen.network == "random":
        return random_network(chosen.n_nodes, chosen.seed)
    if chosen.network != "file":
        return current.cache.get("standard network", chosen.network, partial(local_network, chosen.network))
    upload = upload_file("A BIF or XMLBIF network, or a saved model", MODEL_SUFFIXES, "truth")
    if upload is None:
        return None
    file_line(upload, "truth")
    opening = partial(parse_model, upload.content, upload.name)
    network = current.cache.get("uploaded network", upload.key, opening).network
    if len(network.nodes) > MAX_VARIABLES:
        raise InputError(f"It has {len(network.nodes):,} variables; learning takes up to {MAX_VARIABLES}.")
    return network


def start(network: Network | None) -> None:
    name = chosen.network
    n_rows = chosen.n_rows
    seeds = range(chosen.seed, chosen.seed + chosen.n_samples)

    def run(runner: Runner) -> Experiment:
        runner.progress.begin("Getting the network")
        return run_experiment(name, network or fetch_network(name), n_rows, seeds, runner)

    n_nodes = chosen.n_nodes if name == "random" else None
    shared_as = None if name == "file" else (JOB, name, n_nodes, n_rows, seeds)
    jobs.start(JOB, run, partial(setattr, pages, "experiment"), is_saved=False, shared_as=shared_as)


page_title("Benchmarks")
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.select("Known network", NETWORKS, chosen.network, partial(setattr, chosen, "network"), "known")
    if chosen.network == "random":
        number("Variables", "n_nodes", (5, 200))
    controls.select("Rows in a sample", SIZES, chosen.n_rows, partial(setattr, chosen, "n_rows"), "rows")
    number("Samples", "n_samples", (1, 100))
    number("Seed", "seed", (0, 10**6))
    button = st.container(width="content")
network = None
with st.container(), attempt():
    network = chosen_network()
needs_download = chosen.network in STANDARD and network is None
is_ready = not jobs.is_running(JOB) and bool(network or needs_download)
label = "Download it and run" if needs_download else "Run every method"
if button.button(label, type="primary", disabled=not is_ready) and is_ready:
    start(network)
    st.rerun()
with st.container():
    job_progress.watch(JOB)
    if needs_download:
        quiet("This network is not on this machine. pgmpy will download it from its collection of examples.")
if experiment := pages.experiment:
    size = f"{len(experiment.network.nodes)} variables, {experiment.network.graph.number_of_edges()} arcs"
    samples = f"{experiment.scores['sample'].nunique()} sample(s) of {experiment.first.codes.shape[1]:,} rows"
    heading(f"{NETWORKS[experiment.name]}: {size}, {samples}, from seed {experiment.scores['sample'].min()}")
    experiment_panels(experiment)
else:
    quiet(
        "Each method learns from samples of a known network, so its mistakes can be counted. Run them to see."
    )
