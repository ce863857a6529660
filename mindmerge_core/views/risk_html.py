"""The panels of What if as HTML, styled by assets/style.css. All text is escaped here."""

from collections.abc import Sequence
from html import escape

import numpy as np

from mindmerge_core.network.explanation import Swing
from mindmerge_core.network.matching import FEW_MATCHES, Matches
from mindmerge_core.network.network import Network
from mindmerge_core.network.risk import Risk
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable
from mindmerge_core.views import wording
from mindmerge_core.views.html import tag
from mindmerge_core.views.wording import percent, points

# Past this width on the log-odds scale (a fivefold range of odds) an interval is called out.
_WIDE = np.log(5)
_NO_INTERVAL = "No interval is available"


def risk_card(
    outcome: Outcome,
    risk: Risk,
    baselines: Sequence[tuple[str, float]],
    matches: Matches | None,
    standing: str = "",
    heading: str = "",
) -> str:
    """`baselines` are the named risks to compare with. `standing` says how far the risk is validated."""
    interval = wording.interval(risk)
    changes = "".join(
        tag(
            "li",
            "mm-change",
            f"{name} {percent(before)} → now {percent(risk.value)} ({points(risk.value - before)} points)",
        )
        for name, before in baselines
    )
    filled = round(100 * risk.value)
    icons = '<i class="on"></i>' * filled + "<i></i>" * (100 - filled)
    return f"""<section class="mm-card" aria-label="Risk"><div>
{tag("h2", "mm-outcome", heading or wording.outcome_heading(outcome))}
{tag("p", "mm-quiet", wording.outcome_population(outcome))}
<p class="mm-answer">{tag("strong", "mm-risk", percent(risk.value))}<span>
{tag("b", "mm-words", f"{wording.frequency(risk.value)} patients like this one")}
{tag("span", "mm-interval", f"95% interval {interval}" if interval else _NO_INTERVAL)}
</span></p><ul class="mm-changes">{changes}{_matches(matches)}{_width_warning(risk)}</ul>
{tag("p", "mm-quiet", standing)}</div>
<div class="mm-icons" role="img" aria-label="{filled} of 100 figures are marked">{icons}</div></section>"""


def _matches(matches: Matches | None) -> str:
    if matches is None:
        return ""
    if matches.patients == 0:
        return tag(
            "li",
            "mm-warning",
            "⚠ No patient in the cohort matches these findings: the risk rests on the model alone.",
        )
    counts = f"{matches.patients:,} matching patient(s) in the cohort; {matches.events:,} had the outcome"
    if matches.patients < FEW_MATCHES:
        return tag("li", "mm-warning", f"⚠ Only {counts}. That is too few to check this risk against.")
    return tag("li", "mm-matches", f"{counts} ({percent(matches.events / matches.patients)}).")


def _width_warning(risk: Risk) -> str:
    if risk.low is None or risk.high is None or risk.high - risk.low < 0.15:
        return ""
    is_wide = risk.high * (1 - risk.low) > np.exp(_WIDE) * risk.low * (1 - risk.high)
    return (
        tag("li", "mm-warning", "⚠ The interval is wide: few patients inform this answer.") if is_wide else ""
    )


def _bar(css: str, start: float, end: float, scale: tuple[float, float]) -> str:
    low = scale[0]
    span = max(scale[1] - scale[0], 1e-9)
    left = (min(start, end) - low) / span
    width = abs(end - start) / span
    return f'<i class="{css}" style="left:{left:.2%};width:{width:.2%}"></i>'


def bar_row(label: str, bars: str, value: str, css: str = "") -> str:
    track = f'<td class="mm-track" aria-hidden="true"><div>{bars}</div></td>'
    return f'<tr class="{css}"><th scope="row">{escape(label)}</th>{track}{tag("td", "mm-value", value)}</tr>'


