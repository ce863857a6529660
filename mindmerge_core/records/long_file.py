"""A plain long file: a row for each event, with its stay, time, variable and value."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from mindmerge_core.cohort.reading import parse_cells, read_file
from mindmerge_core.cohort.workbooks import WORKBOOKS
from mindmerge_core.errors import InputError
from mindmerge_core.records.assembly import Assembly
from mindmerge_core.records.database import Database
from mindmerge_core.records.long_headers import ROLES, find_columns
from mindmerge_core.records.reading import Reading
from mindmerge_core.records.records import BOOKKEEPING, Records
from mindmerge_core.records.times import minutes_expression
from mindmerge_core.records.track import MAX_MINUTES, Track
from mindmerge_core.variables.catalogue import FIXED, recognise
from mindmerge_core.variables.cells import (
    BLANKS,
    BLANKS_AMONG_NUMBERS,
    decimal_marks,
    level_key,
    parse_numbers,
    tidy,
    tidy_all,
)

MAX_VARIABLES = 1000
MAX_LEVELS = 50
# A file up to this size gets the flat reader, which finds titles and encodings. A larger one is scanned.
_SMALL = 32 << 20
_PACKING = 8
_MILESTONES = {
    "admission": r"(icu )?(admission|admit|admitted)",
    "discharge": r"(icu )?(discharge|discharged)",
    "death": r"(icu |hospital )?(death|died|mortality)",
}
_DID_NOT_HAPPEN = (
    r"0$|(no|not|never|declined|refused|cancell?ed|planned|ordered|withheld|stopped|off|alive|survived)\b"
)
# No decimal mark can make these mean anything else.
_PLAIN = r"-?(\d+|\d+\.(\d\d?|\d{4,})|0\.\d+)"


def read_long_file(database: Database, path: Path, reading: Reading) -> Records:
    header, notes = _open(database, path, reading)
    minutes, is_dated = minutes_expression(database, header["time"], reading)
    database.run(
        f"create table timed as select * exclude (time), {minutes} as minute, "
        "time is null as is_untimed from raw"
    )
    variables = _variables(database, header["text"], reading, notes)
    _check_times(database, header["time"], notes)
    stays = _stays(database, is_dated, notes)
    assembly = Assembly(database, stays)
    database.put("origins", stays[["stay_id", "origin"]])
    assembly.add(
        f"""select stay_id, coalesce(minute - origin, 0), variable, unit, {_VALUE}
        from timed join variables using (name) join origins using (stay_id)
        left join readings using (name, text) where milestone = '' and (minute is not null or is_fixed)"""
    )
    levels = {row.variable: row.levels for row in variables.itertuples()}
    markers = frozenset(variables.loc[variables["is_marker"], "variable"])
    tracks = assembly.tracks(keeps_unknown=True, levels=levels, markers=markers)
    stays = assembly.stays.drop(columns="origin")
    for name in (*FIXED, "esrd"):
        if name in tracks:
            stays[name] = _first_values(tracks.pop(name), len(stays))
    return Records(path.name, stays, tracks, (*notes, *assembly.notes))


_VALUE = f"""case when is_marker and text is null then 1 when number is not null then number
    when not has_levels and regexp_full_match(text, '{_PLAIN}') then text::double end"""


def _open(database: Database, path: Path, reading: Reading) -> tuple[dict[str, str], list[str]]:
    """Make the view `raw`. Returns the header of each of its columns, and notes."""
    suffix = path.suffix.lower()
    size = path.stat().st_size * (_PACKING if suffix in (".gz", ".parquet") else 1)
    notes: list[str] = []
    if size <= _SMALL or suffix in WORKBOOKS:
        raw = parse_cells(read_file(path), path.name, reading.sheet, reading.encoding)
        headers = list(map(str, raw.cells))
        notes += raw.notes
        database.put("file", raw.cells.astype("str").set_axis([f"c{n}" for n in range(len(headers))], axis=1))
    else:
        headers = database.open("file", path)
    positions = find_columns(headers, path.name)
    cell = r"nullif(trim(replace(#{}, chr(160), ' '), ' ' || chr(9)), '')".format
    listed = ", ".join(
        f"{cell(positions[role] + 1) if role in positions else 'null::varchar'} as {role}" for role in ROLES
    )
    database.run(
        f"create view raw as from (select {listed} from file) where coalesce(stay_id, name, text) is not null"
    )
    return {role: headers[position] for role, position in positions.items()}, notes


def _variables(database: Database, header: str, reading: Reading, notes: list[str]) -> pd.DataFrame:
    """Make the tables `variables` (how each name is read) and `readings` (its unusual texts' numbers)."""
    names = database.frame(
        f"""select name, count(*) filter (regexp_full_match(text, '{_PLAIN}')) as n_plain,
            bool_or(regexp_full_match(text, '{_PLAIN}') and text like '%.%') as has_point
        from timed where name is not null group by all order by all limit {MAX_VARIABLES + 1}"""
    )
    if not 0 < len(names) <= MAX_VARIABLES:
        raise InputError(f"A long file needs from 1 to {MAX_VARIABLES:,} different variables.")
    odd = _odd_texts(database, header, reading, has_point=names["has_point"].any())
    rows = []
    readings = [odd[:0]]
    for _, spellings in names.groupby([_identity(name) for name in names["name"]], sort=False):
        first = spellings["name"].iloc[0]
        texts = odd[odd["name"].isin(spellings["name"])].copy()
        how = _how_read(first, int(spellings["n_plain"].sum()), texts, notes)
        readings.append(texts)
        for name in spellings["name"]:
            variable = name if recognise(name)[0] else _free_name(first)
            rows.append({"name": name, "variable": variable, **how})
    variables = pd.DataFrame(rows)
    database.put(
        "variables", variables.drop(columns="levels").assign(has_levels=variables["levels"].map(bool))
    )
    database.put(
        "readings", pd.concat(readings)[["name", "text", "number"]].astype({"name": "str", "text": "str"})
    )
    return variables


def _odd_texts(database: Database, header: str, reading: Reading, has_point: bool) -> pd.DataFrame:
    """The values that are neither plain numbers nor blanks, with their `number` where they have one."""
    odd = database.frame(
        f"""select name, text, count(*) as size from timed
        where not regexp_full_match(text, '{_PLAIN}') group by all"""
    )
    odd["tidy"] = tidy_all(odd["text"])
    marks = decimal_marks(odd["tidy"])
    if has_point:
        marks.add(".")
    odd["number"] = parse_numbers(odd["tidy"], header, {reading.decimal} if reading.decimal else marks)
    return odd[~odd["tidy"].str.lower().isin(BLANKS | BLANKS_AMONG_NUMBERS)].copy()


def _milestone(name: str) -> str:
    words = re.sub(r"[\W_]+", " ", name.lower())
    return next((key for key, pattern in _MILESTONES.items() if re.fullmatch(pattern, words)), "")


def _identity(name: str) -> str:
    concept = recognise(name)[0]
    return concept.key if concept else tidy(name).casefold()


def _free_name(name: str) -> str:
    return f"{tidy(name)} value" if name in BOOKKEEPING else tidy(name)


def _how_read(name: str, n_plain: int, odd: pd.DataFrame, notes: list[str]) -> dict[str, object]:
    """Whether a variable holds numbers, levels or happenings. Words in `odd` get their numbers."""
    concept = recognise(name)[0]
    kind = concept.kind if concept else None
    words = odd["number"].isna()
    keys = odd["tidy"][words].map(level_key)
    levels: tuple[str, ...] = ()
    n_numbers = n_plain + odd["size"][~words].sum()
    n_words = odd["size"][words].sum()
    milestone = _milestone(name)
    is_measurement = bool(concept and concept.units)
    is_marker = not is_measurement and (bool(milestone) or n_numbers + n_words == 0 or kind == "procedure")
    if is_marker:
        odd.loc[words, "number"] = (~keys.astype("str").str.match(_DID_NOT_HAPPEN)).astype(float)
    elif not is_measurement and n_words and set(keys) <= {"0", "1"}:
        odd.loc[words, "number"] = keys.astype(float)
    elif not is_measurement and n_words > n_numbers and keys.nunique() <= MAX_LEVELS:
        commonest_first = odd[words].assign(key=keys).sort_values(["size", "tidy"], ascending=False)
        spelled = commonest_first.groupby("key")["tidy"].first()
        levels = tuple(spelled)
        odd["number"] = keys.map({key: float(number) for number, key in enumerate(spelled.index)})
    elif n_words:
        notes.append(f"{name}: {n_words:,} value(s) that are not numbers were left out.")
    is_fixed = kind in ("demographic", "comorbidity")
    return {"levels": levels, "is_marker": is_marker, "milestone": milestone, "is_fixed": is_fixed}


def _check_times(database: Database, header: str, notes: list[str]) -> None:
    unreadable, unplaced = database.run(
        """select count(*) filter (minute is null and not is_untimed),
            count(*) filter (stay_id is null or name is null or (is_untimed and not is_fixed))
        from timed left join variables using (name)"""
    ).fetchall()[0]
    if unreadable:
        raise InputError(
            f"{unreadable:,} time(s) in column {header!r} can't be read, "
            "or are of another kind than the rest. "
            "Use numbers, hours:minutes, or dates such as 2024-01-31 14:30."
        )
    if unplaced:
        notes.append(f"{unplaced:,} row(s) without a stay, a time or a variable were left out.")


def _stays(database: Database, is_dated: bool, notes: list[str]) -> pd.DataFrame:
    when = "min(minute) filter (milestone = '{}' and value != 0)".format
    stays = database.frame(
        f"""select stay_id, min(patient_id) as patient_id, min(minute) as first, max(minute) as last,
            {when("admission")} as admission, max(minute) filter (milestone = 'admission') as readmission,
             {when("discharge")} as discharge, {when("death")} as death
        from (select *, if(milestone = '', 0, {_VALUE}) as value
            from timed join variables using (name) left join readings using (name, text))
        where stay_id is not null group by all"""
    )
    if repeated := (stays["readmission"] > stays["admission"]).sum():
        raise InputError(f"{repeated:,} stay(s) have two admissions. Give each admission its own stay id.")
    origin = stays["admission"].fillna(stays["first"] if is_dated else 0).fillna(0)
    if is_dated and (unadmitted := stays["admission"].isna().sum()):
        notes.append(
            f"{unadmitted:,} stay(s) have no admission row, so their time starts at their first row."
        )
    longest_after = (stays["last"] - origin).abs().max()
    longest_before = (origin - stays["first"]).max()
    if longest_after >= MAX_MINUTES or longest_before >= MAX_MINUTES:
        raise InputError("A stay's times span more than 30 years. Check the time unit and the dates.")
    last_observed = stays[["discharge", "death"]].min(axis=1).fillna(stays["last"]).fillna(origin)
    end = np.ceil(last_observed - origin - 1e-6)
    table = stays[["stay_id", "patient_id"]].assign(
        origin=origin, end=end, length=end, death=stays["death"] - origin
    )
    # Without a discharge or a death, nobody knows what happened after the last row.
    return table.assign(is_lost=stays[["discharge", "death"]].isna().all(axis=1)).dropna(axis=1, how="all")


def _first_values(track: Track, n_stays: int) -> np.ndarray:
    first = track.first_minute(n_stays)
    return track.labelled(track.latest(np.arange(n_stays), -np.inf, first))
