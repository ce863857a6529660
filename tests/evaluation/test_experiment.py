import pgmpy.example_models
import pytest

from mindmerge_core.discovery.settings import METHODS
from mindmerge_core.errors import InputError
from mindmerge_core.evaluation.experiment import printed, run_experiment, summarise
from mindmerge_core.evaluation.known_networks import fetch_network, random_network
from mindmerge_core.evaluation.sample import draw_sample
from mindmerge_core.formats.exchange import to_pgmpy
from mindmerge_core.runtime.runner import Runner
from tests.oracles import SPRINKLER


def test_a_sample_has_shuffled_columns_and_the_networks_frequencies():
    sample = draw_sample(SPRINKLER, 40_000, 1)
    at = {name: position for position, name in enumerate(sample.names)}
    assert sample.names != list(SPRINKLER.nodes)
    assert sample.truth[at["cloudy"], at["rain"]]
    assert sample.codes[at["rain"], sample.codes[at["cloudy"]] == 1].mean() == pytest.approx(0.8, abs=0.01)


def test_the_sweep_at_the_papers_own_settings_equals_its_run():
    experiment = run_experiment("random", random_network(10, 0), 500, range(3), Runner())
    summary = summarise(experiment.scores)
    means = experiment.variations.groupby(["setting", "value"], sort=False)["f1"].mean()
    assert set(summary.index) == set(METHODS)
    assert summary["f1_rank"].is_monotonic_increasing
    for published in (("threshold", 0.85), ("lambda1", 1.0), ("lambda2", 0.5), ("cycle_breaker", "cbamn")):
        assert means[published] == pytest.approx(summary.loc["paper", "f1"])


def test_the_printed_table_has_the_papers_figures():
    assert [printed("alarm", n).loc["paper", "f1"] for n in (500, 1000, 2000, 5000)] == [
        0.632,
        0.675,
        0.674,
        0.762,
    ]
    assert len(printed("child", 500)) == 13
    assert printed("asia", 500).empty


def test_a_standard_network_comes_through_pgmpy_and_a_failed_download_is_explained(monkeypatch):
    def load(name):
        if name != "bnlearn/cancer":
            raise ConnectionError
        return to_pgmpy(SPRINKLER)

    monkeypatch.setattr(pgmpy.example_models, "load_model", load)
    assert set(fetch_network("cancer").graph.edges) == set(SPRINKLER.graph.edges)
    with pytest.raises(InputError, match="Could not download alarm"):
        fetch_network("alarm")
