"""A study as a JSON manifest and the files that it names (docs/formats.md)."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4
from weakref import WeakKeyDictionary

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.formats.model_file import EXAMPLES, model_bytes, open_model, parse_model
from mindmerge_core.formats.recipe_file import cohort_bytes, read_recipe, read_stored_cohort, recipe_entry
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.records.records import Records
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.records_file import events_bytes, read_stored_records, records_entry
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.study.study import Study
from mindmerge_core.study.validation_file import parse_validation, validation_bytes

VERSION = 1
Files = dict[str, Callable[[], bytes]]  # name -> what makes its contents
Stored = TypeVar("Stored")
# Models, cohorts and records never change, so each is written once, under a name of its own.
_names: WeakKeyDictionary[Any, str] = WeakKeyDictionary()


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
    manifest = {
        "current": study.current,
        "recipe": _describe_recipe(study.recipe, files) if study.recipe else None,
        "entries": {key: _describe_entry(key, entry, files) for key, entry in list(study.entries.items())},
        "records": _describe_records(study.records, files) if study.records else None,
    }
    return manifest, files.makers


def _describe_recipe(recipe: Recipe, files: _Files) -> dict[str, Any]:
    table = files.add(recipe.cohort, ".parquet", partial(cohort_bytes, recipe.cohort))
    return {**recipe_entry(recipe), "table": table}


def _describe_entry(key: str, entry: Entry, files: _Files) -> dict[str, Any]:
    validations = [
        files.add(result, ".json", partial(validation_bytes, result)) for result in entry.validations.values()
    ]
    return {
        "model": key if key in EXAMPLES else files.add_model(entry.model),
        "recipe": _describe_recipe(entry.recipe, files) if entry.recipe else None,
        "scenario": _describe_scenario(entry.scenario),
        "baseline": _describe_scenario(entry.baseline) if entry.baseline else None,
        "saved": {name: _describe_scenario(saved) for name, saved in entry.saved.items()},
        "target": entry.chosen_target,
        "validations": validations,
        "recalibrated": files.add_model(entry.recalibrated) if entry.recalibrated else None,
    }


def _describe_scenario(scenario: Scenario) -> dict[str, Any]:
    return {"findings": dict(scenario.findings), "intervened": sorted(scenario.intervened)}


def _describe_records(records: Records, files: _Files) -> dict[str, Any]:
    return {
        **records_entry(records),
        "stays": files.add(records, ".parquet", records.stays.to_parquet),
        "events": files.add(records, ".npz", partial(events_bytes, records)),
    }


def restore(manifest: dict[str, Any], read: Callable[[str], bytes]) -> Study:
    reader = _Reader(read)
    return Study(
        recipe=reader.recipe(manifest["recipe"]) if manifest["recipe"] else None,
        entries={key: reader.entry(stored) for key, stored in manifest["entries"].items()},
        current=manifest["current"],
        records=reader.records(manifest["records"]) if manifest["records"] else None,
    )


class _Reader:
    def __init__(self, read: Callable[[str], bytes]) -> None:
        self.read = read
        # Recipes of one cohort must share the object, which is how a model is known to be up to date.
        self.cohorts: dict[str, Cohort] = {}

    def entry(self, stored: dict[str, Any]) -> Entry:
        validations = [_named(parse_validation(self.read(name)), name) for name in stored["validations"]]
        return Entry(
            model=self.model(stored["model"]),
            recipe=self.recipe(stored["recipe"]) if stored["recipe"] else None,
            scenario=_scenario(stored["scenario"]),
            baseline=_scenario(stored["baseline"]) if stored["baseline"] else None,
            saved={name: _scenario(saved) for name, saved in stored["saved"].items()},
            chosen_target=stored["target"],
            validations={result.description: result for result in validations},
            recalibrated=self.model(stored["recalibrated"]) if stored["recalibrated"] else None,
        )

    def model(self, name: str) -> Model:
        if name in EXAMPLES:
            return open_model(name)
        return _named(parse_model(self.read(name), name), name)

    def recipe(self, stored: dict[str, Any]) -> Recipe:
        name = stored["table"]
        if name not in self.cohorts:
            self.cohorts[name] = _named(read_stored_cohort(stored, self.read(name)), name)
        return read_recipe(stored, self.cohorts[name])

    def records(self, stored: dict[str, Any]) -> Records:
        records = read_stored_records(stored, self.read(stored["stays"]), self.read(stored["events"]))
        return _named(records, stored["stays"])


def _named(stored: Stored, file: str) -> Stored:
    """An object that was read keeps its file."""
    _names[stored] = file.partition(".")[0]
    return stored


def _scenario(stored: dict[str, Any]) -> Scenario:
    return Scenario(stored["findings"], frozenset(stored["intervened"]))
