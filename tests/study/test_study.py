"""Nothing that a user made is lost to another action, or to a restart."""

from dataclasses import replace

import pytest

from mindmerge_core.errors import InputError
from mindmerge_core.evaluation.internal import validate
from mindmerge_core.model.knowledge import Knowledge, edited
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.examples import example_model, example_recipe
from mindmerge_core.study.questions import Questions
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.study.study import Study
from mindmerge_core.views.scenario import comparison, printable_summary
from mindmerge_core.views.wording import percent


@pytest.fixture
def study(recipe, model):
    made = Study(recipe)
    made.adopt(model, recipe)
    return made


@pytest.fixture(scope="module")
def rebanded(recipe):
    """Another band of BMI, and no column for asthma."""
    changed = recipe.choosing(limits={"bmi": (25.0,)}, exclude=("ct", "asthma"))
    return changed.learn(Runner()), changed


@pytest.fixture(scope="module")
def result(recipe):
    return validate(recipe, "split", [], Runner())


@pytest.fixture
def restarted(store):
    return lambda study: store.open(store.save(study, None, "Pilot").id)[0]


def entered(model, **findings):
    scenario = Scenario()
    for name, value in findings.items():
        scenario = scenario.with_finding(model.network.variable(name), value)
    return scenario


def test_learning_again_keeps_the_earlier_model_and_every_scenario(study, model, rebanded, restarted):
    first = study.built
    old_band = model.network.variable("bmi").states[1]
    first.questions.scenario = entered(model, age=68.0, asthma="yes")
    first.questions.saved = {"Band": entered(model, bmi=old_band), "Number": entered(model, bmi=31.0)}

    study.revise(rebanded[1])
    study.adopt(*rebanded)
    study = restarted(study)

    first, second = study.own_entries
    assert study.current == second.key
    assert second.questions is first.questions
    assert list(second.questions.saved) == ["Band", "Number"]
    assert second.questions.scenario.findings == {"age": 68.0, "asthma": "yes"}
    assert list(second.query.see) == ["age"]
    shown = comparison(second.model, second.questions.saved, second.target).markup
    assert shown.count("Not answered") == 1
    assert percent(second.model.risk({"bmi": 31}).value) in shown
    assert "Not answered" not in comparison(first.model, first.questions.saved, first.target).markup


def test_learning_the_same_recipe_again_adds_no_model_and_keeps_its_validations(study, recipe, model, result):
    study.record(study.built, result)
    study.adopt(replace(model), recipe.changed())
    (entry,) = study.own_entries
    assert len(entry.validations) == 1


def test_a_number_is_never_read_in_another_unit(model):
    bmi = model.network.variable("bmi")
    scenario = Scenario().with_finding(replace(bmi, bands=replace(bmi.bands, unit="lb/in²")), 31.0)
    with pytest.raises(InputError, match="was entered in lb/in²"):
        scenario.query(model, model.default_target)


def test_an_intervention_that_the_model_lacks_gives_no_risk(model):
    with pytest.raises(InputError, match="no such variable"):
        Scenario({"ct": "yes"}, frozenset({"ct"})).query(model, model.default_target)


def test_an_opened_model_replaces_none(study, model, restarted):
    for name in ("first", "second"):
        study.add(model, "Opened", None, None).questions.saved[name] = entered(model, age=50.0)
    kept = {entry.name: list(entry.questions.saved) for entry in restarted(study).own_entries}
    assert kept == {"Learned": [], "Opened": ["first"], "Opened 2": ["second"]}


@pytest.mark.parametrize("has_other_cohort", [False, True])
def test_an_edit_to_an_opened_model_keeps_the_findings_and_can_be_undone(
    recipe, model, rebanded, restarted, has_other_cohort
):
    study = Study(example_recipe() if has_other_cohort else None)
    opened = study.add(model, "Opened", recipe, None)
    opened.questions.scenario = entered(model, age=68.0)

    study.adopt(*rebanded, edited=opened)
    study = restarted(study)
    latest = study.entries[study.current]
    assert latest.questions.scenario.findings == {"age": 68.0}
    assert not study.is_stale(latest)
    study.undo_fit(latest)

    assert study.current == opened.key
    assert latest.key in study.entries
    assert study.recipe.cohort.name == (example_recipe() if has_other_cohort else recipe).cohort.name


def test_every_validation_is_kept_with_its_own_recalibrated_model(study, model, result, restarted):
    for title in ("for A", "for B"):
        study.record(study.built, result, replace(model, title=title))
    study = restarted(study)
    titles = [study.entries[each.recalibrated].model.title for _, each in study.validations]
    assert titles == ["for B", "for A"]


def test_the_time_window_relabels_the_models_and_keeps_their_validations(study, model, result, restarted):
    study.record(study.built, result, model)
    study.revise(study.recipe.choosing(window="within 7 days", population="ward 7"))
    study = restarted(study)

    learned, recalibrated = study.own_entries
    assert study.built is learned
    assert len(learned.validations) == 1
    assert learned.model.validated
    assert learned.model.risk({"age": 68}) == model.risk({"age": 68})
    assert learned.model.describe_target().population == "ward 7"
    assert recalibrated.model.describe_target().window == "within 7 days"
    study.undo_revision()
    assert learned.model.describe_target() == model.describe_target()


