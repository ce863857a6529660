"""The eICU Collaborative Research Database. Its times are minutes since admission to the unit."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from mindmerge_core.records.assembly import Assembly
from mindmerge_core.records.database import Database
from mindmerge_core.records.records import Records, source_definition

_STAY = "patientunitstayid"
_VITALS = {
    "vitalaperiodic": {"noninvasivesystolic": "sbp", "noninvasivediastolic": "dbp", "noninvasivemean": "map"},
    "vitalperiodic": {
        "temperature": "temperature",
        "sao2": "spo2",
        "heartrate": "heart_rate",
        "respiration": "resp_rate",
        "systemicsystolic": "sbp",
        "systemicdiastolic": "dbp",
        "systemicmean": "map",
    },
}


def read_eicu(database: Database, name: str, tables: Mapping[str, Path]) -> Records:
    definition = source_definition("eicu")

    def has(table: str, *columns: str) -> bool:
        return table in tables and bool(database.open(table, tables[table], (_STAY, *columns)))

    has("patient", *_PATIENT_COLUMNS)
    stays = database.frame(_STAYS)
    if has("pasthistory", "pasthistorypath"):
        stays = stays.merge(_history(database, definition["history"]), how="left")
    if has("diagnosis", "diagnosisstring"):
        coded = database.frame(
            f"select {_STAY} as stay_id from diagnosis where diagnosisstring like '%ESRD%'"
        )
        from_history = stays.get("esrd", pd.Series("no", stays.index))
        stays["esrd"] = from_history.mask(stays["stay_id"].isin(coded["stay_id"]), "yes")
    assembly = Assembly(database, stays)
    for column, variable, unit in (("admissionweight", "weight", "kg"), ("admissionheight", "height", "cm")):
        assembly.add(f"select {_STAY}, 0, '{variable}', '{unit}', {column} from patient")
    if has("lab", "labresultoffset", "labname", "labresult", "labmeasurenamesystem"):
        database.put_names("labs", definition["labs"])
        assembly.add(
            f"""select {_STAY}, labresultoffset, coalesce(variable, labname), labmeasurenamesystem, labresult
            from lab left join labs on code = labname"""
        )
    for table, columns in _VITALS.items():
        if has(table, "observationoffset", *columns):
            named = ", ".join(f"{column} as {variable}" for column, variable in columns.items())
            # The monitors record every five minutes. The last value of each hour is enough.
            assembly.add(
                f"""select {_STAY}, max(minute), name, '', arg_max(value, (minute, value))
                from (select {_STAY}, observationoffset::int as minute, {named} from {table})
                unpivot (value for name in ({", ".join(columns.values())}))
                group by {_STAY}, name, ceil(minute / 60)"""
            )
    if has("intakeoutput", "intakeoutputoffset", "cellpath", "celllabel", "cellvaluenumeric"):
        assembly.add(
            f"""select {_STAY}, intakeoutputoffset, 'urine', 'mL', cellvaluenumeric from intakeoutput
            where cellpath like '%|Output (ml)|%' and regexp_matches(celllabel, '{definition["urine"]}')
                and not regexp_matches(celllabel, '{definition["not_urine"]}')
            union all select {_STAY}, intakeoutputoffset, 'weight', 'kg', cellvaluenumeric from intakeoutput
            where celllabel = 'Bodyweight (kg)'"""
        )
    if has("treatment", "treatmentoffset", "treatmentstring"):
        database.put_names(
            "treatments", {variable: [pattern] for variable, pattern in definition["treatments"].items()}
        )
        assembly.add(
            f"""select {_STAY}, treatmentoffset, variable, '', 1 from treatment join (
                from (select distinct treatmentstring from treatment)
                join treatments on regexp_matches(treatmentstring, code)
            ) using (treatmentstring)"""
        )
    tracks = assembly.tracks()
    return Records(name, assembly.stays, tracks, notes=tuple(assembly.notes), credit=definition["credit"])


def _history(database: Database, patterns: Mapping[str, str]) -> pd.DataFrame:
    """A stay whose history could not be taken has no row, so its conditions are unknown."""
    flags = ", ".join(
        f"if(bool_or(regexp_matches(pasthistorypath, ?)), 'yes', 'no') as {name}" for name in patterns
    )
    return database.frame(
        f"""select {_STAY} as stay_id, {flags} from pasthistory
        where not regexp_matches(pasthistorypath, 'Not (Obtainable|Performed)') group by 1""",
        *patterns.values(),
    )


_PATIENT_COLUMNS = (
    "uniquepid",
    "hospitalid",
    "age",
    "gender",
    "ethnicity",
    "unittype",
    "admissionweight",
    "admissionheight",
    "unitdischargeoffset",
    "unitdischargestatus",
    "hospitaldischargeoffset",
    "hospitaldischargestatus",
)
_STAYS = f"""select {_STAY} as stay_id, uniquepid as patient_id, hospitalid as hospital_id,
    if(age like '>%', 90, try_cast(age as double)) as age,
    case gender when 'Female' then 'F' when 'Male' then 'M' end as sex,
    nullif(ethnicity, 'Other/Unknown') as race, unittype as icu_type,
    unitdischargeoffset::double as "end", unitdischargeoffset::double as length,
    case when unitdischargestatus = 'Expired' then unitdischargeoffset::double
        when hospitaldischargestatus = 'Expired' then hospitaldischargeoffset::double end as death,
    hospitaldischargestatus is null and unitdischargestatus is distinct from 'Expired' as is_lost
from patient"""
