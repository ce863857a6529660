"""Samples of a network whose graph is known."""

from dataclasses import dataclass

import numpy as np

from mindmerge_core.discovery.constraints import Constraints
from mindmerge_core.discovery.discovery import Discovery
from mindmerge_core.discovery.ensemble import discover
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.network.network import Network
from mindmerge_core.runtime.runner import Runner


@dataclass(frozen=True)
class Sample:
    """Rows drawn from a network. The columns are shuffled, since their order could give the graph away."""

    names: list[str]
    codes: np.ndarray  # [variable, row]
    arity: np.ndarray
    truth: np.ndarray
    seed: int

    @property
    def constraints(self) -> Constraints:
        return Knowledge().constraints(self.names, self.arity)

    def discover(self, method: str, runner: Runner) -> Discovery:
        return discover(
            self.codes[None], self.arity, self.constraints, Settings(method, seed=self.seed), runner
        )


def draw_sample(network: Network, n_rows: int, seed: int) -> Sample:
    order = np.random.default_rng([seed, n_rows]).permutation(len(network.nodes))
    variables = [network.variables[position] for position in order]
    return Sample(
        names=[variable.name for variable in variables],
        codes=network.sample(n_rows, seed)[order],
        arity=np.array([len(variable.states) for variable in variables]),
        truth=network.adjacency[np.ix_(order, order)],
        seed=seed,
    )
