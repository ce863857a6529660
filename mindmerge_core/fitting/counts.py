"""From patients to a plain table."""

from math import prod

import numpy as np

from mindmerge_core.network.node import prior_weight


def count_family(codes: np.ndarray, family: list[int], arity: np.ndarray) -> np.ndarray:
    """The family's table, from the rows in which all of it is known."""
    members = codes[family]
    shape = tuple(arity[family].tolist())
    cells = np.ravel_multi_index(tuple(members[:, (members >= 0).all(axis=0)]), shape)
    return np.bincount(cells, minlength=prod(shape)).reshape(shape).astype(np.int32)


def prior_counts(counts: np.ndarray) -> np.ndarray:
    """Half a patient spread like the whole cohort, and a quarter in each state so that none is impossible."""
    totals = counts.reshape(-1, counts.shape[-1]).sum(axis=0)
    return 0.25 + 0.5 * totals / totals.sum()


def smooth(counts: np.ndarray) -> np.ndarray:
    return (counts + prior_counts(counts)) / (
        counts.sum(axis=-1, keepdims=True) + prior_weight(counts.shape[-1])
    )
