"""The panels of What if as HTML, styled by assets/style.css."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mindmerge_core.measures.estimate import Estimate
from mindmerge_core.network.explanation import Swing
from mindmerge_core.network.matches import FEW_MATCHES, Matches
from mindmerge_core.network.network import Network
from mindmerge_core.network.risk import Risk
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable
from mindmerge_core.views import wording
from mindmerge_core.views.html import NOTHING, Html, element, tag
from mindmerge_core.views.wording import percent, points

# Past this width on the log-odds scale (a fivefold range of odds) an interval is called out.
_WIDE = np.log(5)
_NO_INTERVAL = "No interval is available"


class Step(NamedTuple):
    """One bar of the waterfall."""

    label: str
    change: float
    is_redundant: bool = False


class Figure(NamedTuple):
    """One box of a comparison."""

    heading: str
    value: str
    detail: str


def risk_card(
    outcome: Outcome,
    risk: Risk,
    baselines: Sequence[tuple[str, float]],
    matches: Matches | None,
    standing: str = "",
    heading: str = "",
) -> Html:
    """`baselines` are the named risks to compare with. `standing` says how far the risk is validated."""
    interval = wording.interval(risk)
    in_words = element(
        "span",
        " ",
        tag("b", "mm-words", f"{wording.frequency(risk.value)} patients like this one"),
        " ",
        tag("span", "mm-interval", f"95% interval {interval}" if interval else _NO_INTERVAL),
    )
    changes = [
        tag(
            "li",
            "mm-change",
            f"{name} {percent(before)} → now {percent(risk.value)} ({points(risk.value - before)} points)",
        )
        for name, before in baselines
    ]
    text = element(
        "div",
        tag("h2", "mm-outcome", heading or wording.outcome_heading(outcome)),
        tag("p", "mm-quiet", wording.outcome_population(outcome)),
        element("p", tag("strong", "mm-risk", percent(risk.value)), in_words, css="mm-answer"),
        element("ul", *changes, _matches(matches), _width_warning(risk), css="mm-changes"),
        tag("p", "mm-quiet", standing),
    )
    return element("section", text, _icon_array(risk.value), css="mm-card", aria_label="Risk")


def _icon_array(risk: float) -> Html:
    filled = round(100 * risk)
    icons = [element("i", css="on")] * filled + [element("i")] * (100 - filled)
    return element(
        "div", *icons, css="mm-icons", role="img", aria_label=f"{filled} of 100 figures are marked"
    )


def glance(outcome: Outcome, risk: Risk | None) -> Html:
    """One line that a narrow screen keeps in view while the findings are typed."""
    if risk is None:
        return tag("p", "mm-glance", "⚠ Correct the findings to see the risk.")
    interval = wording.interval(risk)
    detail = f"({interval}) {outcome.label}" if interval else outcome.label
    return element("p", tag("strong", "", percent(risk.value)), f" {detail}", css="mm-glance")


def _matches(matches: Matches | None) -> Html:
    if matches is None:
        return NOTHING
    if matches.patients == 0:
        return _warning("No patient in the cohort matches these findings: the risk rests on the model alone.")
    counts = f"{matches.patients:,} matching patient(s) in the cohort; {matches.events:,} had the outcome"
    if matches.patients < FEW_MATCHES:
        return _warning(f"Only {counts}. That is too few to check this risk against.")
    return tag("li", "mm-matches", f"{counts} ({percent(matches.events / matches.patients)}).")


def _width_warning(risk: Risk) -> Html:
    if risk.low is None or risk.high is None or risk.high - risk.low < 0.15:
        return NOTHING
    if risk.high * (1 - risk.low) > np.exp(_WIDE) * risk.low * (1 - risk.high):
        return _warning("The interval is wide: few patients inform this answer.")
    return NOTHING


def _warning(text: str) -> Html:
    return tag("li", "mm-warning", f"⚠ {text}")


def _bar(css: str, start: float, end: float, scale: tuple[float, float]) -> Html:
    span = max(scale[1] - scale[0], 1e-9)
    left = (min(start, end) - scale[0]) / span
    width = abs(end - start) / span
    return element("i", css=css, style=f"left:{left:.2%};width:{width:.2%}")


def bar_row(label: str, bars: Html, value: str, css: str = "") -> Html:
    track = element("td", element("div", bars), css="mm-track", aria_hidden="true")
    return element("tr", element("th", label, scope="row"), track, tag("td", "mm-value", value), css=css)


def interval_bar(measured: Estimate, scale: tuple[float, float], is_ours: bool) -> Html:
    css = "up" if is_ours else "total"
    dot = _bar(f"{css} dot", measured.value, measured.value, scale)
    if np.isnan(measured.low):
        return dot
    return _bar(f"{css} whisker", measured.low, measured.high, scale) + dot


def waterfall(average: float, steps: Sequence[Step]) -> Html:
    """From the average to this risk."""
    levels = average + np.cumsum([0.0, *(step.change for step in steps)])
    scale = (min(0.0, levels.min()), levels.max())
    rows = [bar_row("Average risk", _bar("total", 0, average, scale), percent(average), "mm-total")]
    for step, start in zip(steps, levels, strict=False):
        label = step.label
        css = "up" if step.change > 0 else "down"
        if step.is_redundant:
            label += " *"
            css += " redundant"
        rows.append(bar_row(label, _bar(css, start, start + step.change, scale), points(step.change)))
    risk = percent(float(levels[-1].clip(0, 1)))
    rows.append(bar_row("This patient", _bar("total", 0, levels[-1], scale), risk, "mm-total"))
    note = "Changes are in percentage points, shared fairly among the findings (Shapley values)."
    if any(step.is_redundant for step in steps):
        note += " * Given the other findings, removing this one would change nothing."
    return element("table", *rows, css="mm-bars mm-waterfall") + tag("p", "mm-quiet", note)


def tornado(network: Network, risk: float, swings: Sequence[Swing]) -> Html:
    """The risk's range over each unknown variable, in the order given."""
    scale = (min(np.nanmin(swing.risks) for swing in swings), max(np.nanmax(swing.risks) for swing in swings))
    head = element(
        "tr",
        element("th", "Find out", scope="col"),
        element("th", "The risk could become", scope="col"),
        element("th", "Expected information", css="mm-value", scope="col"),
    )
    rows = [_swing_row(network.variable(swing.name), swing, risk, scale) for swing in swings]
    return element("table", head, *rows, css="mm-bars mm-tornado")


