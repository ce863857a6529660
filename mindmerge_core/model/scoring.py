"""Answers for a whole table of patients."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.network.inference import posteriors
from mindmerge_core.network.network import Network
from mindmerge_core.network.query import Findings, known_sexes, make_query
from mindmerge_core.preparation.alignment import FindingColumn, finding_columns
from mindmerge_core.variables.finding_reader import Verdict
from mindmerge_core.variables.variable import Variable
from mindmerge_core.variables.written_cells import as_text


class Posteriors(NamedTuple):
    chances: np.ndarray  # [row, state of the target]; NaN where a row is impossible
    notes: np.ndarray  # [row] -> what could not be used, or ""


class Scores(NamedTuple):
    table: pd.DataFrame  # each patient's `risk` and `note`
    notes: tuple[str, ...]  # on the table as a whole
    used: tuple[str, ...] = ()  # the headers of the columns that were read


def predictors_of(network: Network, target: str) -> list[Variable]:
    return [variable for variable in network.variables if variable.name != target]


def row_posteriors(
    network: Network, columns: Mapping[str, FindingColumn], target: str, n_rows: int
) -> Posteriors:
    """`columns` are by variable. A value that can't be used is unknown."""
    seen = {
        name: network.variable(name).finding_reader.read(column.cells, column.convert)
        for name, column in columns.items()
    }
    sexes = known_sexes(network, seen)
    notes = np.full(n_rows, "", object)
    evidence = {}
    for name, column in columns.items():
        allowed = seen.pop(name)
        evidence[name] = allowed.given(*sexes)
        _note_unusable(network.variable(name), column.column, allowed.verdicts, notes)
    chances = posteriors(network, target, evidence, n_rows)
    notes[np.isnan(chances[:, 0])] = "these findings can't occur together"
    return Posteriors(chances, notes)


def _note_unusable(variable: Variable, column: pd.Series, verdicts: np.ndarray, notes: np.ndarray) -> None:
    rows = np.flatnonzero(verdicts > Verdict.USABLE)
    unreadable = "is not a number or a band" if variable.bands else "is not a known state"
    for row, value in zip(rows, column.iloc[rows].tolist(), strict=True):
        why = "is outside what this model covers" if verdicts[row] == Verdict.IMPLAUSIBLE else unreadable
        note = f"{variable.name} {as_text(value)} {why}, so taken as unknown"
        notes[row] = f"{notes[row]}; {note}" if notes[row] else note


def outcome_risks(network: Network, table: pd.DataFrame) -> np.ndarray:
    """`table` has the network's names and units. The outcome's own column is not used."""
    query = make_query(network)
    columns = {}
    for variable in predictors_of(network, query.target):
        if variable.name in table:
            column = table[variable.name]
            columns[variable.name] = FindingColumn(column, variable.finding_reader.cells_of(column))
    return row_posteriors(network, columns, query.target, len(table)).chances[:, query.event].sum(axis=1)


def score_patients(network: Network, patients: Cohort, target: Findings | None = None) -> Scores:
    query = make_query(network, target=target)
    variables = predictors_of(network, query.target)
    columns = finding_columns(variables, patients)
    chances, row_notes = row_posteriors(network, columns, query.target, len(patients.table))
    risks = chances[:, query.event].sum(axis=1)
    used = tuple(str(column.column.name) for column in columns.values())
    notes = []
    if absent := [variable.name for variable in variables if variable.name not in columns]:
        notes.append(f"Not in the file, so unknown for everyone: {', '.join(absent)}.")
    if unused := [header for header in map(str, patients.table) if header not in used]:
        notes.append(f"Columns not used for the risk: {', '.join(unused)}.")
    if flagged := int((row_notes != "").sum()):
        notes.append(f"{flagged:,} row(s) have a value that could not be used; see the note column.")
    table = pd.DataFrame({"risk": risks, "note": row_notes}, index=patients.table.index)
    return Scores(table, tuple(notes), used)
