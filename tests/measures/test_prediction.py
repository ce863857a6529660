import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from scipy.stats import chi2
from sklearn import metrics

from mindmerge_core.measures import prediction
from mindmerge_core.measures.estimate import flattened

RANDOM = np.random.default_rng(0)
# Rounding makes ties.
RISKS = expit(RANDOM.normal(-1, 1.2, 800)).round(2).clip(0.01, 0.99)
EVENTS = RANDOM.random(800) < expit(0.3 + 0.7 * logit(RISKS))
PEERS = {
    prediction.auc: metrics.roc_auc_score,
    prediction.average_precision: metrics.average_precision_score,
    prediction.brier: metrics.brier_score_loss,
}


@pytest.mark.parametrize("ours", PEERS)
def test_a_measure_and_each_rows_influence_equal_scikit_learns(ours):
    measured = ours(EVENTS, RISKS)
    nudges = 1 + 1e-6 * np.eye(800)[:25]
    assert measured.value == pytest.approx(PEERS[ours](EVENTS, RISKS), abs=1e-12)
    gradients = [
        (PEERS[ours](EVENTS, RISKS, sample_weight=weights) - measured.value) / 1e-6 for weights in nudges
    ]
    assert measured.influence[:25] == pytest.approx(gradients, abs=1e-8)


@pytest.mark.parametrize("ours", PEERS)
def test_an_interval_agrees_with_the_bootstrap(ours):
    draws = [
        PEERS[ours](EVENTS[rows], RISKS[rows])
        for rows in np.random.default_rng(1).integers(800, size=(600, 800))
    ]
    low, high = np.quantile(draws, [0.025, 0.975])
    assert ours(EVENTS, RISKS).estimate(is_share=True)[1:] == pytest.approx(
        (low, high), abs=0.1 * (high - low)
    )


def test_repeating_each_patient_does_not_narrow_an_interval():
    thrice = prediction.risk_measures(np.tile(EVENTS, 3), np.tile(RISKS, 3), np.tile(np.arange(800), 3))
    for name, once in prediction.risk_measures(EVENTS, RISKS).items():
        assert thrice[name] == pytest.approx(once)


def test_calibration_equals_statsmodels():
    measures = prediction.risk_measures(EVENTS, RISKS)
    family = sm.families.Binomial()
    line = sm.GLM(EVENTS, sm.add_constant(logit(RISKS)), family).fit(cov_type="HC0")
    level = sm.GLM(EVENTS, np.ones(800), family, offset=logit(RISKS)).fit(cov_type="HC0")
    assert measures["calibration_slope"] == pytest.approx((line.params[1], *line.conf_int()[1]), abs=1e-6)
    assert measures["calibration_intercept"] == pytest.approx(
        (level.params[0], *level.conf_int()[0]), abs=1e-6
    )


def test_one_risk_for_everyone_has_no_slope():
    measures = flattened(prediction.risk_measures(EVENTS, np.full(800, 0.3)))
    assert measures["auc"] == 0.5
    assert measures["calibration_slope"] is None


def test_hosmer_lemeshow_equals_pearsons_sum_over_deciles():
    groups = pd.DataFrame({"observed": EVENTS, "expected": RISKS}).groupby(pd.qcut(RISKS, 10))
    with_event = groups.sum()
    sizes = groups.size()
    tables = (with_event, with_event.rsub(sizes, axis=0))
    statistic = sum(
        ((table["observed"] - table["expected"]) ** 2 / table["expected"]).sum() for table in tables
    )
    assert prediction.hosmer_lemeshow(EVENTS, RISKS) == pytest.approx((statistic, chi2.sf(statistic, 10)))


def test_the_youden_threshold_and_what_follows_from_it_equal_scikit_learns():
    false, true, thresholds = metrics.roc_curve(EVENTS, RISKS)
    flagged = prediction.youden_threshold(EVENTS, RISKS) <= RISKS
    assert (flagged == (thresholds[np.argmax(true - false)] <= RISKS)).all()
    assert prediction.share(flagged, EVENTS).value == pytest.approx(metrics.recall_score(EVENTS, flagged))
    assert prediction.share(EVENTS, flagged).value == pytest.approx(metrics.precision_score(EVENTS, flagged))


def test_net_benefit_by_hand():
    events = np.array([True, True, False, False, False])
    risks = np.array([0.9, 0.2, 0.5, 0.2, 0.1])
    assert prediction.net_benefit(events, risks, np.array([0.2, 0.5])) == pytest.approx([(2 - 2 / 4) / 5, 0])