def _swing_row(variable: Variable, swing: Swing, risk: float, scale: tuple[float, float]) -> Html:
    lowest = int(np.nanargmin(swing.risks))
    highest = int(np.nanargmax(swing.risks))
    bars = _bar("down", swing.risks[lowest], risk, scale) + _bar("up", risk, swing.risks[highest], scale)
    ends = [
        element("span", f"{percent(swing.risks[state])} if {wording.state(variable, variable.states[state])}")
        for state in (lowest, highest)
    ]
    return element(
        "tr",
        element("th", variable.label, scope="row"),
        element("td", element("div", bars), element("p", *ends, css="mm-ends"), css="mm-track"),
        tag("td", "mm-value", f"{swing.information:.4f} bits"),
    )


def distribution(states: Sequence[str], chances: np.ndarray) -> Html:
    rows = [
        bar_row(state, _bar("total", 0, chance, (0, 1)), percent(chance))
        for state, chance in zip(states, chances, strict=True)
    ]
    return element("table", *rows, css="mm-bars mm-states")


def side_by_side(figures: Sequence[Figure]) -> Html:
    boxes = [
        element(
            "div", tag("b", "", heading), tag("strong", "mm-figure", value), tag("span", "mm-quiet", detail)
        )
        for heading, value, detail in figures
    ]
    return element("div", *boxes, css="mm-pair")
