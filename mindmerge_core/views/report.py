"""The validation report: one page that needs no other file, in the order of TRIPOD+AI."""

import platform
from collections.abc import Sequence
from datetime import date
from importlib.metadata import packages_distributions, version

import pandas as pd

from mindmerge_core.discovery.method_names import CYCLE_BREAKER_NAMES, method_name
from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.description import baseline_table
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.variables.variable import Variable
from mindmerge_core.views import performance, wording
from mindmerge_core.views.exports import export
from mindmerge_core.views.flow import flow_diagram
from mindmerge_core.views.html import bullets, html_table, standalone_page, tag
from mindmerge_core.views.tables import node_table, selection_table

_PACKAGES = ("mindmerge", "numpy", "scipy", "pandas", "numba", "scikit-learn", "c50py")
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
    cohort = recipe.cohort.table
    plan = recipe.plan
    outcome = model.describe_target()
    sections = {
        "Summary": bullets([line for result in results for line in performance.verdict(result)])
        + _blank("the clinical context, the objective and the intended use"),
        "Source of data and patient flow": flow_diagram(recipe)
        + _blank("the setting, the dates, who was eligible, and why the sample is this size"),
        "Baseline characteristics": html_table(baseline_table(cohort, plan))
        + tag("p", "mm-quiet", "Median (quartiles), or count (share of those known)."),
        "Outcome, predictors and bands": (
            tag(
                "p",
                "",
                f"{wording.outcome_heading(outcome)}: {outcome.name} = {outcome.event}. "
                f"{wording.outcome_population(outcome)}.",
            )
            + html_table(pd.DataFrame(_definition(variable, recipe) for variable in model.network.variables))
            + _blank(
                "how and when the outcome and the predictors were measured, "
                "and whether assessors were blinded"
            )
        ),
        "Missing data": _missing_data(model),
        "Methods and settings": _methods(recipe, model),
        "The model": _model(model),
        "Performance": "".join(map(_performance, results)) + tag("p", "mm-quiet", performance.READING),
        "Subgroups": "".join(
            tag("h3", "", f"By {r.description}") + html_table(performance.subgroup_table(r))
            for r in results
            if r.subgroups
        )
        or tag("p", "", "The cohort has no sex, age or site to divide by."),
        "Limits": bullets(
            [
                *_LIMITS,
                *["The model has not been tested at another hospital."]
                * all(r.transfer is None for r in results),
            ]
        )
        + _blank("the interpretation, the fairness and usability of the model, and this study's own limits"),
        "Open science": _blank(
            "ethical approval, funding, conflicts of interest, protocol, registration, "
            "access to data and code, and patients' involvement"
        ),
    }
    body = "".join(
        tag("h2", "", f"{number}. {title}") + content
        for number, (title, content) in enumerate(sections.items(), 1)
    )
    heading = f"A Bayesian network for {outcome.label}: development and validation"
    about = " ".join(
        filter(None, (f"{model.title}, {date.today():%d %B %Y}.", model.credit, wording.DISCLAIMER))
    )
    return standalone_page(heading, tag("h1", "", heading) + tag("p", "mm-quiet", about) + body)


def _blank(what: str) -> str:
    return tag("p", "mm-blank", f"[For the author to complete: {what}.]")


def _definition(variable: Variable, recipe: Recipe) -> dict[str, str]:
    concept = concepts().get(variable.concept or "")
    planned = next(v for v in recipe.plan.variables if v.name == variable.name)
    source = ""
    if variable.name in recipe.plan.own_limits:
        source = "the author"
    elif variable.bands:
        is_clinical = concept and planned.bands and (any(planned.bands.levels) or planned.bands.whole_numbers)
        source = (
            _SOURCES[concept.source] if concept and is_clinical else "thirds of the cohort"
        ) + ", and cuts from the outcome" * (variable != planned)
    unit = variable.bands.unit if variable.bands else ""
    return {
        "Variable": variable.label,
        "Column": variable.name,
        "Unit": unit,
        "States": "; ".join(variable.states),
        "Limits from": source,
    }


