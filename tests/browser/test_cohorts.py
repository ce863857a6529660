import io

import pandas as pd

from mindmerge_core.model.teaching import teaching_cohort
from tests.browser.user import LONG


def test_records_become_a_cohort_with_its_flow_and_a_model_of_selected_variables(user, data):
    user.go("Cohort")
    user.click("Time-stamped records", "tab")
    user.upload([data / "physionet2012" / name for name in ("set-a.tar.gz", "Outcomes-a.txt")])
    user.click("Read the records")
    user.sees("4,000 stays", LONG)
    user.pick("KDIGO criteria", "Creatinine alone")
    user.click("Make the cohort")
    for tab, text in (
        ("Patient flow", "excluded: AKI by hour 24"),
        ("Baseline", "BUN, mg/dL"),
        ("Incidence", "1 (reference)"),
    ):
        user.click(tab, "tab")
        user.sees(text)
    user.go("Ensemble")
    user.unfold("Variable selection")
    user.unfold("Select variables")
    user.click("Run the ensemble")
    user.sees("Chi-square and Boruta and Random forest", LONG)
    user.go("What if")
    user.sees("in hours 24–48 of the stay (KDIGO creatinine criteria)")


def test_a_sheet_is_chosen_its_blanks_are_examined_and_it_is_downloaded_prepared(user, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "study.xlsx") as book:
        teaching_cohort(300).to_excel(book, sheet_name="Pilot", index=False)
        teaching_cohort(400).to_excel(book, sheet_name="Main", index=False)
    user.go("Cohort")
    user.upload(path)
    user.sees("400 rows")
    user.pick("Sheet", "Pilot")
    user.sees("300 rows")
    user.click("Missing values", "tab")
    user.click("Compare ways of imputing")
    user.sees("Nearest neighbours", LONG)
    user.click("First rows", "tab")
    prepared = pd.read_csv(io.BytesIO(user.download("banded and imputed")))
    assert len(prepared) == 300
    assert prepared.notna().all(axis=None)
