"""Why no finding moves a model's risk, when that is so."""

from dataclasses import replace

import numpy as np

from mindmerge_core.model.knowledge import clinical_constraints
from mindmerge_core.model.model import Model
from mindmerge_core.model.provenance import Provenance
from mindmerge_core.network.network import Network

# Under either, a finding must more than double the odds for a plain test to detect it four times in five.
FEW_PATIENTS = 200
FEW_EVENTS = 50


def why_no_arcs(model: Model) -> str:
    """Empty if some arc touches the outcome or, without an outcome, if there is any arc."""
    network = model.network
    outcome = network.outcome
    if network.graph.number_of_edges() == 0:
        fact = "The model has no arcs, so no finding moves the risk."
    elif outcome and network.graph.degree(outcome.name) == 0:
        fact = f"No arc leads to {outcome.label}, so no finding moves its risk."
    else:
        return ""
    if model.provenance is None:
        # An export keeps the reason only in its notes.
        return next((note for note in model.notes if note.startswith(fact)), fact)
    return f"{fact} {_reason(network, model.provenance)}"


def _reason(network: Network, provenance: Provenance) -> str:
    allowed = clinical_constraints(network.variables, network.outcome, provenance.knowledge).allowed
    if network.outcome:
        allowed = allowed & [name == network.outcome.name for name in network.nodes]
    if not allowed.any() and (provenance.knowledge.forbidden or provenance.knowledge.tiers):
        return "The tiers and the forbidden arcs rule out every arc that could."
    if _is_threshold_too_high(provenance, allowed):
        return f"The threshold of {provenance.settings.cutoff:g} cut arcs that pass the usual one. Lower it."
    patients = f"{provenance.n_patients:,} patients"
    if provenance.n_patients < FEW_PATIENTS:
        return f"{patients} are too few to tell any but the strongest links from chance. Learn from more."
    if rare := _rare_state(network):
        return f"Of the {patients}, {rare}: too few to tell any but the strongest links from chance."
    return f"Among {patients}, this method found no link that was strong enough to keep."


def _is_threshold_too_high(provenance: Provenance, allowed: np.ndarray) -> bool:
    settings = provenance.settings
    if not settings.has_threshold:
        return False
    usual = provenance.fusion.reaches(replace(settings, threshold=None).cutoff, settings)
    kept = provenance.fusion.reaches(settings.cutoff, settings)
    return bool((usual & allowed).any() and not (kept & allowed).any())


def _rare_state(network: Network) -> str:
    """Says which side of the outcome had few patients, if one did."""
    outcome = network.outcome
    if outcome is None or (counts := network.nodes[outcome.name].counts) is None:
        return ""
    events = counts[network.outcome_states.index(outcome.event)]
    others = counts.sum() - events
    if events < FEW_EVENTS:
        return f"only {events} had the outcome"
    if others < FEW_EVENTS:
        return f"only {others} did not have the outcome"
    return ""
