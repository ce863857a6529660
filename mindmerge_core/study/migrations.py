"""Bringing the manifest of an earlier version of a study up to the next."""

from collections.abc import Callable
from typing import Any

from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.model.model import Model

Manifest = dict[str, Any]

# Version 1 had room for one model of each origin, under these keys.
_ORIGINS_1 = {"learned": "Learned", "opened": "Opened", "recalibrated": "Recalibrated"}


def from_version_1(
    old: Manifest, read_model: Callable[[str], Model], read_validation: Callable[[str], Validation]
) -> Manifest:
    entries: Manifest = {}
    questions: list[Manifest] = []
    for key, stored in old["entries"].items():
        entries[key] = {
            "model": stored["model"],
            "origin": _ORIGINS_1.get(key, "Example"),
            "number": 1,
            "earlier": None,
            "recipe": stored["recipe"],
            "questions": len(questions),
            "validations": [{"result": name, "recalibrated": None} for name in stored["validations"]],
        }
        questions.append(_questions(stored, read_model(stored["model"])))
    for key, stored in old["entries"].items():
        if stored["recalibrated"]:
            recalibrated = _recalibrated_entry(entries, key, stored["recalibrated"])
            title = read_model(stored["recalibrated"]).title
            for validated in entries[key]["validations"]:
                transfer = read_validation(validated["result"]).transfer
                if transfer and title.endswith(f", for {transfer.name}"):
                    validated["recalibrated"] = recalibrated
    return {
        **old,
        "entries": entries,
        "questions": questions,
        "design": {},
        "earlier_recipes": [],
        "undone_recipes": [],
    }


def _questions(stored: Manifest, model: Model) -> Manifest:
    """They belonged to one model, so their measurements are in its units."""
    units = {variable.name: variable.bands.unit for variable in model.network.variables if variable.bands}

    def with_units(scenario: Manifest) -> Manifest:
        return {**scenario, "units": {name: units[name] for name in scenario["findings"] if name in units}}

    return {
        "scenario": with_units(stored["scenario"]),
        "baseline": with_units(stored["baseline"]) if stored["baseline"] else None,
        "saved": {name: with_units(saved) for name, saved in stored["saved"].items()},
        "target": stored["target"],
        "set_aside": [],
    }


def _recalibrated_entry(entries: Manifest, source: str, file: str) -> str:
    """Its key. In version 1, a recalibrated model became an entry only once it was used."""
    key = next((key for key, entry in entries.items() if entry["model"] == file), None)
    if key is None:
        key = f"{source} recalibrated"
        number = 1 + sum(entry["origin"] == "Recalibrated" for entry in entries.values())
        entries[key] = {
            **entries[source],
            "model": file,
            "origin": "Recalibrated",
            "number": number,
            "recipe": None,
            "validations": [],
        }
    entries[key]["earlier"] = source
    return key
