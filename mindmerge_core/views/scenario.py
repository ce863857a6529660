"""A scenario's answer, its explanation and its printable summary."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from mindmerge_core.model.causes import intervention_caveats, why_answers_differ
from mindmerge_core.model.model import Model
from mindmerge_core.network.explanation import shapley_contributions
from mindmerge_core.network.inference import ImpossibleFindings, probability
from mindmerge_core.network.matching import Matches
from mindmerge_core.network.query import Query
from mindmerge_core.network.risk import effect, risk
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.views import risk_html, wording
from mindmerge_core.views.html import bullets, standalone_page, tag
from mindmerge_core.views.wording import percent, points


def captions(model: Model, scenario: Scenario, target: Mapping[str, Any]) -> dict[str, str]:
    """What the graph writes on the nodes that have a finding, and on the target."""
    see, do = scenario.split(target)
    ((name, state),) = target.items()
    written = {
        n: f"{'set to' if n in do else '='} {wording.value(model.network.variable(n), v)}"
        for n, v in (see | do).items()
    }
    chance = percent(probability(model.network, scenario.query(model, target)))
    return {**written, name: f"{wording.value(model.network.variable(name), state)}: {chance}"}


def brief(model: Model, scenario: Scenario, target: Mapping[str, Any]) -> str:
    """The answer, for a narrow panel."""
    answer = risk(model.network, scenario.query(model, target))
    about = model.describe_target(target)
    interval = wording.interval(answer)
    listed = wording.findings(model.network, *scenario.split(target))
    detail = ". ".join(
        [*[f"95% interval {interval}"] * bool(interval), listed, wording.outcome_population(about)]
    )
    return risk_html.side_by_side([(wording.outcome_heading(about), percent(answer.value), f"{detail}.")])


def why(model: Model, scenario: Scenario, target: Mapping[str, Any]) -> str:
    network = model.network
    query = scenario.query(model, target)
    observed = query.without_interventions()
    try:
        before_doing = probability(network, observed)
    except ImpossibleFindings:
        return tag(
            "p", "", "These findings occur only after the intervention, so there are no steps to show."
        )
    steps = [
        (
            wording.finding(network.variable(share.name), scenario.findings[share.name]),
            share.change,
            share.is_redundant,
        )
        for share in shapley_contributions(network, observed)
    ]
    if query.do:
        label = wording.findings(network, {}, scenario.split(target)[1])
        steps.append((label[0].upper() + label[1:], probability(network, query) - before_doing, False))
    return risk_html.waterfall(probability(network, query.without_findings()), steps)


def observe_or_intervene(model: Model, query: Query) -> str:
    network = model.network
    done = risk(network, query)
    cells = []
    notes = intervention_caveats(model, query)
    try:
        seen = risk(network, query.all_observed())
        cells.append(("If you see it", percent(seen.value), wording.interval(seen)))
        notes.insert(0, why_answers_differ(network, query, seen.value - done.value))
        change = effect(network, query)
    except ImpossibleFindings:
        cells.append(
            ("If you see it", "—", "These findings never occur together unless you bring them about.")
        )
        change = None
    cells.append(("If you set it", percent(done.value), wording.interval(done)))
    if change:
        spread = (
            ""
            if change.low is None or change.high is None
            else f"{points(change.low)} to {points(change.high)}, "
        )
        cells.append(
            ("Effect of setting it", f"{points(change.value)} points", f"{spread}against leaving it alone")
        )
    return risk_html.side_by_side(cells) + bullets(notes)


def comparison(model: Model, scenarios: Mapping[str, Scenario], target: Mapping[str, Any]) -> str:
    cells = []
    for name, scenario in scenarios.items():
        listed = wording.findings(model.network, *scenario.split(target))
        answer = risk(model.network, scenario.query(model, target))
        cells.append(
            (name, percent(answer.value), ". ".join(filter(None, (wording.interval(answer), listed))))
        )
    return risk_html.side_by_side(cells)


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
    average = probability(network, query.without_findings())
    parts = [
        tag("h1", "", "What-if summary"),
        tag("p", "mm-quiet", f"{model.title} · {date.today():%d %B %Y}"),
        risk_html.risk_card(
            model.describe_target(target),
            risk(network, query),
            [("Average", average)],
            matches,
            wording.validation_line(model, target),
        ),
        tag("h2", "", "Findings"),
        tag("p", "", wording.findings(network, *scenario.split(target))),
        why(model, scenario, target),
        tag("h2", "", "Observe or intervene") + observe_or_intervene(model, query) if query.do else "",
        tag("h2", "", "Saved scenarios") + comparison(model, saved, target) if saved else "",
        *(
            tag("p", "mm-quiet", line)
            for line in (wording.INTERVAL_LIMITS * network.has_counts, model.credit, wording.DISCLAIMER)
        ),
    ]
    return standalone_page("What-if summary", "\n".join(parts))
