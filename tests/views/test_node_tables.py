import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

from mindmerge_core.fitting import regression
from mindmerge_core.fitting.counts import count_family, smooth
from mindmerge_core.fitting.specification import Specification
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node
from mindmerge_core.variables.bands import adult_bands
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable
from mindmerge_core.views.node_tables import ODDS_RATIO, node_table

BANDS = adult_bands(concepts()["bun"], concepts()["bun"].units[0], knows_sex=True)
BUN = Variable("bun", BANDS.labels(), "BUN", bands=BANDS)
WARD = Variable("ward", ("empty", "small", "large"), "Ward")
AKI = Variable("aki", ("no", "yes"), "AKI")
LOW, NORMAL, HIGH = BUN.states


def fitted(bun_shares, interaction_penalty=None):
    """A network with next to no penalty, and its patients."""
    random = np.random.default_rng(0)
    bun = random.choice(3, 3000, p=bun_shares)
    ward = random.choice(3, 3000, p=[0, 0.3, 0.7])
    events = random.random(3000) < expit(-2 + 0.6 * bun + 0.4 * (ward == 1) * bun)
    codes = np.stack([bun, ward])
    specification = Specification((3, 3), (True, False), 1e-4, interaction_penalty)
    coefficients = regression.fit(specification, codes[None], events)
    logistic = regression.with_covariance(specification, codes[None], events, coefficients)
    nodes = {
        variable.name: Node(variable, (), smooth(count_family(codes, [number], np.array([3, 3]))))
        for number, variable in enumerate((BUN, WARD))
    }
    nodes["aki"] = Node(AKI, ("bun", "ward"), logistic.table((3, 3), 1), logistic=logistic)
    patients = {"bun": np.array(BUN.states)[bun], "ward": np.array(WARD.states)[ward], "aki": events * 1}
    return Network(nodes, Outcome("aki", "yes", "AKI")), pd.DataFrame(patients)


def shown(network, patients):
    return node_table(network, "aki", patients).set_index("State")


def numbers(cell):
    return [float(number) for number in re.findall(r"[\d.]+", cell)]


def test_odds_ratios_intervals_and_counts_equal_statsmodels():
    network, patients = fitted([0.15, 0.35, 0.5])
    table = shown(network, patients)
    peer = smf.logit(f"aki ~ C(bun, Treatment({NORMAL!r})) + ward", patients).fit(disp=0)
    ratios = np.exp(peer.conf_int().assign(ratio=peer.params)[["ratio", 0, 1]])
    assert table.index[table[ODDS_RATIO] == "1 (reference)"].tolist() == [NORMAL, "large"]
    assert float(table.loc["", "Coefficient"]) == pytest.approx(peer.params["Intercept"], abs=0.006)
    for parent, state in (("bun", LOW), ("bun", HIGH), ("ward", "small")):
        expected = ratios[ratios.index.str.endswith(f"[T.{state}]")].iloc[0]
        assert numbers(table.loc[state, ODDS_RATIO]) == pytest.approx(expected.tolist(), abs=0.006)
        outcomes = patients["aki"][patients[parent] == state]
        assert table.loc[state, "Patients"] == f"{len(outcomes):,}"
        assert table.loc[state, "With the outcome"] == f"{outcomes.sum():,}"
    assert table.loc["empty", ["Patients", ODDS_RATIO]].tolist() == ["0", "no patients"]


def test_with_interactions_a_log_odds_ratio_is_the_mean_over_the_other_parent():
    network, patients = fitted([0.15, 0.35, 0.5], interaction_penalty=1e-2)
    peer = smf.logit(f"aki ~ C(bun, Treatment({NORMAL!r})) * ward", patients).fit(disp=0)
    is_high = peer.params.index.str.contains(f"[T.{HIGH}]", regex=False)
    weights = np.where(peer.params.index.str.contains(":"), patients["ward"].eq("small").mean(), 1)
    mean = peer.t_test(is_high * weights)
    expected = np.exp([mean.effect[0], *mean.conf_int()[0]])
    assert numbers(shown(network, patients).loc[HIGH, ODDS_RATIO]) == pytest.approx(expected, abs=0.01)


def test_an_empty_normal_band_is_no_reference_even_without_the_patients():
    table = shown(fitted([0.3, 0, 0.7])[0], None)
    assert table.loc[HIGH, ODDS_RATIO] == "1 (reference)"
    assert table.loc[NORMAL, "Share of patients"] == "<0.1%"
