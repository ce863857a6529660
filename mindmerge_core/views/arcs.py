"""What is known of a model's arcs: one arc's evidence, the target's causes, and the effect of a threshold."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mindmerge_core.discovery.constraints import Constraints
from mindmerge_core.discovery.directions import BY_DATA, BY_KNOWLEDGE, UNSETTLED
from mindmerge_core.discovery.fusion import Fusion
from mindmerge_core.discovery.method_names import LEARNER_NAMES
from mindmerge_core.model.causes import MOST_FACTORS, RiskFactor, risk_factors
from mindmerge_core.model.knowledge import clinical_constraints
from mindmerge_core.model.model import GIVEN, PREDICTIVE, UNSTATED, Model
from mindmerge_core.model.provenance import Provenance
from mindmerge_core.network.network import Network
from mindmerge_core.views.graph import DrawnArc, matrix_arcs, model_arcs
from mindmerge_core.views.html import Html, join, tag, text_table

# A pair that is not in the graph is a near miss from half the threshold, and at least this credibility.
NEAR_MISS = 0.25
# A longer path is shown by its ends.
LONGEST_PATH = 12
_DIRECTIONS = {
    BY_DATA: "The data settle its direction.",
    BY_KNOWLEDGE: "Prior knowledge settles its direction.",
    UNSETTLED: "Its direction is unsettled: the data fit the other way about as well.",
    GIVEN: "This arc was given, not learned here.",
}


def title(network: Network, pair: tuple[str, str]) -> str:
    source, target = map(network.label, pair)
    return f"{source} → {target}" if network.graph.has_edge(*pair) else f"{source} and {target} (no arc)"


def details(model: Model, source: str, target: str) -> Html:
    arcs = model.arcs
    parts = [tag("h2", "mm-heading", title(model.network, (source, target)))]
    for arc in arcs[(arcs["source"] == source) & (arcs["target"] == target)].to_dict("records"):
        parts.append(tag("p", "", _standing(arc)))
    if model.provenance:
        names = list(model.network.nodes)
        parts.append(_votes(model.provenance.fusion, names.index(source), names.index(target)))
    return join(parts)


def _standing(arc: Mapping[str, Any]) -> str:
    if arc["role"] == UNSTATED:
        return "This arc came from a file that does not say whether it is a cause."
    if arc["role"] != PREDICTIVE:
        return _DIRECTIONS[arc["direction"]]
    text = "Predictive only: discovery did not find it to be a cause."
    if "stability" in arc:
        text += f" It was chosen to predict the outcome in {arc['stability']:.0%} of the resamples."
    return text


def _votes(fusion: Fusion, source: int, target: int) -> Html:
    rows = [
        (
            LEARNER_NAMES[learner].removeprefix("Tabu with "),
            f"{votes[source, target]:.0%}",
            f"{votes[target, source]:.0%}",
        )
        for learner, votes in zip(fusion.learners, fusion.votes, strict=True)
    ]
    return (
        tag("b", "", f"Credibility {fusion.credibility[source, target]:.2f} of 1")
        + text_table(("Learner", "This way", "Reversed"), rows)
        + tag("p", "mm-quiet", "Votes are the share of resamples in which a learner found the arc.")
    )


def causes(model: Model, target: str) -> Html:
    """Where a model does not say that its arcs are causes, neither does this."""
    network = model.network
    factors = risk_factors(model, target)
    if model.directions is None:
        header = ("Variable", "Link", "Shortest paths", "If the arcs are causes, adjust for")
        note = "The network's file does not say that its arcs are causes. These variables may only predict."
        nothing = f"No arc leads to {network.label(target)}."
    else:
        header = ("Risk factor", "Kind", "Shortest paths", "To estimate its effect, adjust for")
        note = "These assume no hidden confounding. A predictive-only arc is not counted as a cause."
        nothing = f"Nothing in this graph is a cause of {network.label(target)}."
    if not factors:
        return tag("p", "", nothing)
    if len(factors) == MOST_FACTORS:
        note += f" The list stops at the nearest {MOST_FACTORS}, and its paths keep to those."
    rows = [_factor_row(network, factor) for factor in factors]
    return text_table(header, rows) + tag("p", "mm-quiet", note)


def _factor_row(network: Network, factor: RiskFactor) -> tuple[str, str, str, str]:
    kind = "Direct" if factor.is_direct else "Indirect"
    if not factor.is_settled:
        kind += ", but direction unsettled"
    paths = "; ".join(_path(network, path) for path in factor.paths)
    adjust_for = ", ".join(map(network.label, factor.adjust_for)) or "nothing"
    return network.label(factor.name), kind, paths, adjust_for


def _path(network: Network, path: list[str]) -> str:
    labels = list(map(network.label, path))
    if len(labels) > LONGEST_PATH:
        labels[LONGEST_PATH // 2 : -LONGEST_PATH // 2] = ["…"]
    return " → ".join(labels)


def at_threshold(model: Model, threshold: float, with_ghosts: bool) -> list[DrawnArc]:
    """The model's arcs, marked where another threshold would cut them, and the arcs it would add or miss."""
    provenance = model.provenance
    assert provenance
    network = model.network
    names = list(network.nodes)
    constraints = clinical_constraints(network.variables, network.outcome, provenance.knowledge)
    present = network.adjacency
    preview = (
        present
        if threshold == provenance.settings.cutoff
        else _preview(network, provenance, constraints, threshold)
    )
    arcs = []
    for arc in model_arcs(model):
        stays = arc.style == "predictive" or preview[names.index(arc.source), names.index(arc.target)]
        arcs.append(arc if stays else replace(arc, style="cut"))
    arcs += matrix_arcs(names, preview & ~present, "added")
    if with_ghosts:
        fusion = provenance.fusion
        near = (
            fusion.reaches(threshold / 2, provenance.settings)
            & (fusion.credibility >= NEAR_MISS)
            & constraints.allowed
        )
        drawn = present | preview
        arcs += matrix_arcs(names, np.triu(near | near.T) & ~drawn & ~drawn.T, "ghost")
    return arcs


def _preview(
    network: Network, provenance: Provenance, constraints: Constraints, threshold: float
) -> np.ndarray:
    """The graph at another threshold, as far as the stored resamples tell."""
    settings = provenance.settings
    if settings.searches_orders:
        # Which arcs that search would add depends on the patients, so only cuts can be shown.
        return network.adjacency & (provenance.fusion.reaches(threshold, settings) | constraints.required)
    # Only this needs the compiled cycle breaker.
    from mindmerge_core.discovery.ensemble import select_arcs

    arity = np.array([len(variable.states) for variable in network.variables])
    _, dag = select_arcs(provenance.fusion, arity, constraints, replace(settings, threshold=threshold))
    return dag
