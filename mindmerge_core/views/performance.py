"""A validation as text, tables and charts, for the page, the report and the command line."""

from collections.abc import Sequence
from math import isnan

import numpy as np
import pandas as pd

from mindmerge_core.evaluation.performance import SITE, Subgroup
from mindmerge_core.evaluation.schemes import model_name
from mindmerge_core.evaluation.validation import Transfer, Validation
from mindmerge_core.measures.estimate import Estimate
from mindmerge_core.views.chart import Chart, Line, calibration_chart
from mindmerge_core.views.html import Html, element
from mindmerge_core.views.risk_html import bar_row, interval_bar
from mindmerge_core.views.wording import estimate, p_value

MEASURES = {
    "auc": ("AUC", 3),
    "auprc": ("AUPRC", 3),
    "recall": ("Recall", 2),
    "precision": ("Precision", 2),
    "brier": ("Brier score", 3),
    "calibration_slope": ("Calibration slope", 2),
    "calibration_intercept": ("Calibration intercept", 2),
}
READING = (
    "Brackets hold 95% intervals. Recall and precision are at the Youden threshold, which was set on the "
    "learning rows. A calibrated model has slope 1 and intercept 0. "
    "A high Hosmer–Lemeshow p means no evidence of miscalibration."
)
APPARENT = "The recalibrated model is measured on the patients that it was fitted to, which flatters it."


def reading(result: Validation) -> str:
    """How to read its table of measures."""
    sentences = [READING]
    if result.comparators:
        sentences.append("Models of one Scott-Knott ESD rank differ negligibly in AUC. A rank is no test.")
    if not _has_valid_p(result):
        sentences.append("The release that stored this result did not allow for the folds in that p.")
    elif result.protocol is None:
        sentences.append(
            "The release that stored this result took each row for a different patient in that p."
        )
    return " ".join(sentences)


def _has_valid_p(result: Validation) -> bool:
    return result.protocol is not None or not result.pools_folds


def shown(measures: dict[str, Estimate], *names: str) -> dict[str, str]:
    """The named measures, or all, as text by their headers."""
    cells = {}
    for name in names or MEASURES:
        header, digits = MEASURES[name]
        cells[header] = estimate(measures[name], digits) if name in measures else "too few"
    return cells


def verdict(result: Validation, description: str = "") -> list[str]:
    """In words, and plainly where the model loses. `description` replaces the result's own."""
    auc = result.measures["auc"]
    slope = result.measures["calibration_slope"]
    intercept = result.measures["calibration_intercept"]
    calibration = (
        "no calibration slope" if isnan(slope.value) else f"a calibration slope of {estimate(slope, 2)}"
    )
    lines = [
        f"By {description or result.description} ({_tested(result)} tested, "
        f"{result.n_events:,} with the outcome), "
        f"{model_name(result.validated_name)} has an AUC of {estimate(auc, 3)} and {calibration}."
    ]
    if auc.high < 0.5:
        lines.append("It does worse than chance.")
    elif auc.low <= 0.5:
        lines.append("It can't be told from chance.")
    if slope.high < 1:
        lines.append("Its risks are too extreme.")
    if slope.low > 1:
        lines.append("Its risks are too timid.")
    if intercept.low > 0:
        lines.append("Its risks are too low on the whole.")
    if intercept.high < 0:
        lines.append("Its risks are too high on the whole.")
    return [*lines, *_comparisons(result), *not_run(result)]


def _tested(result: Validation) -> str:
    if result.protocol and result.protocol.n_distinct_tested < result.n_patients:
        return f"{result.n_patients:,} rows of {result.protocol.n_distinct_tested:,} patients"
    return f"{result.n_patients:,} patients"


def _comparisons(result: Validation) -> list[str]:
    leads = {name: result.models[name].lead for name in _best_first(result) if name != result.validated_name}
    groups = {
        f"{model_name(result.validated_name)} loses to": [
            name for name, lead in leads.items() if lead.low > 0
        ],
        "It beats": [name for name, lead in leads.items() if lead.high < 0],
        "It can't be told apart from": [name for name, lead in leads.items() if lead.low <= 0 <= lead.high],
    }
    lines = []
    for words, names in groups.items():
        if names:
            listed = [
                f"{model_name(name)} ({result.models[name].measures['auc'].value:.3f})" for name in names
            ]
            lines.append(f"{words} {', '.join(listed)}.")
    return lines


def not_run(result: Validation) -> list[str]:
    return [f"{model_name(name)} was not run. {why}" for name, why in result.unavailable.items()]


