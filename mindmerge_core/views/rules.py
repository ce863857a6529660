"""Lab rules as text, tables and charts."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mindmerge_core.records.records import HOUR
from mindmerge_core.rules.answer import Answer
from mindmerge_core.rules.findings import abnormal_results
from mindmerge_core.rules.fitted_rules import FittedRules
from mindmerge_core.rules.rules_evaluation import FEW_EVENTS, METHODS, RulesEvaluation
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.views.chart import Chart, Line, calibration_chart
from mindmerge_core.views.figures import BLUE, GREY, ORANGE, styled
from mindmerge_core.views.risk_html import Figure
from mindmerge_core.views.wording import estimate, p_value, percent

_MARKERS = {
    "normal": {"symbol": "circle-open", "color": GREY, "size": 6},
    "low": {"symbol": "triangle-down", "color": BLUE, "size": 11},
    "high": {"symbol": "triangle-up", "color": ORANGE, "size": 11},
}
RATIO_NOTE = (
    "The causality ratio is the confidence with the findings over the confidence without. "
    "It is an unadjusted risk ratio, and no proof of a cause."
)


def population(rules: FittedRules) -> str:
    n_patients = len(np.unique(rules.windows.patient))
    return f"adults of {rules.records.name} ({len(rules.windows.stay):,} windows of {n_patients:,} patients)"


def basis(rules: FittedRules, answer: Answer) -> str:
    """What the risk rests on."""
    if answer.rules.empty:
        text = "No rule applies, so this is the base rate."
    elif not rules.calibration.is_informative:
        text = "On held-out stays the rules did not tell who had the outcome, so this is the base rate."
    else:
        mean = percent(answer.uncalibrated["shown"])
        text = (
            f"The best {len(answer.rules)} rule(s) have a mean confidence of {mean}, "
            "recalibrated on held-out stays. The interval covers only the recalibration."
        )
    n_with_outcome = len(np.unique(rules.windows.patient[rules.windows.events]))
    if n_with_outcome < FEW_EVENTS:
        text += f" Only {n_with_outcome} patients had the outcome, so take it as a rough guide."
    return text


def rules_table(rules: pd.DataFrame) -> pd.DataFrame:
    counts = zip(rules["events"], rules["windows"], strict=True)
    columns = {
        "In the look-back": rules["rule"],
        "Followed by the outcome": [f"{events:,} of {windows:,} windows" for events, windows in counts],
        "Patients": rules["patients"].map("{:,}".format),
        "Support": rules["support"].map("{:.2%}".format),
        "Confidence": rules["confidence"].map(percent),
        "Causality ratio": rules["ratio"].map("{:.1f}".format).replace("inf", "∞"),
    }
    if "reason" in rules:
        columns["Dropped because"] = rules["reason"]
    else:
        ranks = zip(rules["confidence_rank"], rules["ratio_rank"], strict=True)
        columns["Ranks"] = [f"{by_confidence} + {by_ratio}" for by_confidence, by_ratio in ranks]
    return pd.DataFrame(columns)


def dropped_summary(answer: Answer) -> str:
    n_findings = len(answer.findings)
    text = f"{n_findings} finding(s) make {2**n_findings - 1:,} candidate rule(s)."
    if reasons := [f"{count:,}: {reason}" for reason, count in answer.drop_counts.items() if count]:
        text += f" Dropped were {'; '.join(reasons)}."
    return text


def other_answers(rules: FittedRules, answer: Answer) -> list[Figure]:
    n_top = rules.settings.n_top
    details = {
        "causality": f"The paper's estimate: the best {n_top} by ranks, however few their patients",
        "confidence": f"The mean of the {n_top} most confident rules",
        "cba": "The one most confident rule",
    }
    figures = []
    for method, detail in details.items():
        risk = answer.uncalibrated[method]
        figures.append(Figure(METHODS[method], "no rule" if np.isnan(risk) else percent(risk), detail))
    return figures


def timeline(rules: FittedRules, stay: int, hour: float) -> go.Figure:
    """A row for each test, with the look-back shaded."""
    tests = list(dict.fromkeys(abnormality.test for abnormality in rules.abnormalities))
    results = [result for test in tests for result in _results(rules, stay, test)]
    figure = go.Figure()
    for side, marker in _MARKERS.items():
        on_side = [result for result in results if result.side == side]
        figure.add_scatter(
            x=[result.hour for result in on_side],
            y=[result.label for result in on_side],
            text=[result.text for result in on_side],
            name=side,
            mode="markers",
            marker=marker,
            hovertemplate="%{text} at hour %{x:.1f}<extra></extra>",
        )
    figure.add_vrect(hour - rules.settings.look_back, hour, fillcolor=GREY, opacity=0.18, line_width=0)
    figure.add_vline(hour, line_color=GREY)
    labels = [concepts()[test].label for test in reversed(tests)]
    figure.update_yaxes(
        type="category", categoryorder="array", categoryarray=labels, range=[-0.6, len(labels) - 0.4], dtick=1
    )
    figure.update_xaxes(title="Hours since admission", zeroline=False)
    return styled(figure, 110 + 20 * len(tests), has_legend=True)


class _Result(NamedTuple):
    label: str
    hour: float
    text: str
    side: str  # low, normal or high


def _results(rules: FittedRules, stay: int, test: str) -> list[_Result]:
    concept = concepts()[test]
    track = rules.records.track(test)
    track = track.where(track.stay == stay)
    records = replace(rules.records, tracks={test: track})
    sides: dict[float, str] = {}
    for abnormality in rules.abnormalities:
        if abnormality.test == test:
            sides |= dict.fromkeys(abnormal_results(records, abnormality).value.tolist(), abnormality.side)
    unit = concept.units[0].names[0]
    return [
        _Result(concept.label, minute / HOUR, f"{value:.4g} {unit}", sides.get(value, "normal"))
        for minute, value in zip(track.minute.tolist(), track.value.tolist(), strict=True)
    ]


def evaluation_summary(result: RulesEvaluation) -> list[str]:
    brier = result.measures["brier"].value
    judgement = "better" if brier < result.base_rate_brier else "no better"
    others = result.methods.groupby("method")["brier"].min().drop("shown")
    lines = [
        f"{result.n_windows:,} held-out windows, {result.n_events:,} followed by the outcome. "
        f"{result.without_rule:.0%} had no rule and got the base rate.",
        f"The risk shown has an AUC of {estimate(result.measures['auc'], 3)} and a calibration slope of "
        f"{estimate(result.measures['calibration_slope'], 2)}.",
        f"Its Brier score, {brier:.4f}, is {judgement} than the base rate's, {result.base_rate_brier:.4f}.",
        f"Of the three methods without recalibration, {METHODS[others.idxmin()]} has the best Brier score, "
        f"{others.min():.4f}.",
    ]
    if result.n_patients_with_event < FEW_EVENTS:
        lines.append(
            f"Only {result.n_patients_with_event} held-out patient(s) had the outcome, too few to judge by."
        )
    return lines


def methods_table(result: RulesEvaluation) -> pd.DataFrame:
    def with_interval(row: dict[str, Any], name: str, digits: int) -> str:
        return estimate((row[name], row[f"{name}_low"], row[f"{name}_high"]), digits)

    return pd.DataFrame(
        {
            "Method": METHODS[row["method"]],
            "N_top": row["n_top"],
            "AUC": with_interval(row, "auc", 3),
            "Brier score": with_interval(row, "brier", 4),
            "Calibration slope": with_interval(row, "calibration_slope", 2),
            "Hosmer–Lemeshow χ²": f"{row['hosmer_lemeshow']:,.0f}",
            "p, by patient": p_value(row["hosmer_lemeshow_p"]),
        }
        for row in result.methods.to_dict("records")
    )


def evaluation_charts(result: RulesEvaluation) -> list[Chart]:
    top = int(result.methods["n_top"].max())
    lines = []
    for style, (method, label) in enumerate(METHODS.items()):
        rows = result.methods[result.methods["method"] == method]
        if len(rows) > 1:
            lines.append(Line(label, rows["n_top"].tolist(), rows["brier"].tolist(), style))
        else:
            lines.append(Line(label, (1, top), [rows["brier"].iloc[0]] * 2, style))
    lines.append(Line("Base rate", (1, top), [result.base_rate_brier] * 2, None))
    span = (0.9 * min(min(line.y) for line in lines), 1.05 * max(max(line.y) for line in lines))
    calibration = calibration_chart({METHODS[method]: curve for method, curve in result.calibration.items()})
    return [
        calibration,
        Chart(
            "Brier score (lower is better)", ("N_top", "Brier score"), lines, x_range=(0, top), y_range=span
        ),
    ]
