"""Dividing patients between learning and testing. No patient is ever on both sides."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.preparation.roles import copied_rows, patient_column, site_column

N_FOLDS = 5
MOST_SITE_FOLDS = 10
FEWEST_EVENTS = 20
FEWEST_TO_LEARN = 10


class Fold(NamedTuple):
    training: np.ndarray  # flags the rows
    testing: np.ndarray


def patient_numbers(cohort: pd.DataFrame) -> np.ndarray:
    """Rows with one id, or without ids exact copies, get one number.

    A row without an id is a patient of its own.
    """
    column = patient_column(cohort)
    numbers = pd.factorize(cohort[column])[0] if column else copied_rows(cohort)
    if numbers is None:
        return np.arange(len(cohort))
    return np.where(numbers < 0, numbers.max() + np.cumsum(numbers < 0), numbers)


def assign_folds(groups: np.ndarray, events: np.ndarray, n_parts: int, seed: int) -> np.ndarray:
    """Each row's part. Whole groups are shuffled and dealt out in turn, those with an event first."""
    had_event = np.bincount(groups, events) > 0
    order = np.lexsort((np.random.default_rng([seed, 7]).random(len(had_event)), ~had_event))
    return np.argsort(order)[groups] % n_parts


def check_events(events: np.ndarray, where: str, fewest: int = FEWEST_EVENTS) -> None:
    if min(events.sum(), (~events).sum()) < fewest:
        raise InputError(
            f"{where} has {events.sum():,} patient(s) with the outcome and {(~events).sum():,} without. "
            f"Validation needs at least {fewest} of each."
        )


def make_folds(scheme: str, cohort: pd.DataFrame, events: np.ndarray, seed: int) -> list[Fold]:
    check_events(events, "The cohort")
    patients = patient_numbers(cohort)
    parts = _site_parts(cohort) if scheme == "sites" else assign_folds(patients, events, N_FOLDS, seed)
    n_tested = 1 if scheme == "split" else parts.max() + 1
    tested = [parts == part for part in range(n_tested)]
    folds = [Fold(training=~np.isin(patients, patients[rows]), testing=rows) for rows in tested if rows.any()]
    for fold in folds:
        check_events(events[fold.training], "What is left to learn from in one fold", FEWEST_TO_LEARN)
    check_events(events[np.any(tested, axis=0)], "The part held out", 2)
    return folds


def _site_parts(cohort: pd.DataFrame) -> np.ndarray:
    """A part for each site. Many sites are dealt into ten parts, by size."""
    if (column := site_column(cohort)) is None:
        raise InputError(
            "Leaving one site out needs a column called site, hospital or centre, with two or more values."
        )
    sites = pd.factorize(cohort[column], use_na_sentinel=False)[0]
    return np.argsort(np.argsort(-np.bincount(sites), kind="stable"))[sites] % MOST_SITE_FOLDS