def _best_first(result: Validation) -> list[str]:
    return sorted(result.models, key=lambda name: -result.models[name].measures["auc"].value)


def measures_table(result: Validation) -> pd.DataFrame:
    ranks = result.ranks
    rows = []
    for name in _best_first(result):
        measured = result.models[name]
        _, p = measured.hosmer_lemeshow
        rows.append(
            {
                "Model": model_name(name),
                "Rank": ranks[name],
                **shown(measured.measures),
                "Hosmer–Lemeshow p": p_value(p) if _has_valid_p(result) else "validate again",
            }
        )
    table = pd.DataFrame(rows)
    return table if result.comparators else table.drop(columns="Rank")


def forest_plot(result: Validation) -> Html:
    aucs = {name: result.models[name].measures["auc"] for name in _best_first(result)}
    scale = (min(0.5, np.nanmin(list(aucs.values()))), min(1.0, np.nanmax(list(aucs.values())) + 0.03))
    rows = []
    for name, auc in aucs.items():
        is_ours = name == result.validated_name
        bar = interval_bar(auc, scale, is_ours)
        rows.append(bar_row(model_name(name), bar, estimate(auc, 3), "mm-total" if is_ours else ""))
    ends = element("p", *(element("span", f"{end:.2f}") for end in scale), css="mm-ends")
    axis = element("tr", element("th", "AUC", scope="row"), element("td", ends), element("td"))
    return element("table", *rows, axis, css="mm-bars")


def charts(result: Validation) -> list[Chart]:
    curves = {model_name(name): measured.curves for name, measured in result.models.items()}

    def lines(kind: str) -> list[Line]:
        return [
            Line(name, curves[name][kind][0], curves[name][kind][1], style)
            for style, name in enumerate(curves)
        ]

    rate = result.n_events / result.n_patients
    decisions = lines("decision")
    thresholds = np.array(decisions[0].x)
    benefit_of_all = rate - (1 - rate) * thresholds / (1 - thresholds)
    return [
        Chart("ROC", ("False alarm rate", "Recall"), [*lines("roc"), Line("Chance", (0, 1), (0, 1), None)]),
        Chart(
            "Precision and recall",
            ("Recall", "Precision"),
            [*lines("precision_recall"), Line("Chance", (0, 1), (rate, rate), None)],
        ),
        calibration_chart({name: curves[name]["calibration"] for name in curves}),
        Chart(
            "Decision curve",
            ("Risk at which one would act", "Net benefit over treating nobody"),
            [*decisions, Line("Treat everyone", decisions[0].x, benefit_of_all.tolist(), None)],
            x_range=(0, thresholds[-1]),
            y_range=(-0.15 * rate, 1.05 * rate),
        ),
    ]


def site_subgroups(result: Validation) -> list[Subgroup]:
    return [each for each in result.subgroups if each.variable == SITE]


def subgroup_table(result: Validation, only: Sequence[Subgroup] | None = None) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Group": f"{each.variable}: {each.group}",
            "Patients": f"{each.n_patients:,}",
            "Had the outcome": f"{each.n_events:,} ({each.n_events / each.n_patients:.1%})",
            "Mean risk": f"{each.mean_risk:.1%}",
            **shown(each.measures, "auc", "calibration_slope", "calibration_intercept"),
        }
        for each in (result.subgroups if only is None else only)
    )


def recalibration_table(result: Validation, transfer: Transfer) -> pd.DataFrame:
    versions = {"Frozen": result.measures, "Recalibrated on these same patients": transfer.recalibrated}
    names = ("auc", "brier", "calibration_slope", "calibration_intercept")
    return pd.DataFrame(
        {"Model": version, **shown(measures, *names)} for version, measures in versions.items() if measures
    )


def recalibration_method(result: Validation) -> str:
    assert result.transfer
    start = f"Recalibration to {result.transfer.name} shifted and scaled the outcome's log odds"
    if result.protocol is None:
        return (
            f"{start}. It left the other tables alone, so validate again before using it with few findings."
        )
    return (
        f"{start}, and moved each finding's effect as far as the patients there support. It fitted the other "
        "tables to how common the findings are there. The graph and the bands were kept."
    )


def recurrence_summary(transfer: Transfer) -> str:
    verdicts = pd.Series([arc["Learned afresh"] for arc in transfer.arcs], dtype="str")
    recurring = verdicts.str.startswith("recurs").sum()
    missed = verdicts.eq("not found there").sum()
    if not recurring + missed:
        return "None of the model's links could be looked for in a graph learned afresh there."
    return (
        f"{recurring} of the {recurring + missed} links that could be looked for recur in a graph learned "
        "afresh there."
    )
