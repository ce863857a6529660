"""Models to and from other tools: BIF and XMLBIF files, and pgmpy objects."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from mindmerge_core.formats.bif import read_bif, respelled, write_bif
from mindmerge_core.formats.declarations import Table, build_network, by_name
from mindmerge_core.formats.properties import model_from, properties_of
from mindmerge_core.formats.xmlbif import read_xmlbif, write_xmlbif
from mindmerge_core.model.model import Model
from mindmerge_core.network.network import Network

if TYPE_CHECKING:
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork


def bif_bytes(model: Model) -> bytes:
    return write_bif(model.network, properties_of(model, respelled(model.network)))


def xmlbif_bytes(model: Model) -> bytes:
    return write_xmlbif(model.network, properties_of(model, model.network))


def parse_bif(data: bytes, name: str) -> Model:
    return model_from(*read_bif(data), name)


def parse_xmlbif(data: bytes, name: str) -> Model:
    return model_from(*read_xmlbif(data), name)


class TextFormat(NamedTuple):
    write: Callable[[Model], bytes]
    parse: Callable[[bytes, str], Model]


TEXT_FORMATS = {
    ".bif": TextFormat(bif_bytes, parse_bif),
    **dict.fromkeys((".xmlbif", ".bifxml", ".xml"), TextFormat(xmlbif_bytes, parse_xmlbif)),
}


def to_pgmpy(network: Network) -> "DiscreteBayesianNetwork":
    # pgmpy takes seconds to import, and only this needs it.
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork()
    model.add_nodes_from(network.nodes)
    model.add_edges_from(network.graph.edges)
    for name, node in network.nodes.items():
        *shape, n_states = node.table.shape
        states = {member: list(network.nodes[member].variable.states) for member in (name, *node.parents)}
        values = node.table.reshape(-1, n_states).T
        model.add_cpds(
            TabularCPD(
                name, n_states, values, evidence=list(node.parents), evidence_card=shape, state_names=states
            )
        )
    return model


def from_pgmpy(model: "DiscreteBayesianNetwork") -> Network:
    cpds = by_name(((str(cpd.variable), cpd) for cpd in model.get_cpds()), "the table of")
    states = {name: list(map(str, cpd.state_names[cpd.variable])) for name, cpd in cpds.items()}
    return build_network(states, {name: _table(cpd) for name, cpd in cpds.items()})


def _table(cpd: "TabularCPD") -> Table:
    return Table(list(map(str, cpd.variables[1:])), lambda _: cpd.get_values().T.flatten())
