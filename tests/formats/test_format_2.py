"""A study of version 2 opens whole. It was made from the one of version 1, so its answers are that one's."""

import json
import shutil
from pathlib import Path

import pytest

DATA = Path(__file__).parents[1] / "data"
ANSWERS = json.loads((DATA / "format_1_full.json").read_text(encoding="utf-8"))["study"]


def test_what_was_changed_deleted_and_cleared_can_be_brought_back(store):
    shutil.copytree(DATA / "studies_1_full", store.folder)
    (saved,) = store.studies()
    shutil.copy(DATA / "study_2.json", store.folder / saved.id / "study.json")
    study, _ = store.open(saved.id)
    assert study.recipe.choices.exclude == ("xray",)
    study.undo_revision()
    entry = study.built
    for earlier in list(entry.questions.set_aside):
        entry.questions.bring_back(earlier)

    def risk(scenario):
        return vars(entry.model.risk(*scenario.split(entry.target)))

    assert risk(entry.questions.scenario) == pytest.approx(ANSWERS["scenario"], abs=1e-9)
    assert risk(entry.questions.baseline) == pytest.approx(ANSWERS["baseline"], abs=1e-9)
    assert risk(entry.questions.saved["Low risk"]) == pytest.approx(ANSWERS["saved"]["Low risk"], abs=1e-9)
    assert len(entry.validations) == 2
