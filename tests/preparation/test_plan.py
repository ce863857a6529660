import json

import numpy as np
import pandas as pd
import pytest

from mindmerge_core import InputError, MINDMerge
from mindmerge_core.cohort.frames import cohort_from_frame
from mindmerge_core.cohort.reading import load_cohort
from mindmerge_core.formats.bands_file import bands_bytes, with_saved_bands
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.plan import make_plan
from mindmerge_core.variables.catalogue import concepts, recognise

N = 200
AKI = np.random.default_rng(0).random(N) < 0.3


def cohort(**columns):
    return cohort_from_frame(
        pd.DataFrame(
            {"aki": AKI, "ward": np.arange(N) % 3, **{k: np.resize(v, N) for k, v in columns.items()}}
        )
    )


def planned(choices=None, **columns):
    return make_plan(cohort(**columns), Choices("aki", **(choices or {})))


def band(name, values, value, is_male=None, **choices):
    variable = planned(choices, **{name: values}, sex=["F", "M", "M"]).variables[2]
    return " | ".join(np.array(variable.states)[variable.states_of(value, is_male)])


def test_the_catalogue_is_consistent():
    measurements = [concept for concept in concepts().values() if concept.units]
    assert len(measurements) >= 60
    for concept in concepts().values():
        assert all(recognise(name)[0] == concept for name in (concept.key, *concept.synonyms))
    for concept in measurements:
        assert concept.plausible[0] <= concept.typical[0] < concept.typical[1] <= concept.plausible[1], (
            concept.key
        )
        assert bool(concept.source) == bool(concept.normal or concept.cuts), concept.key


@pytest.mark.parametrize(
    "header", ["BUN (mg/dL)", "Urea nitrogen", "bun_mg_dl", " Blood Urea Nitrogen [mg/dl]"]
)
def test_a_header_is_recognised_however_it_is_written(header):
    assert band(header, range(5, 40), 34) == "high (>20)"


@pytest.mark.parametrize(
    ("value", "label"),
    [
        (29, "18–35"),
        (35, "18–35"),
        (35.9, "18–35"),
        (36, "36–50"),
        (80, "66–80"),
        (81, "≥81"),
        ("> 89", "≥81"),
    ],
)
def test_an_age_takes_its_band_even_if_no_patient_had_it(value, label):
    assert band("age", range(40, 90), value) == label


def test_a_value_on_a_limit_takes_the_band_whose_label_holds_it():
    assert [band("bun", range(5, 40), value) for value in (7, 20)] == ["normal (7–20)"] * 2
    assert band("bmi", range(17, 40), 25) == "high (25 to <30)"


def test_a_range_that_differs_by_sex_needs_the_sex():
    values = np.linspace(8, 17, 40)
    assert [band("hemoglobin", values, 12.5, is_male).split()[0] for is_male in (False, True)] == [
        "normal",
        "low",
    ]
    assert " | " in band("hemoglobin", values, 12.5)


@pytest.mark.parametrize(
    ("name", "values", "normal", "high"),
    [
        ("creatinine", range(50, 200), 80, 150),
        ("glucose", np.linspace(4, 12, 30), 5, 9),
        ("BUN (mmol/L)", np.linspace(2, 20, 30), 5, 9),
        ("urea", np.linspace(2, 15, 30), 5, 9),
        ("temperature", np.linspace(96, 103, 30), 98.6, 102),
    ],
)
def test_other_units_get_converted_limits(name, values, normal, high):
    assert band(name, values, normal, False).startswith("normal")
    assert band(name, values, high, False).startswith("high")


def test_values_that_could_be_in_either_unit_get_no_clinical_limits_until_one_is_named():
    plan = planned(troponin_i=np.linspace(1, 9, 30))
    assert "normal" not in plan.variables[2].bands.levels
    assert "state the unit" in plan.notes[0]
    assert band("troponin_i", np.linspace(1, 9, 30), 5, units={"troponin_i": "ng/L"}).startswith("normal")


