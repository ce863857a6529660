"""Credibility-weighted fusion of the learners' graphs (Zhang et al. 2024, section 2.3.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mindmerge_core.discovery.settings import Settings

# The paper's threshold applies to this multiple of the mean weight, as in its authors' scripts.
WEIGHT_SCALE = 5


@dataclass(frozen=True)
class Fusion:
    """What the resamples say of each `[source, target]`."""

    learners: tuple[str, ...]
    weights: np.ndarray  # the paper's W₀
    credibility: np.ndarray  # the pair's weight, in either direction, as a share of the most it could be
    votes: np.ndarray  # [learner, source, target] -> share of the resamples
    majority: np.ndarray  # share of the resamples in which most learners found the arc

    def reordered(self, order: np.ndarray) -> "Fusion":
        sources, targets = np.ix_(order, order)
        return Fusion(
            learners=self.learners,
            weights=self.weights[sources, targets],
            credibility=self.credibility[sources, targets],
            votes=self.votes[:, sources, targets],
            majority=self.majority[sources, targets],
        )

    def reaches(self, threshold: float, settings: Settings) -> np.ndarray:
        """Flags each `[source, target]` that passes the threshold, on the method's own scale."""
        evidence = self.credibility if settings.thresholds_credibility else self.weights
        return evidence >= threshold


def fuse(learners: Sequence[str], d: int, resamples: Sequence[np.ndarray]) -> Fusion:
    """CW = (Σᵢ √(d/Nᵢ) Mᵢ) ⊙ (Σᵢ Mᵢ)/n, averaged over the resamples.

    Each resample lists its arcs as rows of (learner, source, target).
    """
    n = len(learners)
    weights, credibility, majority = np.zeros((3, d * d))
    votes = np.zeros((n, d, d))
    for arcs in resamples:
        learner, source, target = arcs.T
        n_arcs = np.bincount(learner, minlength=n)
        # An empty graph adds no weight, but it is still a vote against every arc.
        trust = np.where(n_arcs > 0, np.sqrt(d / n_arcs.clip(1)), 0)
        arc = source * d + target
        pair = np.minimum(source, target) * d + np.maximum(source, target)
        share = np.bincount(arc, minlength=d * d) / n
        weights += np.bincount(arc, trust[learner] * share[arc], d * d)
        pair_share = np.bincount(pair, minlength=d * d)[pair] / n
        credibility += np.bincount(pair, trust[learner] * pair_share / trust.sum(), d * d)
        majority += share > 0.5
        votes[learner, source, target] += 1
    count = len(resamples)
    upper = credibility.reshape(d, d) / count
    return Fusion(
        learners=tuple(learners),
        weights=WEIGHT_SCALE * weights.reshape(d, d) / count,
        credibility=(upper + upper.T).clip(max=1),
        votes=votes / count,
        majority=majority.reshape(d, d) / count,
    )
