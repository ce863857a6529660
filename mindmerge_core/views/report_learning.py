"""The report's account of how the network was learned (items 12b and 12c)."""

import pandas as pd

from mindmerge_core.discovery.constraints import MAX_PARENTS
from mindmerge_core.discovery.method_names import CYCLE_BREAKER_NAMES, LEARNER_NAMES, method_name
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.model.model import PREDICTIVE
from mindmerge_core.views.html import Html, html_table
from mindmerge_core.views.report_subject import Subject, listed, paragraph

_PLAIN_TABLES = "Every table, the outcome's too, holds smoothed shares of the patients."


def bands(subject: Subject) -> Html:
    banded = [variable for variable in subject.predictors if variable.bands]
    if not banded:
        return paragraph("Every predictor of the network is a category, and was used as it is.")
    plan = subject.recipe.plan
    graded = [variable.label for variable in banded if variable != plan.variable(variable.name)]
    return paragraph(
        "For the network, measurements were cut into the bands of item 9b.",
        f"{listed(graded)} got further cuts where the outcome supported them." if graded else "",
    )


def steps(subject: Subject) -> Html:
    settings = subject.provenance.settings
    rows = {
        "Method": method_name(settings.method),
        **_fusion_settings(settings),
        **_knowledge(subject.recipe.usable_knowledge),
        "Seed": settings.seed,
    }
    table = pd.DataFrame(rows.items(), columns=["Setting", "Value"])
    return paragraph(*_graph(settings), _constraints(subject), *_outcome_model(subject)) + html_table(table)


def _graph(settings: Settings) -> list[str]:
    learners = listed(LEARNER_NAMES[learner] for learner in settings.learners)
    rows = f"each of {settings.resamples} resample(s)" if settings.is_resampled else "all rows, once"
    sentences = [f"The model is a discrete Bayesian network. Its graph was sought by {learners} on {rows}."]
    if settings.has_threshold:
        sentences.append("The graphs were fused into weights, and arcs under the threshold were dropped.")
    elif _is_fused(settings):
        sentences.append("An arc was kept if most learners found it in over half of the resamples.")
    if settings.searches_orders:
        sentences.append(
            "A search over orders of the variables, on all rows, then chose among the arcs left."
        )
    return sentences


def _is_fused(settings: Settings) -> bool:
    return settings.is_resampled or len(settings.learners) > 1


def _fusion_settings(settings: Settings) -> dict[str, str]:
    if not settings.has_threshold:
        # A vote always drops a cycle's weakest arc, and one learner alone makes no cycle.
        return {"Cycle breaker": CYCLE_BREAKER_NAMES["weakest"]} if _is_fused(settings) else {}
    scale = "a pair's credibility" if settings.thresholds_credibility else "an arc's weight"
    rows = {
        "Threshold": f"{settings.cutoff:g}, on {scale}",
        "Cycle breaker": CYCLE_BREAKER_NAMES[settings.cycle_breaker],
    }
    if settings.cycle_breaker == "cbamn":
        rows["λ₁ and λ₂"] = f"{settings.lambda1:g} and {settings.lambda2:g}"
    return rows


def _knowledge(knowledge: Knowledge) -> dict[str, str]:
    rows = {
        "Tiers": " before ".join(f"({', '.join(tier)})" for tier in knowledge.tiers if tier),
        "Forbidden arcs": "; ".join(map(" → ".join, knowledge.forbidden)),
        "Required arcs": "; ".join(map(" → ".join, knowledge.required)),
        "Parent limit": str(min(knowledge.max_parents or MAX_PARENTS, MAX_PARENTS)),
    }
    return {setting: value for setting, value in rows.items() if value}


def _constraints(subject: Subject) -> str:
    fixed = [variable for variable in subject.predictors if variable.is_fixed]
    if not fixed:
        return "No arc could leave the outcome."
    required_targets = {target for _, target in subject.provenance.knowledge.required}
    exception = ", unless it was required" if any(each.name in required_targets for each in fixed) else ""
    labels = " or ".join(variable.label.lower() for variable in fixed)
    return f"No arc could leave the outcome, and none could point into {labels}{exception}."


def _outcome_model(subject: Subject) -> list[str]:
    node = subject.outcome
    if not (subject.provenance.settings.models_outcome and len(node.variable.states) == 2):
        return [_PLAIN_TABLES]
    n_added = int(subject.model.arcs["role"].eq(PREDICTIVE).sum())
    sentences = [f"Forward selection on resamples added {n_added} predictor(s) to the outcome's parents."]
    if not node.parents:
        return [*sentences, _PLAIN_TABLES]
    if node.logistic:
        terms = "with" if node.logistic.has_interactions else "without"
        form = f"a penalised logistic model {terms} interactions, and its penalty,"
    else:
        form = "a plain table over a logistic model"
    sentences.append(f"Leave-one-out log loss chose {form} for the outcome.")
    return [*sentences, "The other tables hold smoothed shares of the patients."]
