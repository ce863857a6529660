import numpy as np
import pytest

from benchmarks.calibration import bent, linear, rejections, three_rows
from mindmerge_core.measures.hosmer_lemeshow import held_out_test
from mindmerge_core.measures.prediction import hosmer_lemeshow

RISKS = np.random.default_rng(0).beta(2, 6, 800)
EVENTS = np.random.default_rng(1).random(800) < RISKS
ROWS = np.arange(800)


def test_with_one_model_and_no_repeats_it_is_the_usual_test():
    assert held_out_test(EVENTS, RISKS, ROWS, 0 * ROWS) == pytest.approx(hosmer_lemeshow(EVENTS, RISKS))


def test_repeating_each_patient_does_not_change_p():
    once = (EVENTS, RISKS, ROWS, ROWS % 5)
    thrice = [np.tile(column, 3) for column in once]
    assert held_out_test(*thrice)[1] == pytest.approx(held_out_test(*once)[1])


def test_one_risk_for_each_fold_is_no_evidence():
    risks = np.array([EVENTS[fold != ROWS % 5].mean() for fold in range(5)])[ROWS % 5]
    assert held_out_test(EVENTS, risks, ROWS, ROWS % 5)[1] == 1


@pytest.mark.slow
def test_models_refitted_in_five_folds_are_rejected_at_the_nominal_rate():
    # The standard error is 0.8 points.
    ours, usual = rejections(linear, "cv", 800)
    assert 0.035 <= ours <= 0.065
    assert usual < 0.03


def test_a_tables_tied_risks_are_not_sorted_by_the_noise_of_their_folds():
    ours, usual = rejections(three_rows, "sites", 60, sites=(0.5, 0.3, 0.2))
    assert ours <= 0.1
    assert usual > 0.15


def test_a_bend_that_the_model_lacks_is_found():
    assert rejections(bent, "cv", 40)[0] > 0.5
