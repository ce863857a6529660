"""The real patients behind an answer."""

from typing import NamedTuple

import numpy as np

from mindmerge_core.network.network import Network
from mindmerge_core.network.query import Query

FEW_MATCHES = 30


class Matches(NamedTuple):
    patients: int
    events: int


def count_matches(network: Network, codes: np.ndarray, query: Query) -> Matches:
    """The patients of `codes[variable, row]` who were seen with every finding. A blank matches nothing."""
    columns = dict(zip(network.nodes, codes, strict=True))
    matches = columns[query.target] >= 0
    for name, allowed in query.all_observed().see.items():
        matches &= (columns[name] >= 0) & allowed[columns[name]]
    return Matches(int(matches.sum()), int(query.event[columns[query.target][matches]].sum()))
