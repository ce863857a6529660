"""MINDMerge as a scikit-learn estimator."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from mindmerge_core.cohort.column_types import type_columns
from mindmerge_core.discovery.constraints import Arc
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.errors import InputError
from mindmerge_core.formats.exchange import to_pgmpy
from mindmerge_core.formats.model_file import open_model, save_model
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.model.model import Model
from mindmerge_core.network.query import Findings
from mindmerge_core.network.risk import Risk
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.plan import make_plan
from mindmerge_core.runtime.runner import Runner

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork


class MINDMerge(ClassifierMixin, BaseEstimator):
    """Learns a Bayesian network from a cohort and answers questions. docs/reference.md has the settings."""

    def __init__(
        self,
        outcome: str | None = None,
        *,
        event: Any = None,
        window: str = "",
        population: str = "",
        method: str = "mindmerge",
        n_resamples: int = 50,
        threshold: float | None = None,
        lambda1: float = 1.0,
        lambda2: float = 0.5,
        cycle_breaker: str = "cbamn",
        tiers: Sequence[Sequence[str]] = (),
        forbidden: Sequence[Arc] = (),
        required: Sequence[Arc] = (),
        max_parents: int | None = None,
        include: Collection[str] = (),
        exclude: Collection[str] = (),
        units: Mapping[str, str] | None = None,
        band_limits: Mapping[str, Sequence[float]] | None = None,
        read_as: Mapping[str, str] | None = None,
        select: bool | None = None,
        pinned: Collection[str] = (),
        random_state: int | None = 0,
        n_jobs: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.outcome = outcome
        self.event = event
        self.window = window
        self.population = population
        self.method = method
        self.n_resamples = n_resamples
        self.threshold = threshold
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.cycle_breaker = cycle_breaker
        self.tiers = tiers
        self.forbidden = forbidden
        self.required = required
        self.max_parents = max_parents
        self.include = include
        self.exclude = exclude
        self.units = units
        self.band_limits = band_limits
        self.read_as = read_as
        self.select = select
        self.pinned = pinned
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.scheduler = scheduler

    def fit(self, cohort: pd.DataFrame, y: Any = None) -> Self:
        """The outcome is a column of the cohort, or `y`."""
        # Imported here so that opening a model and asking it questions never loads numba.
        from mindmerge_core.model.learning import learn

        seed = (
            int(np.random.default_rng().integers(2**31)) if self.random_state is None else self.random_state
        )
        settings = Settings(
            self.method,
            self.n_resamples,
            self.threshold,
            self.lambda1,
            self.lambda2,
            self.cycle_breaker,
            seed,
            self.select,
        )
        runner = Runner(self.n_jobs, scheduler=self.scheduler)
        outcome = self.outcome
        raw = _as_frame(cohort)
        if y is not None:
            outcome = outcome or str(getattr(y, "name", None) or "outcome")
            raw = raw.assign(**{outcome: np.asarray(y)})
        typed = type_columns(raw)
        choices = Choices(
            outcome,
            self.event,
            self.include,
            self.exclude,
            self.units or {},
            self.band_limits or {},
            self.window,
            self.population,
            self.read_as or {},
            self.pinned,
        )
        plan = make_plan(typed, choices)
        self._adopt(
            learn(
                typed,
                plan,
                settings,
                Knowledge(self.tiers, self.forbidden, self.required, self.max_parents),
                runner,
            )
        )
        if plan.outcome:
            # The classes are the outcome's values as the caller wrote them.
            position = typed.columns.get_loc(plan.outcome.name)
            codes = self.model_.network.variable(plan.outcome.name).read(typed.iloc[:, position])[0]
            self._set_classes(
                raw.iloc[[np.argmax(codes == state) for state in range(codes.max() + 1)], position].to_numpy()
            )
        return self

    @classmethod
    def load(cls, source: str | PathLike[str]) -> Self:
        """Open a `.mindmerge`, BIF or XMLBIF file, `example:icu` or `example:paper`."""
        model = open_model(source)
        estimator = cls()
        if outcome := model.network.outcome:
            estimator.set_params(outcome=outcome.name, event=outcome.event, window=outcome.window)
        if model.provenance:
            settings = dict(vars(model.provenance.settings))
            renamed = {"n_resamples": settings.pop("resamples"), "random_state": settings.pop("seed")}
            estimator.set_params(**settings, **renamed, **vars(model.provenance.knowledge))
        estimator._adopt(model)
        return estimator

    def save(self, path: str | PathLike[str]) -> None:
        """Write a `.mindmerge` file, which holds no patient rows."""
        save_model(self._fitted(), path)

    def risk(
        self, see: Findings | None = None, do: Findings | None = None, target: Findings | None = None
    ) -> Risk:
        """The probability of the outcome, or of `target={"name": state}`, with its 95% interval."""
        return self._fitted().risk(see, do, target)

    def predict_proba(self, patients: pd.DataFrame) -> np.ndarray:
        """A row for each patient and a column for each of `classes_`, which are sorted."""
        outcome = self._fitted().network.outcome
        if outcome is None:
            raise InputError("This model has no outcome. Use score_patients with a target.")
        chances, notes, _ = self.model_.posteriors(_as_frame(patients), outcome.name)
        if count := int((notes != "").sum()):
            warnings.warn(
                f"{count} row(s) have a value that was taken as unknown. score_patients names them.",
                stacklevel=2,
            )
        return chances[:, self._class_order]

    def predict(self, patients: pd.DataFrame) -> np.ndarray:
        most_likely = self.predict_proba(patients).argmax(axis=1)
        return self.classes_[most_likely]

    def score_patients(self, patients: pd.DataFrame, target: Findings | None = None) -> pd.DataFrame:
        """Each patient's `risk`, and a `note` on any value that was taken as unknown."""
        return self._fitted().score(_as_frame(patients), target)

    @cached_property
    def network_(self) -> "DiscreteBayesianNetwork":
        return to_pgmpy(self._fitted().network)

    def _adopt(self, model: Model) -> None:
        self.__dict__.pop("network_", None)
        self.model_ = model
        self.arcs_ = model.arcs.copy()
        self.notes_ = list(model.notes)
        if outcome := model.network.outcome:
            self._set_classes(np.array(model.network.variable(outcome.name).states))

    def _set_classes(self, by_state: np.ndarray) -> None:
        """scikit-learn's scorers take the classes to be sorted."""
        self._class_order = np.argsort(
            by_state if len(set(map(type, by_state))) == 1 else by_state.astype(str)
        )
        self.classes_ = by_state[self._class_order]

    def _fitted(self) -> Model:
        check_is_fitted(self, "model_")
        return self.model_


def _as_frame(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.Series):
        return pd.DataFrame([table.to_dict()])
    return table if isinstance(table, pd.DataFrame) else pd.DataFrame(table)
