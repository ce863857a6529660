import contextlib
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmerge_core import MINDMerge
from mindmerge_core.errors import InputError
from mindmerge_core.formats.bif import write_bif
from mindmerge_core.formats.model_file import model_bytes, parse_model, parse_recipe, save_model
from mindmerge_core.formats.xmlbif import write_xmlbif
from tests.oracles import SPRINKLER

DATA = Path(__file__).parents[1] / "data"
FORMAT_1 = (DATA / "format_1.mindmerge").read_bytes()


def test_a_saved_model_gives_the_same_answers_and_holds_rows_only_on_request(fitted, recipe, model):
    for original in (fitted.model_, model):
        copy = parse_model(model_bytes(original), "m.mindmerge")
        assert vars(copy.risk({"age": 68})) == pytest.approx(vars(original.risk({"age": 68})), abs=1e-12)
        assert copy.network.variables == original.network.variables
        assert copy.arcs.equals(original.arcs)
    assert parse_recipe(model_bytes(model), "m") is None
    assert "cohort.parquet" not in zipfile.ZipFile(io.BytesIO(model_bytes(model))).namelist()
    restored = parse_recipe(model_bytes(model, recipe), "m")
    pd.testing.assert_frame_equal(restored.cohort.table, recipe.cohort.table)
    assert (restored.choices, restored.settings, restored.knowledge) == (
        recipe.choices,
        recipe.settings,
        recipe.knowledge,
    )


@pytest.mark.parametrize(
    ("name", "start"),
    [("m.bif", b"network"), ("m.XMLBIF", b"<?xml"), ("m.xml", b"<?xml"), ("m.model", b"PK")],
)
def test_a_model_is_saved_in_the_format_of_its_name_and_loads_again(tmp_path, name, start):
    MINDMerge.load("example:paper").save(tmp_path / name)
    see = {"age": 68, "hypertension": "no", "diabetes": "no", "bun": 34}
    assert (tmp_path / name).read_bytes().startswith(start)
    assert MINDMerge.load(tmp_path / name).risk(see).value == pytest.approx(0.51, abs=1e-4)


def test_a_model_file_opens_under_the_name_of_another_format():
    assert parse_model(FORMAT_1, "m.bif").risk() == parse_model(FORMAT_1, "m.mindmerge").risk()


def test_patients_are_never_dropped_from_a_file_that_cannot_hold_them(model, recipe, tmp_path):
    with pytest.raises(InputError, match="can hold the patients"):
        save_model(model, tmp_path / "m.bif", recipe)
    assert not list(tmp_path.iterdir())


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
        (with_manifest(signature={"columns": [], "has_names": True, "classes": [0]}), "damaged"),
    ],
    ids=range(5),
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
