"""The validation report: one page that needs no other file, in the order of TRIPOD+AI."""

import platform
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from importlib.metadata import PackageNotFoundError, version

import pandas as pd

from mindmerge_core.discovery.method_names import CYCLE_BREAKER_NAMES, method_name
from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.description import baseline_table
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.variables.variable import Variable
from mindmerge_core.views import performance, wording
from mindmerge_core.views.cohort_html import flow_diagram
from mindmerge_core.views.exports import export
from mindmerge_core.views.html import (
    NOTHING,
    Html,
    bullets,
    element,
    html_table,
    join,
    standalone_page,
    tag,
    unescaped,
)
from mindmerge_core.views.tables import node_table, selection_table

_PACKAGES = (
    "mindmerge",
    "numpy",
    "scipy",
    "pandas",
    "numba",
    "scikit-learn",
    "c50py",
    "xgboost",
    "xgboost-cpu",
)
_SOURCES = {"msd": "MSD Manual", "paper": "Zhang et al. 2024", "customary": "customary range"}
_LIMITS = (
    "The arcs come from observational data. "
    "They are causal only if no common cause is missing from the network.",
    "Measurements are banded, so values within a band get the same risk.",
    "Blanks are taken to be missing at random. "
    "The network does not use the fact that a test was not ordered; the comparators can.",
    "The intervals take the fitted models as given, and leave out the variation of learning them again.",
)


def report(recipe: Recipe, model: Model, results: Sequence[Validation]) -> str:
    sections = {
        "Summary": _summary(results),
        "Source of data and patient flow": _source(recipe),
        "Baseline characteristics": _baseline(recipe),
        "Outcome, predictors and bands": _definitions(recipe, model),
        "Missing data": _missing_data(model),
        "Methods and settings": _methods(recipe, model),
        "The model": _graph(model) + _main_effects(model),
        "Performance": join(map(_performance, results)) + tag("p", "mm-quiet", performance.READING),
        "Subgroups": _subgroups(results),
        "Limits": _limits(results),
        "Open science": _blank(
            "ethical approval, funding, conflicts of interest, protocol, registration, "
            "access to data and code, and patients' involvement"
        ),
    }
    heading = f"A Bayesian network for {model.describe_target().label}: development and validation"
    about = [f"{model.title}, {date.today():%d %B %Y}.", model.credit, wording.DISCLAIMER]
    parts = [tag("h1", "", heading), tag("p", "mm-quiet", " ".join(filter(None, about)))]
    for number, (title, content) in enumerate(sections.items(), start=1):
        parts += [tag("h2", "", f"{number}. {title}"), content]
    return standalone_page(heading, join(parts))


def _blank(what: str) -> Html:
    return tag("p", "mm-blank", f"[For the author to complete: {what}.]")


def _summary(results: Sequence[Validation]) -> Html:
    lines = [line for result in results for line in performance.verdict(result)]
    return bullets(lines) + _blank("the clinical context, the objective and the intended use")


def _source(recipe: Recipe) -> Html:
    blank = _blank("the setting, the dates, who was eligible, and why the sample is this size")
    return flow_diagram(recipe) + blank


def _baseline(recipe: Recipe) -> Html:
    table = html_table(baseline_table(recipe.cohort.table, recipe.plan))
    return table + tag("p", "mm-quiet", "Median (quartiles), or count (share of those known).")


def _definitions(recipe: Recipe, model: Model) -> Html:
    outcome = model.describe_target()
    definition = (
        f"{wording.outcome_heading(outcome)}: {outcome.name} = {outcome.event}. "
        f"{wording.outcome_population(outcome)}."
    )
    rows = [
        {
            "Variable": variable.label,
            "Column": variable.name,
            "Unit": variable.bands.unit if variable.bands else "",
            "States": "; ".join(variable.states),
            "Limits from": _source_of_limits(variable, recipe.plan),
        }
        for variable in model.network.variables
    ]
    blank = _blank(
        "how and when the outcome and the predictors were measured, and whether assessors were blinded"
    )
    return tag("p", "", definition) + html_table(pd.DataFrame(rows)) + blank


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


def _missing_data(model: Model) -> Html:
    method = (
        "The baseline table gives each variable's share of blanks. For learning, blanks were filled five "
        "times by chained equations with predictive mean matching. In prediction they are summed out. "
        "A blank outcome was never imputed."
    )
    return tag("p", "", method) + bullets(model.notes)


