"""A validation as text, tables and charts, for the page, the report and the command line."""

from html import escape

import numpy as np
import pandas as pd

from mindmerge_core.evaluation.schemes import model_name
from mindmerge_core.evaluation.validation import Transfer, Validation
from mindmerge_core.measures.estimate import Estimate
from mindmerge_core.views.charts import Chart, Line, calibration_chart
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
    "A high Hosmer–Lemeshow p means no evidence "
    "of miscalibration. Models of one Scott-Knott ESD rank differ negligibly in AUC."
)


def shown(measures: dict[str, Estimate], *names: str) -> dict[str, str]:
    return {
        MEASURES[n][0]: estimate(measures[n], MEASURES[n][1]) if n in measures else "too few"
        for n in names or MEASURES
    }


def verdict(result: Validation) -> list[str]:
    """In words, and plainly where the model loses."""
    (own, performance), *others = result.models.items()
    measures = performance.measures
    name = model_name(own)
    lines = [
        f"By {result.description} ({result.n_patients:,} patients tested, "
        f"{result.n_events:,} with the outcome), "
        f"{name} has an AUC of {estimate(measures['auc'], 3)} and a calibration slope of "
        f"{estimate(measures['calibration_slope'], 2)}."
    ]
    slope = measures["calibration_slope"]
    intercept = measures["calibration_intercept"]
    lines += ["It can't be told from chance."] * (measures["auc"].low <= 0.5)
    lines += [f"Its risks are too {'extreme' if slope.value < 1 else 'timid'}."] * (
        slope.high < 1 or slope.low > 1
    )
    lines += [f"Its risks are too {'low' if intercept.value > 0 else 'high'} on the whole."] * (
        intercept.high < 0 or intercept.low > 0
    )
    for words, members in (
        (f"{name} loses to", [(n, p) for n, p in others if p.lead.low > 0]),
        ("It beats", [(n, p) for n, p in others if p.lead.high < 0]),
        ("It can't be told apart from", [(n, p) for n, p in others if p.lead.low <= 0 <= p.lead.high]),
    ):
        listed = (
            f"{model_name(n)} ({p.measures['auc'].value:.3f})"
            for n, p in sorted(members, key=lambda pair: -pair[1].lead.value)
        )
        lines += [f"{words} {', '.join(listed)}."] * bool(members)
    return lines


def _best_first(result: Validation) -> list[str]:
    return sorted(result.models, key=lambda name: -result.models[name].measures["auc"].value)


def measures_table(result: Validation) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": model_name(name),
            "Rank": result.ranks[name],
            **shown(own.measures),
            "Hosmer–Lemeshow p": p_value(own.hosmer_lemeshow[1]),
        }
        for name in _best_first(result)
        for own in [result.models[name]]
    )


def forest_plot(result: Validation) -> str:
    aucs = {name: result.models[name].measures["auc"] for name in _best_first(result)}
    scale = (min(0.5, np.nanmin(list(aucs.values()))), min(1.0, np.nanmax(list(aucs.values())) + 0.03))
    own = next(iter(result.models))
    rows = "".join(
        bar_row(model_name(n), interval_bar(auc, scale, n == own), estimate(auc, 3), "mm-total" * (n == own))
        for n, auc in aucs.items()
    )
    ends = "".join(f"<span>{escape(f'{end:.2f}')}</span>" for end in scale)
    axis = f'<tr><th scope="row">AUC</th><td><p class="mm-ends">{ends}</p></td><td></td></tr>'
    return f'<table class="mm-bars">{rows}{axis}</table>'


def charts(result: Validation) -> list[Chart]:
    def lines(curve: str) -> list[Line]:
        return [
            Line(model_name(name), own.curves[curve][0], own.curves[curve][1], n)
            for n, (name, own) in enumerate(result.models.items())
        ]

    rate = result.n_events / result.n_patients
    decisions = lines("decision")
    thresholds = np.array(decisions[0].x)
    everyone = Line(
        "Treat everyone", decisions[0].x, (rate - (1 - rate) * thresholds / (1 - thresholds)).tolist(), None
    )
    return [
        Chart("ROC", ("False alarm rate", "Recall"), [*lines("roc"), Line("Chance", (0, 1), (0, 1), None)]),
        Chart(
            "Precision and recall",
            ("Recall", "Precision"),
            [*lines("precision_recall"), Line("Chance", (0, 1), (rate, rate), None)],
        ),
        calibration_chart(
            {model_name(name): own.curves["calibration"] for name, own in result.models.items()}
        ),
        Chart(
            "Decision curve",
            ("Risk at which one would act", "Net benefit over treating nobody"),
            [*decisions, everyone],
            (0, thresholds[-1]),
            (-0.15 * rate, 1.05 * rate),
        ),
    ]


def subgroup_table(result: Validation) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Group": f"{each.variable}: {each.group}",
            "Patients": f"{each.n_patients:,}",
            "Had the outcome": f"{each.n_events:,} ({each.n_events / each.n_patients:.1%})",
            "Mean risk": f"{each.mean_risk:.1%}",
            **shown(each.measures, "auc", "calibration_slope", "calibration_intercept"),
        }
        for each in result.subgroups
    )


def recalibration_table(result: Validation, transfer: Transfer) -> pd.DataFrame:
    versions = {
        "Frozen": next(iter(result.models.values())).measures,
        "Recalibrated on these same patients": transfer.recalibrated,
    }
    names = ("auc", "brier", "calibration_slope", "calibration_intercept")
    return pd.DataFrame(
        {"Model": version, **shown(measures, *names)} for version, measures in versions.items() if measures
    )


def recurrence_summary(transfer: Transfer) -> str:
    verdicts = pd.Series([arc["Learned afresh"] for arc in transfer.arcs], dtype="str")
    recurring = verdicts.str.startswith("recurs").sum()
    missed = verdicts.eq("not found there").sum()
    return (
        f"{recurring} of the {recurring + missed} links that could be looked for recur in a graph learned "
        "afresh there."
    )
