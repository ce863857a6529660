from dataclasses import replace

import pandas as pd
import pytest

from mindmerge_core import MINDMerge, read_cohort
from mindmerge_core.cohort.reading import load_cohort, parse_cohort
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.plan import make_plan


@pytest.fixture
def export(tmp_path):
    """Troponin of 1 to 9 could be in either unit, so only the row of units tells."""
    rows = [f"{1 + n % 9}.5,{n % 4},{'NA' if n % 3 else 'mild'},{int(n % 5 == 0)}" for n in range(200)]
    path = tmp_path / "export.csv"
    path.write_text("\n".join(["troponin_i,visits,pain,aki", "ng/L,count,,", *rows]))
    return path


def test_the_row_of_units_reaches_a_model_through_the_python_api(export):
    frame = read_cohort(export, levels=["NA"])
    model = MINDMerge("aki", n_resamples=2).fit(frame)
    assert frame.attrs["notes"] == ["The row under the header was read as units."]
    assert model.notes_[:1] == frame.attrs["notes"]
    assert model.model_.network.variable("troponin_i").bands.unit == "ng/L"
    assert model.model_.network.variable("pain").states == ("mild", "NA")


def test_inside_the_product_units_and_notes_outlast_a_merge(export):
    cohort = load_cohort(export)
    wards = pd.DataFrame({"visits": [0.0, 1.0, 2.0, 3.0], "ward": list("aabb")})
    plan = make_plan(replace(cohort, table=cohort.table.merge(wards)), Choices("aki"))
    assert cohort.table.attrs == {}
    assert plan.variable("troponin_i").bands.unit == "ng/L"
    assert "read as units" in plan.notes[0]


def test_another_programs_attributes_are_not_taken_for_ours():
    frame = pd.DataFrame({"bun": [9.0, 30.0]})
    frame.attrs = {"units": "SI", "notes": "exported on Monday"}
    cohort = parse_cohort(frame.to_parquet(), "t.parquet")
    assert cohort.notes == ()
    assert cohort.units == {}
