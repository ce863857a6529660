"""A file of patients with a risk for each of its rows, as the command and the dashboard give it."""

import numpy as np
import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.model.scoring import Scores, score_patients
from mindmerge_core.network.network import Network
from mindmerge_core.network.query import Findings
from mindmerge_core.variables.cells import BLANKS, tidy_all
from mindmerge_core.views.row_labels import with_labels


def score_file(network: Network, patients: Cohort, target: Findings | None = None) -> Scores:
    """The id, `risk`, `note`, `row` and other labels, with every note. Read `patients` with `as_written`."""
    cells = patients.table
    scores = score_patients(network, patients, target)
    results = scores.table
    states = {state.lower() for variable in network.variables for state in variable.states}
    empty = _empty_rows(cells, BLANKS - states)
    results.loc[empty, "note"] = "the row is empty, so this is the risk with no findings"
    repeats = _header_rows(cells[list(scores.used)])
    results.loc[repeats, ["risk", "note"]] = [np.nan, "the row repeats the header"]
    table = with_labels(cells, results, variables={*scores.used, *network.nodes})
    return Scores(table, (*patients.notes, *scores.notes), scores.used)


def _empty_rows(cells: pd.DataFrame, blanks: frozenset[str]) -> pd.Index:
    rows = cells.index
    for name in cells:
        column = cells[name].loc[rows]
        is_empty = column.isna()
        if column.dtype == "str":
            is_empty |= column.str.strip().str.lower().isin(blanks)
        rows = rows[is_empty]
    return rows


def _header_rows(cells: pd.DataFrame) -> pd.Index:
    """One column can't tell, since a column called smoker may hold that word."""
    if cells.shape[1] == 1 or (cells.dtypes != "str").any():
        return cells.index[:0]
    rows = cells.index
    for name in cells:
        rows = rows[tidy_all(cells[name].loc[rows]) == name]
    return rows