def interval_bar(measured: Sequence[float], scale: tuple[float, float], is_own: bool) -> str:
    value, low, high = measured
    css = "up" if is_own else "total"
    return _bar(f"{css} whisker", low, high, scale) * (low <= high) + _bar(f"{css} dot", value, value, scale)


def waterfall(average: float, steps: Sequence[tuple[str, float, bool]]) -> str:
    """From the average to this risk. Each step is a label, a change, and whether the finding is redundant."""
    levels = average + np.cumsum([0.0, *(change for _, change, _ in steps)])
    scale = (min(0.0, levels.min()), levels.max())
    rows = [bar_row("Average risk", _bar("total", 0, average, scale), percent(average), "mm-total")]
    for (label, change, is_redundant), start in zip(steps, levels, strict=False):
        css = ("up" if change > 0 else "down") + " redundant" * is_redundant
        rows.append(
            bar_row(label + " *" * is_redundant, _bar(css, start, start + change, scale), points(change))
        )
    rows.append(
        bar_row(
            "This patient",
            _bar("total", 0, levels[-1], scale),
            percent(float(levels[-1].clip(0, 1))),
            "mm-total",
        )
    )
    note = "Changes are in percentage points, shared fairly among the findings (Shapley values)."
    if any(is_redundant for *_, is_redundant in steps):
        note += " * Given the other findings, removing this one would change nothing."
    return f'<table class="mm-bars mm-waterfall">{"".join(rows)}</table>{tag("p", "mm-quiet", note)}'


def tornado(network: Network, risk: float, swings: Sequence[Swing]) -> str:
    """The risk's range over each unknown variable, in the order given."""
    scale = (min(np.nanmin(swing.risks) for swing in swings), max(np.nanmax(swing.risks) for swing in swings))
    rows = [
        '<tr><th scope="col">Find out</th><th scope="col">The risk could become</th>'
        '<th scope="col" class="mm-value">Expected information</th></tr>'
    ]
    for swing in swings:
        variable = network.variable(swing.name)
        low, high = (
            f"{percent(swing.risks[i])} if {wording.state(variable, variable.states[i])}"
            for i in (np.nanargmin(swing.risks), np.nanargmax(swing.risks))
        )
        bars = _bar("down", np.nanmin(swing.risks), risk, scale) + _bar(
            "up", risk, np.nanmax(swing.risks), scale
        )
        rows.append(
            f'<tr><th scope="row">{escape(variable.label)}</th><td class="mm-track"><div>{bars}</div>'
            f'<p class="mm-ends">{tag("span", "", low)}{tag("span", "", high)}</p></td>'
            f"{tag('td', 'mm-value', f'{swing.information:.4f} bits')}</tr>"
        )
    return f'<table class="mm-bars mm-tornado">{"".join(rows)}</table>'


def distribution(states: Sequence[str], chances: np.ndarray) -> str:
    rows = (
        bar_row(state, _bar("total", 0, chance, (0, 1)), percent(chance))
        for state, chance in zip(states, chances, strict=True)
    )
    return f'<table class="mm-bars mm-states">{"".join(rows)}</table>'


def band_heading(variable: Variable, plan: Plan) -> str:
    implausible = plan.implausible.get(variable.name, 0)
    remarks = [
        *["your own limits"] * (variable.name in plan.own_limits),
        *[f"{implausible:,} implausible value(s) read as missing"] * bool(implausible),
    ]
    heading = tag("b", "", variable.label) + " " + tag("span", "mm-quiet", "; ".join(remarks))
    return heading + tag("p", "mm-quiet", " · ".join(variable.states))


def side_by_side(cells: Sequence[tuple[str, str, str]]) -> str:
    """Each cell is a heading, a large figure and a line of detail."""
    boxes = (
        f"<div>{tag('b', '', head)}{tag('strong', 'mm-figure', figure)}"
        f"{tag('span', 'mm-quiet', detail)}</div>"
        for head, figure, detail in cells
    )
    return f'<div class="mm-pair">{"".join(boxes)}</div>'
