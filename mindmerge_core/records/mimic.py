"""MIMIC-III and MIMIC-IV, which differ in a few names and in how they hide a patient's age."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.records.assembly import Assembly
from mindmerge_core.records.database import Database
from mindmerge_core.records.records import DAY, Records, source_definition

# Earlier labs give KDIGO its baseline.
_LABS_BEFORE = 7 * DAY
_OLDEST = 90  # MIMIC-III shifts ages over 89 to about 300


def _minutes(time: str) -> str:
    return f"epoch({time}::timestamp - intime) / 60"


def read_mimic(database: Database, name: str, tables: Mapping[str, Path]) -> Records:
    definition = source_definition("mimic")
    if missing := [table for table in ("patients", "admissions") if table not in tables]:
        raise InputError(f"{name} looks like MIMIC, but has no {missing[0]} table.")
    columns = database.open(
        "icustays", tables["icustays"], ("subject_id", "hadm_id", "intime", "outtime", "first_careunit")
    )
    is_third = "icustay_id" in map(str.lower, columns)
    stay = "icustay_id" if is_third else "stay_id"
    assembly = Assembly(database, _stays(database, tables, stay, is_third))

    def has(table: str, *needed: str) -> bool:
        path = tables.get(table) or tables.get(f"{table}_mv")
        database.put_names("items", definition[table])
        return path is not None and bool(database.open("source", path, needed))

    of_stay = f"join visits on source.{stay} = visits.stay_id"
    wanted = "from source join items on code = itemid"
    if has("labevents", "subject_id", "itemid", "charttime", "valuenum", "valueuom"):
        # Labs from the emergency room have no admission id, so they are matched by patient and time.
        assembly.add(
            f"""select stay_id, {_minutes("charttime")} as minute, variable, valueuom, valuenum
            {wanted} join visits using (subject_id) where minute between -{_LABS_BEFORE} and visits."end" """
        )
    for table, value in (
        ("chartevents", "if(variable = 'dialysis', '1', valuenum)"),
        ("outputevents", "value"),
    ):
        if has(table, stay, "itemid", "charttime"):
            assembly.add(
                f"select visits.stay_id, {_minutes('charttime')}, variable, '', {value} {wanted} {of_stay}"
            )
    for table in ("procedureevents", "inputevents"):
        if has(table, stay, "itemid", "starttime", "statusdescription"):
            done = f"{of_stay} where statusdescription is distinct from 'Rewritten'"
            assembly.add(f"select visits.stay_id, {_minutes('starttime')}, variable, '', 1 {wanted} {done}")
            if table == "inputevents" or not is_third:
                assembly.add(
                    f"""select visits.stay_id, min({_minutes("starttime")}), 'weight', 'kg', patientweight
                    from source {done} group by visits.stay_id, patientweight"""
                )
    if has("omr", "subject_id", "chartdate", "result_name", "result_value"):
        # These have only a date, so they count from its end.
        assembly.add(
            f"""select stay_id, {_minutes("chartdate")} + {DAY} as minute, variable, '',
                try_cast(result_value as double)
            from source join items on code = result_name join visits using (subject_id)
            where minute between -{365 * DAY} and 0"""
        )
    tracks = assembly.tracks()
    return Records(name, assembly.stays, tracks, notes=tuple(assembly.notes), credit=definition["credit"])


def _stays(database: Database, tables: Mapping[str, Path], stay: str, is_third: bool) -> pd.DataFrame:
    database.open(
        "patients", tables["patients"], ("subject_id", "gender", "dob" if is_third else "anchor_age")
    )
    columns = database.open("admissions", tables["admissions"], ("hadm_id", "deathtime"))
    race = "race" if "race" in map(str.lower, columns) else "ethnicity"
    age = (
        "datesub('year', dob::timestamp, intime)"
        if is_third
        else "anchor_age::int + year(intime) - anchor_year::int"
    )
    database.run(
        f"""create table visits as select {stay} as stay_id, stays.subject_id, hadm_id, intime,
            least({age}, {_OLDEST})::double as age,
            gender as sex, nullif(regexp_extract({race}, '^(WHITE|BLACK|ASIAN|HISPANIC|OTHER)'), '') as race,
            first_careunit as icu_type, {_minutes("deathtime")} as death, {_minutes("outtime")} as length,
            ceil(least(length, death)) as "end"
        from (select * replace (intime::timestamp as intime) from icustays where outtime is not null) as stays
        left join patients on patients.subject_id = stays.subject_id left join admissions using (hadm_id)"""
    )
    stays = database.frame(
        "select subject_id as patient_id, * exclude (subject_id, hadm_id, intime) from visits"
    )
    if "diagnoses_icd" not in tables:
        return stays
    database.open("diagnoses", tables["diagnoses_icd"], ("hadm_id", "icd9_code" if is_third else "icd_code"))
    code = "icd9_code" if is_third else "icd_code"
    version = "'9'" if is_third else "icd_version"
    flags = ", ".join(
        f"if(bool_or(if({version} = '9', regexp_matches({code}, '^({ninth})'), regexp_matches({code}, "
        f"'^({tenth})'))), 'yes', 'no') as {name}"
        for name, (ninth, tenth) in source_definition("mimic")["diagnoses"].items()
    )
    return stays.merge(
        database.frame(f"select stay_id, {flags} from diagnoses join visits using (hadm_id) group by 1"),
        how="left",
    )
