import threading
from dataclasses import replace

import pytest

from mindmerge_core.dashboard.server import job_queue
from mindmerge_core.dashboard.server.failures import FAILURE
from mindmerge_core.dashboard.shared.job_progress import describe_task
from mindmerge_core.dashboard.state import housekeeping, jobs, keeping
from mindmerge_core.dashboard.state.learning_job import learn
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.errors import InputError
from mindmerge_core.study.examples import example_recipe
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
    jobs.start("sum", lambda _: 2 + 2, kept.append, is_saved=True)
    tabs.wait_for_jobs()
    assert kept == []
    tabs.show("first")
    tabs.show("first")
    assert kept == [4]
    assert not jobs.is_running("sum")


def test_jobs_wait_their_turn_and_each_user_gets_their_own_result(tabs, gate):
    kept = []
    tabs.show("teacher", browser="a" * 32)
    jobs.start("job", held_by(gate, "teacher's"), kept.append, is_saved=True)
    student = tabs.show("student", browser="b" * 32)
    jobs.start("job", lambda _: "student's", kept.append, is_saved=True)
    assert describe_task(student.jobs["job"].task) == "Waiting in the queue, with 1 job(s) ahead of yours"
    gate.set()
    tabs.wait_for_jobs()
    tabs.show("student")
    assert kept == ["student's"]


def test_a_cancelled_job_stops_and_changes_nothing(tabs, gate):
    kept = []
    current = tabs.show("first")
    jobs.start("job", held_by(gate, "late"), kept.append, is_saved=True)
    jobs.cancel("job")
    tabs.wait_for_jobs()
    tabs.show("first")
    assert kept == []
    assert current.job_notes == {"job": "Cancelled. Nothing was changed."}


def test_a_job_started_again_replaces_the_first(tabs, gate):
    kept = []
    tabs.show("first")
    jobs.start("job", held_by(gate, "old"), kept.append, is_saved=True)
    jobs.start("job", lambda _: "new", kept.append, is_saved=True)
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
    jobs.start("job", fail, print, is_saved=True)
    tabs.wait_for_jobs()
    assert tabs.show("first").job_notes == {"job": note}


def test_a_running_job_is_found_again_after_a_refresh(tabs, gate):
    kept = []
    tabs.show("before")
    jobs.start("job", held_by(gate, "done"), kept.append, is_saved=True)
    tabs.close("before")
    tabs.show("after")
    assert jobs.is_running("job")
    gate.set()
    tabs.wait_for_jobs()
    tabs.show("after")
    assert kept == ["done"]


def test_a_model_is_saved_even_if_its_tab_was_closed(tabs, gate, recipe, model):
    tabs.show("first").study.recipe = recipe
    jobs.start("earlier", held_by(gate, None), print, is_saved=True)
    learn()
    tabs.close("first")
    gate.set()
    tabs.wait_for_jobs()
    tabs.restart()
    assert tabs.show("next day").entry.model.arcs.equals(model.arcs)


def test_a_model_is_saved_with_its_own_study_after_the_tab_has_moved_on(tabs, gate, recipe, model):
    first = tabs.show("first")
    first.study.revise(recipe)
    jobs.start("earlier", held_by(gate, None), print, is_saved=True)
    learn()
    keeping.start(first, Study())

    gate.set()
    tabs.wait_for_jobs()

    assert tabs.show("first").study.own_entries == []
    assert first.store.open(first.saved.id)[0].built.model.arcs.equals(model.arcs)


def test_going_back_to_a_study_finds_its_running_job(tabs, gate, recipe):
    first = tabs.show("first")
    first.study.revise(recipe)
    jobs.start("job", held_by(gate, None), print, is_saved=True)
    keeping.open_study(keeping.start(first, Study()), first.saved.id)
    assert tabs.show("first") is first
    assert jobs.is_running("job")


@pytest.mark.parametrize(("is_demo", "is_saved"), [("1", True), ("0", False)])
def test_a_job_that_nobody_will_see_stops_after_its_tab_has_closed(
    tabs, gate, monkeypatch, is_demo, is_saved
):
    monkeypatch.setenv("MINDMERGE_DEMO", is_demo)
    current = tabs.show("student")
    jobs.start("job", held_by(gate, None), print, is_saved=is_saved)
    tabs.close("student")
    tabs.let_pass(housekeeping.GRACE - 1)
    assert "job" in current.jobs
    tabs.let_pass(1)
    tabs.wait_for_jobs()
    assert "was closed" in current.job_notes["job"]


def test_in_the_demonstration_a_long_job_gives_way_only_to_one_that_waits(tabs, gate, monkeypatch):
    monkeypatch.setenv("MINDMERGE_DEMO", "1")
    monkeypatch.setattr(job_queue, "LONGEST_TURN", 0)
    has_started = threading.Event()
    kept = []

    def long(runner):
        has_started.set()
        return held_by(gate, "long")(runner)

    first = tabs.show("first", browser="a" * 32)
    jobs.start("job", long, kept.append, is_saved=False)
    has_started.wait()
    housekeeping.look_round()
    assert not first.jobs["job"].task.progress.cancelled.is_set()
    tabs.show("second", browser="b" * 32)
    jobs.start("job", lambda _: "short", kept.append, is_saved=False)
    housekeeping.look_round()
    tabs.wait_for_jobs()

    tabs.show("second")
    assert kept == ["short"]
    assert "others were waiting" in tabs.show("first").job_notes["job"]


def test_identical_requests_share_one_run_and_one_user_cannot_cancel_it_for_all(tabs, gate):
    runs = []
    kept = []

    def compute(runner):
        runs.append(1)
        return held_by(gate, "result")(runner)

    for student in "abc":
        tabs.show(student, browser=student * 32)
        jobs.start("job", compute, kept.append, is_saved=False, shared_as="the same")
        if student == "b":
            jobs.cancel("job")
            gate.set()
            tabs.wait_for_jobs()
    for student in "abc":
        tabs.show(student)

    assert kept == ["result", "result"]
    assert runs == [1]


def test_only_requests_on_the_teaching_cohort_are_shared(recipe):
    example = example_recipe()
    assert jobs.shared_recipe(example) == jobs.shared_recipe(example.changed())
    assert jobs.shared_recipe(example) != jobs.shared_recipe(example.changed(settings=Settings(seed=1)))
    assert jobs.shared_recipe(recipe) is None
    assert jobs.shared_recipe(example.changed(cohort=replace(example.cohort))) is None
