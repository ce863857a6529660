"""A scenario's answer, its explanation and its printable summary."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from mindmerge_core.model.causes import intervention_caveats, why_answers_differ
from mindmerge_core.model.model import Model
from mindmerge_core.network.explanation import shapley_contributions
from mindmerge_core.network.inference import ImpossibleFindings, probability
from mindmerge_core.network.matches import Matches
from mindmerge_core.network.query import Query
from mindmerge_core.network.risk import effect, risk
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.views import risk_html, wording
from mindmerge_core.views.html import Html, bullets, join, standalone_page, tag
from mindmerge_core.views.risk_html import Figure
from mindmerge_core.views.wording import percent, points


def captions(model: Model, scenario: Scenario, target: Mapping[str, Any]) -> dict[str, str]:
    """What the graph writes on the nodes that have a finding, and on the target."""
    network = model.network
    see, do = scenario.split(target)
    written = {name: f"= {wording.value(network.variable(name), found)}" for name, found in see.items()}
    written |= {name: f"set to {wording.value(network.variable(name), found)}" for name, found in do.items()}
    ((name, state),) = target.items()
    chance = percent(probability(network, scenario.query(model, target)))
    written[name] = f"{wording.value(network.variable(name), state)}: {chance}"
    return written


def brief(model: Model, scenario: Scenario, target: Mapping[str, Any]) -> Html:
    """The answer, for a narrow panel."""
    answer = risk(model.network, scenario.query(model, target))
    about = model.describe_target(target)
    detail = (
        f"{wording.findings(model.network, *scenario.split(target))}. {wording.outcome_population(about)}."
    )
    if interval := wording.interval(answer):
        detail = f"95% interval {interval}. {detail}"
    return risk_html.side_by_side([Figure(wording.outcome_heading(about), percent(answer.value), detail)])


def why(model: Model, scenario: Scenario, target: Mapping[str, Any]) -> Html:
    network = model.network
    query = scenario.query(model, target)
    observed = query.without_interventions()
    try:
        before_doing = probability(network, observed)
    except ImpossibleFindings:
        return tag(
            "p", "", "These findings occur only after the intervention, so there are no steps to show."
        )
    steps = []
    for contribution in shapley_contributions(network, observed):
        label = wording.finding(network.variable(contribution.name), scenario.findings[contribution.name])
        steps.append(risk_html.Step(label, contribution.change, contribution.is_redundant))
    if query.do:
        _, do = scenario.split(target)
        label = wording.capitalised(wording.findings(network, {}, do))
        steps.append(risk_html.Step(label, probability(network, query) - before_doing))
    return risk_html.waterfall(probability(network, query.without_findings()), steps)


def observe_or_intervene(model: Model, query: Query) -> Html:
    network = model.network
    done = risk(network, query)
    if_set = Figure("If you set it", percent(done.value), wording.interval(done))
    caveats = intervention_caveats(model, query)
    try:
        seen = risk(network, query.all_observed())
    except ImpossibleFindings:
        never = Figure(
            "If you see it", "—", "These findings never occur together unless you bring them about."
        )
        return risk_html.side_by_side([never, if_set]) + bullets(caveats)
    change = effect(network, query)
    detail = "against leaving it alone"
    if change.low is not None and change.high is not None:
        detail = f"{points(change.low)} to {points(change.high)}, {detail}"
    figures = [
        Figure("If you see it", percent(seen.value), wording.interval(seen)),
        if_set,
        Figure("Effect of setting it", f"{points(change.value)} points", detail),
    ]
    difference = why_answers_differ(network, query, seen.value - done.value)
    return risk_html.side_by_side(figures) + bullets([difference, *caveats])


def comparison(model: Model, scenarios: Mapping[str, Scenario], target: Mapping[str, Any]) -> Html:
    figures = []
    for name, scenario in scenarios.items():
        answer = risk(model.network, scenario.query(model, target))
        detail = wording.findings(model.network, *scenario.split(target))
        if interval := wording.interval(answer):
            detail = f"{interval}. {detail}"
        figures.append(Figure(name, percent(answer.value), detail))
    return risk_html.side_by_side(figures)


def printable_summary(
    model: Model,
    scenario: Scenario,
    saved: Mapping[str, Scenario],
    target: Mapping[str, Any],
    matches: Matches | None,
) -> str:
    """One self-contained page."""
    network = model.network
    query = scenario.query(model, target)
    card = risk_html.risk_card(
        model.describe_target(target),
        risk(network, query),
        baselines=[("Average", probability(network, query.without_findings()))],
        matches=matches,
        standing=wording.validation_line(model, target),
    )
    parts = [
        tag("h1", "", "What-if summary"),
        tag("p", "mm-quiet", f"{model.title} · {date.today():%d %B %Y}"),
        card,
        tag("h2", "", "Findings"),
        tag("p", "", wording.findings(network, *scenario.split(target))),
        why(model, scenario, target),
    ]
    if query.do:
        parts += [tag("h2", "", "Observe or intervene"), observe_or_intervene(model, query)]
    if saved:
        parts += [tag("h2", "", "Saved scenarios"), comparison(model, saved, target)]
    if network.has_counts:
        parts.append(tag("p", "mm-quiet", wording.INTERVAL_LIMITS))
    parts += [tag("p", "mm-quiet", model.credit), tag("p", "mm-quiet", wording.DISCLAIMER)]
    return standalone_page("What-if summary", join(parts))
