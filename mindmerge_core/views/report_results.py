"""The report's results and limits (items 2, and 20 to 26)."""

import pandas as pd

from mindmerge_core.evaluation.comparison import MOST_SITES_SHOWN
from mindmerge_core.evaluation.performance import SITE
from mindmerge_core.model.model import Model
from mindmerge_core.preparation.description import baseline_table
from mindmerge_core.views import performance
from mindmerge_core.views.exports import export
from mindmerge_core.views.graph import model_arcs
from mindmerge_core.views.html import Html, bullets, element, html_table, join, tag, unescaped
from mindmerge_core.views.node_tables import node_note, node_table
from mindmerge_core.views.report_subject import Subject, paragraph

_ARC_KEY = {
    "unsettled": "A dashed one has an unsettled direction.",
    "predictive": "A dotted one only predicts.",
}


def summary(subject: Subject) -> Html:
    return bullets([" ".join(performance.verdict(result, name)) for name, result in subject.named.items()])


def other_cohorts(subject: Subject) -> Html:
    sentences = [
        f"Of {transfer.name}, {result.n_patients:,} rows were tested, {result.n_events:,} with the outcome."
        for result, transfer in subject.transfers.values()
    ]
    return paragraph(*sentences, "Item 7 has any that were left out." if sentences else "")


def baseline(subject: Subject) -> Html:
    table = html_table(baseline_table(subject.recipe.cohort.table, subject.recipe.plan))
    return table + tag("p", "mm-quiet", "Median (quartiles), or count (share of those known).")


def shifts(subject: Subject) -> Html:
    if not subject.transfers:
        return paragraph("No other cohort was tested.")
    parts = []
    for name, (_, transfer) in subject.transfers.items():
        parts += [
            _heading(name),
            paragraph(f"How {transfer.name} differs from {subject.recipe.cohort.name}, which is “here”."),
            html_table(pd.DataFrame(transfer.shifts)),
            paragraph(performance.recurrence_summary(transfer)),
            html_table(pd.DataFrame(transfer.arcs)),
        ]
    return join(parts)


def _heading(name: str) -> Html:
    return tag("h4", "", f"By {name}")


def numbers(subject: Subject) -> Html:
    def counted(n_rows: int, n_events: int) -> str:
        return f"{n_rows:,} ({n_events:,})"

    rows = [("The final model", counted(subject.provenance.n_patients, subject.n_events), "")]
    for name, result in subject.named.items():
        if result.protocol is None:
            rows.append((f"By {name}", "not noted", counted(result.n_patients, result.n_events)))
            continue
        for number, fold in enumerate(result.protocol.folds, start=1):
            title = f"By {name}: part {number}" if result.pools_folds else f"By {name}"
            learned = counted(fold.n_learned, fold.n_learned_events)
            rows.append((title, learned, counted(fold.n_tested, fold.n_tested_events)))
    header = ["Analysis", "Rows learned from (with the outcome)", "Rows tested (with the outcome)"]
    return html_table(pd.DataFrame(rows, columns=header))


def specification(subject: Subject) -> Html:
    node = subject.outcome
    table = node_table(subject.model.network, node.name, subject.recipe.cohort.table)
    parts = [
        _graph(subject.model),
        tag("h4", "", "The outcome's odds ratios" if node.logistic else "The outcome's table"),
        html_table(table),
        tag("p", "mm-quiet", node_note(node)),
    ]
    return join(parts)


def _graph(model: Model) -> Html:
    drawing = export(model, ".svg").decode()
    # Graphviz has escaped the labels.
    svg = unescaped(drawing[drawing.index("<svg") :])
    styles = {arc.style for arc in model_arcs(model)}
    key = ["A wider arc is more credible." if styles else "No arc was found."]
    key += [words for style, words in _ARC_KEY.items() if style in styles]
    arcs = pd.DataFrame(
        {
            "From": model.arcs["source"].map(model.network.label),
            "To": model.arcs["target"].map(model.network.label),
            "Credibility": model.arcs["credibility"].round(2),
            "Direction settled by": model.arcs["direction"],
            "Role": model.arcs["role"],
        }
    )
    caption = tag("figcaption", "mm-quiet", " ".join(key))
    return element("figure", svg, caption, css="mm-drawing") + html_table(arcs)


def performances(subject: Subject) -> Html:
    parts = []
    for name, result in subject.named.items():
        by_sex_and_age = [each for each in result.subgroups if each.variable != SITE]
        parts += [
            _heading(name),
            performance.forest_plot(result),
            html_table(performance.measures_table(result)),
            tag("p", "mm-quiet", performance.reading(result)),
            element("div", *(chart.svg() for chart in performance.charts(result)), css="mm-figures"),
            html_table(performance.subgroup_table(result, by_sex_and_age)),
        ]
    return join(parts)


def by_site(subject: Subject) -> Html:
    tables = [
        _heading(name) + html_table(performance.subgroup_table(result, sites))
        for name, result in subject.named.items()
        if (sites := performance.site_subgroups(result))
    ]
    if not tables:
        return paragraph("It was not measured.")
    has_more = any(each.protocol and each.protocol.n_sites > MOST_SITES_SHOWN for each in subject.results)
    return join(tables) + paragraph(f"These are the {MOST_SITES_SHOWN} largest sites." if has_more else "")


def updates(subject: Subject) -> Html:
    tables = [
        _heading(name) + html_table(performance.recalibration_table(result, transfer))
        for name, (result, transfer) in subject.transfers.items()
        if transfer.recalibrated
    ]
    return (
        join(tables) + tag("p", "mm-quiet", performance.APPARENT) if tables else paragraph("There is none.")
    )


def limits(subject: Subject) -> Html:
    lines = []
    if len(subject.model.arcs):
        lines.append(
            "Arcs were learned from associations. They are causal only if no common cause is missing."
        )
    if any(variable.bands for variable in subject.predictors):
        lines.append("Measurements are banded, so values within a band get the same risk.")
    if subject.was_imputed or subject.tested_has_blanks:
        lines.append(
            "The network takes blanks to be missing at random, so a test not ordered tells it nothing."
        )
    lines.append(
        "The intervals take the fitted models as given, and leave out the variation of learning them again."
    )
    if not subject.transfers:
        lines.append("This report has no test of the final model on another cohort.")
    return bullets(lines)
