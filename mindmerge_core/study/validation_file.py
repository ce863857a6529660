"""A study's validation as JSON."""

import json
from dataclasses import asdict, replace
from typing import Any

from mindmerge_core.evaluation.performance import Performance, Subgroup
from mindmerge_core.evaluation.protocol import FoldSize, Protocol
from mindmerge_core.evaluation.validation import Transfer, Validation
from mindmerge_core.formats.recipe_file import frozen
from mindmerge_core.measures.estimate import Estimate


def validation_bytes(result: Validation) -> bytes:
    return json.dumps(asdict(result)).encode()


def parse_validation(content: bytes) -> Validation:
    stored = json.loads(content)
    stored["models"] = {name: _performance(entry) for name, entry in stored["models"].items()}
    stored["subgroups"] = [_subgroup(entry) for entry in stored["subgroups"]]
    stored["transfer"] = _transfer(stored["transfer"]) if stored["transfer"] else None
    stored["protocol"] = _protocol(stored["protocol"]) if stored.get("protocol") else None
    return Validation(**stored)


def _performance(entry: dict[str, Any]) -> Performance:
    return Performance(
        measures=_estimates(entry["measures"]),
        hosmer_lemeshow=frozen(entry["hosmer_lemeshow"]),
        lead=Estimate(*entry["lead"]),
        repeats=entry["repeats"],
        curves=entry["curves"],
    )


def _subgroup(entry: dict[str, Any]) -> Subgroup:
    return replace(Subgroup(**entry), measures=_estimates(entry["measures"]))


def _transfer(entry: dict[str, Any]) -> Transfer:
    return replace(Transfer(**entry), recalibrated=_estimates(entry["recalibrated"]))


def _protocol(entry: dict[str, Any]) -> Protocol:
    return replace(Protocol(**entry), folds=[FoldSize(*sizes) for sizes in entry["folds"]])


def _estimates(entry: dict[str, list[float]]) -> dict[str, Estimate]:
    return {name: Estimate(*numbers) for name, numbers in entry.items()}
