"""Scoring a file of patients in the dashboard."""

import streamlit as st

from mindmerge_core.dashboard.server.downloads import download
from mindmerge_core.dashboard.shared.uploads import upload_table
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import notes, quiet, table
from mindmerge_core.preparation.roles import id_column
from mindmerge_core.study.entry import Entry
from mindmerge_core.views.tables import MOST_TABLE_ROWS, inert_csv, with_ids


def scoring_panel(entry: Entry) -> None:
    patients = upload_table(
        "A file with a row for each patient. Blanks and absent columns are unknown.", "patients"
    )
    if patients is None:
        return

    def score() -> tuple:
        scores = entry.model.score(patients.table, entry.target)
        return with_ids(patients.table, scores, id_column(patients.table)), scores.attrs["notes"]

    scores, remarks = work().remembered("scores", (patients.key, entry.key, entry.target), score)
    download(f"Download {len(scores):,} risks", lambda: inert_csv(scores), "risks.csv", type="primary")
    quiet("The findings on the left play no part here.")
    notes([*patients.table.attrs["notes"], *remarks])
    percent = st.column_config.NumberColumn(format="percent")
    table(scores.head(MOST_TABLE_ROWS), height=240, column_config={"risk": percent})
