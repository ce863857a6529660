"""`example:paper`: an invented network that gives the paper's worked example, and a cohort drawn from it."""

import tomllib
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from mindmerge_core.model.model import GIVEN, Model
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node
from mindmerge_core.resources import ASSETS
from mindmerge_core.variables.bands import Bands, adult_bands
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable

COHORT_NAME = "Synthetic teaching cohort"


@cache
def _definition() -> dict[str, Any]:
    return tomllib.loads((ASSETS / "examples" / "paper.toml").read_text(encoding="utf-8"))


def walkthrough() -> list[dict[str, Any]]:
    """The paper's three steps, each with a `title`, a `text` and what to `see`."""
    return _definition()["steps"]


@cache
def teaching_model() -> Model:
    definition = _definition()
    nodes: dict[str, Node] = {}
    for name, entry in definition["nodes"].items():
        concept = concepts()[name]
        bands = adult_bands(concept, concept.units[0], knows_sex=True) if concept.units else None
        states = bands.labels() if bands else tuple(entry.get("states", ("no", "yes")))
        kind = "outcome" if name == definition["outcome"]["name"] else concept.kind
        shifts = entry.get("shifts", {})
        variable = Variable(name, states, concept.label, kind=kind, concept=name, bands=bands)
        nodes[name] = Node(variable, tuple(shifts), _table(entry["base"], shifts))
    network = Network(nodes, Outcome(**definition["outcome"]))
    return Model(
        network,
        definition["title"],
        credit=definition["credit"],
        illustrative=True,
        stated_directions=dict.fromkeys(network.graph.edges, GIVEN),
    )


def _table(base: list[float], shifts: dict[str, list[float]]) -> np.ndarray:
    """Each parent's state adds its shift to the log odds of every state against the one before it."""
    total = sum(np.ix_(*map(np.array, shifts.values())), np.zeros(()))
    return softmax(np.log(base) + total[..., None] * np.arange(len(base)), axis=-1)


def teaching_cohort(n_patients: int = 5000, seed: int = 0) -> pd.DataFrame:
    """Synthetic patients with raw values and blanks, as a hospital's extract would have."""
    network = teaching_model().network
    random = np.random.default_rng([seed, 1])
    columns: dict[str, Any] = {"patient_id": [f"S{number + 1:05d}" for number in range(n_patients)]}
    for variable, codes in zip(network.variables, network.sample(n_patients, seed), strict=True):
        entry = _definition()["nodes"][variable.name]
        if variable.bands:
            values = _raw_values(variable.bands, codes, entry, random)
        else:
            values = np.array(variable.states)[codes]
        columns[variable.name] = pd.Series(values).mask(random.random(n_patients) < entry.get("blank", 0))
    return pd.DataFrame(columns)


def _raw_values(
    bands: Bands, codes: np.ndarray, entry: dict[str, Any], random: np.random.Generator
) -> np.ndarray:
    """Values that a laboratory could print, thinning out towards the ends of their span."""
    low, high = entry["span"]
    step = 10.0 ** -entry["decimals"]
    grid = np.arange(low, high + step / 2, step).round(entry["decimals"])
    density = np.minimum(grid - low, high - grid) + (high - low) / 20
    values = np.empty(len(codes))
    for state in range(len(bands.levels)):
        inside = bands.index(grid) == state
        values[codes == state] = random.choice(
            grid[inside], (codes == state).sum(), p=density[inside] / density[inside].sum()
        )
    return values
