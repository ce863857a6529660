"""A scenario's answer, its explanation and its printable summary."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from mindmerge_core.errors import InputError
from mindmerge_core.model.causes import intervention_caveats, why_answers_differ
from mindmerge_core.model.model import Model
from mindmerge_core.network.explanation import shapley_contributions
from mindmerge_core.network.inference import ImpossibleFindings, probability
from mindmerge_core.network.matches import Matches
from mindmerge_core.network.query import Query
from mindmerge_core.network.risk import Risk, effect, risk
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.questions import Questions
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.views import risk_html, wording
from mindmerge_core.views.html import Html, bullets, element, join, standalone_page, tag
from mindmerge_core.views.risk_html import Figure
from mindmerge_core.views.wording import percent, points


def in_words(model: Model, scenario: Scenario, target: Mapping[str, Any]) -> str:
    """The findings as they were entered, whether or not they fit the model."""
    see, do = scenario.split(target)
    seen = [entered(model, scenario, name) for name in see]
    done = [f"set {entered(model, scenario, name)}" for name in do]
    return "; ".join(seen + done) or "No findings"


def entered(model: Model, scenario: Scenario, name: str) -> str:
    found = scenario.findings[name]
    node = model.network.nodes.get(name)
    if node and scenario.is_in_unit_of(node.variable):
        return wording.finding(node.variable, found)
    value = found if isinstance(found, str) else f"{found:.10g} {scenario.units.get(name, '')}".rstrip()
    return f"{node.variable.label} {value}" if node else f"{name} {value} (not in this model)"


def card(
    model: Model, questions: Questions, target: Mapping[str, Any], matches: Matches | None
) -> tuple[Html, Risk]:
    """The risk of the findings in hand, against the average and the pinned baseline."""
    network = model.network
    query = questions.scenario.query(model, target)
    answer = risk(network, query)
    baselines = []
    if query.see or query.do:
        baselines.append(("Average", probability(network, query.without_findings())))
    if questions.baseline:
        # `pinned` says why a baseline can't be answered.
        with suppress(InputError):
            baselines.append(("Pinned", probability(network, questions.baseline.query(model, target))))
    shown = risk_html.risk_card(
        model.describe_target(target),
        answer,
        baselines=baselines,
        matches=matches,
        standing=wording.validation_line(model, target),
    )
    return shown, answer


def pinned(model: Model, baseline: Scenario, target: Mapping[str, Any]) -> Html:
    text = f"{in_words(model, baseline, target)}."
    try:
        probability(model.network, baseline.query(model, target))
    except InputError as misfit:
        text += f" ⚠ It can't be answered. {misfit}"
    return element("p", tag("b", "", "Pinned baseline: "), text, css="mm-pinned")


def captions(model: Model, scenario: Scenario, target: Mapping[str, Any]) -> dict[str, str]:
    """What the graph writes on the nodes that have a finding, and on the target."""
    network = model.network
    see, do = scenario.put_to(model).split(target)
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
    detail = f"{in_words(model, scenario, target)}. {wording.outcome_population(about)}."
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
    figures = [_figure(model, name, scenario, target) for name, scenario in scenarios.items()]
    return risk_html.side_by_side(figures)


def _figure(model: Model, name: str, scenario: Scenario, target: Mapping[str, Any]) -> Figure:
    findings = in_words(model, scenario, target)
    try:
        answer = risk(model.network, scenario.query(model, target))
    except InputError as misfit:
        return Figure(name, "Not answered", f"{findings}. ⚠ {misfit}")
    interval = wording.interval(answer)
    return Figure(name, percent(answer.value), f"{interval}. {findings}" if interval else findings)


def printable_summary(entry: Entry, remarks: Sequence[str]) -> str:
    """One self-contained page. `remarks` are what the reader must not forget about the model."""
    model = entry.model
    questions = entry.questions
    target = entry.target
    findings = [tag("h2", "", "Findings"), tag("p", "", in_words(model, questions.scenario, target))]
    if questions.baseline:
        findings.append(pinned(model, questions.baseline, target))
    about = [entry.title if entry.origin != "Example" else model.title, f"{date.today():%d %B %Y}", *remarks]
    parts = [tag("h1", "", "What-if summary"), tag("p", "mm-quiet", " · ".join(about))]
    try:
        parts += _answered(entry, findings)
    except InputError as misfit:
        heading = wording.outcome_heading(model.describe_target(target))
        parts += [
            tag("h2", "", heading),
            tag("p", "mm-warning", f"⚠ These findings can't be answered. {misfit}"),
            *findings,
        ]
    if questions.saved:
        parts += [tag("h2", "", "Saved scenarios"), comparison(model, questions.saved, target)]
    if model.network.has_counts:
        parts.append(tag("p", "mm-quiet", wording.INTERVAL_LIMITS))
    parts += [tag("p", "mm-quiet", model.credit), tag("p", "mm-quiet", wording.DISCLAIMER)]
    return standalone_page("What-if summary", join(parts))


def _answered(entry: Entry, findings: list[Html]) -> list[Html]:
    model = entry.model
    query = entry.query
    shown, _ = card(model, entry.questions, entry.target, entry.matches(query))
    parts = [shown, *findings, why(model, entry.questions.scenario, entry.target)]
    if query.do:
        parts += [tag("h2", "", "Observe or intervene"), observe_or_intervene(model, query)]
    return parts
