from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmarks.calibration import error_with_one_finding
from mindmerge_core.cohort.reading import load_cohort
from mindmerge_core.errors import InputError
from mindmerge_core.evaluation.external import validate_external
from mindmerge_core.fitting import recalibration
from mindmerge_core.fitting.tables import fit_network
from mindmerge_core.fitting.training import Training
from mindmerge_core.formats.model_file import model_bytes, parse_model
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.scoring import outcome_risks
from mindmerge_core.network.logistic import two_state_table
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable


def hospital(common, level, effects):
    """a → b, and a, b and c → y."""
    a, b, c, y = (Variable(name, ("no", "yes"), name) for name in "abcy")
    odds = level + sum(np.ix_(*[np.array([0, effect]) for effect in effects]))
    nodes = [
        Node(a, (), two_state_table(np.array(common), 1)),
        Node(b, ("a",), two_state_table(np.array([common / 2, 0.7]), 1)),
        Node(c, (), two_state_table(np.array(0.3), 1)),
        Node(y, ("a", "b", "c"), two_state_table(expit(odds), 1)),
    ]
    return Network({node.name: node for node in nodes}, Outcome("y", "yes", "y"))


HERE = hospital(0.6, -1.5, (1.0, 1.0, 0.8))
THERE = hospital(0.2, -2.2, (1.5, 0.3, 0.8))
QUERIES = [{}, {"a": "yes"}, {"b": "yes"}, {"a": "no", "b": "yes", "c": "yes"}]


def carried(n_there, seed, absent="", is_logistic=False):
    """The model of 2,000 patients here, recalibrated there, where a third of b is blank."""
    codes = HERE.sample(2000, [seed, 0])
    training = Training(HERE.variables, codes.astype(np.int8), codes[None], HERE.outcome)
    learned = fit_network(training, HERE.adjacency, is_logistic, seed, Runner(1))
    codes = THERE.sample(n_there, [seed, 1]).astype(np.int8)
    codes[1, ::3] = -1
    codes[[name in absent for name in "abcy"]] = -1
    table = pd.DataFrame(np.array(["no", "yes", None])[codes].T, columns=list("abcy"), dtype="str")
    network = recalibration.recalibrated(learned, codes, lambda each: outcome_risks(each, table), seed)
    return Model(network), table


@pytest.mark.parametrize("is_logistic", [False, True])
def test_risks_with_any_number_of_findings_become_those_of_the_other_hospital(is_logistic):
    model, _ = carried(20_000, 0, is_logistic=is_logistic)
    reopened = parse_model(model_bytes(model), "m.mindmerge")
    for states in product(("no", "yes", None), repeat=3):
        see = dict(zip("abc", states, strict=True))
        tolerance = 0.06 if None not in states else 0.03
        assert model.risk(see).value == pytest.approx(Model(THERE).risk(see).value, abs=tolerance)
        assert vars(reopened.risk(see)) == pytest.approx(vars(model.risk(see)))


@pytest.mark.parametrize(("n_there", "absent"), [(3000, ""), (3000, "a"), (3000, "ac"), (200, "c")])
def test_the_average_and_its_interval_are_the_other_hospitals_own(n_there, absent):
    model, table = carried(n_there, 1, absent)
    observed = table["y"].eq("yes").mean()
    average = model.risk()
    assert average.value == pytest.approx(observed, abs=2e-4)
    assert outcome_risks(model.network, table).mean() == pytest.approx(observed, abs=1e-3)
    binomial_width = 2 * 1.96 * np.sqrt(observed * (1 - observed) / n_there)
    assert average.high - average.low == pytest.approx(binomial_width, rel=0.1)


def test_a_cohort_without_any_parent_of_the_outcome_is_refused():
    with pytest.raises(InputError, match="No parent of the outcome"):
        carried(300, 0, absent="abc")


def test_a_plain_table_too_large_for_a_covariance_gets_risks_and_no_interval(monkeypatch):
    expected = carried(1000, 2)[0].risk({"a": "yes"})
    monkeypatch.setattr(recalibration, "MOST_PLAIN_ROWS", 7)
    found = carried(1000, 2)[0].risk({"a": "yes"})
    assert found.value == pytest.approx(expected.value)
    assert found.low is None


@pytest.mark.slow
def test_the_intervals_hold_the_true_risks_though_few_patients_cannot_show_how_effects_differ():
    held = []
    for seed in range(40):
        model, _ = carried(300, seed)
        risks = [(model.risk(see), Model(THERE).risk(see).value) for see in QUERIES]
        held.append([risk.low <= truth <= risk.high for risk, truth in risks])
    assert np.mean(held, axis=0).min() >= 0.85


@pytest.mark.slow
def test_a_real_hospital_gets_its_own_average_and_risks(data):
    here, there = (load_cohort(data / "cohorts" / f"hospital_{name}.csv") for name in "ab")
    recipe = Recipe(here, Choices("aki"))
    result, updated = validate_external(recipe, recipe.learn(Runner()), there, [], Runner())
    assert updated.risk().value == pytest.approx(1090 / 9514, abs=2e-4)
    assert error_with_one_finding(updated, there.table, recipe.plan.events(there.table)) < 0.012
    assert result.transfer.recalibrated["calibration_intercept"].value == pytest.approx(0, abs=0.005)
    assert result.transfer.recalibrated["calibration_slope"].value == pytest.approx(1, abs=0.05)
