"""What release 0.1.0 saved opens whole, and gives the answers that it gave then."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from mindmerge_core.estimator import MINDMerge
from mindmerge_core.formats.bands_file import with_saved_bands
from mindmerge_core.formats.model_file import parse_recipe
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.views.performance import verdict

DATA = Path(__file__).parents[1] / "data"
FORMAT_1 = (DATA / "format_1.mindmerge").read_bytes()
ANSWERS = json.loads((DATA / "format_1_full.json").read_text(encoding="utf-8"))


def test_a_model_and_a_study_of_format_1_open_whole(store):
    expected = json.loads((DATA / "format_1.json").read_text())
    shutil.copytree(DATA / "studies_1", store.folder)
    study = store.open(store.studies()[0].id)[0]
    entry = study.built
    for model in (MINDMerge.load(DATA / "format_1.mindmerge").model_, entry.model):
        assert vars(model.risk({"age": 68, "bun": 34})) == pytest.approx(expected["risk"], abs=1e-9)
        assert len(model.arcs) == expected["n_arcs"]
        assert model.validated[0].auc == expected["auc"]
    assert len(parse_recipe(FORMAT_1, "m").cohort.table) == len(study.recipe.cohort.table) == 300
    assert not study.is_stale(entry)
    assert list(entry.questions.saved) == ["Old"]
    assert len(entry.validations) == 1
    assert study.records.n_events == 2


@pytest.mark.parametrize("answer", ANSWERS["pairs"]["answers"])
def test_a_model_with_pair_terms_answers_as_it_did(answer):
    model = MINDMerge.load(DATA / "format_1_pairs.mindmerge")
    assert model.model_.network.nodes["aki"].logistic.has_interactions
    assert vars(model.risk(**answer["findings"])) == pytest.approx(answer["risk"], abs=1e-9)


def test_a_model_saved_without_its_classes_predicts_numbers_where_its_states_are_numbers():
    model = MINDMerge.load(DATA / "format_1_pairs.mindmerge")
    patients = pd.DataFrame({"diabetes": ["no", "yes"], "ct": ["no", "yes"], "sepsis": "no"})
    assert model.predict(patients).tolist() == [0, 1]
    assert model.score(patients, [0, 0]) == 0.5


@pytest.fixture(params=["as released", "renamed", "saved again"])
def study(request, store):
    shutil.copytree(DATA / "studies_1_full", store.folder)
    if request.param == "renamed":
        store.rename(store.studies()[0].id, "Renamed")
    store.sweep()
    opened, _ = store.open(store.studies()[0].id)
    if request.param == "saved again":
        opened, _ = store.open(store.save(opened, None, "Again").id)
    return opened


def test_a_studys_scenarios_answer_as_they_did(study):
    expected = ANSWERS["study"]
    entry = study.built

    def risk(scenario):
        return vars(entry.model.risk(*scenario.split(entry.target)))

    assert risk(entry.questions.scenario) == pytest.approx(expected["scenario"], abs=1e-9)
    assert risk(entry.questions.baseline) == pytest.approx(expected["baseline"], abs=1e-9)
    assert list(entry.questions.saved) == list(expected["saved"])
    for name, scenario in entry.questions.saved.items():
        assert risk(scenario) == pytest.approx(expected["saved"][name], abs=1e-9)
    assert entry.questions.scenario.intervened == {"ct"}
    assert entry.questions.scenario.units == {"age": "years", "bun": "mmol/L"}
    assert study.entries["example:paper"].target == {"stroke": "yes"}


def test_a_studys_validations_say_what_they_did(study):
    entry = study.built
    verdicts = {result.description: verdict(result) for result, _ in entry.validations}
    assert verdicts == ANSWERS["study"]["verdicts"]
    (key,) = [each.recalibrated for each in entry.validations if each.result.transfer]
    assert vars(study.entries[key].model.risk()) == pytest.approx(ANSWERS["study"]["recalibrated"], abs=1e-9)


def test_a_studys_recipe_keeps_its_knowledge_units_levels_and_notes(study):
    recipe = study.recipe
    assert recipe.knowledge == Knowledge(
        tiers=(("diabetes", "hypertension"), ("bun", "potassium")),
        forbidden=(("xray", "ct"),),
        required=(("diabetes", "bun"),),
        max_parents=6,
    )
    assert recipe.cohort.units == {"age": "years", "bun": "mmol/L", "potassium": "mmol/L"}
    assert recipe.cohort.levels == ("NA",)
    assert list(recipe.plan.all_notes()) == ANSWERS["study"]["notes"]
    assert list(recipe.plan.variable("bun").states) == ANSWERS["study"]["bun_states"]
    assert not study.is_stale(study.built)


def test_saved_bands_give_the_limits_that_were_typed(study):
    choices, notes = with_saved_bands(
        study.recipe.cohort, Choices("aki"), (DATA / "bands_1.json").read_bytes()
    )
    assert choices.limits == {"bun": (2.5, 7.1, 14.0)}
    assert notes == []
