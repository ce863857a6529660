"""A finished model: the network, the evidence for its arcs, and its origin. It holds no patient rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import networkx as nx
import numpy as np
import pandas as pd

from mindmerge_core.discovery.directions import BY_KNOWLEDGE
from mindmerge_core.model.provenance import Directions, Provenance
from mindmerge_core.model.signature import Signature
from mindmerge_core.model.validation_summary import ValidationSummary
from mindmerge_core.network.network import Network
from mindmerge_core.network.query import Findings, make_query
from mindmerge_core.network.risk import Risk, risk
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable

# An arc's role. Another tool's file does not say whether its arcs are causes.
CAUSAL = "causal"
PREDICTIVE = "predictive only"
UNSTATED = "not stated"
# The direction of an arc that was not learned.
GIVEN = "given"
ILLUSTRATIVE = "Illustrative: not learned from patients"


@dataclass(frozen=True, eq=False)
class Model:
    network: Network
    title: str = ""
    provenance: Provenance | None = None
    notes: tuple[str, ...] = ()
    credit: str = ""
    illustrative: bool = False  # its numbers were chosen, not learned from patients
    validated: tuple[ValidationSummary, ...] = ()
    signature: Signature | None = None
    stated_directions: Directions | None = None  # for a model without a provenance

    @property
    def directions(self) -> Directions | None:
        """Any other arc only predicts. None if the model does not say which of its arcs are causes."""
        return self.provenance.directions if self.provenance else self.stated_directions

    def with_validation(self, latest: ValidationSummary) -> "Model":
        others = [earlier for earlier in self.validated if earlier.description != latest.description]
        return replace(self, validated=(*others, latest))

    def risk(
        self, see: Findings | None = None, do: Findings | None = None, target: Findings | None = None
    ) -> Risk:
        return risk(self.network, make_query(self.network, see, do, target))

    @property
    def default_target(self) -> dict[str, str]:
        """The outcome's event, or else the first state of the variable with the most ancestors."""
        if outcome := self.network.outcome:
            return {outcome.name: outcome.event}
        return {self._most_descended.name: self._most_descended.states[0]}

    @cached_property
    def _most_descended(self) -> Variable:
        network = self.network
        # Each variable and its ancestors, as the bits of a number.
        lineage: dict[str, int] = {}
        for bit, name in enumerate(nx.topological_sort(network.graph)):
            lineage[name] = 1 << bit
            for parent in network.nodes[name].parents:
                lineage[name] |= lineage[parent]
        return max(network.variables, key=lambda variable: lineage[variable.name].bit_count())

    def describe_target(self, target: Findings | None = None) -> Outcome:
        """What a risk is the risk of. Only the outcome has a time window."""
        query = make_query(self.network, target=target)
        outcome = self.network.outcome
        variable = self.network.variable(query.target)
        event = " or ".join(np.array(variable.states)[query.event])
        if outcome and (outcome.name, outcome.event) == (variable.name, event):
            return outcome
        window = outcome.window if outcome and outcome.name == variable.name else ""
        population = ""
        if outcome:
            population = outcome.population
        elif self.provenance:
            population = f"the {self.provenance.n_patients:,} rows it was learned from"
        return Outcome(
            variable.name, event, f"{variable.label} = {event}", window=window, population=population
        )

    @cached_property
    def arcs(self) -> pd.DataFrame:
        """A row for each arc, the most credible first. A network from a file has no evidence to show."""
        pairs = list(self.network.graph.edges)
        arcs = pd.DataFrame(pairs, columns=["source", "target"], dtype="str")
        directions = self.directions
        if directions is None:
            return arcs.assign(credibility=np.nan, direction=GIVEN, role=UNSTATED)
        arcs = arcs.assign(
            credibility=np.nan,
            direction=[directions.get(pair, BY_KNOWLEDGE) for pair in pairs],
            role=[CAUSAL if pair in directions else PREDICTIVE for pair in pairs],
        )
        provenance = self.provenance
        if provenance is None:
            return arcs
        fusion = provenance.fusion
        position = pd.Index(list(self.network.nodes))
        sources = position.get_indexer(arcs["source"])
        targets = position.get_indexer(arcs["target"])
        outcome = self.network.outcome.name if self.network.outcome else None
        stability = {(source, outcome): share for source, share in provenance.stability.items()}
        votes = fusion.votes[:, sources, targets] + fusion.votes[:, targets, sources]
        arcs = arcs.assign(
            credibility=fusion.credibility[sources, targets],
            stability=[stability.get(pair, np.nan) for pair in pairs],
            weight=fusion.weights[sources, targets],
            **dict(zip(fusion.learners, votes, strict=True)),
        ).round(6)
        return arcs.sort_values(
            ["credibility", "source", "target"], ascending=[False, True, True], ignore_index=True
        )
