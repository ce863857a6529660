"""MINDMerge as a scikit-learn estimator."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.frames import cohort_from_frame, patients_from_frame, with_notes
from mindmerge_core.discovery.constraints import Arc
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.errors import InputError
from mindmerge_core.formats.exchange import to_pgmpy
from mindmerge_core.formats.model_file import open_model, save_model
from mindmerge_core.model.arguments import (
    as_frame,
    as_labels,
    as_limits,
    as_seed,
    as_weights,
    has_names,
    outcome_column,
)
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.scoring import predictors_of, row_posteriors, score_patients
from mindmerge_core.model.signature import Signature, implied_signature, written_classes
from mindmerge_core.network.query import Findings, make_query
from mindmerge_core.network.risk import Risk
from mindmerge_core.preparation.alignment import finding_columns, match_columns
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.roles import is_id_name
from mindmerge_core.runtime.checks import as_dict, as_tuple, as_whole_number, check_choice
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.variables.names import shortlist
from mindmerge_core.variables.variable import UNREADABLE, Variable

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork


class NotFitted(InputError, NotFittedError):
    """Both what this package promises to raise and what scikit-learn expects."""


class MINDMerge(ClassifierMixin, BaseEstimator):
    """A Bayesian network learned from a cohort by fusing five causal-discovery algorithms.

    Measurements are banded, blanks are imputed, and each algorithm learns a graph on every resample. The
    fused graph gets its tables, and then answers exactly for any findings.

    Parameters
    ----------
    outcome : str, optional
        The column that holds the outcome. With neither this nor ``y``, no arc is ruled out and each question
        needs a target.
    event : object, optional
        The one state of the outcome whose probability is the risk. By default yes, true or 1, or else the
        rarer of two. An outcome with more than two states needs it.
    window : str, optional
        The outcome's time window, such as "within 48 hours". It is shown with every risk.
    population : str, optional
        Whom the cohort stands for, such as "adults in intensive care". It is shown with every risk.
    method : str, default="mindmerge"
        The default method, ``"paper"`` for the published one, or the name of a baseline.
    n_resamples : int, default=50
        The bootstrap resamples that the learners run on.
    threshold : float, optional
        What an arc needs to be kept: a credibility for the default method (0.02), and a weight for the
        others (0.85).
    lambda1 : float, default=1.0
        How closely CBAMN keeps to the fused weights.
    lambda2 : float, default=0.5
        How strongly CBAMN shrinks them.
    cycle_breaker : {"cbamn", "dfs", "weakest"}, default="cbamn"
        How the fused arcs become acyclic.
    tiers : list of lists of str, optional
        Variables from earliest to latest. No arc goes from a later tier to an earlier one.
    forbidden : list of (str, str), optional
        Arcs, as (source, target), that the graph must not have.
    required : list of (str, str), optional
        Arcs that it must have.
    max_parents : int, optional
        The most parents of any variable.
    include : list of str, optional
        Columns to use although they would be set aside.
    exclude : list of str, optional
        Columns to leave out.
    units : dict of str to str, optional
        A column's unit, where neither its header nor its values tell.
    band_limits : dict of str to list of float, optional
        A measurement's band limits, in place of its reference range.
    read_as : dict of str to str, optional
        How to read a column: ``"number"``, ``"category"``, or a name of the catalogue such as ``"bun"``.
    select : bool, optional
        Whether to select variables. The default method does above 40 of them, and the others always do.
    pinned : list of str, optional
        Columns to keep whatever selection says.
    random_state : int, RandomState, Generator or None, default=0
        The seed, or what to draw one from. With None, each fit differs.
    n_jobs : int, optional
        The threads to use. None and -1 are all cores, and -2 is all but one. The result is the same.
    scheduler : str, optional
        The address of a Dask scheduler to run the resamples on. The result is the same.

    Attributes
    ----------
    arcs_ : pandas.DataFrame
        A row for each arc, with its ``source``, ``target``, ``credibility``, ``direction`` and ``role``.
    notes_ : list of str
        What was set aside, read as missing or assumed.
    network_ : pgmpy.models.DiscreteBayesianNetwork
        The network that answers.
    classes_ : numpy.ndarray
        The outcome's values as they were written, sorted. Only a model with an outcome has them.
    n_features_in_ : int
        The number of columns seen by `fit`, not counting a DataFrame's outcome.
    feature_names_in_ : numpy.ndarray
        Their names. A model fitted on an array has none.
    model_ : Model
        What the commands and the dashboard work on. Its attributes can change in any release.

    Examples
    --------
    >>> from mindmerge_core import MINDMerge, read_cohort
    >>> model = MINDMerge("aki", window="within 48 hours").fit(read_cohort("cohort.csv"))
    >>> risk = model.risk(see={"age": 68, "bun": 34})
    >>> risk.low < risk.value < risk.high
    True
    >>> model.classes_.tolist()
    ['no', 'yes']
    """

    def __init__(
        self,
        outcome: str | None = None,
        *,
        event: Any = None,
        window: str | None = "",
        population: str | None = "",
        method: str = "mindmerge",
        n_resamples: int = 50,
        threshold: float | None = None,
        lambda1: float = 1.0,
        lambda2: float = 0.5,
        cycle_breaker: str = "cbamn",
        tiers: Sequence[Sequence[str]] | None = (),
        forbidden: Sequence[Arc] | None = (),
        required: Sequence[Arc] | None = (),
        max_parents: int | None = None,
        include: Collection[str] | None = (),
        exclude: Collection[str] | None = (),
        units: Mapping[str, str] | None = None,
        band_limits: Mapping[str, Sequence[float]] | None = None,
        read_as: Mapping[str, str] | None = None,
        select: bool | None = None,
        pinned: Collection[str] | None = (),
        random_state: int | np.random.RandomState | np.random.Generator | None = 0,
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

    def fit(self, X: pd.DataFrame | ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn the network from a cohort.

        Parameters
        ----------
        X : pandas.DataFrame or array-like of shape (n_patients, n_columns)
            A row for each patient. Cells may be numbers, text or blank.
        y : array-like of shape (n_patients,), optional
            The outcome, if it is not a column of ``X``. Patients whose outcome is blank are left out.

        Returns
        -------
        MINDMerge
            This estimator, fitted.

        Raises
        ------
        InputError
            If a setting or the cohort can't be used.
        """
        settings = self._settings()
        knowledge = self._knowledge()
        runner = Runner(self.n_jobs, scheduler=self.scheduler)
        given = as_frame(X)
        columns = tuple(map(str, given.columns))
        frame = given.set_axis(list(columns), axis=1)
        outcome = self.outcome
        if y is not None:
            outcome = outcome_column(frame, y) if outcome in (None, "") else str(outcome)
            frame[outcome] = as_labels(y, len(frame))
        recipe = Recipe(cohort_from_frame(frame), self._choices(outcome), settings, knowledge)
        recipe.check_knowledge()
        model = recipe.learn(runner)
        classes: tuple[Any, ...] = ()
        if model.network.outcome:
            name = model.network.outcome.name
            classes = written_classes(model.network.variable(name), frame[name], recipe.cohort.table[name])
        signature = Signature(columns, has_names(given), classes)
        self._adopt(replace(model, signature=signature))
        return self

    @classmethod
    def load(cls, source: str | PathLike[str]) -> Self:
        """Open a saved model, or a network from another tool.

        Parameters
        ----------
        source : str or path-like
            A ``.mindmerge``, BIF or XMLBIF file, ``"example:icu"`` or ``"example:paper"``.

        Returns
        -------
        MINDMerge
            A fitted estimator, with the settings that the file records.
        """
        model = open_model(source)
        estimator = cls()
        if outcome := model.network.outcome:
            estimator.set_params(outcome=outcome.name, event=outcome.event, window=outcome.window)
        if model.provenance:
            settings = asdict(model.provenance.settings)
            settings["n_resamples"] = settings.pop("resamples")
            settings["random_state"] = settings.pop("seed")
            estimator.set_params(**settings, **asdict(model.provenance.knowledge))
        estimator._adopt(model)
        return estimator

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a file that holds no patient rows.

        Parameters
        ----------
        path : str or path-like
            The file to write. End its name with ``.mindmerge``, or for those formats with ``.bif`` or
            ``.xmlbif``.
        """
        save_model(self._fitted(), path)

    def risk(
        self, see: Findings | None = None, do: Findings | None = None, target: Findings | None = None
    ) -> Risk:
        """Give the probability of the outcome for one set of findings.

        Parameters
        ----------
        see : dict, optional
            What was observed, by variable. A finding is a number, a bound such as ``">20"``, a state,
            ``"low"``, ``"normal"``, ``"high"``, ``"abnormal"``, or a list of these. None, or a blank such
            as ``"n/a"``, is unknown.
        do : dict, optional
            What is brought about, by variable. Each must name one state.
        target : dict, optional
            One variable and its state, to ask about in place of the outcome.

        Returns
        -------
        Risk
            Its ``value``, and the ``low`` and ``high`` ends of its 95% interval.

        Examples
        --------
        >>> from mindmerge_core import MINDMerge
        >>> model = MINDMerge.load("example:paper")
        >>> see = {"age": 68, "hypertension": "no", "diabetes": "no", "bun": "high"}
        >>> round(model.risk(see).value, 2)
        0.51
        """
        return self._fitted().risk(see, do, target)

    def predict_proba(self, X: pd.DataFrame | ArrayLike) -> np.ndarray:
        """Give each patient's probability of each class.

        Parameters
        ----------
        X : pandas.DataFrame or array-like of shape (n_patients, n_features_in_)
            A DataFrame is matched by its names, and may have any of the columns. An array must have them
            all, in order. A cell is read as `risk` reads a finding. Blanks and absent columns are unknown; so
            is an unusable value, with a warning.

        Returns
        -------
        numpy.ndarray of shape (n_patients, n_classes)
            A column for each of ``classes_``.

        Raises
        ------
        InputError
            If an array has the wrong width, or a column of the fitted layout has another name.
        """
        outcome = self._outcome()
        network = self.model_.network
        patients = self._patients(X, outcome.name)
        columns = finding_columns(predictors_of(network, outcome.name), patients)
        chances, notes = row_posteriors(network, columns, outcome.name, len(patients.table))
        if count := int((notes != "").sum()):
            warnings.warn(
                f"{count} row(s) have a value that was taken as unknown. score_patients names them.",
                stacklevel=2,
            )
        return chances[:, self._class_states]

    def predict(self, X: pd.DataFrame | ArrayLike) -> np.ndarray:
        """Give each patient's most probable class.

        Parameters
        ----------
        X : pandas.DataFrame or array-like of shape (n_patients, n_features_in_)
            As for `predict_proba`.

        Returns
        -------
        numpy.ndarray of shape (n_patients,)
            Values of ``classes_``.
        """
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def score(
        self, X: pd.DataFrame | ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Give the share of patients whose most probable class is the right one.

        Parameters
        ----------
        X : pandas.DataFrame or array-like of shape (n_patients, n_features_in_)
            As for `predict_proba`.
        y : array-like of shape (n_patients,)
            The outcome, in any spelling of its states. Patients whose outcome is blank are left out.
        sample_weight : array-like of shape (n_patients,), optional
            Each patient's weight.

        Returns
        -------
        float
            The accuracy, from 0 to 1.
        """
        most_probable = self.predict_proba(X).argmax(axis=1)
        predicted = self._class_states[most_probable]
        outcome = self._outcome()
        actual = outcome.read(pd.Series(as_labels(y, len(predicted))))[0]
        known = actual >= 0
        if (actual == UNREADABLE).any() or not known.any():
            raise InputError(f"y must hold the states of {outcome.name}: {', '.join(outcome.states)}.")
        return float(np.average(actual[known] == predicted[known], weights=as_weights(sample_weight, known)))

    def score_patients(
        self, patients: pd.DataFrame | ArrayLike, target: Findings | None = None
    ) -> pd.DataFrame:
        """Give each patient's risk, and name the values that could not be used.

        Parameters
        ----------
        patients : pandas.DataFrame or array-like of shape (n_patients, n_features_in_)
            As for `predict_proba`.
        target : dict, optional
            One variable and its state, to ask about in place of the outcome. Its own column is not used.

        Returns
        -------
        pandas.DataFrame
            ``risk``, and a ``note`` on any value that was taken as unknown, with the index of ``patients``.
            ``attrs["notes"]`` names the variables that were absent and the columns that were not used.
        """
        network = self._fitted().network
        name = make_query(network, target=target).target
        scores = score_patients(network, self._patients(patients, name), target)
        return with_notes(scores.table, scores.notes)

    @cached_property
    def network_(self) -> "DiscreteBayesianNetwork":
        """The network that answers, as a pgmpy model."""
        return to_pgmpy(self._fitted().network)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.target_tags.required = False
        tags.classifier_tags.multi_class = self.event is not None
        return tags

    def _settings(self) -> Settings:
        check_choice("setting select", self.select, (None, True, False))
        return Settings(
            method=self.method,
            resamples=self.n_resamples,
            threshold=self.threshold,
            lambda1=self.lambda1,
            lambda2=self.lambda2,
            cycle_breaker=self.cycle_breaker,
            seed=as_seed(self.random_state),
            select=self.select,
        )

    def _knowledge(self) -> Knowledge:
        max_parents = self.max_parents
        if max_parents is not None:
            max_parents = as_whole_number("parent limit", max_parents)
        return Knowledge(
            tiers=as_tuple("tiers", self.tiers),
            forbidden=as_tuple("forbidden", self.forbidden),
            required=as_tuple("required", self.required),
            max_parents=max_parents,
        )

    def _choices(self, outcome: str | None) -> Choices:
        return Choices(
            outcome=outcome,
            event=self.event,
            include=as_tuple("include", self.include),
            exclude=as_tuple("exclude", self.exclude),
            units={
                name: str(unit) for name, unit in as_dict("units", self.units).items() if unit is not None
            },
            limits={
                name: as_limits(name, limits)
                for name, limits in as_dict("band_limits", self.band_limits).items()
            },
            window=str(self.window or ""),
            population=str(self.population or ""),
            read_as=as_dict("read_as", self.read_as),
            pinned=as_tuple("pinned", self.pinned),
        )

    def _adopt(self, model: Model) -> None:
        # An earlier fit may have set attributes that this one doesn't.
        for name in ("network_", "classes_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        self.model_ = model
        self.arcs_ = model.arcs.copy()
        self.notes_ = list(model.notes)
        self._signature = model.signature or implied_signature(model.network)
        features = self._signature.features(model.network)
        self.n_features_in_ = len(features)
        if self._signature.has_names:
            self.feature_names_in_ = np.array(features, object)
        if model.network.outcome:
            by_state = pd.Series(self._signature.classes).to_numpy()
            is_sortable = len(set(map(type, by_state))) == 1
            # scikit-learn's scorers take the classes to be sorted.
            self._class_states = np.argsort(by_state if is_sortable else by_state.astype(str))
            self.classes_ = by_state[self._class_states]

    def _fitted(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFitted("This MINDMerge is not fitted yet. Call fit, or open one with MINDMerge.load.")
        return self.model_

    def _outcome(self) -> Variable:
        network = self._fitted().network
        if network.outcome is None:
            raise InputError("This model has no outcome. Use score_patients with a target.")
        return network.variable(network.outcome.name)

    def _patients(self, X: Any, target: str) -> Cohort:
        """The cells stay as they are, since each variable reads its own."""
        frame = as_frame(X)
        network = self.model_.network
        doubt = ""
        if has_names(frame):
            doubt = self._signature.check_names(list(map(str, frame.columns)), network, target)
        else:
            frame = self._signature.name_columns(frame, network)
            if self._signature.has_names:
                doubt = "X has no column names, so its columns were taken to be feature_names_in_, in order."
        if doubt:
            warnings.warn(doubt, stacklevel=3)
        headers = list(map(str, frame.columns))
        used = match_columns(predictors_of(network, target), headers).values()
        patients, changed = patients_from_frame(frame, [*used, *filter(is_id_name, headers)])
        if changed:
            warnings.warn(
                "X has changed since read_cohort, so the bounds and words that its file had in "
                f"{shortlist(changed)} were taken as numbers and blanks. Read it with as_written=True.",
                stacklevel=3,
            )
        return patients
