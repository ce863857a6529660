"""Answers for a whole table of patients."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.network.inference import posteriors
from mindmerge_core.network.network import Network
from mindmerge_core.network.query import Findings, make_query
from mindmerge_core.preparation.alignment import align
from mindmerge_core.preparation.encoding import describe_unreadable, encode
from mindmerge_core.variables.variable import Variable


class Posteriors(NamedTuple):
    chances: np.ndarray  # [row, state of the target]; NaN where a row is impossible
    notes: np.ndarray  # [row] -> what could not be used, or ""


class Scores(NamedTuple):
    table: pd.DataFrame  # each patient's `risk` and `note`
    notes: tuple[str, ...]  # on the table as a whole


def predictors_of(network: Network, target: str) -> list[Variable]:
    return [variable for variable in network.variables if variable.name != target]


def row_posteriors(network: Network, table: pd.DataFrame, target: str) -> Posteriors:
    """`table` has the network's names and units. The target's own column is not used."""
    variables = predictors_of(network, target)
    encoded = encode(variables, table)
    evidence = {}
    for variable, first, last in zip(variables, encoded.first, encoded.last, strict=True):
        if variable.name in table:
            states = np.arange(len(variable.states), dtype=np.int8)[:, None]
            evidence[variable.name] = (first < 0) | ((states >= first) & (states <= last))
    chances = posteriors(network, target, evidence, len(table))
    notes = describe_unreadable(variables, table, encoded)
    notes[np.isnan(chances[:, 0])] = "these findings can't occur together"
    return Posteriors(chances, notes)


def outcome_risks(network: Network, table: pd.DataFrame) -> np.ndarray:
    """`table` has the network's names and units."""
    query = make_query(network)
    return row_posteriors(network, table, query.target).chances[:, query.event].sum(axis=1)


def score_patients(network: Network, patients: Cohort, target: Findings | None = None) -> Scores:
    query = make_query(network, target=target)
    variables = predictors_of(network, query.target)
    table = align(variables, patients)
    chances, row_notes = row_posteriors(network, table, query.target)
    risks = chances[:, query.event].sum(axis=1)
    notes = []
    if absent := [variable.name for variable in variables if variable.name not in table]:
        notes.append(f"Not in the file, so unknown for everyone: {', '.join(absent)}.")
    if flagged := int((row_notes != "").sum()):
        notes.append(f"{flagged:,} row(s) have a value that could not be used; see the note column.")
    return Scores(pd.DataFrame({"risk": risks, "note": row_notes}, index=table.index), tuple(notes))
