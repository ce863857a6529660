"""CBAMN: the acyclic weights nearest to cyclic ones (Zhang et al. 2024, Algorithm 1).

Minimise (λ₁/2)‖W₀ − W‖² + λ₂‖W‖₁ subject to h(W) = tr exp(W ⊙ W) − d = 0. The weights are not negative, so
the objective is (λ₁/2)‖T − W‖² plus a constant, with T = W₀ − λ₂/λ₁.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components

from mindmerge_core.runtime.compilation import compiled, kernel

DECAY = 0.25
GROWTH = 10.0
TOLERANCE = 1e-8
MAX_PENALTY = 1e16
SMALLEST_WEIGHT = 0.5
_MAX_STEPS = 60


def cbamn(weights: np.ndarray, lambda1: float, lambda2: float) -> np.ndarray:
    """The solution's weights, with those under 0.5 set to zero."""
    solution = np.where(weights > 0, weights - lambda2 / lambda1, 0).clip(0)
    # An arc on no cycle does not enter h, so it is at its optimum already.
    _, component = connected_components(solution, connection="strong")
    for label in np.flatnonzero(np.bincount(component) > 1):
        block = np.ix_(component == label, component == label)
        ideal = solution[block]
        # An exact tie is a saddle point, at which both directions would shrink to nothing.
        nudge = 1 + 1e-3 * np.linspace(0, -1, ideal.size).reshape(ideal.shape)
        solution[block] = _solve(np.ascontiguousarray(ideal * nudge), float(lambda1)) / nudge
    return np.where(solution >= SMALLEST_WEIGHT, solution, 0)


@compiled
def _solve(ideal: np.ndarray, lambda1: float) -> np.ndarray:
    """The augmented Lagrangian method, from W = 0, where the exponential can't overflow."""
    weights = np.zeros(ideal.shape)
    penalty = 1.0
    multiplier = 0.0
    violation = np.inf
    while violation > TOLERANCE and penalty < MAX_PENALTY:
        weights, reached = _minimise(ideal, weights, lambda1, penalty, multiplier)
        if reached >= DECAY * violation:
            penalty *= GROWTH
        else:
            violation = reached
            multiplier += penalty * violation
    return weights


@compiled
def _minimise(
    ideal: np.ndarray, weights: np.ndarray, lambda1: float, penalty: float, multiplier: float
) -> tuple[np.ndarray, float]:
    """Projected Gauss–Newton steps with backtracking. Returns the weights and their h."""
    step = np.empty(ideal.shape)
    trial = np.empty(ideal.shape)
    walks, h = _walks(weights)
    loss = _loss(ideal, weights, lambda1) + h * (multiplier + penalty * h / 2)
    for _ in range(_MAX_STEPS):
        _newton_step(ideal, weights, walks, lambda1, penalty, multiplier + penalty * h, step)
        length = 1.0
        while length > 1e-6:
            for i in range(len(ideal)):
                for j in range(len(ideal)):
                    trial[i, j] = max(weights[i, j] + length * step[i, j], 0.0)
            trial_walks, trial_h = _walks(trial)
            trial_loss = _loss(ideal, trial, lambda1) + trial_h * (multiplier + penalty * trial_h / 2)
            if trial_loss < loss:
                break
            length /= 2
        else:
            break
        gain = loss - trial_loss
        weights = trial.copy()
        walks = trial_walks
        h = trial_h
        loss = trial_loss
        if gain < 1e-7 * loss:
            break
    return weights, h


@kernel
def _loss(ideal: np.ndarray, weights: np.ndarray, lambda1: float) -> float:
    total = 0.0
    for i in range(len(ideal)):
        for j in range(len(ideal)):
            total += (ideal[i, j] - weights[i, j]) ** 2
    return lambda1 * total / 2


@kernel
def _newton_step(
    ideal: np.ndarray,
    weights: np.ndarray,
    walks: np.ndarray,
    lambda1: float,
    penalty: float,
    pull: float,
    step: np.ndarray,
) -> None:
    """Solve (D + ρ ∇h ∇hᵀ) step = −∇L by Sherman–Morrison, with D = λ₁ + 2 (α + ρh) exp(W ⊙ W)ᵀ."""
    along = 0.0
    norm = 0.0
    for i in range(len(ideal)):
        for j in range(len(ideal)):
            diagonal = lambda1 + 2 * pull * walks[j, i]
            slope = 2 * weights[i, j] * walks[j, i]
            step[i, j] = lambda1 * ideal[i, j] / diagonal - weights[i, j]
            along += slope * step[i, j]
            norm += slope * slope / diagonal
    shift = penalty * along / (1 + penalty * norm)
    for i in range(len(ideal)):
        for j in range(len(ideal)):
            step[i, j] -= shift * 2 * weights[i, j] * walks[j, i] / (lambda1 + 2 * pull * walks[j, i])


@compiled
def _walks(weights: np.ndarray) -> tuple[np.ndarray, float]:
    """exp(W ⊙ W) − I and its trace h, by scaling and squaring.

    No term is negative, so h keeps its relative precision beside entries of any size. Where it overflows,
    the comparison of losses fails and the step is shortened.
    """
    n = len(weights)
    scaled = np.empty(weights.shape)
    largest = 0.0
    squarings = 0
    for i in range(n):
        total = 0.0
        for j in range(n):
            total += weights[i, j] ** 2
        largest = max(largest, total)
    while largest > 0.05 * 2.0**squarings and squarings < 60:
        squarings += 1
    for i in range(n):
        for j in range(n):
            scaled[i, j] = weights[i, j] ** 2 / 2.0**squarings
    walks = scaled.copy()
    for order in range(5, 1, -1):
        walks = _product_plus(scaled, walks, 1 / order, 1.0)
    for _ in range(squarings):
        walks = _product_plus(walks, walks, 1.0, 2.0)
    h = 0.0
    for i in range(n):
        h += walks[i, i]
    return walks, h


@compiled
def _product_plus(left: np.ndarray, right: np.ndarray, scale: float, left_scale: float) -> np.ndarray:
    result = np.dot(left, right)
    for i in range(len(left)):
        for j in range(len(left)):
            result[i, j] = scale * result[i, j] + left_scale * left[i, j]
    return result
