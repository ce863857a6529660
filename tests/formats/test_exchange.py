from dataclasses import replace

import numpy as np
import pyagrum
import pytest
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader, XMLBIFReader

from mindmerge_core.errors import InputError
from mindmerge_core.formats.bif import read_bif, write_bif
from mindmerge_core.formats.exchange import bif_bytes, from_pgmpy, to_pgmpy, xmlbif_bytes
from mindmerge_core.formats.model_file import parse_model
from mindmerge_core.formats.xmlbif import read_xmlbif, write_xmlbif
from mindmerge_core.model.model import Model
from mindmerge_core.network.network import Network
from tests.oracles import SPRINKLER, network_of


def assert_same_tables(first, second):
    for one, other in zip(first.nodes.values(), second.nodes.values(), strict=True):
        assert one.table == pytest.approx(other.table, abs=1e-15)


def test_an_xmlbif_export_gives_the_same_answer_in_pgmpy_and_pyagrum(fitted, tmp_path):
    network = fitted.model_.network
    path = tmp_path / "model.bifxml"
    path.write_bytes(xmlbif_bytes(fitted.model_))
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
    assert read_xmlbif(write_xmlbif(network))[0].nodes[name].variable.states == states
    (path := tmp_path / "model.bif").write_bytes(write_bif(network))
    assert_same_tables(from_pgmpy(BIFReader(str(path)).get_model()), network)
    assert pyagrum.loadBN(str(path)).size() == 2


def test_no_text_in_the_properties_trips_pgmpy_or_pyagrum(tmp_path):
    awkward = 'variable x { a = "b"; } // probability ( y ) /* <&> %41 \\ é\n'
    model = Model(SPRINKLER, title=awkward, notes=(awkward * 500,))
    for name, write, reader in (("m.bif", bif_bytes, BIFReader), ("m.bifxml", xmlbif_bytes, XMLBIFReader)):
        (path := tmp_path / name).write_bytes(write(model))
        in_pgmpy = from_pgmpy(reader(str(path)).get_model())
        peer = pyagrum.loadBN(str(path))
        copy = parse_model(path.read_bytes(), name)
        for node in SPRINKLER.nodes.values():
            assert in_pgmpy.nodes[node.name].table.tolist() == node.table.tolist()
        # P(rain, wet) / P(wet), by hand.
        assert pyagrum.getPosterior(peer, evs={"wet": "yes"}, target="rain")[1] == pytest.approx(
            0.4581 / 0.6471
        )
        assert (copy.title, copy.notes) == (model.title, model.notes)


def test_bif_is_read_as_other_tools_write_it():
    text = """
        network "a probability model" { property author = "x; y"; }
        variable unit { type discrete [ 3 ] { Cardiac surgery, Medical, Other// a comment
        }; property position = (1, 2); }
        variable "aki" { /* variable x { */ type discrete[2] { "no" "yes" }; }
        probability ( unit ) { table 0.2 0.3 0.5 }
        probability ( "aki" "unit" ) { (Cardiac surgery) 0.7, 0.3; default 0.9, 0.1; }
    """
    network, _ = read_bif(text.encode())
    assert network.variable("unit").states == ("Cardiac surgery", "Medical", "Other")
    assert network.nodes["aki"].table.tolist() == [[0.7, 0.3], [0.9, 0.1], [0.9, 0.1]]


def test_the_largest_standard_network_opens_whole(standard):
    assert len(standard("andes").nodes) == 223
    assert standard("andes").graph.number_of_edges() == 338


def test_round_trips_keep_every_table(fitted):
    network = fitted.model_.network
    for copy in (
        read_bif(write_bif(network))[0],
        read_xmlbif(write_xmlbif(network))[0],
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
        ("(no) 0.8, 0.2;", "(no) 0.8, 0.2; (no) 0.1, 0.9;", "does not match"),
        ("probability ( rain |", "probability ( sprinkler |", "twice"),
        ("variable rain {", "variable rain {{", "brace"),
    ],
)
def test_a_broken_bif_file_is_refused_with_its_cause(old, new, cause):
    text = write_bif(SPRINKLER).decode()
    assert old in text
    with pytest.raises(InputError, match=cause):
        parse_model(text.replace(old, new).encode(), "broken.bif")
