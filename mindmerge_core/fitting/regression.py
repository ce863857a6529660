"""Penalised logistic regression on categories, in which each row switches on one coefficient of each term."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, eigh
from scipy.special import expit, log_expit

from mindmerge_core.fitting.specification import Specification
from mindmerge_core.network.logistic import Logistic
from mindmerge_core.runtime.compilation import compiled

# Blanks are taken to hide at most this share of the information on any combination of coefficients.
_MOST_HIDDEN = 0.98


def fit(
    specification: Specification, parents: np.ndarray, events: np.ndarray, start: np.ndarray | None = None
) -> np.ndarray:
    """The most probable coefficients for `parents[copy, parent, row]`, with each patient counted once."""
    precision = specification.precision()
    columns = specification.columns(np.concatenate(parents, axis=1))
    stacked = np.tile(events, len(parents)).astype(float)
    weight = 1 / len(parents)
    coefficients = np.zeros(len(precision))
    if start is not None:
        coefficients[: len(start)] = start[: len(precision)]

    def loss(trial: np.ndarray) -> tuple[float, np.ndarray]:
        odds = _log_odds(columns, trial)
        return trial @ precision @ trial / 2 - weight * log_expit((2 * stacked - 1) * odds).sum(), odds

    current, odds = loss(coefficients)
    for _ in range(50):
        risks = expit(odds)
        gradient, information = _moments(
            columns, weight * (stacked - risks), weight * risks * (1 - risks), len(precision)
        )
        gradient -= precision @ coefficients
        step = cho_solve(cho_factor(information + precision), gradient)
        if step @ gradient < 1e-3:
            return coefficients + step
        reached, odds = loss(coefficients + step)
        while reached > current and np.abs(step).max() > 1e-9:
            step /= 2
            reached, odds = loss(coefficients + step)
        coefficients = coefficients + step
        current = reached
    return coefficients


def left_out_loss(
    specification: Specification, parents: np.ndarray, events: np.ndarray, coefficients: np.ndarray
) -> float:
    """The leave-one-out log loss, by one Newton step for each row (Rad and Maleki 2020)."""
    columns = specification.columns(parents)
    odds = _log_odds(columns, coefficients)
    risks = expit(odds)
    weights = risks * (1 - risks)
    information = _moments(columns, weights, weights, len(coefficients))[1]
    spread = _quadratic_forms(columns, np.linalg.inv(information + specification.precision()))
    left_out = odds - spread * (events - risks) / (1 - spread * weights)
    return float(-log_expit(np.where(events, left_out, -left_out)).sum())


def with_covariance(
    specification: Specification, parents: np.ndarray, events: np.ndarray, coefficients: np.ndarray
) -> Logistic:
    """The model with its posterior covariance, less the information that the blanks hide (Louis 1982)."""
    size = len(coefficients)
    n_copies = len(parents)
    columns = np.stack([specification.columns(copy) for copy in parents], axis=1)  # [row, copy, term]
    flat = columns.reshape(-1, columns.shape[-1])
    risks = expit(_log_odds(flat, coefficients))
    precision = specification.precision()
    information = _moments(flat, risks, risks * (1 - risks) / n_copies, size)[1]
    if n_copies > 1:
        varies = (parents != parents[0]).any(axis=(0, 1))
        residuals = (events[:, None] - risks.reshape(-1, n_copies))[varies]
        hidden = _score_spread(columns[varies], residuals, size)
        shares, directions = eigh(hidden, information + precision)
        covariance = directions / (1 - shares.clip(0, _MOST_HIDDEN)) @ directions.T
    else:
        covariance = np.linalg.inv(information + precision)
    return Logistic(specification.terms, coefficients, covariance)


def _score_spread(columns: np.ndarray, residuals: np.ndarray, size: int) -> np.ndarray:
    """Σ over patients of the covariance, across the copies, of the patient's score."""
    n_rows, n_copies, n_terms = columns.shape
    squares = _moments(columns.reshape(-1, n_terms), residuals.ravel(), residuals.ravel() ** 2, size)[1]
    for start in range(0, n_rows, 4096):
        part = slice(start, start + 4096)
        cells = (columns[part] + size * np.arange(len(columns[part]))[:, None, None]).ravel()
        sums = np.bincount(cells, np.repeat(residuals[part], n_terms), len(columns[part]) * size)
        sums = sums.reshape(-1, size)
        squares -= sums.T @ sums / n_copies
    return squares / (n_copies - 1)


@compiled
def _log_odds(columns: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    odds = np.zeros(len(columns))
    for row in range(len(columns)):
        for column in columns[row]:
            odds[row] += coefficients[column]
    return odds


@compiled
def _moments(
    columns: np.ndarray, first: np.ndarray, second: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Xᵀ first and Xᵀ diag(second) X."""
    vector = np.zeros(size)
    matrix = np.zeros((size, size))
    for row in range(len(columns)):
        active = columns[row]
        for term in range(len(active)):
            vector[active[term]] += first[row]
            for other in active[: term + 1]:
                matrix[active[term], other] += second[row]
    for i in range(size):
        for j in range(i):
            matrix[j, i] = matrix[i, j]
    return vector, matrix


@compiled
def _quadratic_forms(columns: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    forms = np.zeros(len(columns))
    for row in range(len(columns)):
        total = 0.0
        for i in columns[row]:
            for j in columns[row]:
                total += matrix[i, j]
        forms[row] = total
    return forms
