"""PhysioNet/CinC Challenge 2012: a text file for each stay, and the outcomes beside them."""

import io
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from mindmerge_core.errors import InputError
from mindmerge_core.records.assembly import Assembly
from mindmerge_core.records.database import Database
from mindmerge_core.records.records import DAY, Records, source_definition

RECORD_NAME = re.compile(r"\d+\.txt")
OUTCOMES_NAME = re.compile(r"outcomes.*\.txt", re.IGNORECASE)
_OBSERVED = 2 * DAY


def read_physionet(
    database: Database, name: str, texts: Sequence[tuple[str, bytes]], outcomes: Sequence[Path]
) -> Records:
    """`texts` holds each stay's id and file."""
    definition = source_definition("physionet2012")
    database.progress.begin(f"Reading {name}")
    database.put("lines", _lines(texts))
    database.put_names("parameters", definition["parameters"])
    stays = pd.DataFrame({"stay_id": [stay for stay, _ in texts], "end": float(_OBSERVED)}).merge(
        database.frame(
            """select stay_id, max(value) filter (parameter = 'Age') as age,
                ['F', 'M'][1 + max(value) filter (parameter = 'Gender')::int] as sex,
                ?[max(value) filter (parameter = 'ICUType')::int] as icu_type
            from lines where value >= 0 and parameter in ('Age', 'Gender', 'ICUType') group by all""",
            definition["icu_types"],
        ),
        how="left",
    )
    if outcomes:
        known = pd.concat([_outcomes(database, path) for path in outcomes]).drop_duplicates("stay_id")
        stays = stays.merge(known, how="left")
        stays["is_lost"] = stays["length"].isna()
    assembly = Assembly(database, stays)
    assembly.add(
        """select stay_id, 60 * split_part(time, ':', 1)::int + split_part(time, ':', 2)::int,
            coalesce(variable, parameter), if(parameter like 'Troponin%', 'ng/mL', ''), value
        from lines left join parameters on code = parameter
        where value != -1 and parameter not in ('RecordID', 'Age', 'Gender', 'ICUType')"""
    )
    tracks = assembly.tracks()
    notes = list(assembly.notes)
    if not outcomes:
        notes.append("No Outcomes file was found beside the records, so deaths are unknown.")
    return Records(
        name,
        assembly.stays,
        tracks,
        notes=tuple(notes),
        credit=definition["credit"],
        death_precision=DAY,
        has_fixed_length=True,
    )


def _lines(texts: Sequence[tuple[str, bytes]]) -> pa.Table:
    rows = []
    for stay, text in texts:
        header, *lines = text.strip().splitlines() or [b""]
        if not header.lower().endswith(b"time,parameter,value"):
            raise InputError(
                f"{stay}.txt does not start with Time,Parameter,Value, as a PhysioNet 2012 record does."
            )
        rows.append(f"\n{stay},".encode().join([b"", *filter(None, lines)]))
    types = {"stay_id": pa.string(), "time": pa.string(), "parameter": pa.string(), "value": pa.float64()}
    try:
        return csv.read_csv(
            io.BytesIO(b"".join(rows)),
            read_options=csv.ReadOptions(column_names=list(types)),
            convert_options=csv.ConvertOptions(column_types=types),
        )
    except pa.ArrowInvalid:
        raise InputError("A PhysioNet record has a line that is not time,parameter,number.") from None


def _outcomes(database: Database, path: Path) -> pd.DataFrame:
    database.open("outcomes", path, ("recordid", "length_of_stay", "survival", "in-hospital_death"))
    # Every stay lasted 48 hours, so a death is after that, whatever the whole days say.
    return database.frame(
        f"""select recordid as stay_id, greatest({DAY} * length_of_stay::double, {_OBSERVED}) as length,
            if("in-hospital_death" = '1', greatest({DAY} * survival::double, {_OBSERVED + 1}), null) as death
        from outcomes"""
    )
