"""Lab rules as text, tables and charts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mindmerge_core.records.records import HOUR, Records
from mindmerge_core.rules.answer import Answer
from mindmerge_core.rules.evaluation import FEW_EVENTS, METHODS, RulesEvaluation
from mindmerge_core.rules.findings import abnormal_results
from mindmerge_core.rules.lab_rules import LabRules
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.views.charts import Chart, Line, calibration_chart
from mindmerge_core.views.figures import BLUE, GREY, ORANGE, styled
from mindmerge_core.views.wording import estimate, p_value, percent

RATIO_NOTE = (
    "The causality ratio is the confidence with the findings over the confidence without. "
    "It is an unadjusted risk ratio, and no proof of a cause."
)


def population(rules: LabRules) -> str:
    windows = rules.windows_
    return (
        f"adults of {rules.records_.name} ({len(windows.stay):,} windows of "
        f"{len(np.unique(windows.patient)):,} patients)"
    )


def basis(rules: LabRules, answer: Answer) -> str:
    """What the risk rests on."""
    n_events = len(np.unique(rules.windows_.patient[rules.windows_.events]))
    caution = f" Only {n_events} patients had the outcome, so take it as a rough guide." * (
        n_events < FEW_EVENTS
    )
    if answer.rules.empty:
        return f"No rule applies, so this is the base rate.{caution}"
    if not rules.is_informative_:
        return (
            "On held-out stays the rules did not tell who had the outcome, "
            f"so this is the base rate.{caution}"
        )
    mean = percent(answer.uncalibrated["shown"])
    return (
        f"The best {len(answer.rules)} rule(s) have a mean confidence of {mean}, "
        f"recalibrated on held-out stays. The interval covers only the recalibration.{caution}"
    )


def rules_table(rules: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "In the look-back": rules["rule"],
        "Followed by the outcome": [
            f"{events:,} of {windows:,} windows"
            for events, windows in zip(rules["events"], rules["windows"], strict=True)
        ],
        "Patients": rules["patients"].map("{:,}".format),
        "Support": rules["support"].map("{:.2%}".format),
        "Confidence": rules["confidence"].map(percent),
        "Causality ratio": rules["ratio"].map("{:.1f}".format).replace("inf", "∞"),
    }
    if "reason" in rules:
        return pd.DataFrame(columns | {"Dropped because": rules["reason"]})
    return pd.DataFrame(
        columns
        | {
            "Ranks": [
                f"{a} + {b}" for a, b in zip(rules["confidence_rank"], rules["ratio_rank"], strict=True)
            ]
        }
    )


def dropped_summary(answer: Answer) -> str:
    reasons = "; ".join(f"{count:,}: {reason}" for reason, count in answer.drop_counts.items() if count)
    return (
        f"{len(answer.findings)} finding(s) make {(1 << len(answer.findings)) - 1:,} candidate rule(s)."
        + f" Dropped were {reasons}." * bool(reasons)
    )


def other_answers(rules: LabRules, answer: Answer) -> list[tuple[str, str, str]]:
    n_top = rules.settings.n_top
    details = {
        "causality": f"The paper's estimate: the best {n_top} by ranks, however few their patients",
        "confidence": f"The mean of the {n_top} most confident rules",
        "cba": "The one most confident rule",
    }
    return [
        (METHODS[method], "no rule" if np.isnan(own := answer.uncalibrated[method]) else percent(own), detail)
        for method, detail in details.items()
    ]


def timeline(rules: LabRules, records: Records, stay: int, hour: float) -> go.Figure:
    """A row for each test, with the look-back shaded."""
    tests = list(dict.fromkeys(each.test for each in rules.abnormalities_))
    points = dict[str, list[tuple[float, str, str]]]()
    for test in tests:
        track = records.track(test)
        concept = concepts()[test]
        own = replace(records, tracks={test: track.where(track.stay == stay)})
        sides = {
            value: each.side
            for each in rules.abnormalities_
            if each.test == test
            for value in abnormal_results(own, each).value.tolist()
        }
        for minute, value in zip(
            own.tracks[test].minute.tolist(), own.tracks[test].value.tolist(), strict=True
        ):
            points.setdefault(sides.get(value, "normal"), []).append(
                (minute / HOUR, concept.label, f"{value:.4g} {concept.units[0].names[0]}")
            )
    figure = go.Figure()
    for side, symbol, colour, size in (
        ("normal", "circle-open", GREY, 6),
        ("low", "triangle-down", BLUE, 11),
        ("high", "triangle-up", ORANGE, 11),
    ):
        x, y, text = zip(*points[side], strict=True) if side in points else ((), (), ())
        figure.add_scatter(
            x=x,
            y=y,
            text=text,
            name=side,
            mode="markers",
            marker={"symbol": symbol, "color": colour, "size": size},
            hovertemplate="%{text} at hour %{x:.1f}<extra></extra>",
        )
    figure.add_vrect(
        hour - rules.settings.look_back, hour, fillcolor=GREY, opacity=0.18, line_width=0
    ).add_vline(hour, line_color=GREY)
    labels = [concepts()[test].label for test in reversed(tests)]
    figure.update_yaxes(
        type="category", categoryorder="array", categoryarray=labels, range=[-0.6, len(labels) - 0.4], dtick=1
    )
    return styled(
        figure.update_xaxes(title="Hours since admission", zeroline=False),
        110 + 20 * len(tests),
        has_legend=True,
    )


def evaluation_summary(result: RulesEvaluation) -> list[str]:
    brier = result.measures["brier"]
    methods = result.methods.groupby("method")["brier"].min()
    winner = METHODS[methods.drop("shown").idxmin()]
    return [
        f"{result.n_windows:,} held-out windows, {result.n_events:,} followed by the outcome. "
        f"{result.without_rule:.0%} had no rule and got the base rate.",
        f"The risk shown has an AUC of {estimate(result.measures['auc'], 3)} and a calibration slope of "
        f"{estimate(result.measures['calibration_slope'], 2)}.",
        f"Its Brier score, {brier.value:.4f}, is "
        f"{'better' if brier.value < result.base_rate_brier else 'no better'} than the base rate's, "
        f"{result.base_rate_brier:.4f}.",
        f"Of the three methods without recalibration, {winner} has the best Brier score, "
        f"{methods.drop('shown').min():.4f}.",
        *[f"Only {result.n_patients_with_event} held-out patient(s) had the outcome, too few to judge by."]
        * (result.n_patients_with_event < FEW_EVENTS),
    ]


def methods_table(result: RulesEvaluation) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Method": METHODS[row["method"]],
            "N_top": row["n_top"],
            **{
                label: estimate([row[name + end] for end in ("", "_low", "_high")], digits)
                for name, label, digits in (
                    ("auc", "AUC", 3),
                    ("brier", "Brier score", 4),
                    ("calibration_slope", "Calibration slope", 2),
                )
            },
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
        x, y = (
            (rows["n_top"].tolist(), rows["brier"].tolist())
            if len(rows) > 1
            else ([1, top], [rows["brier"].iloc[0]] * 2)
        )
        lines.append(Line(label, x, y, style))
    lines.append(Line("Base rate", (1, top), [result.base_rate_brier] * 2, None))
    span = (0.9 * min(min(line.y) for line in lines), 1.05 * max(max(line.y) for line in lines))
    calibration = calibration_chart({METHODS[method]: curve for method, curve in result.calibration.items()})
    return [
        calibration,
        Chart("Brier score (lower is better)", ("N_top", "Brier score"), lines, (0, top), span),
    ]
