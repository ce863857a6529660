"""Scott-Knott ESD ranks (Tantithamthavorn et al. 2019): methods share a rank if they differ negligibly."""

import numpy as np

NEGLIGIBLE = 0.2  # Cohen's d


def scott_knott_ranks(scores: np.ndarray) -> np.ndarray:
    """The rank of each column of `scores[repeat, method]`. The highest scores get rank 1."""
    order = np.argsort(-scores.mean(axis=0), kind="stable")
    ranks = np.empty(len(order), int)
    for rank, group in enumerate(_groups(scores, order), start=1):
        ranks[group] = rank
    return ranks


def _groups(scores: np.ndarray, members: np.ndarray) -> list[np.ndarray]:
    """Split where the sum of squares between the two parts is largest, until each part's ends are alike."""
    means = scores[:, members].mean(axis=0)
    spread = np.sqrt(scores[:, members[[0, -1]]].var(axis=0, ddof=min(1, len(scores) - 1)).mean())
    if means[0] - means[-1] < NEGLIGIBLE * spread + 1e-12:
        return [members]
    sizes = np.arange(1, len(means))
    sums = np.cumsum(means - means.mean())[:-1]
    cut = 1 + int(np.argmax(sums**2 / sizes + sums**2 / (len(means) - sizes)))
    return _groups(scores, members[:cut]) + _groups(scores, members[cut:])
