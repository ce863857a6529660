"""The parts of a model as JSON, for a `.mindmerge` file and for the properties of an export."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from math import inf, isfinite
from typing import Any

import numpy as np

from mindmerge_core.errors import InputError
from mindmerge_core.model.provenance import Directions
from mindmerge_core.network.limits import check_lengths
from mindmerge_core.network.network import Network
from mindmerge_core.variables.bands import Bands, Cut
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable

# Once parsed, a value takes up to a hundred bytes, however short its text.
MAX_JSON_VALUES = 3_000_000
# What JSON of the wrong form raises while it is read. RuntimeError covers nesting that is too deep.
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, RuntimeError)


def to_json(value: Any, **options: Any) -> str:
    return json.dumps(value, allow_nan=False, default=_plain, **options)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else list(value)


def from_json(text: str) -> Any:
    if sum(map(text.count, ",:[{")) > MAX_JSON_VALUES:
        raise InputError(f"The model's description has over {MAX_JSON_VALUES:,} values, which is the limit.")
    return json.loads(text)


def variable_entry(variable: Variable) -> dict[str, Any]:
    entry = asdict(variable)
    if bands := variable.bands:
        entry["bands"]["plausible"] = [end if isfinite(end) else None for end in bands.plausible]
    return entry


def read_variable(entry: dict[str, Any]) -> Variable:
    check_lengths([entry["label"]])
    states = tuple(entry["states"])
    bands = _read_bands(entry["bands"]) if entry["bands"] else None
    if bands and not len(states) == len(bands.levels) == len(bands.cuts) + 1:
        raise ValueError("the bands are not the states")
    return Variable(
        name=entry["name"],
        states=states,
        label=entry["label"],
        kind=entry["kind"],
        concept=entry["concept"],
        bands=bands,
    )


def _read_bands(entry: dict[str, Any]) -> Bands:
    low, high = entry["plausible"]
    return Bands(
        cuts=tuple(Cut(**cut) for cut in entry["cuts"]),
        levels=tuple(entry["levels"]),
        plausible=(-inf if low is None else low, inf if high is None else high),
        unit=entry["unit"],
        whole_numbers=entry["whole_numbers"],
    )


def outcome_entry(network: Network) -> dict[str, Any] | None:
    return asdict(network.outcome) if network.outcome else None


def read_outcome(entry: dict[str, Any] | None, variables: Iterable[Variable]) -> Outcome | None:
    if not entry:
        return None
    outcome = Outcome(**entry)
    if not any(variable.name == outcome.name and outcome.event in variable.states for variable in variables):
        raise ValueError("the event is no state of the outcome")
    return outcome


def directions_entry(directions: Directions) -> list[list[str]]:
    return sorted([*arc, status] for arc, status in directions.items())


def read_directions(entry: list[list[str]]) -> Directions:
    return {(source, target): status for source, target, status in entry}
