"""Extra band limits where the training outcome supports them."""

import numpy as np
from scipy.special import expit, ndtri, xlogy
from scipy.stats import rankdata

from mindmerge_core.measures.prediction import logistic_fit
from mindmerge_core.variables.bands import Bands, readable

MOST_BANDS = 5
# The likelihood-ratio χ² that a cut must be expected to gain.
NEEDED_EVIDENCE = 3.0
SMALLEST_BAND = 30
SMALLEST_SHARE = 0.03
MARGIN = 2.0


def grade(bands: Bands, values: np.ndarray, events: np.ndarray) -> Bands:
    """Split bands at the cuts that best follow the smoothed risk, while the evidence lasts."""
    usable = bands.is_plausible(values)
    values = values[usable]
    events = events[usable]
    smallest = max(SMALLEST_BAND, SMALLEST_SHARE * len(values))
    if len(values) < 2 * smallest or len(bands.levels) >= MOST_BANDS:
        return bands
    order = np.argsort(values)
    values = values[order]
    events_below = np.r_[0, np.cumsum(_smoothed(bands, values, events[order]))]
    sample = values[:: max(1, len(values) // 2000)]
    limits = {
        readable(limit, sample) for limit in np.quantile(values, np.arange(1, 20) / 20, method="inverted_cdf")
    }

    def fit(candidate: Bands) -> tuple[float, int]:
        """The log likelihood, and the number of bands that are large enough."""
        edges = np.r_[0, np.searchsorted(values, candidate.edges()), len(values)]
        sizes = np.diff(edges)
        hits = np.diff(events_below[edges])
        likelihood = xlogy(hits, hits) + xlogy(sizes - hits, sizes - hits) - xlogy(sizes, sizes)
        return float(likelihood.sum()), int((sizes >= smallest).sum())

    while len(bands.levels) < MOST_BANDS:
        likelihood, n_large = fit(bands)
        finer = [bands.with_cut(limit) for limit in sorted(limits) if _is_free(bands, limit)]
        gains = [2 * (new - likelihood) if large > n_large else 0 for new, large in map(fit, finer)]
        if max(gains, default=0) < NEEDED_EVIDENCE:
            break
        bands = finer[int(np.argmax(gains))]
    return bands


def _smoothed(bands: Bands, values: np.ndarray, events: np.ndarray) -> np.ndarray:
    """Each patient's risk on a curve with one bend. Cuts placed by raw events would follow their noise."""
    score = ndtri(rankdata(values) / (len(values) + 1)).clip(-2.3, 2.3)
    band = np.unique(bands.index(values), return_inverse=True)[1]
    design = np.vander(score, 3).T
    risks = expit(np.array([each.value for each in logistic_fit(events, design)]) @ design)
    steps = (np.bincount(band, events) / np.bincount(band))[band]
    on_curve = _log_likelihood(events, risks)
    on_steps = _log_likelihood(events, steps)
    # Where the bands as they are fit clearly better than the curve, they are left alone.
    return risks if on_curve > on_steps - MARGIN - band.max() / 2 else steps


def _log_likelihood(events: np.ndarray, risks: np.ndarray) -> float:
    return np.sum(xlogy(events, risks) + xlogy(~events, 1 - risks))


def _is_free(bands: Bands, limit: float) -> bool:
    """Whether the limit falls inside the same band for both sexes."""
    return not any(
        min(cut.value, cut.at(True)) <= limit <= max(cut.value, cut.at(True)) for cut in bands.cuts
    )
