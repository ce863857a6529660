import contextlib
import shutil
import tempfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mindmerge_core import InputError
from mindmerge_core.records import archives
from mindmerge_core.records import long_file as long_reader
from mindmerge_core.records.sources import read_records

DATED = "stay,time,variable,value"


def events(records, name):
    track = records.tracks[name]
    return list(
        zip(records.stays["stay_id"][track.stay], track.minute.tolist(), track.value.tolist(), strict=True)
    )


@pytest.mark.parametrize("is_scanned", [False, True])
@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("stay,minute,variable,value", "a,0,bun,10\na,2250,bun,34.5"),
        ("Value;Test;Hours;Stay ID", "34,5;Urea nitrogen;37,5;a\n;;;\n10; BUN ;0;a"),
        (DATED, "a,0:00,bun,10\na,37:30,bun,34.5"),
        (DATED, "a,2024-01-31 08:00,bun,10\na,2024-02-01T22:30:00+01:00,bun,34.5"),
        (DATED, "a,31/01/2024 08:00,bun,10\na,1 Feb 2024 9:30 PM,bun,34.5"),
        (DATED, 'a,1/31/24 8:00,bun,10\na,"February 1, 2024 21:30",bun,34.5'),
        (DATED, "a,31.01.2024 08:00:00,bun,10\na,2024/02/01 21:30,bun,34.5\na,2024/02/01 20:30,bun,n/a"),
    ],
)
def test_a_long_file_reads_the_same_however_it_is_written(long_file, monkeypatch, is_scanned, header, rows):
    monkeypatch.setattr(long_reader, "_SMALL", 0 if is_scanned else 1000)
    assert events(long_file(rows, header), "bun") == [("a", 0, 10), ("a", 2250, 34.5)]


@pytest.mark.parametrize(
    ("rows", "cause", "answer", "minute"),
    [
        (
            "a,01/02/2024,bun,9\na,02/02/2024,bun,9",
            "day first or month first",
            {"date_order": "day-first"},
            1440,
        ),
        (
            "a,01/02/2024,bun,9\na,02/02/2024,bun,9",
            "day first or month first",
            {"date_order": "month-first"},
            31 * 1440,
        ),
        ("a,0,bun,9\na,3,bun,9", "minutes, hours or days", {"time_unit": "hours"}, 180),
    ],
)
def test_an_ambiguous_time_gets_a_question_and_then_its_answer(long_file, rows, cause, answer, minute):
    with pytest.raises(InputError, match=cause):
        long_file(rows, DATED)
    assert events(long_file(rows, DATED, **answer), "bun")[1][1] == minute


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        (DATED, "a,13/01/2024,bun,9\na,01/14/2024,bun,9", "day first and others the month"),
        (DATED, "a,2024-01-13,bun,9\na,soon,bun,9", "1 time"),
        ("stay,minute,value", "a,1,9", "no column for the variable"),
        ("stay,charttime,storetime,variable,value", "a,0:00,0:00,bun,9", "Both 'charttime' and 'storetime'"),
        ("stay,minute,variable,value,unit", "a,0,urine,0.4,mL/kg/h", "each value in mL or L"),
        ("stay,minute,variable,value,unit", "a,0,creatinine,10,g/24h", "can't be converted"),
        (DATED, "a,0:00,admission,\na,90:00,admission,", "two admissions"),
    ],
)
def test_an_unusable_long_file_is_refused_with_its_cause(long_file, header, rows, cause):
    with pytest.raises(InputError, match=cause):
        long_file(rows, header)


def test_units_milestones_texts_and_late_results_are_understood(long_file):
    rows = """a,p1,2024-03-01 10:00,Admission,,
a,p1,2024-03-01 09:00,Creatinine,88.4,umol/L
a,p1,2024-03-01 11:00,creatinine,1.5,mg/dL
a,p1,2024-03-01 11:00,Na,140,
a,p1,2024-03-01 12:00,pH,735,
a,p1,,Sex,F,
a,p1,2024-03-02 10:00,death,,
a,p1,2024-03-02 12:00,Na,150,"""
    records = long_file(rows, "stay_id,patient_id,charttime,variable,value,unit")
    assert events(records, "creatinine") == [("a", -60, pytest.approx(1)), ("a", 60, 1.5)]
    assert events(records, "sodium") == [("a", 60, 140)]
    assert records.stays.iloc[0][["patient_id", "sex", "end", "death"]].tolist() == ["p1", "F", 1440, 1440]
    assert "1 event(s) after the end" in records.notes[0]
    assert "ph 1" in records.notes[1]


@settings(max_examples=25)
@given(
    st.lists(
        st.lists(
            st.sampled_from(["", "a", "1", "-1,5", "bun", "death", "sex", "2:30", "1/2/24", "<3", "'"]),
            min_size=4,
            max_size=4,
        ),
        max_size=4,
    )
)
def test_any_long_file_gives_records_or_a_message(rows):
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(InputError):
        (path := Path(folder, "e.csv")).write_text(
            "\n".join(map(";".join, [["stay", "hour", "variable", "value"], *rows]))
        )
        assert len(read_records(path).stays) > 0