def _missing_data(model: Model) -> str:
    method = (
        "The baseline table gives each variable's share of blanks. For learning, "
        "blanks were filled five times by chained "
        "equations with predictive mean matching. In prediction they are summed out. "
        "A blank outcome was never imputed."
    )
    return tag("p", "", method) + bullets(model.notes)


def _methods(recipe: Recipe, model: Model) -> str:
    settings = recipe.settings
    knowledge = recipe.usable_knowledge
    selection = model.provenance.selection if model.provenance else {}
    rows = {
        "Method": method_name(settings.method),
        "Resamples": settings.resamples if settings.is_resampled else "none",
        "Threshold": settings.cutoff if settings.has_threshold else "none",
        "Cycle breaker": CYCLE_BREAKER_NAMES[settings.cycle_breaker],
        "λ₁ and λ₂": f"{settings.lambda1:g} and {settings.lambda2:g}",
        "Variable selection": "chi-square, Boruta and random forest" if selection else "none",
        "Pinned variables": ", ".join(sorted(recipe.plan.pinned)) or "none",
        "Tiers": " before ".join(f"({', '.join(tier)})" for tier in knowledge.tiers) or "none",
        **{
            f"{kind} arcs": "; ".join(map(" → ".join, arcs)) or "none"
            for kind, arcs in (("Forbidden", knowledge.forbidden), ("Required", knowledge.required))
        },
        "Parent limit": knowledge.max_parents or "none",
        "Seed": settings.seed,
        "Software": ", ".join(
            [
                f"Python {platform.python_version()}",
                *(f"{name} {version(name)}" for name in _PACKAGES),
                f"xgboost {_xgboost_version()}",
            ]
        ),
    }
    method = (
        "Bands, imputation, selection, graph, "
        "tables and the Youden threshold were learned without the tested patients. "
        "Rows with one patient id stayed together. "
        "The comparators got the same folds and the unbanded values; the SVM learned "
        "from at most 5,000 rows. Nothing leaves the outcome, and nothing points into age, sex or race."
    )
    return (
        tag("p", "", method)
        + html_table(pd.DataFrame(rows.items(), columns=["Setting", "Value"]))
        + (html_table(selection_table(model)) if selection else "")
    )


def _xgboost_version() -> str:
    return version(packages_distributions()["xgboost"][0])


def _model(model: Model) -> str:
    drawing = export(model, ".svg").decode()
    arcs = model.arcs[["source", "target", "credibility", "direction", "role"]].round(2)
    arcs = arcs.replace(
        {end: {v.name: v.label for v in model.network.variables} for end in ("source", "target")}
    )
    key = (
        "A wider arc is more credible. A dashed one has an unsettled direction, "
        "and a dotted one only predicts."
    )
    name = model.describe_target().name
    logistic = model.network.nodes[name].logistic
    own = ""
    if logistic:
        own = tag("h3", "", "The outcome's main effects") + html_table(
            node_table(model.network, name).fillna("")
        )
        own += tag(
            "p",
            "mm-quiet",
            "It has interactions too. The saved model holds them all." * logistic.has_interactions,
        )
    return (
        f'<figure class="mm-drawing">{drawing[drawing.index("<svg") :]}'
        f"{tag('figcaption', 'mm-quiet', key)}</figure>"
        + html_table(arcs.set_axis(["From", "To", "Credibility", "Direction settled by", "Role"], axis=1))
        + own
    )


def _performance(result: Validation) -> str:
    parts = [
        tag("h3", "", f"By {result.description}"),
        performance.forest_plot(result),
        html_table(performance.measures_table(result)),
        f'<div class="mm-figures">{"".join(chart.svg() for chart in performance.charts(result))}</div>',
    ]
    if transfer := result.transfer:
        parts += [
            tag("h3", "", f"How {transfer.name} differs"),
            html_table(pd.DataFrame(transfer.shifts)),
            bullets(transfer.notes),
        ]
        parts += [
            html_table(performance.recalibration_table(result, transfer)),
            tag("p", "", performance.recurrence_summary(transfer)),
            html_table(pd.DataFrame(transfer.arcs)),
        ]
    return "".join(parts)
