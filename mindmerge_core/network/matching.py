"""The real patients behind an answer."""

from typing import NamedTuple

import numpy as np

from mindmerge_core.network.network import Network
from mindmerge_core.network.query import Question

FEW_MATCHES = 30


class Matches(NamedTuple):
    patients: int
    events: int


def count_matches(network: Network, codes: np.ndarray, question: Question) -> Matches:
    """The patients of `codes[variable, row]` who were seen with every finding. A blank matches nothing."""
    columns = dict(zip(network.nodes, codes, strict=True))
    matches = columns[question.target] >= 0
    for name, allowed in question.all_observed().see.items():
        matches &= (columns[name] >= 0) & allowed[columns[name]]
    return Matches(int(matches.sum()), int(question.event[columns[question.target][matches]].sum()))
