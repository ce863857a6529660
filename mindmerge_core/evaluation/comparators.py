"""The paper's eight comparators, given raw values. docs/methods.md lists their settings."""

import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mindmerge_core.evaluation.schemes import MOST_SVM_ROWS, Unavailable
from mindmerge_core.measures.prediction import youden_threshold
from mindmerge_core.preparation.columns import numbers_by_row
from mindmerge_core.variables.variable import Variable

# A network that is still improving after its last pass is used as it is.
warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.neural_network")


def features(variables: Sequence[Variable], table: pd.DataFrame) -> np.ndarray:
    """Measurements as they are, and categories as indicators. Blank and implausible cells are NaN."""
    columns = []
    for variable in variables:
        column = table.get(variable.name, pd.Series(np.nan, table.index))
        codes = variable.read(column)[0]
        if variable.bands:
            by_feature = [numbers_by_row(variable.name, column)]
        else:
            by_feature = [codes == state for state in variable.indicator_states]
        columns += [np.where(codes >= 0, values, np.nan) for values in by_feature]
    return np.column_stack(columns)


def _library(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ModuleNotFoundError:
        raise Unavailable(f"The package {name}, or one that it needs, is not installed.") from None
    # XGBoost raises a ValueError of its own when its compiled part won't load.
    except (ImportError, OSError, ValueError):
        problem = f"The package {name} can't be loaded."
        if name == "xgboost" and sys.platform == "darwin":
            problem += " On macOS it needs libomp: brew install libomp."
        raise Unavailable(problem) from None


def _estimator(name: str, n_rows: int, seed: int, jobs: int) -> Any:
    def tuned(estimator: Any, score: str = "neg_log_loss", **grid: Sequence[float]) -> GridSearchCV:
        return GridSearchCV(estimator, grid, scoring=score, cv=3)

    if name == "xgboost":
        boosted = _library("xgboost").XGBClassifier(
            max_depth=4,
            learning_rate=0.03,
            subsample=0.8,
            colsample_bytree=0.6,
            min_child_weight=5,
            random_state=seed,
            n_jobs=jobs,
        )
        return tuned(boosted, n_estimators=(100, 200, 500))
    if name == "c50":
        return _library("c50py").C5Classifier(trials=10, min_samples_leaf=int(np.clip(n_rows // 250, 2, 20)))
    if name == "cart":
        return tuned(
            DecisionTreeClassifier(random_state=seed),
            "roc_auc",
            min_samples_leaf=(0.005, 0.01, 0.02, 0.05, 0.1),
        )
    if name == "random-forest":
        return RandomForestClassifier(500, min_samples_leaf=5, oob_score=True, random_state=seed, n_jobs=jobs)
    final = {
        "naive-bayes": GaussianNB(),
        "logistic": tuned(LogisticRegression(max_iter=1000), C=(0.003, 0.03, 0.3, 3.0)),
        "neural-network": tuned(
            MLPClassifier((32,), learning_rate_init=0.003, max_iter=300, random_state=seed),
            alpha=(0.3, 1.0, 3.0),
        ),
        "svm": CalibratedClassifierCV(SVC(C=0.5, class_weight="balanced"), cv=3, ensemble=False),
    }[name]
    # These can't take blanks, and skewed labs would swamp them, so values become normal scores.
    scores = QuantileTransformer(
        n_quantiles=min(200, n_rows // 2), output_distribution="normal", random_state=seed
    )
    imputer = SimpleImputer(strategy="median", add_indicator=name != "naive-bayes", keep_empty_features=True)
    return make_pipeline(scores, StandardScaler(), imputer, final)


def fit_and_predict(
    name: str, x: np.ndarray, events: np.ndarray, new: np.ndarray, seed: int, jobs: int
) -> tuple[np.ndarray, float]:
    """The risks of the `new` rows, and the Youden threshold, both learned from `x` alone."""
    if name == "svm" and len(x) > MOST_SVM_ROWS:
        x, _, events, _ = train_test_split(
            x, events, train_size=MOST_SVM_ROWS, stratify=events, random_state=seed
        )
    estimator = _estimator(name, len(x), seed, jobs).fit(x, events.astype(int))
    # A flexible model's risks for its own rows are too sharp to set a threshold by.
    if name == "random-forest":
        threshold = youden_threshold(events, estimator.oob_decision_function_[:, 1])
    else:
        inner, held, inner_events, held_events = train_test_split(
            x, events, test_size=0.25, stratify=events, random_state=seed
        )
        trial = clone(getattr(estimator, "best_estimator_", estimator)).fit(inner, inner_events.astype(int))
        threshold = youden_threshold(held_events, trial.predict_proba(held)[:, 1])
    return estimator.predict_proba(new)[:, 1].astype(float), threshold
