"""Which column of a long file holds the stay, the time, the variable and the value."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mindmerge_core.errors import InputError


class Role(NamedTuple):
    in_words: str
    header: str  # a pattern for its header, in lower case and without spaces or signs
    is_needed: bool = True


ROLES = {
    "stay_id": Role(
        "stay", r"(icu)?(stay|record|encounter|admission|visit|case|hadm|patient|subject)(id|no|number)?|id"
    ),
    "time": Role("time", r".*(time|date|minute|hour|offset).*|days?|mins?"),
    "name": Role("variable", r"(variable|parameter|test|item|event|measurement|lab)(name)?|name|label"),
    "text": Role("value", r"value(num)?|result"),
    "unit": Role("unit", r"units?|(value)?uom", is_needed=False),
    "patient_id": Role("patient", r"(patient|subject)(id|no|number)?", is_needed=False),
}


def find_columns(headers: Sequence[str], file_name: str) -> dict[str, int]:
    """The position of each role that the file has."""
    squashed = [re.sub(r"[\W_]", "", header.lower()) for header in headers]
    positions: dict[str, int] = {}
    for key, role in ROLES.items():
        free = [position for position in range(len(headers)) if position not in positions.values()]
        found = [position for position in free if re.fullmatch(role.header, squashed[position])]
        if key == "stay_id":
            # With both a stay and a patient, the stay is the one that is not the patient.
            patient = ROLES["patient_id"].header
            found = [position for position in found if not re.fullmatch(patient, squashed[position])] or found
        if len(found) > 1:
            first, second = (headers[position] for position in found[:2])
            raise InputError(f"Both {first!r} and {second!r} could be the {role.in_words}. Keep one.")
        if found:
            positions[key] = found[0]
        elif role.is_needed:
            raise InputError(
                f"{file_name} has no column for the {role.in_words}. "
                "A long file needs stay, time, variable and value."
            )
    return positions
