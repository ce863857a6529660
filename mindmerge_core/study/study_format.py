"""A study as a JSON manifest and the files that it names (docs/formats.md)."""

import io
import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.evaluation.performance import Performance, Subgroup
from mindmerge_core.evaluation.validation import Transfer, Validation
from mindmerge_core.formats.model_file import EXAMPLES, model_bytes, open_model, parse_model
from mindmerge_core.formats.recipe_file import frozen, read_recipe, read_stored_cohort, recipe_entry
from mindmerge_core.measures.estimate import Estimate
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.records.records import Records
from mindmerge_core.records.track import Track
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.study.study import Study

VERSION = 1
Files = dict[str, Callable[[], bytes]]  # name -> what makes its contents
Stored = TypeVar("Stored")
# Models, cohorts and records never change, so each is written once, under a name of its own.
_names: WeakKeyDictionary[Any, str] = WeakKeyDictionary()


def describe(study: Study) -> tuple[dict[str, Any], Files]:
    """This is quick: the files are only made if they are not there yet."""
    files: Files = {}

    def file(thing: Any, suffix: str, make: Callable[[], bytes]) -> str:
        files[name := _names.setdefault(thing, uuid4().hex) + suffix] = make
        return name

    def model(own: Model | None) -> str | None:
        return file(own, ".mindmerge", partial(model_bytes, own)) if own else None

    def recipe(own: Recipe | None) -> dict[str, Any] | None:
        if own is None:
            return None
        return {**recipe_entry(own), "table": file(own.cohort, ".parquet", own.cohort.table.to_parquet)}

    entries = {
        key: {
            "model": key if key in EXAMPLES else model(entry.model),
            "recipe": recipe(entry.recipe),
            "scenario": _scenario_entry(entry.scenario),
            "baseline": entry.baseline and _scenario_entry(entry.baseline),
            "saved": {name: _scenario_entry(saved) for name, saved in entry.saved.items()},
            "target": entry.chosen_target,
            "validations": [
                file(result, ".json", partial(_validation_bytes, result))
                for result in entry.validations.values()
            ],
            "recalibrated": model(entry.recalibrated),
        }
        for key, entry in list(study.entries.items())
    }
    records = study.records
    stored = records and {
        **{name: value for name, value in vars(records).items() if name not in ("stays", "tracks")},
        "stays": file(records, ".parquet", records.stays.to_parquet),
        "events": file(records, ".npz", partial(_events_bytes, records)),
        "tracks": [[name, track.levels, track.is_marker] for name, track in records.tracks.items()],
    }
    return {
        "current": study.current,
        "recipe": recipe(study.recipe),
        "entries": entries,
        "records": stored,
    }, files


def restore(manifest: dict[str, Any], read: Callable[[str], bytes]) -> Study:
    def named(thing: Stored, name: str) -> Stored:
        _names[thing] = name.partition(".")[0]
        return thing

    cohorts: dict[str, Cohort] = {}

    def recipe(entry: dict[str, Any] | None) -> Recipe | None:
        if entry and (name := entry["table"]) not in cohorts:
            cohorts[name] = named(read_stored_cohort(entry, read(name)), name)
        return read_recipe(entry, cohorts[entry["table"]]) if entry else None

    def model(name: str) -> Model:
        return open_model(name) if name in EXAMPLES else named(parse_model(read(name), name), name)

    entries = {}
    for key, own in manifest["entries"].items():
        results = [named(_validation(json.loads(read(name))), name) for name in own["validations"]]
        entries[key] = Entry(
            model(own["model"]),
            recipe(own["recipe"]),
            _scenario(own["scenario"]),
            own["baseline"] and _scenario(own["baseline"]),
            {name: _scenario(saved) for name, saved in own["saved"].items()},
            own["target"],
            {result.description: result for result in results},
            own["recalibrated"] and model(own["recalibrated"]),
        )
    records = manifest["records"] and named(_records(manifest["records"], read), manifest["records"]["stays"])
    return Study(recipe(manifest["recipe"]), entries, manifest["current"], records)


def _scenario_entry(scenario: Scenario) -> dict[str, Any]:
    return {"findings": dict(scenario.findings), "intervened": sorted(scenario.intervened)}


def _scenario(entry: dict[str, Any]) -> Scenario:
    return Scenario(entry["findings"], frozenset(entry["intervened"]))


def _validation_bytes(result: Validation) -> bytes:
    return json.dumps(asdict(result)).encode()


def _validation(entry: dict[str, Any]) -> Validation:
    def estimates(own: dict[str, list[float]]) -> dict[str, Estimate]:
        return {name: Estimate(*numbers) for name, numbers in own.items()}

    models = {
        name: Performance(
            estimates(own["measures"]),
            frozen(own["hosmer_lemeshow"]),
            Estimate(*own["lead"]),
            own["repeats"],
            own["curves"],
        )
        for name, own in entry["models"].items()
    }
    subgroups = [Subgroup(**own | {"measures": estimates(own["measures"])}) for own in entry["subgroups"]]
    transfer = entry["transfer"] and Transfer(
        **entry["transfer"] | {"recalibrated": estimates(entry["transfer"]["recalibrated"])}
    )
    return Validation(entry["scheme"], entry["n_patients"], entry["n_events"], models, subgroups, transfer)


def _events_bytes(records: Records) -> bytes:
    np.savez(
        buffer := io.BytesIO(),
        *(part for track in records.tracks.values() for part in (track.stay, track.minute, track.value)),
    )
    return buffer.getvalue()


def _records(entry: dict[str, Any], read: Callable[[str], bytes]) -> Records:
    arrays = np.load(io.BytesIO(read(entry["events"])), allow_pickle=False)
    about = frozen(entry)
    tracks = {
        name: Track(
            arrays[f"arr_{3 * n}"], arrays[f"arr_{3 * n + 1}"], arrays[f"arr_{3 * n + 2}"], levels, is_marker
        )
        for n, (name, levels, is_marker) in enumerate(about["tracks"])
    }
    del about["events"]
    return Records(**about | {"stays": pd.read_parquet(io.BytesIO(read(entry["stays"]))), "tracks": tracks})
