"""The time column of a long file, however it is spelled, as minutes."""

import re

from mindmerge_core.errors import InputError
from mindmerge_core.records.database import Database
from mindmerge_core.records.reading import DATE_ORDERS, TIME_UNITS, Reading

_UNIT_WORDS = {
    "seconds": "s|secs?|seconds?",
    "minutes": "mins?|minutes?|offset",
    "hours": "h|hrs?|hours?",
    "days": "d|days?",
}
_NUMBER = r"[+-]?\d+([.,]\d+)?"
_CLOCK = r"-?\d+:\d\d(:\d\d)?"
_DAY_OR_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.](\d\d|\d{4})($|[ T,])"
_TIMES = (" %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S.%f", "")
_NAMED_MONTHS = tuple(
    f"{first} {year}"
    for year in ("%y", "%Y")
    for month in ("%b", "%B")
    for first in (f"%d {month}", f"{month} %d")
)


def minutes_expression(database: Database, header: str, reading: Reading) -> tuple[str, bool]:
    """SQL for the minutes of `raw.time`, and whether they count from 1970 rather than from admission."""
    n_numbers, n_clocks, n_times = database.run(
        f"""select count(*) filter (regexp_full_match(time, '{_NUMBER}')),
            count(*) filter (regexp_full_match(time, '{_CLOCK}')), count(time) from raw"""
    ).fetchall()[0]
    if 2 * n_numbers > n_times:
        return f"try_cast(replace(time, ',', '.') as double) * {_minutes_in_unit(header, reading)}", False
    if 2 * n_clocks > n_times:
        part = "coalesce(abs(try_cast(split_part(time, ':', {}) as double)), 0)".format
        total = f"if(time like '-%', -1, 1) * (60 * {part(1)} + {part(2)} + {part(3)} / 60)"
        return f"if(regexp_full_match(time, '{_CLOCK}'), {total}, null)", False
    order = "%d %m" if _is_day_first(database, reading) else "%m %d"
    formats = [
        date + time for date in (f"{order} %y", f"{order} %Y", "%Y %m %d", *_NAMED_MONTHS) for time in _TIMES
    ]
    spaced = r"trim(regexp_replace(time, '^(\w+)[-/.,\s]+(\w+)[-/.,\s]+(\d+)[T,\s]*', '\1 \2 \3 '))"
    iso = r"regexp_matches(time, '^\d{4}-\d\d-\d\d')"
    seconds = f"if({iso}, epoch(try_cast(time as timestamptz)), epoch(try_strptime({spaced}, {formats})))"
    return f"{seconds} / 60", True


def _minutes_in_unit(header: str, reading: Reading) -> float:
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", header).lower())
    named = [
        unit for unit, pattern in _UNIT_WORDS.items() if any(re.fullmatch(pattern, word) for word in words)
    ]
    if not (reading.time_unit or named):
        raise InputError(
            f"The numbers in column {header!r} could be minutes, hours or days. "
            "Say which time unit they are in, or call the column 'minute' or 'hour'."
        )
    if reading.time_unit:
        return TIME_UNITS[reading.time_unit]
    # "Offset" means minutes only if the header names no other unit.
    return TIME_UNITS[named[-1] if named[0] == "minutes" else named[0]]


def _is_day_first(database: Database, reading: Reading) -> bool:
    if reading.date_order:
        return reading.date_order == DATE_ORDERS[0]
    first, second, differ = database.run(
        """select max(first), max(second), bool_or(first != second) from (
            select regexp_extract(time, $1, 1)::int as first, regexp_extract(time, $1, 2)::int as second
            from raw where regexp_matches(time, $1))""",
        _DAY_OR_MONTH,
    ).fetchall()[0]
    if differ and first > 12 and second > 12:
        raise InputError(
            "Some dates put the day first and others the month. Write them one way, best as 2024-01-31."
        )
    if differ and first <= 12 and second <= 12:
        raise InputError(
            "Is a date such as 01/02/2024 day first or month first? Say which date order the file uses."
        )
    return not differ or first > 12