def test_the_window_of_another_outcome_is_not_put_on_a_model(study):
    study.revise(study.recipe.choosing(outcome="stroke"))
    study.revise(study.recipe.choosing(window="within a year"))
    assert study.own_entries[0].model.describe_target().window == ""


def test_going_back_to_an_outcome_brings_back_its_window(study):
    study.revise(study.recipe.choosing(window="within a day"))
    study.revise(study.recipe.choosing(outcome="stroke", window="within a year"))
    assert study.window_of("aki") == "within a day"
    assert study.window_of("asthma") == "within a year"
    study.revise(study.recipe.choosing(outcome="aki"))
    assert study.own_entries[0].model.describe_target().window == study.recipe.choices.window


def test_an_edit_to_an_out_of_date_model_reaches_the_build_pages_too(study, recipe, model):
    stale = study.built
    in_hand = Knowledge(required=(("bmi", "aki"), ("age", "bun")))
    study.revise(recipe.choosing(limits={"bmi": (25.0,)}).changed(knowledge=in_hand))
    unlinked = edited(recipe.knowledge, "unlink", ("bmi", "aki"))
    changed = recipe.changed(knowledge=unlinked, settings=replace(recipe.settings, threshold=0.3))
    study.adopt(model, changed, edited=stale)
    assert study.recipe.choices.limits == {"bmi": (25.0,)}
    assert study.recipe.knowledge.forbidden == (("bmi", "aki"), ("aki", "bmi"))
    assert study.recipe.knowledge.required == (("age", "bun"),)
    assert study.recipe.settings.threshold == 0.3


def test_no_number_of_later_patients_pushes_out_a_deleted_scenario():
    questions = Questions(saved={"B": Scenario({"age": 90.0})})
    questions.delete("B")
    for age in range(20, 60):
        questions.take_up(Scenario({"age": float(age)}))
    assert len(questions.set_aside) == 21
    questions.bring_back(questions.set_aside[0])
    assert questions.saved == {"B": Scenario({"age": 90.0})}


def test_a_change_to_the_recipe_can_be_undone_and_redone_after_a_restart(study, recipe, restarted):
    study.revise(recipe.choosing(limits={}))
    study = restarted(study)
    assert study.built is None
    study.undo_revision()
    assert study.recipe.choices.limits == {"bmi": (20.0, 30.0)}
    assert study.built
    study = restarted(study)
    study.redo_revision()
    assert study.recipe.choices.limits == {}


@pytest.mark.parametrize("name", vars(Choices()))
def test_a_change_to_any_choice_is_noticed(recipe, name):
    assert len(recipe.differences(recipe.choosing(**{name: "other"}))) == 1


def test_deleting_a_model_leaves_the_scenarios_that_it_shared(study, rebanded):
    first = study.built
    first.questions.saved["Old"] = Scenario({"age": 80})
    second = study.adopt(*rebanded)
    study.remove(first)
    assert second.earlier is None
    assert list(second.questions.saved) == ["Old"]
    study.remove(second)
    assert study.current == "example:icu"


def test_saving_replaces_no_scenario_and_saving_twice_adds_none():
    questions = Questions(Scenario({"age": 30}))
    assert [questions.save(name) for name in ("Low", "", "Low")] == ["Low"] * 3
    questions.scenario = Scenario({"age": 40})
    assert questions.save("Low") == "Low (2)"
    assert [saved.findings["age"] for saved in questions.saved.values()] == [30, 40]


def test_what_was_cleared_replaced_or_deleted_comes_back_after_a_restart(study, restarted):
    young, middle, old = (Scenario({"age": age}) for age in (30, 50, 80))
    questions = study.built.questions
    questions.saved["Old"] = old
    questions.scenario = young
    questions.pin(middle)

    questions.take_up(Scenario())
    assert questions.baseline is None
    questions.delete("Old")
    questions = restarted(study).built.questions
    for earlier in list(questions.set_aside):
        questions.bring_back(earlier)

    assert (questions.scenario, questions.baseline, questions.saved) == (young, middle, {"Old": old})


def test_an_impossible_scenario_hides_no_other_and_the_summary_has_the_baseline():
    model = example_model("example:icu")
    saved = {"Typo": entered(model, ph=735.0), "Acid": entered(model, ph=7.1)}
    questions = Questions(entered(model, bun=60.0), baseline=entered(model, bun=10.0), saved=saved)
    entry = Entry(model, "Example", questions=questions)

    summary = printable_summary(entry, [])

    assert "pH 735 is outside what this model covers" in summary
    assert percent(model.risk({"ph": 7.1}).value) in summary
    assert "Pinned baseline: </b>BUN 10 mg/dL" in summary
    assert f"Pinned {percent(model.risk({'bun': 10}).value)} → now" in summary
    questions.scenario = saved["Typo"]
    assert "be answered" in printable_summary(entry, [])
