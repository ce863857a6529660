import weakref
from dataclasses import replace

import pytest

from mindmerge_core.dashboard.state import housekeeping, keeping
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.errors import InputError
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.study.study import Study

OLD = Scenario({"age": 80})


def with_saved_study(current, recipe):
    current.study.recipe = recipe
    keeping.autosave(current)
    return current


def test_nothing_is_stored_until_the_user_has_made_something(tabs, home):
    current = tabs.show("first")
    current.entry.questions.scenario = OLD
    keeping.autosave(current)
    assert not home.exists()
    current.entry.questions.saved["Old"] = OLD
    keeping.autosave(current)
    assert [saved.name for saved in current.store.studies()] == [f"Scenarios on {current.entry.model.title}"]


def test_a_refresh_finds_the_same_work_and_another_browser_does_not(tabs):
    tabs.show("before").entry.questions.scenario = OLD
    tabs.close("before")
    assert tabs.show("other", browser="b" * 32).entry.questions.scenario == Scenario()
    assert tabs.show("after").entry.questions.scenario == OLD


def test_another_user_of_the_same_browser_gets_none_of_it(tabs, recipe):
    with_saved_study(tabs.show("first", owner="one"), recipe)
    tabs.close("first")
    second = tabs.show("second", owner="two")
    assert second.study.recipe is None
    assert second.store.studies() == []


def test_a_restart_reopens_this_browsers_last_study(tabs, recipe):
    with_saved_study(tabs.show("before"), recipe)
    tabs.restart()
    reopened = tabs.show("after").study.recipe
    assert reopened.choices == recipe.choices
    assert reopened.cohort.table.equals(recipe.cohort.table)


def test_work_that_was_left_for_long_leaves_memory(tabs):
    tabs.show("before").entry.questions.scenario = OLD
    tabs.close("before")
    tabs.let_pass(housekeeping.FREE_AFTER)
    assert keeping.ended_sessions == ["before"]
    assert tabs.show("back").entry.questions.scenario == OLD
    tabs.close("back")
    tabs.let_pass(housekeeping.FORGET_AFTER)
    assert tabs.show("after").entry.questions.scenario == Scenario()


def closed_with_a_cohort(tabs, recipe, name):
    """A weak reference to the cohort of a tab that was closed."""
    cohort = replace(recipe.cohort)
    with_saved_study(tabs.show(name, browser=name * 32), recipe.changed(cohort=cohort))
    tabs.close(name)
    tabs.show("someone else", browser="f" * 32)
    return weakref.ref(cohort)


def test_a_closed_tabs_cohort_leaves_memory_and_opens_again(tabs, recipe):
    cohort = closed_with_a_cohort(tabs, recipe, "a")
    tabs.let_pass(housekeeping.GRACE)
    assert cohort()
    tabs.let_pass(housekeeping.FREE_AFTER)
    housekeeping.return_memory()
    assert cohort() is None
    assert tabs.show("back").study.recipe.choices == recipe.choices


def test_closed_tabs_stay_within_the_budget_and_the_oldest_goes_first(tabs, recipe, monkeypatch):
    monkeypatch.setattr(housekeeping, "BUDGET", 2.5 * recipe.cohort.table.memory_usage(deep=True).sum())
    cohorts = []
    for name in "abcd":
        cohorts.append(closed_with_a_cohort(tabs, recipe, name))
        tabs.let_pass(housekeeping.GRACE)
    housekeeping.return_memory()
    assert [cohort() is not None for cohort in cohorts] == [False, False, True, True]


def test_work_that_could_not_be_saved_is_neither_left_nor_forgotten(tabs, recipe, home):
    current = tabs.show("first")
    home.write_text("a file in the folder's place")
    with_saved_study(current, recipe)
    with pytest.raises(InputError, match="stays open"):
        keeping.start(current, Study())
    tabs.close("first")
    tabs.let_pass(housekeeping.FORGET_AFTER)
    assert tabs.show("back").study.recipe is recipe


def test_findings_that_are_in_no_study_come_along_to_the_next(tabs):
    current = tabs.show("first")
    current.entry.questions.scenario = OLD
    assert keeping.start(current, Study()).entry.questions.scenario == OLD


def test_a_study_that_has_not_changed_is_not_written_again(tabs, recipe):
    current = with_saved_study(tabs.show("first"), recipe)
    keeping.autosave(current)
    assert [saved.revision for saved in current.store.studies()] == [1]


def test_two_tabs_that_change_one_study_keep_both_versions(tabs, recipe):
    first = with_saved_study(tabs.show("first"), recipe)
    second = tabs.show("second")
    for current, seed in ((first, 1), (second, 2)):
        with_saved_study(current, current.study.recipe.changed(settings=Settings(seed=seed)))
    seeds = {
        saved.name: first.store.open(saved.id)[0].recipe.settings.seed for saved in first.store.studies()
    }
    assert seeds == {"Pilot": 1, "Pilot (copy)": 2}
    assert "Another tab changed this study" in second.notice.text


def test_a_deleted_study_leaves_every_tab_that_has_it_open(tabs, recipe):
    first = with_saved_study(tabs.show("first"), recipe)
    second = tabs.show("second")
    store = first.store

    keeping.delete(first, first.saved.id)
    with_saved_study(second, recipe.choosing(window="a late edit"))

    assert tabs.show("second").study.recipe is None
    assert store.studies() == []


def test_a_study_that_another_server_deleted_is_no_longer_shown(tabs, recipe):
    current = with_saved_study(tabs.show("first"), recipe)
    current.store.delete(current.saved.id)
    assert tabs.show("first").study.recipe is None


def test_a_failed_save_is_said_until_one_succeeds(tabs, recipe, home):
    current = tabs.show("first")
    home.write_text("a file in the folder's place")
    with_saved_study(current, recipe)
    assert "not saved" in current.save_problem
    home.unlink()
    keeping.autosave(current)
    assert current.save_problem == ""
    assert len(current.store.studies()) == 1


def test_a_damaged_last_study_is_said_and_left_on_disk(tabs, recipe, home):
    with_saved_study(tabs.show("before"), recipe)
    next(home.rglob("*.parquet")).write_bytes(b"")
    tabs.restart()
    current = tabs.show("after")
    assert "did not open" in current.notice.text
    assert len(current.store.studies()) == 1


def test_the_demonstration_stores_nothing(tabs, recipe, home, monkeypatch):
    monkeypatch.setenv("MINDMERGE_DEMO", "1")
    with_saved_study(tabs.show("first"), recipe)
    assert not home.exists()
