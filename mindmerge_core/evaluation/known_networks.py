"""Networks whose true graph is known: seeded random ones, and the field's standard ones."""

import os
from pathlib import Path

import numpy as np
from scipy.special import softmax

from mindmerge_core.errors import InputError
from mindmerge_core.formats.exchange import from_pgmpy
from mindmerge_core.formats.model_file import open_model
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node
from mindmerge_core.variables.variable import Variable

STANDARD = ("cancer", "child", "alarm", "asia", "sachs", "insurance", "andes")
_PARENT_COUNTS = (0.15, 0.35, 0.3, 0.15, 0.05)


def random_network(n_nodes: int, seed: int, most_states: int = 4) -> Network:
    """Half the tables are Dirichlet draws, from peaked to flat. The rest add up strong and weak effects."""
    random = np.random.default_rng(seed)
    nodes: dict[str, Node] = {}
    arity = random.integers(2, most_states + 1, n_nodes)
    for child in range(n_nodes):
        n_parents = min(child, random.choice(len(_PARENT_COUNTS), p=_PARENT_COUNTS))
        parents = np.sort(random.choice(child, n_parents, replace=False))
        shape = tuple(arity[parents])
        n_states = arity[child]
        if random.random() < 0.5 or not n_parents:
            concentration = random.choice([0.4, 1, 3]) if n_parents else 3
            table = random.dirichlet(np.full(n_states, concentration), shape)
        else:
            effects = (random.normal(0, random.uniform(0.3, 1.5), (size, n_states)) for size in shape)
            log_odds = sum(effect[states] for effect, states in zip(effects, np.indices(shape), strict=True))
            table = softmax(log_odds, axis=-1)
        name = f"x{child + 1}"
        variable = Variable(name, tuple(f"s{state + 1}" for state in range(n_states)), name)
        nodes[name] = Node(variable, tuple(f"x{parent + 1}" for parent in parents), table)
    return Network(nodes)


def local_network(name: str) -> Network | None:
    """A standard network from the folder that MINDMERGE_DATA names, if it is there."""
    folder = os.environ.get("MINDMERGE_DATA")
    path = Path(folder or "", "networks", f"{name}.bif")
    return open_model(path).network if folder and path.is_file() else None


def fetch_network(name: str) -> Network:
    """A standard network from pgmpy's example models, which it downloads once."""
    from pgmpy.example_models import load_model

    try:
        return from_pgmpy(load_model(f"bnlearn/{name}"))
    except OSError:
        raise InputError(
            f"Could not download {name}. Check the connection, or upload its BIF file."
        ) from None
