"""How large a network may be. The check needs only its outline, so it comes before any table is made."""

from collections.abc import Iterable, Mapping, Sequence
from math import prod

from mindmerge_core.errors import InputError

MAX_NODES = 2000
MAX_ARCS = 20_000
# A network from another tool may have more states and parents than a learned one.
MAX_NODE_STATES = 120
MAX_NODE_PARENTS = 29
# All the tables together: 160 MB.
MAX_NETWORK_CELLS = 20_000_000
# A page may repeat a name thousands of times.
MAX_NAME_LENGTH = 10_000


def check_node_count(n_nodes: int) -> None:
    if n_nodes > MAX_NODES:
        raise InputError(f"The network has more than {MAX_NODES:,} variables, which is the limit.")


def check_lengths(names: Iterable[str]) -> None:
    if any(len(name) > MAX_NAME_LENGTH for name in names):
        raise InputError(f"A name is longer than {MAX_NAME_LENGTH:,} characters, which is the limit.")


def table_shapes(
    states: Mapping[str, Sequence[str]], parents: Mapping[str, Sequence[str]], most_cells: int
) -> dict[str, tuple[int, ...]]:
    """The shape of each variable's table. A network past a limit is refused here."""
    check_node_count(len(states))
    for name, names in states.items():
        check_lengths([name, *names])
        if not 1 <= len(names) == len(set(names)) <= MAX_NODE_STATES:
            raise InputError(f"{name!r} needs from 1 to {MAX_NODE_STATES} states, each with its own name.")
        if not len(parents[name]) == len(set(parents[name])) <= MAX_NODE_PARENTS:
            raise InputError(f"{name!r} can have up to {MAX_NODE_PARENTS} parents, each named once.")
    shapes = {name: tuple(len(states[member]) for member in (*parents[name], name)) for name in states}
    if (n_cells := sum(map(prod, shapes.values()))) > most_cells:
        raise InputError(f"The network's tables have {n_cells:,} cells; the limit is {most_cells:,}.")
    if (n_arcs := sum(map(len, parents.values()))) > MAX_ARCS:
        raise InputError(f"The network has {n_arcs:,} arcs; the limit is {MAX_ARCS:,}.")
    return shapes
