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

from mindmerge_core.errors import InputError
from mindmerge_core.formats.exchange import write_bif, write_xmlbif
from mindmerge_core.formats.model_file import model_bytes, parse_model, parse_recipe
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
