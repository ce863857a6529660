import io

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, spearmanr
from scipy.stats.contingency import odds_ratio
from sklearn.ensemble import RandomForestClassifier

from mindmerge_core import MINDMerge
from mindmerge_core.cohort.frames import cohort_from_frame
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.comparison import compare_imputations
from mindmerge_core.preparation.description import baseline_table, incidence_table
from mindmerge_core.preparation.forest import DEPTH, importances, make_splits
from mindmerge_core.preparation.imputation import impute
from mindmerge_core.preparation.plan import make_plan
from mindmerge_core.preparation.selection import chi_square_p, select
from mindmerge_core.runtime.runner import Runner


def planted(n_noise=20, n_rows=3000):
    """Three-state variables, of which the first four matter, each less than the one before."""
    random = np.random.default_rng(0)
    codes = random.integers(3, size=(4 + n_noise, n_rows)).astype(np.int8)
    return codes, random.logistic(size=n_rows) < np.array([1.2, 0.9, 0.7, 0.6]) @ (codes[:4] - 1) - 1


def test_imputation_keeps_observed_cells_and_a_relation_under_blanks_at_random():
    random = np.random.default_rng(0)
    first = random.integers(2, size=6000)
    second = np.where(random.random(6000) < 0.85, first, 1 - first)
    blank = random.random(6000) < np.where(first, 0.7, 0.1)
    copies = impute(np.stack([first, np.where(blank, -1, second)]).astype(np.int8), {}, None, 0, Runner())
    assert (copies[:, 1, ~blank] == second[~blank]).all()
    assert (copies[0] != copies[1]).any()
    assert (copies[:, 1, blank] == first[blank]).mean() == pytest.approx(0.85, abs=0.03)


def test_predictive_mean_matching_keeps_a_distribution_better_than_averaging_does(patients):
    cohort = cohort_from_frame(patients)
    distances = compare_imputations(cohort.table, make_plan(cohort, Choices("aki")), 0, Runner()).loc["PaCO₂"]
    assert (
        distances["Predictive mean matching"]
        < 0.08
        < min(distances["Nearest neighbours"], distances["Random forest"])
    )


def test_chi_square_equals_scipys_on_the_observed_rows():
    codes, events = planted()
    column = np.where(np.arange(3000) % 3, codes[5], -1)
    assert chi_square_p(column, events) == pytest.approx(
        chi2_contingency(pd.crosstab(column, events).loc[0:]).pvalue
    )


def test_forest_importances_agree_with_scikit_learns():
    codes, events = planted()
    ours = importances(
        make_splits([column <= np.arange(2)[:, None] for column in codes]),
        events,
        1000,
        np.random.default_rng(0),
    )
    theirs = (
        RandomForestClassifier(200, max_depth=DEPTH, random_state=0).fit(codes.T, events).feature_importances_
    )
    assert ours / ours.sum() == pytest.approx(theirs, abs=0.03)
    assert spearmanr(ours[:4], theirs[:4]).statistic == 1


def test_selection_keeps_the_planted_variables_and_no_noise():
    codes, events = planted()
    assert select(codes, [True] * 24, events, 0, Runner()).all(axis=1).tolist() == [True] * 4 + [False] * 20


@pytest.mark.parametrize(
    ("method", "n_noise", "selects"), [("paper", 10, True), ("mindmerge", 10, False), ("mindmerge", 50, True)]
)
def test_selection_follows_the_method_and_spares_demographics_and_pins(method, n_noise, selects):
    codes, events = planted(n_noise)
    table = pd.DataFrame(codes.T).add_prefix("x").assign(aki=events, sex=np.resize(["F", "M"], len(events)))
    model = MINDMerge("aki", method=method, n_resamples=4, pinned=["x9"], forbidden=[("x8", "aki")]).fit(
        table
    )
    assert set(model.network_) == ({"x0", "x1", "x2", "x3", "x9", "sex", "aki"} if selects else set(table))
    assert any("selection: x4" in note for note in model.notes_) == selects


def test_prepare_prints_every_patient_in_order_with_no_blank_but_the_outcomes(command, patients, tmp_path):
    patients.assign(aki=patients["aki"].mask(patients.index < 3)).to_csv(
        path := tmp_path / "c.csv", index=False
    )
    prepared = pd.read_csv(io.StringIO(command("prepare", path, "--outcome", "aki", "--method", "paper")[1]))
    assert prepared["patient_id"].equals(patients["patient_id"])
    assert prepared.isna().sum().sum() == 3
    assert prepared["aki"][:3].isna().all()
    assert prepared["aki"][3:].equals(patients["aki"][3:])
    assert ((prepared["bun"] == "high (>20)") == (patients["bun"] > 20))[patients["bun"].notna()].all()


def test_the_baseline_and_incidence_tables_equal_plain_counts(patients):
    cohort = cohort_from_frame(patients)
    events = patients["aki"] == "yes"
    plan = make_plan(cohort, Choices("aki"))
    baseline = baseline_table(cohort.table, plan).set_index("Variable")
    incidence = incidence_table(cohort.table, plan).set_index("Group")
    assert baseline.loc["Age, years", "With the outcome"] == "{1:g} ({0:g} to {2:g})".format(
        *patients["age"][events].quantile([0.25, 0.5, 0.75])
    )
    assert baseline.loc["CT: yes", "All"].startswith(f"{(patients['ct'] == 'yes').sum()} (")
    counts = pd.crosstab(patients["sex"], events).to_numpy()
    ratio = odds_ratio(counts, kind="sample")
    assert incidence.loc["M"].iloc[-1] == "{:.2f} ({:.2f} to {:.2f})".format(
        ratio.statistic, *ratio.confidence_interval()
    )
    assert incidence.loc["normal (18.5 to <25)"].iloc[-1] == "1 (reference)"
