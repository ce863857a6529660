"""A study as a JSON manifest and the files that it names (docs/formats.md)."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4
from weakref import WeakKeyDictionary

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.formats.model_file import EXAMPLES, model_bytes, parse_model
from mindmerge_core.formats.recipe_file import cohort_bytes, read_recipe, read_stored_cohort, recipe_entry
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.records.design import Design
from mindmerge_core.records.records import Records
from mindmerge_core.study.entry import Entry, Validated
from mindmerge_core.study.examples import example_model
from mindmerge_core.study.migrations import from_version_1
from mindmerge_core.study.questions import Questions, SetAside
from mindmerge_core.study.records_file import events_bytes, read_stored_records, records_entry
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.study.study import Study
from mindmerge_core.study.validation_file import parse_validation, validation_bytes

VERSION = 2

Files = dict[str, Callable[[], bytes]]  # name -> what makes its contents
Stored = TypeVar("Stored")

# Models, cohorts and records never change, so each is written once, under a name of its own.
_names: WeakKeyDictionary[Any, str] = WeakKeyDictionary()
# Nor do recipes, of which a study describes dozens after every click.
_recipe_entries: WeakKeyDictionary[Recipe, dict[str, Any]] = WeakKeyDictionary()


class _Files:
    """Gives each stored object its file, without making it yet."""

    def __init__(self) -> None:
        self.makers: Files = {}

    def add(self, stored: Any, suffix: str, make: Callable[[], bytes]) -> str:
        name = _names.setdefault(stored, uuid4().hex) + suffix
        self.makers[name] = make
        return name

    def add_model(self, model: Model) -> str:
        return self.add(model, ".mindmerge", partial(model_bytes, model))


def describe(study: Study) -> tuple[dict[str, Any], Files]:
    """This is quick: the files are only made if they are not there yet."""
    files = _Files()
    entries = list(study.entries.values())
    questions = list(dict.fromkeys(entry.questions for entry in entries))
    manifest = {
        "current": study.current,
        "recipe": _describe_recipe(study.recipe, files) if study.recipe else None,
        "earlier_recipes": [_describe_recipe(recipe, files) for recipe in study.earlier_recipes],
        "undone_recipes": [_describe_recipe(recipe, files) for recipe in study.undone_recipes],
        "entries": {entry.key: _describe_entry(entry, questions, files) for entry in entries},
        "questions": [_describe_questions(each) for each in questions],
        "records": _describe_records(study.records, files) if study.records else None,
        "design": asdict(study.design),
    }
    return manifest, files.makers


def _describe_recipe(recipe: Recipe, files: _Files) -> dict[str, Any]:
    if recipe not in _recipe_entries:
        _recipe_entries[recipe] = recipe_entry(recipe)
    table = files.add(recipe.cohort, ".parquet", partial(cohort_bytes, recipe.cohort))
    return {**_recipe_entries[recipe], "table": table}


def _describe_entry(entry: Entry, questions: list[Questions], files: _Files) -> dict[str, Any]:
    validations = [
        {
            "result": files.add(result, ".json", partial(validation_bytes, result)),
            "recalibrated": recalibrated,
        }
        for result, recalibrated in entry.validations
    ]
    return {
        "model": entry.key if entry.origin == "Example" else files.add_model(entry.model),
        "origin": entry.origin,
        "number": entry.number,
        "earlier": entry.earlier,
        "recipe": _describe_recipe(entry.recipe, files) if entry.recipe else None,
        "questions": questions.index(entry.questions),
        "validations": validations,
    }


def _describe_questions(questions: Questions) -> dict[str, Any]:
    set_aside = [
        {"scenario": _describe_scenario(scenario), "name": name, "baseline": _describe_scenario(baseline)}
        for scenario, name, baseline in questions.set_aside
    ]
    return {
        "scenario": _describe_scenario(questions.scenario),
        "baseline": _describe_scenario(questions.baseline),
        "saved": {name: _describe_scenario(saved) for name, saved in questions.saved.items()},
        "target": questions.target,
        "set_aside": set_aside,
    }


def _describe_scenario(scenario: Scenario | None) -> dict[str, Any] | None:
    if scenario is None:
        return None
    return {
        "findings": dict(scenario.findings),
        "intervened": sorted(scenario.intervened),
        "units": dict(scenario.units),
    }


def _describe_records(records: Records, files: _Files) -> dict[str, Any]:
    return {
        **records_entry(records),
        "stays": files.add(records, ".parquet", records.stays.to_parquet),
        "events": files.add(records, ".npz", partial(events_bytes, records)),
    }


def restore(manifest: dict[str, Any], version: int, read: Callable[[str], bytes]) -> Study:
    reader = _Reader(read)
    if version == 1:
        manifest = from_version_1(manifest, reader.model, reader.validation)
    questions = [_questions(stored) for stored in manifest["questions"]]
    entries = {key: reader.entry(key, stored, questions) for key, stored in manifest["entries"].items()}
    if manifest["current"] not in (*entries, *EXAMPLES):
        raise ValueError("the current model is not in the study")
    return Study(
        recipe=reader.recipe(manifest["recipe"]) if manifest["recipe"] else None,
        entries=entries,
        current=manifest["current"],
        records=reader.records(manifest["records"]) if manifest["records"] else None,
        design=Design(**manifest["design"]),
        earlier_recipes=[reader.recipe(stored) for stored in manifest["earlier_recipes"]],
        undone_recipes=[reader.recipe(stored) for stored in manifest["undone_recipes"]],
    )


class _Reader:
    def __init__(self, read: Callable[[str], bytes]) -> None:
        self.read = read
        self.models: dict[str, Model] = {}
        # Recipes of one cohort must share the object, which is how a model is known to be up to date.
        self.cohorts: dict[str, Cohort] = {}

    def entry(self, key: str, stored: dict[str, Any], questions: list[Questions]) -> Entry:
        return Entry(
            model=self.model(stored["model"]),
            origin=stored["origin"],
            recipe=self.recipe(stored["recipe"]) if stored["recipe"] else None,
            questions=questions[stored["questions"]],
            validations=[
                Validated(self.validation(each["result"]), each["recalibrated"])
                for each in stored["validations"]
            ],
            earlier=stored["earlier"],
            number=int(stored["number"]),
            key=key,
        )

    def validation(self, name: str) -> Validation:
        return _named(parse_validation(self.read(name)), name)

    def model(self, name: str) -> Model:
        if name in EXAMPLES:
            return example_model(name)
        if name not in self.models:
            self.models[name] = _named(parse_model(self.read(name), name), name)
        return self.models[name]

    def recipe(self, stored: dict[str, Any]) -> Recipe:
        name = stored["table"]
        if name not in self.cohorts:
            self.cohorts[name] = _named(read_stored_cohort(stored, self.read(name), is_own=True), name)
        return read_recipe(stored, self.cohorts[name])

    def records(self, stored: dict[str, Any]) -> Records:
        records = read_stored_records(stored, self.read(stored["stays"]), self.read(stored["events"]))
        return _named(records, stored["stays"])


def _named(stored: Stored, file: str) -> Stored:
    """An object that was read keeps its file."""
    _names[stored] = file.partition(".")[0]
    return stored


def _questions(stored: dict[str, Any]) -> Questions:
    set_aside = [
        SetAside(_scenario(each["scenario"]), each["name"], each["baseline"] and _scenario(each["baseline"]))
        for each in stored["set_aside"]
    ]
    return Questions(
        scenario=_scenario(stored["scenario"]),
        baseline=_scenario(stored["baseline"]) if stored["baseline"] else None,
        saved={name: _scenario(saved) for name, saved in stored["saved"].items()},
        target=dict(stored["target"]) if stored["target"] else None,
        set_aside=set_aside,
    )


def _scenario(stored: dict[str, Any]) -> Scenario:
    return Scenario(dict(stored["findings"]), frozenset(stored["intervened"]), dict(stored["units"]))
