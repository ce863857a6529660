"""Scoring a file of patients in the dashboard."""

from functools import partial

import streamlit as st

from mindmerge_core.cohort.reading import parse_cohort
from mindmerge_core.dashboard.shared.download_link import download
from mindmerge_core.dashboard.shared.uploads import upload_table
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import notes, quiet, table
from mindmerge_core.study.entry import Entry
from mindmerge_core.views import wording
from mindmerge_core.views.scored_file import score_file
from mindmerge_core.views.tables import MOST_TABLE_ROWS, inert_csv


def scoring_panel(entry: Entry) -> None:
    patients = upload_table(
        "A file with a row for each patient. Blanks and absent columns are unknown.",
        "patients",
        partial(parse_cohort, as_written=True),
    )
    if patients is None:
        return

    score = partial(score_file, entry.model.network, patients, entry.target)
    risks, remarks, _ = work().cache.get("scores", (patients.key, entry.key, entry.target), score)
    about = entry.model.describe_target(entry.target)

    def as_csv() -> str:
        """Away from the page, nothing else says what the risks are of."""
        risk_of = f"{wording.outcome_heading(about)}: {about.name} = {about.event}, by {entry.title}"
        return inert_csv(risks.assign(risk_of=risk_of))

    download(f"Download {len(risks):,} risks", as_csv, "risks.csv", type="primary")
    quiet("The findings on the left play no part here.")
    notes(list(remarks))
    percent = st.column_config.NumberColumn(format="percent")
    in_order = ["row", *risks.columns.drop(["row", "risk", "note"]), "risk", "note"]
    table(risks.head(MOST_TABLE_ROWS)[in_order], column_config={"risk": percent})
    if len(risks) > MOST_TABLE_ROWS:
        quiet(f"The first {MOST_TABLE_ROWS} rows. The download has them all.")
