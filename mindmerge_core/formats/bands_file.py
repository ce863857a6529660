"""Band limits as a small JSON file, to use again on another cohort (docs/formats.md)."""

import json
from dataclasses import replace

import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.plan import Plan, make_plan
from mindmerge_core.variables.names import find_name

FORMAT = "mindmerge-bands"
VERSION = 1


def bands_bytes(plan: Plan) -> bytes:
    """The limits that the user set, each with its unit."""
    own = {
        variable.name: {"unit": variable.bands.unit, "limits": [cut.value for cut in variable.bands.cuts]}
        for variable in plan.variables
        if variable.bands and variable.name in plan.own_limits
    }
    return json.dumps(
        {"format": FORMAT, "version": VERSION, "bands": own}, indent=1, ensure_ascii=False
    ).encode()


def with_saved_bands(cohort: pd.DataFrame, choices: Choices, data: bytes) -> tuple[Choices, list[str]]:
    """The choices with the file's limits, and notes on those that this cohort has no measurement for."""
    try:
        saved = json.loads(data)
        is_newer = saved["version"] > VERSION
        entries = (
            {}
            if is_newer
            else {
                name: (str(own["unit"]), tuple(map(float, own["limits"])))
                for name, own in saved["bands"].items()
            }
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError("This is not a file of bands saved by MINDMerge.") from None
    if is_newer:
        raise InputError("These bands were saved by a newer MINDMerge. Upgrade to use them.")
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
