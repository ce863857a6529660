import json
import resource
import signal
import subprocess
import sys
import time

import pytest

from mindmerge_core import InputError, read_records
from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.evaluation.internal import validate
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.study.study import Study
from mindmerge_core.study.study_store import Deleted


@pytest.fixture
def study(recipe, model):
    made = Study(recipe)
    made.adopt(model, recipe).questions.saved["Old"] = Scenario(
        {"age": 80, "xray": "yes"}, frozenset({"xray"})
    )
    return made


def test_a_study_comes_back_whole_from_a_private_folder(store, study, recipe):
    study.records = read_records("example:rules")
    result = validate(recipe, "split", [], Runner())
    study.record(study.built, result)
    copy = store.open(store.save(study, None, "Pilot").id)[0]
    entry = copy.built
    assert entry.questions.saved == study.built.questions.saved
    assert not copy.is_stale(entry)
    assert entry.model.validated
    assert entry.validations[0].result.as_json() == result.as_json()
    assert copy.recipe.plan.variables == recipe.plan.variables
    assert copy.records.stays.equals(study.records.stays)
    assert (copy.records.tracks["bun"].value == study.records.tracks["bun"].value).all()
    assert store.folder.stat().st_mode & 0o077 == 0


def test_a_second_writer_gets_a_copy_and_a_deleted_study_stays_deleted(store, study):
    first = store.save(study, None, "Pilot")
    other, opened = store.open(first.id)
    study.current = "example:paper"
    other.built.questions.saved = {}
    first = store.save(study, first, "")
    second = store.save(other, opened, "")
    store.rename(first.id, "  Main  study ")
    assert {saved.name for saved in store.studies()} == {"Main study", "Pilot (copy)"}
    assert [len(store.open(saved.id)[0].built.questions.saved) for saved in (first, second)] == [1, 0]
    for saved in (first, second):
        store.delete(saved.id)
    with pytest.raises(Deleted):
        store.save(other, first, "")
    assert [path.name for path in store.folder.rglob("*") if path.stat().st_size] == []


def test_a_full_disk_leaves_the_last_good_version(store, study):
    saved = store.save(study, None, "Pilot")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    study.records = read_records("example:rules")
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
    try:
        with pytest.raises(InputError, match="Can't write"):
            store.save(study, saved, "")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert store.open(saved.id)[0].records is None
    assert {path.suffix for path in (store.folder / saved.id).iterdir()} == {
        ".json",
        ".parquet",
        ".mindmerge",
    }
    assert len(list((store.folder / saved.id).iterdir())) == 3
    assert store.open(store.save(study, saved, "").id)[0].records


SAVING_FOR_EVER = """
import dataclasses, pathlib, sys
from mindmerge_core.study.study_store import StudyStore
store = StudyStore(pathlib.Path(sys.argv[1]))
study, saved = store.open(sys.argv[2])
while True:
    entry = study.built
    entry.model = dataclasses.replace(entry.model, title=str(saved.revision + 1))
    saved = store.save(study, saved, "")
    print(flush=True)
"""


@pytest.mark.slow
def test_a_process_killed_while_saving_leaves_a_version_that_opens(store, study):
    study_id = store.save(study, None, "Pilot").id
    for pause in (0.003, 0.011, 0.024):
        with subprocess.Popen(
            [sys.executable, "-c", SAVING_FOR_EVER, store.folder, study_id], stdout=subprocess.PIPE
        ) as saver:
            saver.stdout.readline()
            time.sleep(pause)
            saver.kill()
        copy, saved = store.open(study_id)
        assert copy.built.model.title == str(saved.revision)
        store.sweep()
        assert len(list((store.folder / study_id).rglob("*"))) == 3


def test_a_sweep_removes_the_rows_that_a_killed_save_left_and_nothing_else(store, study):
    kept = store.folder / store.save(study, None, "Pilot").id
    newer = store.folder / store.save(study, None, "Newer").id
    (newer / "study.json").write_text('{"version": 99}')
    before = set(store.folder.rglob("*"))
    first_save = store.folder / ("f" * 32)
    for leftover in (kept / ".saving-a" / "draft", kept / "unnamed.parquet", first_save / "rows.parquet"):
        leftover.parent.mkdir(exist_ok=True)
        leftover.write_text("rows")

    store.sweep()

    assert set(store.folder.rglob("*")) == before


@pytest.mark.parametrize(
    ("damage", "opens"),
    [
        ({"time": None}, True),
        ({"time": "yesterday"}, True),
        ({"time": 5}, True),
        ({"name": None}, True),
        ({"name": ["a"]}, True),
        ({"revision": None}, False),
        ({"version": "two"}, False),
        ({"study": None}, False),
        ({"study": {"entries": {}}}, False),
    ],
)
def test_one_damaged_manifest_troubles_no_other_study(store, study, damage, opens):
    damaged = store.save(study, None, "Damaged")
    store.save(Study(), None, "Sound")
    path = store.folder / damaged.id / "study.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))

    assert len(store.studies()) == 2
    assert "Sound" in [saved.name for saved in store.studies()]
    if opens:
        assert store.open(damaged.id)[0].built
    else:
        with pytest.raises(InputError, match="damaged"):
            store.open(damaged.id)


def test_a_change_to_an_earlier_step_marks_the_model_stale_until_it_is_undone(study, recipe):
    entry = study.built
    for change in (
        {"settings": Settings("paper")},
        {"choices": Choices("ct")},
        {"cohort": Cohort("Pilot", recipe.cohort.table)},
    ):
        study.recipe = recipe.changed(**change)
        assert study.is_stale(entry)
    study.recipe = recipe.changed()
    assert not study.is_stale(entry)