def _methods(recipe: Recipe, model: Model) -> Html:
    settings = recipe.settings
    knowledge = recipe.usable_knowledge
    has_selected = bool(model.provenance and model.provenance.selection)
    rows = {
        "Method": method_name(settings.method),
        "Resamples": settings.resamples if settings.is_resampled else "none",
        "Threshold": settings.cutoff if settings.has_threshold else "none",
        "Cycle breaker": CYCLE_BREAKER_NAMES[settings.cycle_breaker],
        "λ₁ and λ₂": f"{settings.lambda1:g} and {settings.lambda2:g}",
        "Variable selection": "chi-square, Boruta and random forest" if has_selected else "none",
        "Pinned variables": ", ".join(sorted(recipe.plan.pinned)) or "none",
        "Tiers": " before ".join(f"({', '.join(tier)})" for tier in knowledge.tiers) or "none",
        "Forbidden arcs": "; ".join(map(" → ".join, knowledge.forbidden)) or "none",
        "Required arcs": "; ".join(map(" → ".join, knowledge.required)) or "none",
        "Parent limit": knowledge.max_parents or "none",
        "Seed": settings.seed,
        "Software": _software(),
    }
    method = (
        "Bands, imputation, selection, graph, tables and the Youden threshold were learned without the "
        "tested patients. Rows with one patient id stayed together. The comparators got the same folds and "
        "the unbanded values; the SVM learned from at most 5,000 rows. Nothing leaves the outcome, and "
        "nothing points into age, sex or race."
    )
    section = tag("p", "", method) + html_table(pd.DataFrame(rows.items(), columns=["Setting", "Value"]))
    if has_selected:
        section += html_table(selection_table(model))
    return section


def _software() -> str:
    versions = [f"Python {platform.python_version()}"]
    for package in _PACKAGES:
        # A comparator's package may be absent, and XGBoost comes under one of two names.
        with suppress(PackageNotFoundError):
            versions.append(f"{package.removesuffix('-cpu')} {version(package)}")
    return ", ".join(versions)


def _graph(model: Model) -> Html:
    drawing = export(model, ".svg").decode()
    key = (
        "A wider arc is more credible. A dashed one has an unsettled direction, "
        "and a dotted one only predicts."
    )
    # Graphviz has escaped the labels.
    svg = unescaped(drawing[drawing.index("<svg") :])
    arcs = pd.DataFrame(
        {
            "From": model.arcs["source"].map(model.network.label),
            "To": model.arcs["target"].map(model.network.label),
            "Credibility": model.arcs["credibility"].round(2),
            "Direction settled by": model.arcs["direction"],
            "Role": model.arcs["role"],
        }
    )
    return element("figure", svg, tag("figcaption", "mm-quiet", key), css="mm-drawing") + html_table(arcs)


def _main_effects(model: Model) -> Html:
    name = model.describe_target().name
    logistic = model.network.nodes[name].logistic
    if logistic is None:
        return NOTHING
    section = tag("h3", "", "The outcome's main effects") + html_table(node_table(model.network, name))
    if logistic.has_interactions:
        section += tag("p", "mm-quiet", "It has interactions too. The saved model holds them all.")
    return section


def _performance(result: Validation) -> Html:
    parts = [
        tag("h3", "", f"By {result.description}"),
        performance.forest_plot(result),
        html_table(performance.measures_table(result)),
        element("div", *(chart.svg() for chart in performance.charts(result)), css="mm-figures"),
    ]
    if transfer := result.transfer:
        parts += [
            tag("h3", "", f"How {transfer.name} differs"),
            html_table(pd.DataFrame(transfer.shifts)),
            bullets(transfer.notes),
            html_table(performance.recalibration_table(result, transfer)),
            tag("p", "", performance.recurrence_summary(transfer)),
            html_table(pd.DataFrame(transfer.arcs)),
        ]
    return join(parts)


def _subgroups(results: Sequence[Validation]) -> Html:
    tables = [
        tag("h3", "", f"By {result.description}") + html_table(performance.subgroup_table(result))
        for result in results
        if result.subgroups
    ]
    return join(tables) if tables else tag("p", "", "The cohort has no sex, age or site to divide by.")


def _limits(results: Sequence[Validation]) -> Html:
    lines = list(_LIMITS)
    if all(result.transfer is None for result in results):
        lines.append("The model has not been tested at another hospital.")
    blank = _blank("the interpretation, the fairness and usability of the model, and this study's own limits")
    return bullets(lines) + blank
