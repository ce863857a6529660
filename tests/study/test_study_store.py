import contextlib
import io
import json
import resource
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmerge_core import InputError, MINDMerge, read_records
from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.frames import cohort_from_frame
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.evaluation.internal import validate
from mindmerge_core.formats.exchange import write_bif, write_xmlbif
from mindmerge_core.formats.model_file import model_bytes, parse_model, parse_recipe
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.study.study import LEARNED, Study
from mindmerge_core.study.study_store import Deleted, StudyStore
from tests.oracles import SPRINKLER

DATA = Path(__file__).parents[1] / "data"
FORMAT_1 = (DATA / "format_1.mindmerge").read_bytes()


@pytest.fixture(scope="module")
def recipe(patients):
    odd = (
        patients.head(400)
        .rename(columns={"bun": "Créatinine µmol/L (x)"})
        .assign(size=["(18.5, 25]", "<65"] * 200)
    )
    choices = Choices("aki", exclude=("ct",), limits={"bmi": (20.0, 30.0)})
    return Recipe(
        cohort_from_frame(odd, "Pilot"),
        choices,
        Settings(resamples=4),
        Knowledge(required=(("age", "stroke"),)),
    )


@pytest.fixture(scope="module")
def model(recipe):
    return recipe.learn(Runner())


@pytest.fixture
def study(recipe, model):
    made = Study(recipe)
    made.adopt(model, recipe).saved["Old"] = Scenario({"age": 80, "xray": "yes"}, frozenset({"xray"}))
    return made


@pytest.fixture
def store(tmp_path):
    return StudyStore(tmp_path / "studies")


def test_a_saved_model_gives_the_same_answers_and_holds_rows_only_on_request(fitted, recipe, model):
    for own in (fitted.model_, model):
        copy = parse_model(model_bytes(own), "m.mindmerge")
        assert vars(copy.risk({"age": 68})) == pytest.approx(vars(own.risk({"age": 68})), abs=1e-12)
        assert copy.network.variables == own.network.variables
        assert copy.arcs.equals(own.arcs)
    assert parse_recipe(model_bytes(model), "m") is None
    assert "cohort.parquet" not in zipfile.ZipFile(io.BytesIO(model_bytes(model))).namelist()
    restored = parse_recipe(model_bytes(model, recipe), "m")
    pd.testing.assert_frame_equal(restored.cohort.table, recipe.cohort.table)
    assert (restored.choices, restored.settings, restored.knowledge) == (
        recipe.choices,
        recipe.settings,
        recipe.knowledge,
    )


def test_a_model_and_a_study_of_format_1_open_whole(store):
    expected = json.loads((DATA / "format_1.json").read_text())
    shutil.copytree(DATA / "studies_1", store.folder)
    study = store.open(store.studies()[0].id)[0]
    entry = study.entries[LEARNED]
    for model in (MINDMerge.load(DATA / "format_1.mindmerge").model_, entry.model):
        assert vars(model.risk({"age": 68, "bun": 34})) == pytest.approx(expected["risk"], abs=1e-9)
        assert len(model.arcs) == expected["n_arcs"]
        assert model.validated[0].auc == expected["auc"]
    assert len(parse_recipe(FORMAT_1, "m").cohort.table) == len(study.recipe.cohort.table) == 300
    assert not study.is_stale(entry)
    assert list(entry.saved) == ["Old"]
    assert len(entry.validations) == 1
    assert study.records.n_events == 2


def with_manifest(**changes):
    source = zipfile.ZipFile(io.BytesIO(FORMAT_1))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            archive.writestr(
                name,
                json.dumps(json.loads(source.read(name)) | changes)
                if name == "model.json"
                else source.read(name),
            )
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FORMAT_1[:-99], "damaged"),
        (b"", "damaged"),
        (with_manifest(version=2), "newer"),
        (with_manifest(nodes=[{}]), "damaged"),
    ],
    ids=range(4),
)
def test_a_damaged_or_newer_model_file_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        parse_model(content, "m.mindmerge")


@given(
    st.sampled_from(
        [("m.mindmerge", FORMAT_1), ("m.bif", write_bif(SPRINKLER)), ("m.xmlbif", write_xmlbif(SPRINKLER))]
    ),
    st.floats(0, 1),
    st.integers(0, 9),
    st.binary(max_size=3),
)
def test_any_edit_of_a_model_file_gives_a_sound_network_or_a_message(file, place, n_cut, inserted):
    name, content = file
    at = int(place * len(content))
    with contextlib.suppress(InputError):
        nodes = parse_model(content[:at] + inserted + content[at + n_cut :], name).network.nodes.values()
        assert all(np.allclose(node.table.sum(axis=-1), 1) for node in nodes)


def test_a_study_comes_back_whole_from_a_private_folder(store, study, recipe):
    study.records = read_records("example:rules")
    result = validate(recipe, "split", [], Runner())
    study.entries[LEARNED].record(result)
    copy = store.open(store.save(study, None, "Pilot").id)[0]
    entry = copy.entries[LEARNED]
    assert entry.saved == study.entries[LEARNED].saved
    assert not copy.is_stale(entry)
    assert entry.model.validated
    assert entry.validations[result.description].as_json() == result.as_json()
    assert copy.recipe.plan.variables == recipe.plan.variables
    assert copy.records.stays.equals(study.records.stays)
    assert (copy.records.tracks["bun"].value == study.records.tracks["bun"].value).all()
    assert store.folder.stat().st_mode & 0o077 == 0


def test_a_second_writer_gets_a_copy_and_a_deleted_study_stays_deleted(store, study):
    first = store.save(study, None, "Pilot")
    other, opened = store.open(first.id)
    study.current = "example:paper"
    other.entries[LEARNED].saved = {}
    first = store.save(study, first, "")
    second = store.save(other, opened, "")
    store.rename(first.id, "  Main  study ")
    assert {saved.name for saved in store.studies()} == {"Main study", "Pilot (copy)"}
    assert [len(store.open(saved.id)[0].entries[LEARNED].saved) for saved in (first, second)] == [1, 0]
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
    assert store.open(store.save(study, saved, "").id)[0].records


SAVING_FOR_EVER = """
import dataclasses, pathlib, sys
from mindmerge_core.study.study_store import StudyStore
store = StudyStore(pathlib.Path(sys.argv[1]))
study, saved = store.open(sys.argv[2])
while True:
    entry = study.entries["learned"]
    entry.model = dataclasses.replace(entry.model, title=str(saved.revision + 1))
    saved = store.save(study, saved, "")
    print(flush=True)
"""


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
        assert copy.entries[LEARNED].model.title == str(saved.revision)


def test_a_change_to_an_earlier_step_marks_the_model_stale_until_it_is_undone(study, recipe):
    entry = study.entries[LEARNED]
    for change in (
        {"settings": Settings("paper")},
        {"choices": Choices("ct")},
        {"cohort": Cohort("Pilot", recipe.cohort.table)},
    ):
        study.recipe = recipe.changed(**change)
        assert study.is_stale(entry)
    study.recipe = recipe.changed()
    assert not study.is_stale(entry)
