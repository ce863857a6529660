"""What is known of a model's arcs: one arc's evidence, the target's causes, and the effect of a threshold."""

from dataclasses import replace

import numpy as np

from mindmerge_core.discovery.directions import BY_DATA, BY_KNOWLEDGE, UNSETTLED
from mindmerge_core.discovery.method_names import LEARNER_NAMES
from mindmerge_core.model.causes import risk_factors
from mindmerge_core.model.knowledge import clinical_constraints
from mindmerge_core.model.model import PREDICTIVE, Model
from mindmerge_core.network.network import Network
from mindmerge_core.views.graph import Arc, matrix_arcs, model_arcs
from mindmerge_core.views.html import tag, text_table

# A pair that is not in the graph is a near miss from half the threshold, and at least this credibility.
NEAR_MISS = 0.25
_DIRECTIONS = {
    BY_DATA: "The data settle its direction.",
    BY_KNOWLEDGE: "Prior knowledge settles its direction.",
    UNSETTLED: "Its direction is unsettled: the data fit the other way about as well.",
    "given": "This arc was given, not learned here.",
}


def title(network: Network, pair: tuple[str, str]) -> str:
    source, target = map(network.label, pair)
    return f"{source} → {target}" if network.graph.has_edge(*pair) else f"{source} and {target} (no arc)"


def details(model: Model, source: str, target: str) -> str:
    network = model.network
    arcs = model.arcs
    parts = [tag("h2", "mm-heading", title(network, (source, target)))]
    for arc in arcs[(arcs["source"] == source) & (arcs["target"] == target)].to_dict("records"):
        if arc["role"] == PREDICTIVE:
            chosen = f"It was chosen to predict the outcome in {arc['stability']:.0%} of the resamples."
            parts.append(tag("p", "", f"Predictive only: discovery did not find it to be a cause. {chosen}"))
        else:
            parts.append(tag("p", "", _DIRECTIONS[arc["direction"]]))
    if model.provenance:
        fusion = model.provenance.fusion
        s, t = map(list(network.nodes).index, (source, target))
        votes = [
            (LEARNER_NAMES[name].removeprefix("Tabu with "), f"{own[s, t]:.0%}", f"{own[t, s]:.0%}")
            for name, own in zip(fusion.learners, fusion.votes, strict=True)
        ]
        parts += [
            tag("b", "", f"Credibility {fusion.credibility[s, t]:.2f} of 1"),
            text_table(("Learner", "This way", "Reversed"), votes),
            tag("p", "mm-quiet", "Votes are the share of resamples in which a learner found the arc."),
        ]
    return "".join(parts)


def causes(model: Model, target: str) -> str:
    label = model.network.label
    rows = []
    for factor in risk_factors(model, target):
        kind = ("Direct" if factor.is_direct else "Indirect") + ", but direction unsettled" * (
            not factor.is_settled
        )
        paths = "; ".join(" → ".join(map(label, path)) for path in factor.paths)
        rows.append((label(factor.name), kind, paths, ", ".join(map(label, factor.adjust_for)) or "nothing"))
    if not rows:
        return tag("p", "", f"Nothing in this graph is a cause of {label(target)}.")
    note = "These assume no hidden confounding. A predictive-only arc is not counted as a cause."
    return text_table(
        ("Risk factor", "Kind", "Shortest paths", "To estimate its effect, adjust for"), rows
    ) + tag("p", "mm-quiet", note)


def at_threshold(model: Model, threshold: float, with_ghosts: bool) -> list[Arc]:
    """The model's arcs, marked where another threshold would cut them, and the arcs it would add or miss."""
    assert model.provenance
    network = model.network
    fusion = model.provenance.fusion
    settings = model.provenance.settings
    names = list(network.nodes)
    present = network.adjacency
    constraints = clinical_constraints(network.variables, network.outcome, model.provenance.knowledge)
    evidence = fusion.credibility if settings.method == "mindmerge" else fusion.weights
    stays = present
    added = np.zeros_like(present)
    if threshold != settings.cutoff and settings.method == "mindmerge":
        stays = (evidence >= threshold) | constraints.required
    elif threshold != settings.cutoff:
        # Only this needs the compiled cycle breaker.
        from mindmerge_core.discovery.ensemble import select_arcs

        arity = np.array([len(variable.states) for variable in network.variables])
        stays = select_arcs(fusion, arity, constraints, replace(settings, threshold=threshold))[1]
        added = stays & ~present
    arcs = [
        arc
        if arc.style == "predictive" or stays[names.index(arc.source), names.index(arc.target)]
        else replace(arc, style="cut")
        for arc in model_arcs(model)
    ]
    near = (evidence >= threshold / 2) & (fusion.credibility >= NEAR_MISS) & constraints.allowed & with_ghosts
    drawn = present | added
    return (
        arcs
        + matrix_arcs(names, added, "added")
        + matrix_arcs(names, np.triu(near | near.T) & ~drawn & ~drawn.T, "ghost")
    )