def test_eicu_equals_a_plain_reading_of_its_tables(source, data):
    records = source("eicu-demo")
    patients = pd.read_csv(data / "eicu-demo" / "patient.csv.gz")
    labs = (
        pd.read_csv(data / "eicu-demo" / "lab.csv.gz")
        .merge(patients)
        .query("labname == 'BUN' and labresultoffset <= unitdischargeoffset")
    )
    expected = labs[["patientunitstayid", "labresultoffset", "labresult"]].dropna().to_numpy().tolist()
    assert [[int(stay), *rest] for stay, *rest in events(records, "bun")] == sorted(expected)
    assert (records.stays["age"] == 90).sum() == (patients["age"] == "> 89").sum() > 0
    assert records.stays["death"].count() == patients.filter(like="status").eq("Expired").any(axis=1).sum()
    assert {"hypertension", "diabetes", "pulmonary_disease", "stroke"} <= set(records.stays)
    assert {"urine", "sbp", "xray", "ct", "mech_vent"} <= set(records.tracks)
    assert records.tracks["height"].value.min() >= 100


@pytest.mark.parametrize(
    ("name", "stays", "labs"),
    [("mimic3-demo", "ICUSTAYS", "LABEVENTS"), ("mimic4-demo", "icu/icustays", "hosp/labevents")],
)
def test_mimic_equals_a_plain_reading_of_its_tables(source, data, name, stays, labs):
    visits, results = (
        pd.read_csv(data / name / f"{table}.csv.gz", low_memory=False).rename(columns=str.lower)
        for table in (stays, labs)
    )
    joined = results.query("itemid == 51006").merge(visits, on="subject_id").dropna(subset="valuenum")
    since, until = (
        pd.to_datetime(joined["charttime"]) - pd.to_datetime(joined[edge]) for edge in ("intime", "outtime")
    )
    admissions = (
        pd.read_csv(next((data / name).rglob("[Aa][Dd][Mm]*"))).rename(columns=str.lower).set_index("hadm_id")
    )
    is_after_death = joined["charttime"] > joined["hadm_id_y"].map(admissions["deathtime"])
    inside = joined[(since >= pd.Timedelta(days=-7)) & (until <= pd.Timedelta(0)) & ~is_after_death]
    records = source(name)
    assert sorted(records.tracks["bun"].value) == sorted(inside["valuenum"])
    assert inside["hadm_id_x"].isna().any()
    assert records.stays["age"].between(17, 90).all()
    assert 0.4 < (records.stays["hypertension"] == "yes").mean() < 0.8


def test_the_vital_sign_tables_of_the_full_databases_are_read(data, source, tmp_path):
    mimic, eicu = (shutil.copytree(data / name, tmp_path / name) for name in ("mimic4-demo", "eicu-demo"))
    stay = pd.read_csv(mimic / "icu" / "icustays.csv.gz").iloc[0]
    (mimic / "icu" / "chartevents.csv").write_text(
        f"stay_id,charttime,itemid,valuenum\n{stay.stay_id},{stay.intime},223761,98.6\n"
    )
    assert events(read_records(mimic), "temperature") == [(str(stay.stay_id), 0, pytest.approx(37, abs=0.01))]
    unit = source("eicu-demo").stays.query("end > 100")["stay_id"].iloc[0]
    columns = "patientunitstayid,observationoffset,heartrate,temperature,sao2,respiration,"
    columns += "systemicsystolic,systemicdiastolic,systemicmean"
    (eicu / "vitalPeriodic.csv").write_text(
        "\n".join([columns, *(f"{unit},{minute},{minute + 30},,,,,," for minute in (5, 60, 65))])
    )
    assert events(read_records(eicu), "heart_rate") == [(unit, 60, 90), (unit, 65, 95)]


def test_an_archive_is_read_inside_its_scratch_folder_and_within_its_limit(tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("../../events.csv", "stay,minute,variable,value\na,0,bun,9\n")
        archive.writestr("__MACOSX/._events.csv", "junk")
    assert events(read_records(path), "bun") == [("a", 0, 9)]
    assert list(tmp_path.iterdir()) == [path]
    monkeypatch.setattr(archives, "MAX_UNPACKED", 10)
    with pytest.raises(InputError, match="unpacks to over"):
        read_records(path)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    (folder := tmp_path / "mirror").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("MINDMERGE_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def test_download_fetches_each_file_whole_or_says_why_not(command, mirror, data, tmp_path):
    def download():
        return command("download", "physionet2012", "-o", tmp_path / "got")

    assert "not found" in download()[2]
    (mirror / "set-a.tar.gz").write_text("<html>Please sign in")
    assert "sign-in page" in download()[2]
    assert not list((tmp_path / "got").glob("*"))
    shutil.copytree(data / "physionet2012", mirror, dirs_exist_ok=True)
    assert download()[0] == 0
    assert all((tmp_path / "got" / file.name).read_bytes() == file.read_bytes() for file in mirror.iterdir())
