"""How far each finding's effect differs in another population, shrunk towards no difference."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit, log_expit, softmax

from mindmerge_core.fitting.specification import Specification
from mindmerge_core.measures.prediction import log_odds, logistic_fit
from mindmerge_core.network.inference import marginals
from mindmerge_core.network.network import Network
from mindmerge_core.network.query import make_query

PENALTIES = (4096.0, 256.0, 64.0, 16.0, 4.0, 1.0)
# The first penalty all but forbids a difference. Another must beat it by this much log marginal likelihood.
NEEDED_EVIDENCE = 3.0
MOST_ROWS = 100_000


class Revision(NamedTuple):
    """What to add to the log odds: a constant, a number for each state of each parent, and a multiple of
    the log odds themselves."""

    changes: np.ndarray
    gain: np.ndarray  # the matrix that takes the changes needed to those expected after shrinkage
    covariance: np.ndarray
    evidence: float  # the log marginal likelihood, by Laplace's approximation


def fit_revision(network: Network, codes: np.ndarray, events: np.ndarray, risks: np.ndarray) -> Revision:
    """`risks` are the network's for `codes[variable, row]`. The patients choose how much to shrink."""
    assert network.outcome
    rows = slice(None, None, ceil(len(events) / MOST_ROWS))
    parents = network.nodes[network.outcome.name].parents
    odds = log_odds(risks[rows])
    design = np.vstack([np.ones(len(odds)), *_indicators(network, parents, codes[:, rows]), odds])
    variables = [network.nodes[parent].variable for parent in parents]
    shape = tuple(len(variable.states) for variable in variables)
    ordered = tuple(variable.bands is not None for variable in variables)
    stiffest, *looser = (
        _penalised(events[rows], design, Specification(shape, ordered, penalty).precision())
        for penalty in PENALTIES
    )
    best = max(looser, key=lambda revision: revision.evidence)
    chosen = best if best.evidence > stiffest.evidence + NEEDED_EVIDENCE else stiffest
    return chosen._replace(covariance=_mean_square_error(chosen, [stiffest, *looser]))


def _mean_square_error(chosen: Revision, revisions: list[Revision]) -> np.ndarray:
    """Over all the penalties, since a difference that few patients can't show may still be there."""
    gaps = [each.changes - chosen.changes for each in revisions]
    errors = [each.covariance + np.outer(gap, gap) for each, gap in zip(revisions, gaps, strict=True)]
    return np.average(errors, axis=0, weights=softmax([each.evidence for each in revisions]))


def _indicators(network: Network, names: Sequence[str], codes: np.ndarray) -> list[np.ndarray]:
    """`[state, row]` for each variable. A blank is spread over the states as the population is."""
    shares = marginals(network, make_query(network))
    columns = dict(zip(network.nodes, codes, strict=True))
    return [np.column_stack([np.eye(len(shares[name])), shares[name]])[:, columns[name]] for name in names]


def _penalised(events: np.ndarray, design: np.ndarray, prior: np.ndarray) -> Revision:
    """The design's last row is the log odds so far, and their multiple has no prior."""
    precision = block_diag(prior, 0)
    changes = np.array([each.value for each in logistic_fit(events, design, design[-1], precision)])
    odds = design[-1] + changes @ design
    information = design * (expit(odds) * expit(-odds)) @ design.T
    fit = log_expit(np.where(events, odds, -odds)).sum() - changes @ precision @ changes / 2
    narrowing = np.linalg.slogdet(information + precision)[1] - np.linalg.slogdet(prior)[1]
    covariance = np.linalg.inv(information + precision)
    return Revision(
        changes, gain=covariance @ information, covariance=covariance, evidence=fit - narrowing / 2
    )
