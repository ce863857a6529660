"""From the variables and tables that another tool declares to a checked network."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from math import prod
from typing import NamedTuple, TypeVar

import networkx as nx
import numpy as np

from mindmerge_core.errors import InputError
from mindmerge_core.network.limits import MAX_NETWORK_CELLS, check_lengths, check_node_count, table_shapes
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node
from mindmerge_core.variables.catalogue import recognise
from mindmerge_core.variables.variable import Variable

MAX_TEXT_BYTES = 256 << 20
# A probability to its last digit, and what parts it from the next.
BYTES_PER_CELL = 21
# No name in the catalogue is this long, and trying one takes time with the square of its length.
_LONGEST_RECOGNISED = 100
_NUMBER = re.compile(r"[^\s,]+")
_Declared = TypeVar("_Declared")


class Table(NamedTuple):
    parents: Sequence[str]
    # From the table's shape to its cells, with the child's state changing fastest. It may raise ValueError.
    read: Callable[[tuple[int, ...]], np.ndarray]


def check_text_size(n_bytes: int) -> None:
    if n_bytes > MAX_TEXT_BYTES:
        raise InputError(
            f"As text, this network takes {n_bytes >> 20:,} MiB; "
            f"the limit for BIF and XMLBIF is {MAX_TEXT_BYTES >> 20} MiB."
        )


def by_name(declarations: Iterable[tuple[str, _Declared]], what: str) -> dict[str, _Declared]:
    """It stops at the first one too many."""
    found: dict[str, _Declared] = {}
    for name, declared in declarations:
        check_lengths([name])
        if name in found:
            raise InputError(f"The file declares {what} {name!r} twice.")
        found[name] = declared
        check_node_count(len(found))
    return found


def read_numbers(text: str, shape: tuple[int, ...]) -> np.ndarray:
    """One number more than fits is enough to raise ValueError, so the rest are never read."""
    words = islice(_NUMBER.finditer(text), prod(shape) + 1)
    return np.fromiter((float(word[0]) for word in words), float).reshape(shape)


def build_network(states: Mapping[str, Sequence[str]], tables: Mapping[str, Table]) -> Network:
    _check_names(states, tables)
    shapes = table_shapes(states, {name: table.parents for name, table in tables.items()}, MAX_NETWORK_CELLS)
    nodes = {}
    for name, shape in shapes.items():
        table = tables[name]
        nodes[name] = Node(_variable(name, states[name]), tuple(table.parents), _cells(name, table, shape))
    network = Network(nodes)
    if not nx.is_directed_acyclic_graph(network.graph):
        raise InputError(
            f"The arcs form a cycle through {', '.join(s for s, _ in nx.find_cycle(network.graph))}."
        )
    return network


def _check_names(states: Mapping[str, Sequence[str]], tables: Mapping[str, Table]) -> None:
    if not states:
        raise InputError("The file declares no discrete variables.")
    for child, table in tables.items():
        check_lengths(table.parents)
        if unknown := [name for name in (child, *table.parents) if name not in states]:
            raise InputError(f"A table names {unknown[0]!r}, which is not a declared variable.")
    for name in states:
        if name not in tables:
            raise InputError(f"{name!r} has no probability table.")


def _variable(name: str, states: Sequence[str]) -> Variable:
    if len(name) <= _LONGEST_RECOGNISED and (concept := recognise(name)[0]):
        return Variable(name, tuple(states), label=name, kind=concept.kind, concept=concept.key)
    return Variable(name, tuple(states), label=name)


def _cells(name: str, table: Table, shape: tuple[int, ...]) -> np.ndarray:
    try:
        values = table.read(shape).reshape(shape)
    except ValueError:
        raise InputError(f"The table of {name!r} does not match its variables' states.") from None
    totals = values.sum(axis=-1, keepdims=True)
    error = max(totals.max() - 1, 1 - totals.min())
    if not (values.min() >= 0 and error <= 0.01101):
        raise InputError(f"A row in the table of {name!r} is missing or does not add up to 1.")
    # A table that was not rounded keeps its last digits.
    return values if error < 1e-12 else values / totals
