from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.answers import covered
from mindmerge_core import MINDMerge
from mindmerge_core.formats.model_file import open_model
from mindmerge_core.network.inference import probability
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import prior_weight
from mindmerge_core.network.query import make_query
from mindmerge_core.network.risk import effect, risk


def redrawn(network, random):
    """The network with every table drawn from its posterior."""
    nodes = {}
    for name, node in network.nodes.items():
        if logistic := node.logistic:
            drawn = replace(
                logistic, coefficients=random.multivariate_normal(logistic.coefficients, logistic.covariance)
            )
            table = drawn.table(node.table.shape[:-1], node.variable.states.index(network.outcome.event))
        else:
            table = random.gamma(
                node.table * (node.counts.sum(-1, keepdims=True) + prior_weight(node.table.shape[-1]))
            )
        nodes[name] = replace(node, table=table / table.sum(-1, keepdims=True))
    return Network(nodes, network.outcome)


@pytest.fixture(scope="module")
def draws(fitted):
    random = np.random.default_rng(0)
    return [redrawn(fitted.model_.network, random) for _ in range(1200)]


@pytest.mark.parametrize(
    "see", [{}, {"age": 68, "bun": 34}, {"bun": "abnormal", "ct": "yes", "potassium": 5.9}]
)
def test_the_delta_method_agrees_with_posterior_draws(fitted, draws, see):
    network = fitted.model_.network
    query = make_query(network, see)
    answer = risk(network, query)
    low, high = np.quantile([probability(n, query) for n in draws], [0.025, 0.975])
    assert network.nodes["aki"].logistic is not None
    assert (answer.low, answer.high) == pytest.approx((low, high), abs=0.08 * (high - low))


def test_an_interventions_interval_agrees_with_posterior_draws(fitted, draws):
    query = make_query(fitted.model_.network, {"age": 68}, {"bun": 34})
    changes = [probability(n, query) - probability(n, query.without_interventions()) for n in draws]
    answer = effect(fitted.model_.network, query)
    low, high = np.quantile(changes, [0.025, 0.975])
    assert (answer.low, answer.high) == pytest.approx((low, high), abs=0.08 * (high - low))


@pytest.mark.parametrize("blank", [0, 0.5])
@pytest.mark.parametrize(("name", "target"), [("asia", "dysp"), ("alarm", "BP")])
@pytest.mark.usefixtures("data")
@pytest.mark.slow
def test_intervals_cover_the_truth_where_parents_interact(name, target, blank):
    runs = [covered(name, target, 2000, blank, seed, learns_graph=False) for seed in range(12)]
    assert np.concatenate([held for run in runs for held in run]).mean() >= 0.9


def test_imputed_cells_do_not_narrow_the_interval():
    random = np.random.default_rng(0)
    marker = random.random(4000) < 0.5
    whole = pd.DataFrame({"marker": marker, "twin": marker ^ (random.random(4000) < 0.3)}).astype(float)
    holey = whole.assign(marker=whole["marker"].mask(np.arange(4000) >= 1200))
    answer = (
        MINDMerge(n_resamples=10, required=[("twin", "marker")])
        .fit(holey)
        .risk({"twin": 1}, target={"marker": 1})
    )
    seen = (holey["marker"].notna() & (holey["twin"] == 1)).sum()
    assert answer.high - answer.low == pytest.approx(
        2 * 1.96 * np.sqrt(answer.value * (1 - answer.value) / seen), rel=0.02
    )


def test_a_network_without_counts_has_no_interval():
    answer = open_model("example:paper").risk({"age": 68})
    assert (answer.low, answer.high) == (None, None)