def test_new_patients_in_another_unit_are_converted_or_refused(fitted):
    in_mmol = pd.DataFrame({"BUN (mmol/L)": [3.6, 14.3]})
    assert fitted.predict_proba(in_mmol) == pytest.approx(
        fitted.predict_proba(pd.DataFrame({"bun": [10, 40]}))
    )
    model = MINDMerge("aki", n_resamples=4).fit(cohort(creatinine=np.linspace(0.5, 3, 30)).table)
    with pytest.raises(InputError, match="look like µmol/L"):
        model.predict_proba(cohort(creatinine=range(50, 200)).table)


def test_impossible_values_are_missing_and_counted():
    def spoiled(low, high, value):
        return [value, *np.linspace(low, high, N - 1)]

    plan = planned(
        ph=spoiled(7.2, 7.5, 735),
        temperature=spoiled(35, 39, -17.8),
        sbp=spoiled(80, 160, 0),
        age=spoiled(20, 90, -1),
    )
    assert plan.implausible == dict.fromkeys(["ph", "temperature", "sbp", "age"], 1)


def test_children_get_no_adult_ranges():
    plan = planned(age=range(1, 17), heart_rate=range(80, 160))
    assert "normal" not in plan.variables[3].bands.levels
    assert "under 18" in plan.notes[0]


def test_columns_that_are_no_predictors_are_set_aside_with_a_reason_and_can_be_taken_back():
    columns = {
        "patient_id": np.arange(N) // 2,
        "admitted": [f"2024-01-{day:02d}" for day in range(1, 29)],
        "discharge_date": range(45300, 45340),
        "remarks": [f"seen by team {n}" for n in range(N)],
        "constant": 1,
        "sparse": [1.0, 2.0, *[np.nan] * 9],
        "injury": np.where(AKI, "Y", "N"),
        "aki_stage": np.where(AKI, 1 + np.arange(N) % 3, 0),
        "follow_up_days": np.arange(N) % 50,
    }
    plan = planned(**columns)
    reasons = [
        "identifier",
        "date",
        "date",
        "free text",
        "same for every",
        "missing",
        "copy of the outcome",
        "gives it away",
        "follow-up",
    ]
    assert all(reason in plan.set_aside[name] for name, reason in zip(columns, reasons, strict=True))
    assert "100 row(s) repeat an earlier id" in plan.notes[0]
    assert "follow_up_days" not in planned({"include": ["follow_up_days"]}, **columns).set_aside


def test_the_heart_failure_cohorts_follow_up_time_is_set_aside(data):
    assert list(
        make_plan(load_cohort(data / "cohorts" / "heart_failure.csv"), Choices("DEATH_EVENT")).set_aside
    ) == ["time"]


def test_an_unknown_number_gets_thirds_and_the_user_can_correct_a_match():
    assert planned(score=range(100)).variables[2].states == ("<33", "33 to <66", "≥66")
    assert band("lab7", range(5, 40), 34, read_as={"lab7": "bun"}) == "high (>20)"
    assert "high" not in band("bun", range(5, 40), 34, read_as={"bun": "number"})
    assert band("grade", range(20), 13, read_as={"grade": "category"}) == "13"


def test_saved_limits_are_used_on_another_cohort_but_not_in_another_unit():
    saved = bands_bytes(
        planned({"limits": {"bun": [20, 40], "score": [9]}}, bun=range(5, 60), score=range(30))
    )
    other = cohort(**{"Urea nitrogen": range(3, 90)})
    choices, notes = with_saved_bands(other, Choices("aki"), saved)
    assert make_plan(other, choices).variables[2].states == ("≤20", "high (>20 to 40)", "high (>40)")
    assert "score" in notes[0]
    with pytest.raises(InputError, match="in mg/dL, but this cohort's values are in mmol/L"):
        with_saved_bands(cohort(**{"bun (mmol/L)": range(2, 30)}), Choices("aki"), saved)
    for content, cause in ((b"[]", "not a file of bands"), (json.dumps({"version": 2}).encode(), "newer")):
        with pytest.raises(InputError, match=cause):
            with_saved_bands(other, Choices("aki"), content)
