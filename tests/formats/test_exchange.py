from dataclasses import replace

import numpy as np
import pyagrum
import pytest
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader, XMLBIFReader

from mindmerge_core.errors import InputError
from mindmerge_core.formats.exchange import (
    from_pgmpy,
    read_bif,
    read_xmlbif,
    to_pgmpy,
    write_bif,
    write_xmlbif,
)
from mindmerge_core.formats.model_file import parse_model
from mindmerge_core.model.model import Model
from mindmerge_core.network.network import Network
from tests.oracles import SPRINKLER, network_of


def assert_same_tables(first, second):
    for one, other in zip(first.nodes.values(), second.nodes.values(), strict=True):
        assert one.table == pytest.approx(other.table, abs=1e-15)


def test_an_xmlbif_export_gives_the_same_answer_in_pgmpy_and_pyagrum(fitted, tmp_path):
    network = fitted.model_.network
    path = tmp_path / "model.bifxml"
    path.write_bytes(write_xmlbif(network))
    see = {"age": "66–80", "bun": network.variable("bun").states[-1], "xray": "yes"}
    in_pgmpy = VariableElimination(XMLBIFReader(str(path)).get_model()).query(
        ["aki"], see, show_progress=False
    )
    peer = pyagrum.loadBN(str(path))
    assert in_pgmpy.get_value(aki="yes") == pytest.approx(fitted.risk(see).value, abs=1e-9)
    assert pyagrum.getPosterior(peer, evs=see, target="aki")[1] == pytest.approx(
        fitted.risk(see).value, abs=1e-7
    )


def test_awkward_names_survive_xmlbif_and_become_distinct_words_in_bif(tmp_path):
    plain = network_of(
        **{
            "Créatinine µmol/L": ((), [0.2, 0.3, 0.4, 0.1]),
            "Creatinine umol L": (["Créatinine µmol/L"], [[0.5, 0.5]] * 4),
        }
    )
    name, node = next(iter(plain.nodes.items()))
    states = ("(18.5, 25]", "[18.5, 25)", "<65", ">=65")
    network = Network({**plain.nodes, name: replace(node, variable=replace(node.variable, states=states))})
    assert read_xmlbif(write_xmlbif(network)).nodes[name].variable.states == states
    (path := tmp_path / "model.bif").write_bytes(write_bif(network))
    assert_same_tables(from_pgmpy(BIFReader(str(path)).get_model()), network)
    assert pyagrum.loadBN(str(path)).size() == 2


def test_round_trips_keep_every_table(fitted):
    network = fitted.model_.network
    for copy in (
        read_bif(write_bif(network).decode()),
        read_xmlbif(write_xmlbif(network)),
        from_pgmpy(to_pgmpy(network)),
    ):
        assert_same_tables(copy, network)


@pytest.mark.parametrize("name", ["child", "insurance"])
def test_standard_networks_read_as_pgmpy_reads_them(data, standard, name):
    for cpd in BIFReader(str(data / "networks" / f"{name}.bif")).get_model().get_cpds():
        node = standard(name).nodes[cpd.variable]
        assert node.parents == tuple(cpd.variables[1:])
        assert np.moveaxis(node.table, -1, 0) == pytest.approx(cpd.values, abs=1e-6)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("table 0.5, 0.5", "table 0.5, 0.7", "add up to 1"),
        ("table 0.5, 0.5", "table 0.5, x", "does not match"),
        ("( rain | cloudy )", "( rain | fog )", "'fog'"),
        ("( rain | cloudy )", "( rain | wet )", "cycle"),
        ("(no) 0.8, 0.2;", "", "missing"),
    ],
)
def test_a_broken_bif_file_is_refused_with_its_cause(old, new, cause):
    text = write_bif(Model(SPRINKLER).network).decode()
    assert old in text
    with pytest.raises(InputError, match=cause):
        parse_model(text.replace(old, new).encode(), "broken.bif")
