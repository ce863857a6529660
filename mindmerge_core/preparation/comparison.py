"""How close each way of imputing keeps a measurement's distribution, as the paper compares them."""

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import KNNImputer

from mindmerge_core.errors import InputError
from mindmerge_core.preparation.coded_cohort import coded
from mindmerge_core.preparation.imputation import choose_donors
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.runtime.runner import Runner

# Nearest neighbours cost the square of the rows.
MOST_ROWS = 3000
FEWEST_BLANKS = 20
NEIGHBOURS = 5
TREES = 50
METHODS = ("Predictive mean matching", "Nearest neighbours", "Random forest")


def compare_imputations(cohort: pd.DataFrame, plan: Plan, seed: int, runner: Runner) -> pd.DataFrame:
    """For each measurement, the Kolmogorov–Smirnov distance between its observed and its imputed values."""
    cohort = cohort[plan.rows].sample(min(MOST_ROWS, plan.rows.sum()), random_state=seed)
    data = coded(cohort, plan.variables, seed)
    blank = data.codes < 0
    wanted = [n for n in data.measured if FEWEST_BLANKS <= blank[n].sum() <= blank.shape[1] - FEWEST_BLANKS]
    if not wanted:
        raise InputError(f"No measurement has {FEWEST_BLANKS} blanks, so there is nothing to compare.")
    raw = [
        cohort[v.name].to_numpy()[data.rows] if n in data.measured else data.codes[n]
        for n, v in enumerate(data.variables)
    ]
    values = np.where(blank, np.nan, raw)
    centre = np.nanmean(values, axis=1, keepdims=True)
    spread = np.nanstd(values, axis=1, keepdims=True) + 1e-12
    donors = choose_donors(data.codes, data.measured, data.position(plan.outcome), seed, runner)[0]
    runner.progress.begin("Imputing from nearest neighbours")
    imputer = KNNImputer(n_neighbors=NEIGHBOURS, keep_empty_features=True)
    nearest = imputer.fit_transform(((values - centre) / spread).T).T

    def distances(n: int) -> list[float]:
        # One pass of missForest, started from the neighbours' values.
        others = np.delete(nearest, n, axis=0).T
        seen = values[n, ~blank[n]]
        forest = RandomForestRegressor(TREES, max_features="sqrt", min_samples_leaf=5, random_state=seed)
        by_forest = forest.fit(others[~blank[n]], seen).predict(others[blank[n]])
        imputed = (values[n, donors[n, blank[n]]], nearest[n, blank[n]] * spread[n] + centre[n], by_forest)
        return [blank[n].mean(), *(ks_2samp(seen, filled, method="asymp").statistic for filled in imputed)]

    labels = pd.Index([data.variables[n].label for n in wanted], name="Measurement")
    table = pd.DataFrame(
        runner.map("Imputing with random forests", distances, wanted), labels, ["Missing", *METHODS]
    )
    return table.sort_values("Missing", ascending=False)
