"""Fitting a network to another population: its mix of patients, and their risks."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import logit

from mindmerge_core.errors import InputError
from mindmerge_core.fitting.case_mix import recounted, with_average_risk
from mindmerge_core.fitting.revision import Revision, fit_revision
from mindmerge_core.measures.prediction import calibration_intercept, calibration_line
from mindmerge_core.network.logistic import Logistic, split_terms
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node, prior_weight

# Blanks are summed out after the tables, so one correction of the log odds is not exact.
ROUNDS = 3
# By the last round, the slope must be this close to 1.
SETTLED = 0.1
# Intervals need the covariance of every pair of coefficients. A plain table with more rows gets none.
MOST_PLAIN_ROWS = 2000


def recalibrated(
    network: Network, codes: np.ndarray, risks_of: Callable[[Network], np.ndarray], seed: int
) -> Network:
    """The network for the patients of `codes[variable, row]`, whose outcomes are all known.

    The outcome's log odds are shifted and scaled, and each finding's effect moves as far as these patients
    support. An unknown finding is averaged over the other tables, so those are fitted to them too.
    """
    assert network.outcome
    node = network.nodes[network.outcome.name]
    if len(node.variable.states) != 2:
        raise InputError("Only an outcome with two states can be recalibrated.")
    event = node.variable.states.index(network.outcome.event)
    columns = dict(zip(network.nodes, codes, strict=True))
    events = columns[node.name] == event
    measured = [name for name in node.parents if (columns[name] >= 0).any()]
    if not measured:
        raise InputError("No parent of the outcome was measured there, so the model can't be recalibrated.")
    updated, patients = recounted(network, codes, seed)

    def with_outcome(logistic: Logistic) -> Network:
        table = logistic.table(patients.shape, event)
        return _with_node(updated, Node(node.variable, node.parents, table, logistic=logistic))

    logistic = node.logistic or _as_logistic(node, event)
    for _ in range(ROUNDS):
        shift, scale = calibration_line(events, risks_of(with_outcome(logistic)))
        if not scale.value > 0:
            raise InputError("The risks don't rise with the outcome there, so recalibration can't help.")
        logistic = _rescaled(logistic, shift.value, scale.value)
    if abs(scale.value - 1) > SETTLED:
        raise InputError("Too little was measured there to tell how far the risks should spread.")
    updated = with_outcome(logistic)
    revision = fit_revision(updated, codes, events, risks_of(updated))
    logistic = _revised(logistic, revision, patients)
    # Only the level is corrected from here on. A slope would undo the revision's shrinkage.
    for _ in range(ROUNDS):
        risks = risks_of(with_outcome(logistic))
        logistic = _rescaled(logistic, calibration_intercept(events, risks).value, 1.0)
        updated = with_average_risk(with_outcome(logistic), events.mean(), measured)
    if not logistic.covariance.size:
        return _with_node(updated, replace(updated.nodes[node.name], logistic=None))
    return with_outcome(_with_known_level(logistic, patients, risks))


def _with_node(network: Network, node: Node) -> Network:
    return replace(network, nodes={**network.nodes, node.name: node})


def _as_logistic(node: Node, event: int) -> Logistic:
    """A plain table as a coefficient for each row, beside main effects of 0 for the revision to move."""
    assert node.counts is not None
    axes = tuple(range(len(node.parents)))
    risks = node.table[..., event].ravel()
    sizes = node.counts.sum(axis=-1).ravel() + prior_weight(2)
    zeros = np.zeros(1 + sum(node.table.shape[:-1]))
    variances = np.r_[zeros, 1 / (sizes * risks * (1 - risks))]
    return Logistic(
        terms=((), *((axis,) for axis in axes), axes),
        coefficients=np.r_[zeros, logit(risks)],
        covariance=np.diag(variances) if len(risks) <= MOST_PLAIN_ROWS else np.empty(0),
    )


def _rescaled(logistic: Logistic, intercept: float, slope: float) -> Logistic:
    coefficients = slope * logistic.coefficients
    coefficients[0] += intercept
    return replace(logistic, coefficients=coefficients, covariance=slope**2 * logistic.covariance)


def _revised(logistic: Logistic, revision: Revision, patients: np.ndarray) -> Logistic:
    """The covariance is the old one less the errors that the revision corrects, plus the revision's own."""
    size = len(logistic.coefficients)
    # The intercept and the main effects are the first coefficients.
    directions = np.column_stack([np.eye(size, len(revision.changes) - 1), logistic.coefficients])
    revised = replace(logistic, coefficients=logistic.coefficients + directions @ revision.changes)
    if not logistic.covariance.size:
        return revised
    pulls = _information_times(logistic, patients, directions)
    # An error in the coefficients as the nearest set of changes, and how much of that the revision undoes.
    as_changes = np.linalg.pinv(pulls @ directions, rcond=1e-10, hermitian=True) @ pulls
    left = np.eye(size) - directions @ revision.gain @ as_changes
    covariance = left @ logistic.covariance @ left.T + directions @ revision.covariance @ directions.T
    return replace(revised, covariance=covariance)


def _with_known_level(logistic: Logistic, patients: np.ndarray, risks: np.ndarray) -> Logistic:
    """The intercept makes up for every other error in the mean risk, which leaves the chance in who had
    the outcome."""
    intercept = np.eye(len(logistic.coefficients), 1)
    pull = _information_times(logistic, patients, intercept)
    left = np.eye(len(intercept)) - intercept @ pull / pull[0, 0]
    covariance = left @ logistic.covariance @ left.T
    covariance[0, 0] += risks @ (1 - risks) / pull[0, 0] ** 2
    return replace(logistic, covariance=covariance)


def _information_times(logistic: Logistic, patients: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """(Xᵀ W X `directions`)ᵀ, for this many patients in each row of the table."""
    shape = patients.shape
    weights = patients * logistic.table(shape, event=1).prod(axis=-1)
    whole_table = (slice(None),) * len(shape)
    products = []
    for direction in directions.T:
        blocks = split_terms(direction, logistic.terms, shape)
        log_odds = sum(block for block in blocks if block.any())
        products.append(logistic.chain(weights * log_odds, whole_table, shape))
    return np.array(products)
