"""Networks to and from other tools: pgmpy objects, BIF and XMLBIF."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from math import prod
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

import networkx as nx
import numpy as np

from mindmerge_core.discovery.constraints import MAX_TABLE_CELLS
from mindmerge_core.errors import InputError
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node
from mindmerge_core.variables.catalogue import recognise
from mindmerge_core.variables.variable import Variable

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

_MOST_STATES = 120
_BIF_KEYWORDS = ("table", "default", "type", "variable", "network", "probability", "property", "discrete")
_SYMBOLS = {"<=": "le_", ">=": "ge_", "<": "lt_", ">": "gt_", "≤": "le_", "≥": "ge_", "–": "_to_", "µ": "u"}


class _Table(NamedTuple):
    parents: list[str]
    values: np.ndarray  # flat, with the child's state changing fastest and the first parent's slowest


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
    cpds = model.get_cpds()
    states = [(cpd.variable, list(map(str, cpd.state_names[cpd.variable]))) for cpd in cpds]
    return _build(
        states, {cpd.variable: _Table(cpd.variables[1:], cpd.get_values().T.ravel()) for cpd in cpds}
    )


def write_xmlbif(network: Network) -> bytes:
    """Names are kept as they are, and probabilities to the last digit."""
    root = ElementTree.Element("BIF", VERSION="0.3")
    body = ElementTree.SubElement(root, "NETWORK")
    ElementTree.SubElement(body, "NAME").text = "mindmerge"
    for name, node in network.nodes.items():
        element = ElementTree.SubElement(body, "VARIABLE", TYPE="nature")
        for tag, text in (("NAME", name), *(("OUTCOME", state) for state in node.variable.states)):
            ElementTree.SubElement(element, tag).text = text
    for name, node in network.nodes.items():
        element = ElementTree.SubElement(body, "DEFINITION")
        table = " ".join(map(repr, node.table.ravel().tolist()))
        for tag, text in (("FOR", name), *(("GIVEN", parent) for parent in node.parents), ("TABLE", table)):
            ElementTree.SubElement(element, tag).text = text
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="UTF-8", xml_declaration=True)


def write_bif(network: Network) -> bytes:
    """BIF allows only plain words, so names are respelled."""
    names = dict(zip(network.nodes, _plain_words(network.nodes), strict=True))
    states = {name: _plain_words(node.variable.states) for name, node in network.nodes.items()}
    lines = ["network mindmerge {", "}"]
    for name, state_names in states.items():
        lines += [
            f"variable {names[name]} {{",
            f"  type discrete [ {len(state_names)} ] {{ {', '.join(state_names)} }};",
            "}",
        ]
    for name, node in network.nodes.items():
        given = f" | {', '.join(names[parent] for parent in node.parents)}" if node.parents else ""
        lines.append(f"probability ( {names[name]}{given} ) {{")
        rows = node.table.reshape(-1, node.table.shape[-1]).tolist()
        for configuration, row in zip(
            product(*(states[parent] for parent in node.parents)), rows, strict=True
        ):
            head = f"({', '.join(configuration)})" if configuration else "table"
            lines.append(f"  {head} {', '.join(np.format_float_positional(p, trim='0') for p in row)};")
        lines.append("}")
    return "\n".join([*lines, ""]).encode()


def _plain_words(names: Iterable[str]) -> list[str]:
    words: list[str] = []
    for name in names:
        spelled = re.sub("|".join(_SYMBOLS), lambda match: _SYMBOLS[match[0]], name)
        in_ascii = unicodedata.normalize("NFKD", spelled).encode("ascii", "ignore").decode()
        word = re.sub(r"\W+", "_", in_ascii).strip("_")
        if not word[:1].isalpha() or word in _BIF_KEYWORDS:
            word = f"s_{word}"
        while word in words:
            word += "_"
        words.append(word)
    return words


def read_xmlbif(data: bytes) -> Network:
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"The file is not valid XML: {error}.") from None

    def texts(element: ElementTree.Element, tag: str) -> list[str]:
        return [(child.text or "").strip() for child in element.findall(tag)]

    states = [("".join(texts(each, "NAME")), texts(each, "OUTCOME")) for each in root.iter("VARIABLE")]
    tables = {
        "".join(texts(each, "FOR")): _Table(texts(each, "GIVEN"), _numbers(" ".join(texts(each, "TABLE"))))
        for each in (*root.iter("DEFINITION"), *root.iter("PROBABILITY"))
    }
    return _build(states, tables)


def read_bif(text: str) -> Network:
    text = re.sub(r"/\*.*?\*/|(?<!\S)//[^\n]*|\bproperty\s[^;{}]*;", "", text, flags=re.DOTALL)
    declared = re.findall(
        r'\bvariable\s+("[^"]*"|[^\s{]+)\s*\{\s*type\s+discrete\s*\[[^\]]*\]\s*\{([^}]*)\}', text
    )
    states = [(name.strip('"'), _words(state_names)) for name, state_names in declared]
    tables = {}
    for family, body in re.findall(r"\bprobability\s*\(([^){}]*)\)\s*\{([^}]*)\}", text):
        child, *parents = _words(family.replace("|", " ")) or [""]
        tables[child] = _Table(parents, _bif_values(child, parents, body, dict(states)))
    return _build(states, tables)


def _words(text: str) -> list[str]:
    return [word.strip('"') for word in re.findall(r'"[^"]*"|[^\s,]+', text)]


def _numbers(text: str) -> np.ndarray:
    try:
        return np.array(text.replace(",", " ").split(), float)
    except ValueError:
        raise InputError("A probability table holds something that is not a number.") from None


def _bif_values(child: str, parents: list[str], body: str, states: dict[str, list[str]]) -> np.ndarray:
    shape = _shape(child, parents, states)
    values = np.full(shape, np.nan)
    try:
        for keyword, numbers in re.findall(r"(?:^|;)\s*(table|default)\s([^;]*)", body):
            if keyword == "table":
                # Here it is the child's state that changes slowest.
                values[...] = np.moveaxis(_numbers(numbers).reshape(shape[-1], *shape[:-1]), 0, -1)
            else:
                values[...] = _numbers(numbers).reshape(shape[-1])
        for configuration, numbers in re.findall(r"\(([^()]*)\)([^;]*);", body):
            row = tuple(
                states[parent].index(state)
                for parent, state in zip(parents, _words(configuration), strict=True)
            )
            values[row] = _numbers(numbers).reshape(shape[-1])
    except ValueError:
        raise InputError(f"The table of {child!r} does not match its variables' states.") from None
    return values.ravel()


def _shape(child: str, parents: list[str], states: dict[str, list[str]]) -> tuple[int, ...]:
    if unknown := [name for name in (child, *parents) if name not in states]:
        raise InputError(f"A table names {unknown[0]!r}, which is not a declared variable.")
    shape = tuple(len(states[name]) for name in (*parents, child))
    if prod(shape) > 10 * MAX_TABLE_CELLS or len(shape) > 30:
        raise InputError(
            f"The table of {child!r} has {prod(shape):,} cells; the limit is {10 * MAX_TABLE_CELLS:,}."
        )
    return shape


def _build(declared: list[tuple[str, list[str]]], tables: dict[str, _Table]) -> Network:
    states = dict(declared)
    nodes = {}
    if not states:
        raise InputError("The file declares no discrete variables.")
    if len(states) < len(declared):
        raise InputError("The file declares a variable twice.")
    for name, state_names in states.items():
        if not 1 <= len(state_names) == len(set(state_names)) <= _MOST_STATES:
            raise InputError(f"{name!r} needs from 1 to {_MOST_STATES} states, each with its own name.")
        if name not in tables:
            raise InputError(f"{name!r} has no probability table.")
        parents, values = tables[name]
        shape = _shape(name, parents, states)
        if values.size != prod(shape) or len(set(parents)) < len(parents):
            raise InputError(f"The table of {name!r} does not match its variables' states.")
        totals = values.reshape(shape).sum(axis=-1, keepdims=True)
        if not ((values >= 0).all() and np.allclose(totals, 1, atol=0.011)):
            raise InputError(f"A row in the table of {name!r} is missing or does not add up to 1.")
        variable = Variable(name, tuple(state_names), label=name)
        if concept := recognise(name)[0]:
            variable = replace(variable, kind=concept.kind, concept=concept.key)
        nodes[name] = Node(variable, tuple(parents), values.reshape(shape) / totals)
    network = Network(nodes)
    if not nx.is_directed_acyclic_graph(network.graph):
        raise InputError(
            f"The arcs form a cycle through {', '.join(s for s, _ in nx.find_cycle(network.graph))}."
        )
    return network
