"""Band limits as a small JSON file, to use again on another cohort (docs/formats.md)."""

import json
from dataclasses import replace

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.errors import InputError
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.plan import Plan, make_plan
from mindmerge_core.variables.names import find_name

FORMAT = "mindmerge-bands"
VERSION = 1


def bands_bytes(plan: Plan) -> bytes:
    """The limits that the user set, each with its unit."""
    entries = {
        variable.name: {"unit": variable.bands.unit, "limits": [cut.value for cut in variable.bands.cuts]}
        for variable in plan.variables
        if variable.bands and variable.name in plan.own_limits
    }
    return json.dumps(
        {"format": FORMAT, "version": VERSION, "bands": entries}, indent=1, ensure_ascii=False
    ).encode()


def with_saved_bands(cohort: Cohort, choices: Choices, data: bytes) -> tuple[Choices, list[str]]:
    """The choices with the file's limits, and notes on those that this cohort has no measurement for."""
    entries = _read_entries(data)
    units = {
        variable.name: variable.bands.unit
        for variable in make_plan(cohort, choices).variables
        if variable.bands
    }
    limits = dict(choices.limits)
    notes = []
    for wanted, (unit, values) in entries.items():
        try:
            name = find_name(wanted, units)
        except InputError:
            notes.append(f"The saved bands of {wanted} were not used: this cohort has no such measurement.")
            continue
        if unit != units[name]:
            raise InputError(
                f"The saved limits of {wanted} are in {unit or 'no unit'}, "
                f"but this cohort's values are in {units[name] or 'no known unit'}."
            )
        limits[name] = values
    return replace(choices, limits=limits), notes


def _read_entries(data: bytes) -> dict[str, tuple[str, tuple[float, ...]]]:
    """Each measurement's unit and limits."""
    try:
        saved = json.loads(data)
        if saved["version"] <= VERSION:
            return {
                name: (str(entry["unit"]), tuple(map(float, entry["limits"])))
                for name, entry in saved["bands"].items()
            }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError("This is not a file of bands saved by MINDMerge.") from None
    raise InputError("These bands were saved by a newer MINDMerge. Upgrade to use them.")
