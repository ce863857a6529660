"""Choosing the outcome's parents: the arcs that fusion kept, then predictors that the resamples agree on."""

from math import prod

import numpy as np
from scipy.special import chdtrc

from mindmerge_core.discovery.constraints import MAX_TABLE_CELLS, Constraints
from mindmerge_core.fitting.training import Training
from mindmerge_core.runtime.runner import Runner

MOST_PARENTS = 10
# Only this many variables, the strongest on their own, enter the resamples, and only this many rows.
MOST_CANDIDATES = 60
MOST_ROWS = 100_000
RESAMPLES = 50
# A predictor's p-value must be under both the rising bar of this false discovery rate and ALPHA.
FALSE_DISCOVERY_RATE = 0.2
ALPHA = 0.05


def choose_parents(
    training: Training, dag: np.ndarray, constraints: Constraints, seed: int, runner: Runner
) -> tuple[list[int], np.ndarray]:
    """The parents, and for each variable the share of resamples in which forward selection takes it.

    Blanks tell nothing here. Imputed ones would repeat the outcome.
    """
    outcome, event = training.locate_outcome()
    arity = training.arity
    ordered = [variable.bands is not None for variable in training.variables]
    parents = np.flatnonzero(dag[:, outcome]).tolist()
    stability = np.zeros(len(arity))
    allowed = np.flatnonzero(constraints.allowed[:, outcome])
    codes = training.codes[:, :MOST_ROWS]
    events = (codes[outcome] == event).astype(np.float32)
    if not len(allowed) or not events.var():
        return parents, stability
    features = {v: _features(codes[v], arity[v], ordered[v]) for v in allowed.tolist()}
    alone = [np.inf if v in parents else _strength(features[v], events) for v in features]
    candidates = allowed[np.argsort(np.negative(alone), kind="stable")[:MOST_CANDIDATES]]
    regression = _Regression([features[v] for v in candidates], events)
    chosen = runner.map(
        "Choosing the outcome's parents", lambda n: regression.select((seed, n)), range(RESAMPLES)
    )
    times_chosen = np.bincount(np.concatenate(chosen).astype(int), minlength=len(candidates))
    stability[candidates] = times_chosen / RESAMPLES
    products = regression.products(np.ones(len(events)))
    for position in np.flatnonzero(np.isin(candidates, parents)).tolist():
        products = regression.adjusted(products, position)
    for position in np.argsort(-stability[candidates], kind="stable").tolist():
        variable = int(candidates[position])
        has_room = prod(arity[[*parents, variable, outcome]].tolist()) <= MAX_TABLE_CELLS
        if variable in parents or not has_room or len(parents) >= min(MOST_PARENTS, constraints.max_parents):
            continue
        # A rising bar keeps noise out however many columns there are (Benjamini and Gavrilov 2009).
        bar = min(FALSE_DISCOVERY_RATE * (len(parents) + 1) / len(allowed), ALPHA)
        if chdtrc(regression.freedom[position], regression.evidence(products)[position]) < bar:
            parents.append(variable)
            products = regression.adjusted(products, position)
    return sorted(parents), stability


def _features(codes: np.ndarray, n_states: int, is_ordered: bool) -> np.ndarray:
    """`[feature, row]`, uncorrelated and with variance 1. Bands get only a trend and a bend, which a test
    finds in fewer patients than it needs for a free effect in each band."""
    shares = np.bincount(codes[codes >= 0], minlength=n_states) / len(codes)
    basis = np.vander(np.arange(n_states), 3) if is_ordered else np.eye(n_states)
    basis = basis - shares @ basis / max(shares.sum(), 1e-12)
    spreads, directions = np.linalg.eigh(basis.T * shares @ basis)
    scores = basis @ directions[:, spreads > 1e-9] / np.sqrt(spreads[spreads > 1e-9])
    return np.vstack([scores, np.zeros(scores.shape[1])]).astype(np.float32).T[:, codes]


def _strength(features: np.ndarray, events: np.ndarray) -> float:
    """How many standard deviations a variable's χ² alone is above chance."""
    statistic = ((features @ events) ** 2).sum() / events.var() / len(events)
    return float((statistic - len(features)) / np.sqrt(max(len(features), 1)))


class _Regression:
    """Least squares of the event on the features, from their cross products alone.

    It ranks variables almost as logistic regression does, and a resample costs one matrix product.
    """

    def __init__(self, features: list[np.ndarray], events: np.ndarray) -> None:
        sizes = np.array([len(block) for block in features])
        self.n_rows = len(events)
        self.freedom = sizes.clip(1)
        # Short blocks are padded with an all-zero column, so that all can be solved at once.
        self.design = np.vstack([*features, np.zeros_like(events), events]).T.copy()
        zero_column = self.design.shape[1] - 2
        self.blocks = np.full((len(sizes), self.freedom.max()), zero_column)
        for block, end, size in zip(self.blocks, np.cumsum(sizes), sizes, strict=True):
            block[:size] = np.arange(end - size, end)

    def products(self, weights: np.ndarray) -> np.ndarray:
        root = np.sqrt(weights[weights > 0], dtype=np.float32)
        design = self.design[weights > 0] * root[:, None]
        sums = (root @ design).astype(float)
        return (design.T @ design).astype(float) - np.outer(sums, sums) / self.n_rows

    def evidence(self, products: np.ndarray) -> np.ndarray:
        """Each variable's χ², given those adjusted for. The unit ridge absorbs repeated features."""
        gram = products[self.blocks[:, :, None], self.blocks[:, None, :]] + np.eye(self.blocks.shape[1])
        cross = products[self.blocks, -1]
        explained = (cross * np.linalg.solve(gram, cross[..., None])[..., 0]).sum(axis=1)
        return self.n_rows * explained / max(products[-1, -1], 1e-9)

    def adjusted(self, products: np.ndarray, variable: int) -> np.ndarray:
        block = self.blocks[variable]
        gram = products[np.ix_(block, block)] + np.eye(len(block))
        return products - products[:, block] @ np.linalg.solve(gram, products[block])

    def select(self, resample: tuple[int, int]) -> list[int]:
        rows = np.random.default_rng(resample).integers(self.n_rows, size=self.n_rows)
        products = self.products(np.bincount(rows, minlength=self.n_rows))
        chosen: list[int] = []
        while len(chosen) < MOST_PARENTS:
            # Akaike's 2 for each parameter, and 1 for the noise that resampling adds.
            gains = self.evidence(products) - 3 * self.freedom
            gains[chosen] = 0
            if gains.max() <= 0:
                break
            chosen.append(int(gains.argmax()))
            products = self.adjusted(products, chosen[-1])
        return chosen
