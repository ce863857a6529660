"""A finished model: the network, the evidence for its arcs, and its origin. It holds no patient rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import networkx as nx
import numpy as np
import pandas as pd

from mindmerge_core.model.provenance import Provenance
from mindmerge_core.model.validation_summary import ValidationSummary
from mindmerge_core.network.inference import posteriors
from mindmerge_core.network.network import Network
from mindmerge_core.network.query import Findings, make_query
from mindmerge_core.network.risk import Risk, risk
from mindmerge_core.preparation.encoding import align, describe_unreadable, encode
from mindmerge_core.variables.outcome import Outcome

CAUSAL = "causal"
PREDICTIVE = "predictive only"


@dataclass(frozen=True, eq=False)
class Model:
    network: Network
    title: str = ""
    provenance: Provenance | None = None
    notes: tuple[str, ...] = ()
    credit: str = ""
    illustrative: bool = False  # its numbers were chosen, not learned from patients
    validated: tuple[ValidationSummary, ...] = ()

    def with_validation(self, latest: ValidationSummary) -> "Model":
        return replace(
            self,
            validated=(*(each for each in self.validated if each.description != latest.description), latest),
        )

    def risk(
        self, see: Findings | None = None, do: Findings | None = None, target: Findings | None = None
    ) -> Risk:
        return risk(self.network, make_query(self.network, see, do, target))

    @property
    def default_target(self) -> dict[str, str]:
        """The outcome's event, or else the first state of the variable with the most ancestors."""
        if outcome := self.network.outcome:
            return {outcome.name: outcome.event}
        last = max(
            self.network.variables, key=lambda variable: len(nx.ancestors(self.network.graph, variable.name))
        )
        return {last.name: last.states[0]}

    def describe_target(self, target: Findings | None = None) -> Outcome:
        """What a risk is the risk of. Only the outcome has a time window."""
        query = make_query(self.network, target=target)
        outcome = self.network.outcome
        variable = self.network.variable(query.target)
        event = " or ".join(np.array(variable.states)[query.event])
        if outcome and (outcome.name, outcome.event) == (variable.name, event):
            return outcome
        cohort = f"the {self.provenance.n_patients:,} rows it was learned from" if self.provenance else ""
        window = outcome.window if outcome and outcome.name == variable.name else ""
        return Outcome(
            variable.name,
            event,
            f"{variable.label} = {event}",
            window,
            outcome.population if outcome else cohort,
        )

    def posteriors(
        self, patients: pd.DataFrame, target: str, is_aligned: bool = False
    ) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """`[row, state]` of the target, a note for each row, and the variables that the table lacks.

        The target's own column is not used.
        """
        variables = [variable for variable in self.network.variables if variable.name != target]
        table = (
            patients[[v.name for v in variables if v.name in patients]]
            if is_aligned
            else align(variables, patients)
        )
        encoded = encode(variables, table)
        evidence = {}
        for variable, first, last in zip(variables, encoded.first, encoded.last, strict=True):
            if variable.name in table:
                states = np.arange(len(variable.states), dtype=np.int8)[:, None]
                evidence[variable.name] = (first < 0) | ((states >= first) & (states <= last))
        result = posteriors(self.network, target, evidence, len(table))
        notes = describe_unreadable(variables, table, encoded)
        notes[np.isnan(result[:, 0])] = "these findings can't occur together"
        return result, notes, [variable.name for variable in variables if variable.name not in table]

    def outcome_risks(self, patients: pd.DataFrame) -> np.ndarray:
        """For a table that already has the model's names and units."""
        query = make_query(self.network)
        return self.posteriors(patients, query.target, is_aligned=True)[0][:, query.event].sum(axis=1)

    def score(self, patients: pd.DataFrame, target: Findings | None = None) -> pd.DataFrame:
        """Each patient's `risk`, with a `note` on any value that could not be used."""
        query = make_query(self.network, target=target)
        result, notes, absent = self.posteriors(patients, query.target)
        scores = pd.DataFrame(
            {"risk": result[:, query.event].sum(axis=1), "note": notes}, index=patients.index
        )
        flagged = int((notes != "").sum())
        scores.attrs["notes"] = [
            *[f"Not in the file, so unknown for everyone: {', '.join(absent)}."] * bool(absent),
            *[f"{flagged:,} row(s) have a value that could not be used; see the note column."]
            * bool(flagged),
        ]
        return scores

    @cached_property
    def arcs(self) -> pd.DataFrame:
        """A row for each arc, the most credible first. A network from a file has no evidence to show."""
        arcs = pd.DataFrame(list(self.network.graph.edges), columns=["source", "target"], dtype="str")
        if self.provenance is None:
            return arcs.assign(credibility=np.nan, direction="given", role=CAUSAL)
        provenance = self.provenance
        position = pd.Index(list(self.network.nodes))
        sources = position.get_indexer(arcs["source"])
        targets = position.get_indexer(arcs["target"])
        pairs = list(self.network.graph.edges)
        outcome = self.network.outcome
        votes = provenance.fusion.votes[:, sources, targets] + provenance.fusion.votes[:, targets, sources]
        arcs = arcs.assign(
            credibility=provenance.fusion.credibility[sources, targets],
            direction=[provenance.directions.get(pair, "prior knowledge") for pair in pairs],
            role=[CAUSAL if pair in provenance.directions else PREDICTIVE for pair in pairs],
            stability=[
                provenance.stability.get(s, np.nan) if outcome and t == outcome.name else np.nan
                for s, t in pairs
            ],
            weight=provenance.fusion.weights[sources, targets],
            **dict(zip(provenance.fusion.learners, votes, strict=True)),
        ).round(6)
        return arcs.sort_values(
            ["credibility", "source", "target"], ascending=[False, True, True], ignore_index=True
        )
