"""The validation report: one page that needs no other file, by the items of TRIPOD+AI.

The checklist is that of Collins et al., BMJ 2024 (doi:10.1136/bmj-2023-078378).
"""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.views import report_data as data
from mindmerge_core.views import report_learning as learning
from mindmerge_core.views import report_results as findings
from mindmerge_core.views import report_testing as testing
from mindmerge_core.views import wording
from mindmerge_core.views.cohort_html import flow_diagram
from mindmerge_core.views.html import NOTHING, Html, join, standalone_page, tag
from mindmerge_core.views.report_subject import Subject


class Item(NamedTuple):
    number: str
    title: str
    content: Html = NOTHING
    for_author: str = ""  # what only the author knows


def report(recipe: Recipe, model: Model, results: Sequence[Validation]) -> str:
    """`model` was learned from `recipe`, and `results` are its validations, the oldest first."""
    subject = Subject(recipe, model, results)
    heading = f"A Bayesian network for {model.describe_target().label}: development and validation"
    about = [f"{model.title}, {date.today():%d %B %Y}.", model.credit, wording.DISCLAIMER]
    parts = [
        tag("h1", "", heading),
        tag("p", "mm-quiet", " ".join(filter(None, about))),
        tag("p", "mm-quiet", "The numbers are the items of the TRIPOD+AI checklist."),
    ]
    sections = {
        "Title and abstract": _opening(subject),
        "Introduction": _INTRODUCTION,
        "Methods": [*_data(subject), *_analysis(subject)],
        "Open science": _OPEN_SCIENCE,
        "Patient and public involvement": [
            Item("19", "Involvement", for_author="who took part, or that none did")
        ],
        "Results": _results(subject),
        "Discussion": _discussion(subject),
    }
    for title, items in sections.items():
        parts += [tag("h2", "", title), *map(_shown, items)]
    return standalone_page(heading, join(parts))


def _shown(item: Item) -> Html:
    blank = f"[For the author to complete: {item.for_author}.]" if item.for_author else ""
    return tag("h3", "", f"{item.number}. {item.title}") + item.content + tag("p", "mm-blank", blank)


def _opening(subject: Subject) -> list[Item]:
    return [
        Item("1", "Title", for_author="add the target population to the title above"),
        Item("2", "Abstract", findings.summary(subject), "the background, the aim and the conclusion"),
    ]


_INTRODUCTION = [
    Item("3a", "Context", for_author="the clinical problem, and the models that exist for it"),
    Item("3b", "Intended use", for_author="for which patients, by whom, and at which point of care"),
    Item("3c", "Inequalities", for_author="known differences in health between groups of people"),
    Item("4", "Objectives", for_author="what the study set out to develop and to test"),
]


def _data(subject: Subject) -> list[Item]:
    return [
        Item("5a", "Sources of data", data.sources(subject), "how they arose, and whom they represent"),
        Item("5b", "Dates", for_author="when patients were enrolled, and when follow-up ended"),
        Item("6a", "Setting", for_author="the kind of care, and the number and places of the centres"),
        Item("6b", "Eligibility", data.population(subject), "who was included and who was not"),
        Item(
            "6c",
            "Treatments",
            data.treatments(subject),
            "what patients received that could alter the outcome",
        ),
        Item("7", "Data preparation", data.preparation(subject), "any cleaning before the file was read"),
        Item("8a", "Outcome", data.outcome(subject), "why it was chosen, and how and when it was assessed"),
        Item("8b", "Assessors of the outcome", for_author="who they were, if it took judgement"),
        Item("8c", "Blinding", for_author="whether they knew the predictors"),
        Item("9a", "Choice of predictors", data.candidates(subject), "why these columns were collected"),
        Item(
            "9b", "Predictors", data.predictors(subject), "how and when they were measured, and any blinding"
        ),
        Item("9c", "Assessors of the predictors", for_author="who they were, if it took judgement"),
        Item("10", "Sample size", data.sample_size(subject), "why it is this size, and why that is enough"),
        Item("11", "Missing data", data.missing_data(subject)),
    ]


def _analysis(subject: Subject) -> list[Item]:
    return [
        Item("12a", "Use of the data", testing.partitions(subject)),
        Item("12b", "Handling of predictors", learning.bands(subject)),
        Item("12c", "Building the model", learning.steps(subject) + testing.comparators(subject)),
        Item("12d", "Differences between sites", testing.sites(subject)),
        Item("12e", "Measures", testing.measures(subject)),
        Item("12f", "Updating", testing.updating(subject)),
        Item("12g", "Calculation of the risks", testing.calculation(subject)),
        Item("13", "Class imbalance", testing.imbalance(subject)),
        Item("14", "Fairness", testing.fairness(subject)),
        Item("15", "Output of the model", testing.output(subject)),
        Item("16", "Learning data against testing data", testing.differences(subject)),
        Item("17", "Ethical approval", for_author="who approved the study, and the consent or its waiver"),
    ]


_OPEN_SCIENCE = [
    Item("18a", "Funding", for_author="who paid, and their part in the study"),
    Item("18b", "Conflicts of interest", for_author="those of each author"),
    Item("18c", "Protocol", for_author="where it is, or that there was none"),
    Item("18d", "Registration", for_author="the register and the number, or that there is none"),
    Item("18e", "Data sharing", for_author="how to get the data"),
    Item("18f", "Code sharing", for_author="how to get the commands or the code that were run"),
]


def _results(subject: Subject) -> list[Item]:
    is_updated = any(transfer.recalibrated for _, transfer in subject.transfers.values())
    where_updated = "where the saved recalibrated model is, which holds its tables" if is_updated else ""
    return [
        Item("20a", "Patient flow", flow_diagram(subject.recipe) + findings.other_cohorts(subject)),
        Item("20b", "Characteristics", findings.baseline(subject)),
        Item("20c", "Comparison of the cohorts", findings.shifts(subject)),
        Item("21", "Numbers in each analysis", findings.numbers(subject)),
        Item(
            "22", "The model", findings.specification(subject), "where the saved model is, and on what terms"
        ),
        Item("23a", "Performance", findings.performances(subject)),
        Item("23b", "Performance by site", findings.by_site(subject)),
        Item("24", "The updated model", findings.updates(subject), where_updated),
    ]


def _discussion(subject: Subject) -> list[Item]:
    return [
        Item(
            "25",
            "Interpretation",
            for_author="what the results mean beside earlier studies, and for fairness",
        ),
        Item("26", "Limits", findings.limits(subject), "this study's own limits"),
        Item(
            "27a", "Poor or missing inputs", for_author="how they are to be noticed and handled in practice"
        ),
        Item("27b", "Users", for_author="what they must enter, and what they need to know"),
        Item("27c", "Next steps", for_author="what is to be studied before the model is used"),
    ]
