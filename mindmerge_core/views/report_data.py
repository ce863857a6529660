"""The report's account of the data (items 5 to 11)."""

import pandas as pd

from mindmerge_core.evaluation.schemes import model_name
from mindmerge_core.preparation.imputation import COPIES
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.variables.variable import Variable
from mindmerge_core.views import wording
from mindmerge_core.views.html import Html, bullets, html_table
from mindmerge_core.views.report_subject import Subject, listed, paragraph
from mindmerge_core.views.tables import selection_table

_SOURCES = {"msd": "MSD Manual", "paper": "Zhang et al. 2024", "customary": "customary range"}
# The comparators that can't take a blank. All but naive Bayes are also told where one was.
_FILLED = ("naive-bayes", "logistic", "neural-network", "svm")


def sources(subject: Subject) -> Html:
    cohort = subject.recipe.cohort
    others = [transfer.name for _, transfer in subject.transfers.values()]
    return paragraph(
        f"The model was learned from {cohort.name}.",
        "Its patients are synthetic." if cohort.synthetic else "",
        f"It was tested on {listed(others)}." if others else "",
    )


def population(subject: Subject) -> Html:
    stated = subject.recipe.choices.population
    return paragraph(f"The population is {stated}." if stated else "")


def treatments(subject: Subject) -> Html:
    procedures = [variable.label for variable in subject.predictors if variable.kind == "procedure"]
    return paragraph(
        f"The network has {listed(procedures)}, handled like any other predictor." if procedures else "",
        "The risks are those under the care that these patients got. Treatment got no special handling.",
    )


def preparation(subject: Subject) -> Html:
    notes = list(subject.recipe.plan.all_notes())
    for _, transfer in subject.transfers.values():
        notes += [f"{transfer.name}: {note}" for note in transfer.notes]
    if not notes:
        return paragraph("No column was set aside, and no value was read as implausible.")
    return bullets(list(dict.fromkeys(notes)))


def outcome(subject: Subject) -> Html:
    target = subject.model.describe_target()
    return paragraph(f"{wording.outcome_heading(target)}: {target.name} = {target.event}.")


def candidates(subject: Subject) -> Html:
    plan = subject.recipe.plan
    offered = f"The candidates were the {len(plan.variables) - 1} usable column(s) besides the outcome."
    if not subject.provenance.selection:
        return paragraph(offered, "All of them are in the network.")
    selected = (
        f"Selection by chi-square, Boruta and random-forest importance left {len(subject.predictors)}. "
        "A variable had to pass all three, unless the table says that it was kept in any case."
    )
    pinned = f"The author pinned {listed(sorted(plan.pinned))}." if plan.pinned else ""
    return paragraph(offered, selected, pinned) + html_table(selection_table(subject.model))


def predictors(subject: Subject) -> Html:
    rows = [
        {
            "Variable": variable.label,
            "Column": variable.name,
            "Unit": variable.bands.unit if variable.bands else "",
            "States": "; ".join(variable.states),
            "Limits from": _source_of_limits(variable, subject.recipe.plan),
        }
        for variable in subject.predictors
    ]
    return html_table(pd.DataFrame(rows))


def _source_of_limits(variable: Variable, plan: Plan) -> str:
    if variable.name in plan.own_limits:
        return "the author"
    planned = plan.variable(variable.name)
    if planned.bands is None:
        return ""
    concept = concepts().get(variable.concept or "")
    is_clinical = any(planned.bands.levels) or planned.bands.whole_numbers
    source = _SOURCES[concept.source] if concept and is_clinical else "thirds of the cohort"
    return source if variable == planned else f"{source}, and cuts from the outcome"


def sample_size(subject: Subject) -> Html:
    n_rows = subject.provenance.n_patients
    return paragraph(f"The model was learned from {n_rows:,} rows, {subject.n_events:,} with the outcome.")


def missing_data(subject: Subject) -> Html:
    sentences = []
    if n_unknown := int((~subject.recipe.plan.rows).sum()):
        sentences.append(f"{n_unknown:,} row(s) with no outcome were left out.")
    if subject.was_imputed:
        sentences.append(
            f"Item 20b has each variable's share of blanks. For learning, they were imputed {COPIES} times "
            "by chained equations with predictive mean matching. Stochastic EM then fitted the tables."
        )
    elif subject.with_blanks:
        sentences.append("Only variables that selection left out of the final model had blanks.")
    else:
        sentences.append(f"No predictor had a blank in {subject.recipe.cohort.name}.")
    if subject.with_blanks and subject.provenance.selection:
        sentences.append("For the forests of selection, a blank got a random one of its column's values.")
    if subject.tested_has_blanks:
        sentences.append(
            "The network filled in none of a tested patient's blanks, but summed over their states."
        )
    if subject.with_blanks or subject.tested_has_blanks:
        sentences.append(_comparators_blanks(subject))
    return paragraph(*sentences)


def _comparators_blanks(subject: Subject) -> str:
    filled = [model_name(name) for name in subject.classifiers if name in _FILLED]
    as_they_are = [model_name(name) for name in subject.classifiers if name not in _FILLED]
    sentences = []
    if filled:
        sentences.append(f"For {listed(filled)}, a blank became the median of the learning rows.")
    if as_they_are:
        sentences.append(f"{listed(as_they_are)} got the blanks as they were.")
    return " ".join(sentences)
