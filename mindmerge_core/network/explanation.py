"""Why a risk is what it is, and which unknown would move it most."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import comb

import numpy as np
from scipy.special import rel_entr

from mindmerge_core.network.inference import joint_with_event, posteriors, probability
from mindmerge_core.network.network import Network
from mindmerge_core.network.query import Query

MOST_EXACT = 10
ORDERS = 32
SEED = 0
_NO_CHANGE = 1e-10


@dataclass(frozen=True)
class Contribution:
    """One finding's part in the change from the average risk."""

    name: str
    change: float
    is_redundant: bool  # given the other findings, removing it would change nothing


@dataclass(frozen=True)
class Swing:
    """What finding out one unknown variable could do."""

    name: str
    risks: np.ndarray  # [state]; NaN where the state is impossible
    chances: np.ndarray  # [state]
    information: float  # bits that it is expected to tell of the target

    @property
    def width(self) -> float:
        return float(np.nanmax(self.risks) - np.nanmin(self.risks))


def shapley_contributions(network: Network, query: Query) -> list[Contribution]:
    """The observed findings' Shapley values, which add up to their risk less the average risk.

    Past MOST_EXACT findings they are averaged over seeded orders, each also reversed; they still add up.
    """
    names = [name for name in network.nodes if name in query.see]
    k = len(names)
    if k == 0:
        return []
    risks_given = partial(_risks, network, query, names)
    changes = _exact_values(risks_given, k) if k <= MOST_EXACT else _sampled_values(risks_given, k)
    *without_each, with_all = risks_given(~np.eye(k + 1, k, dtype=bool))
    contributions = [
        Contribution(name, float(change), is_redundant=bool(abs(without - with_all) < _NO_CHANGE))
        for name, change, without in zip(names, changes, without_each, strict=True)
    ]
    return sorted(contributions, key=lambda contribution: -abs(contribution.change))


def _exact_values(risks_given: Callable[[np.ndarray], np.ndarray], k: int) -> np.ndarray:
    subsets = np.arange(1 << k)
    present = (subsets[:, None] >> np.arange(k) & 1).astype(bool)
    risks = risks_given(present)
    weight_by_size = np.array([1 / (k * comb(k - 1, size)) for size in range(k)] + [0])
    weights = weight_by_size[present.sum(axis=1)]
    return np.array([weights @ (risks[subsets | 1 << i] - risks) for i in range(k)])


def _sampled_values(risks_given: Callable[[np.ndarray], np.ndarray], k: int) -> np.ndarray:
    places = np.random.default_rng(SEED).permuted(np.tile(np.arange(k), (ORDERS // 2, 1)), axis=1)
    places = np.concatenate([places, k - 1 - places])
    present = places[:, None, :] < np.arange(k + 1)[:, None]
    steps = np.diff(risks_given(present.reshape(-1, k)).reshape(ORDERS, k + 1))
    return np.take_along_axis(steps, places, axis=1).mean(axis=0)


def _risks(network: Network, query: Query, names: list[str], present: np.ndarray) -> np.ndarray:
    """The risk under each row of `present[row, finding]`."""
    evidence = {name: query.see[name][:, None] | ~present[:, i] for i, name in enumerate(names)}
    return posteriors(network, query.target, evidence, len(present))[:, query.event].sum(axis=1)


def swings(network: Network, query: Query) -> list[Swing]:
    """For each unknown variable, the risk under each of its states. The most informative is first."""
    risk = probability(network, query)
    result = []
    for name, joint in joint_with_event(network, query).items():
        if name != query.target and name not in query.see and name not in query.do:
            chances = joint.sum(axis=0)
            risks = np.divide(joint[1], chances, out=np.full(len(chances), np.nan), where=chances > 0)
            information = rel_entr(joint.clip(0), np.outer([1 - risk, risk], chances)).sum() / np.log(2)
            result.append(Swing(name, risks, chances, max(float(information), 0.0)))
    return sorted(result, key=lambda swing: -swing.information)
