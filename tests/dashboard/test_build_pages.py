"""No action on the Build pages discards what the user made."""

import pytest

from mindmerge_core.dashboard.build.cohort_panels import with_edited_columns
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.model.teaching import teaching_cohort
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.study.study import Study

WARD = teaching_cohort(200)[["age", "bmi", "bun", "xray", "aki"]].to_csv(index=False).encode()


@pytest.fixture
def ward(open_screen):
    return open_screen("cohort").upload("ward.csv", WARD).type("Time window", "within 7 days")


def saved_windows(screen):
    store = screen.work.store
    return {saved.name: store.open(saved.id)[0].recipe.choices.window for saved in store.studies()}


def test_a_second_file_or_the_example_begins_a_new_study(ward):
    ward.upload("other.csv", WARD.replace(b"bmi", b"BMI"))
    assert "This is a new study, “other.csv”" in ward.text
    ward.press("Use the synthetic").press("Use the synthetic")
    assert saved_windows(ward) == {
        "ward.csv": "within 7 days",
        "other.csv": "",
        "Synthetic teaching cohort": "within 48 hours",
    }
    assert ward.press("Go back").study.recipe.cohort.name == "other.csv"


def test_the_same_file_again_changes_nothing(ward):
    assert saved_windows(ward.upload("ward.csv", WARD)) == {"ward.csv": "within 7 days"}


def test_a_first_cohort_joins_the_scenarios_and_names_the_study(open_screen):
    screen = open_screen("what_if")
    screen.work.entry.questions.saved["Old"] = Scenario({"age": 80})
    screen.go("cohort").upload("ward.csv", WARD)
    assert list(saved_windows(screen)) == ["ward.csv"]
    assert list(screen.work.entry.questions.saved) == ["Old"]


def test_reading_the_file_in_another_way_keeps_the_choices(open_screen):
    screen = open_screen("cohort").upload("ward.csv", WARD.replace(b"no,no", b"NA,no", 9))
    screen.pick("Outcome", "xray").type("Time window", "within 7 days").go("bands").go("cohort")
    screen.type("Texts that are levels", "NA")
    recipe = screen.study.recipe
    assert "NA" in set(recipe.cohort.table["xray"])
    assert (recipe.choices.outcome, recipe.choices.window) == ("xray", "within 7 days")
    assert "NA" not in set(screen.press("Undo").study.recipe.cohort.table["xray"])


def test_a_deleted_study_is_not_brought_back_by_a_press_in_another_tab(ward, open_screen):
    store = ward.work.store
    ward.go("ensemble")
    other = open_screen("studies")
    other.press("Delete for good")

    ward.press("Run the ensemble").finish_jobs()

    assert "has been deleted" in ward.text
    assert ward.go("cohort").study.recipe is None
    assert list(store.folder.rglob("*.parquet")) == []


def test_typed_limits_stay_when_the_unit_changes(ward):
    ward.go("bands").pick("Measurement", "bun")
    ward.widget("text_input", "Limits").set_value("8; 30")
    ward.press("Apply")
    ward.widget("selectbox", "The file's values").set_value("mmol/L")
    bands = ward.press("Apply").study.recipe.plan.variable("bun").bands
    assert bands.unit == "mmol/L"
    assert [cut.value for cut in bands.cuts] == [8, 30]


def test_what_was_said_of_a_column_waits_while_it_is_set_aside(ward):
    ward.go("ensemble").pick("Arc from", "bmi").pick("Arc to", "aki").press("Forbid")
    ward.pick("Select variables", True, "toggle").pick("Also keep", ["bun"], "multiselect")
    study = ward.study
    study.revise(with_edited_columns(study.recipe, {"bmi": {"Use": False}, "bun": {"Use": False}}))

    ward.run().pick("Tier 1", ["age"], "multiselect").pick("Also keep", ["bun", "xray"], "multiselect")
    study.revise(with_edited_columns(study.recipe, {"bmi": {"Use": True}, "bun": {"Use": True}}))

    assert study.recipe.usable_knowledge == Knowledge(tiers=(("age",),), forbidden=(("bmi", "aki"),))
    assert study.recipe.plan.pinned == {"bun", "xray"}


def test_a_setting_takes_a_decimal_comma_and_refuses_what_it_cannot_be(ward):
    ward.go("ensemble").pick("Method", "paper").type("Threshold", "0,85").type("Resamples", "1,000")
    assert "Seed must be a whole number" in ward.type("Seed", "1,5").text
    assert ward.study.recipe.settings == Settings("paper", resamples=1000, threshold=0.85)
    assert ward.widget("text_input", "Seed").value == "0"


def test_the_design_is_remembered_and_a_second_cohort_from_the_records_is_a_new_study(open_screen, source):
    records = source("eicu-demo")
    screen = open_screen("cohort", Study(records=records))

    def on_records():
        return screen.tab("source", "Time-stamped records")

    on_records().widget("text_input", "Predict at hour").set_value("12")
    on_records().go("bands").go("cohort")
    assert on_records().widget("text_input", "Predict at hour").value == "12"
    for criteria in ("all", "creatinine"):
        screen.widget("selectbox", "KDIGO").set_value(criteria)
        screen.widget("button", "Make the cohort").click()
        on_records()

    windows = saved_windows(screen)
    assert len(set(windows.values())) == 2
    assert screen.study.records is records
