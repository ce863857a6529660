import threading

import pytest

from mindmerge_core.dashboard.server.failures import FAILURE
from mindmerge_core.dashboard.state import jobs, keeping
from mindmerge_core.dashboard.state.learning_job import learn
from mindmerge_core.errors import InputError
from mindmerge_core.study.study import Study


@pytest.fixture
def gate():
    """Holds up a task until it is set."""
    event = threading.Event()
    yield event
    event.set()


def held_by(gate, result):
    def task(runner):
        while not gate.wait(0.005):
            runner.progress.stop_if_cancelled()
        return result

    return task


def test_a_result_is_kept_once_when_its_tab_next_runs(tabs):
    kept = []
    tabs.show("first")
    jobs.start("sum", lambda _: 2 + 2, kept.append)
    tabs.wait_for_jobs()
    assert kept == []
    tabs.show("first")
    tabs.show("first")
    assert kept == [4]
    assert not jobs.is_running("sum")


def test_jobs_wait_their_turn_and_each_user_gets_their_own_result(tabs, gate):
    kept = []
    tabs.show("teacher", browser="a" * 32)
    jobs.start("job", held_by(gate, "teacher's"), kept.append)
    student = tabs.show("student", browser="b" * 32)
    jobs.start("job", lambda _: "student's", kept.append)
    assert student.jobs["job"].progress.stage == "Waiting for another job to finish"
    gate.set()
    tabs.wait_for_jobs()
    tabs.show("student")
    assert kept == ["student's"]


def test_a_cancelled_job_stops_and_changes_nothing(tabs, gate):
    kept = []
    current = tabs.show("first")
    jobs.start("job", held_by(gate, "late"), kept.append)
    jobs.cancel("job")
    tabs.wait_for_jobs()
    tabs.show("first")
    assert kept == []
    assert current.job_notes == {"job": "Cancelled. Nothing was changed."}


def test_a_job_started_again_replaces_the_first(tabs, gate):
    kept = []
    tabs.show("first")
    jobs.start("job", held_by(gate, "old"), kept.append)
    jobs.start("job", lambda _: "new", kept.append)
    tabs.wait_for_jobs()
    current = tabs.show("first")
    assert kept == ["new"]
    assert current.job_notes == {}


@pytest.mark.parametrize(
    ("error", "note"), [(InputError("Too few."), "Too few."), (KeyError("Jane Roe"), FAILURE)]
)
def test_a_mistake_is_shown_and_a_fault_is_not_quoted(tabs, error, note):
    def fail(_runner):
        raise error

    tabs.show("first")
    jobs.start("job", fail, print)
    tabs.wait_for_jobs()
    assert tabs.show("first").job_notes == {"job": note}


def test_a_running_job_is_found_again_after_a_refresh(tabs, gate):
    kept = []
    tabs.show("before")
    jobs.start("job", held_by(gate, "done"), kept.append)
    tabs.close("before")
    tabs.show("after")
    assert jobs.is_running("job")
    gate.set()
    tabs.wait_for_jobs()
    tabs.show("after")
    assert kept == ["done"]


def test_a_model_is_saved_even_if_its_tab_was_closed(tabs, gate, recipe, model):
    tabs.show("first").study.recipe = recipe
    jobs.start("earlier", held_by(gate, None), print)
    learn(recipe)
    tabs.close("first")
    gate.set()
    tabs.wait_for_jobs()
    tabs.restart()
    assert tabs.show("next day").entry.model.arcs.equals(model.arcs)


def test_opening_another_study_drops_the_last_ones_jobs_and_page_state(tabs, gate):
    kept = []
    current = tabs.show("first")
    current.pages.selected = ("bun",)
    current.cache.get("risk", "same inputs", lambda: "old")
    jobs.start("job", held_by(gate, "old"), kept.append)
    keeping.switch(current, Study(), None)
    tabs.wait_for_jobs()
    tabs.show("first")
    assert kept == []
    assert current.pages.selected == ()
    assert current.cache.get("risk", "same inputs", lambda: "new") == "new"
