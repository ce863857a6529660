import contextlib
import gzip
import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from mindmerge_core import InputError, read_cohort
from mindmerge_core.cohort import limits
from mindmerge_core.cohort.reading import parse_cohort

CLEAN = """id,age,sex,Créatinine,aki
007,68,F,1.25,yes
008,41,M,0.9,no
009,,M,2.1,no
010,77,F,,yes
011,59,F,1.1,no
"""
HEADER, BODY = CLEAN.split("\n", 1)
EXPECTED = pd.DataFrame(
    {
        "id": ["007", "008", "009", "010", "011"],
        "age": [68, 41, np.nan, 77, 59],
        "sex": list("FMMFF"),
        "Créatinine": [1.25, 0.9, 2.1, np.nan, 1.1],
        "aki": ["yes", "no", "no", "yes", "no"],
    }
)


def cohort_of(*cells, **options):
    lines = [f"{n};{cell}" for n, cell in enumerate(["x", *cells])]
    return parse_cohort("\n".join(lines).encode(), "t.csv", **options)


def column(*cells, **options):
    return cohort_of(*cells, **options).table["x"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " , ").replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n,,,,\n"),
        CLEAN.replace("0.9,no", "0.9,NO").replace("77,F", "77,female").replace("009,", "009,n/a"),
        f"AKI study, ward 4\nExported on Monday\n\n{CLEAN}",
        f"AKI study,,,,\n{CLEAN}",
        f"{HEADER}\n,years,,mg/dL,\n{BODY}",
        f"{CLEAN}Total,245,,5.35,\n",
        f"{HEADER}\n,-,,-,\n{BODY}",
        CLEAN.replace("68", "６８"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(content):
    pd.testing.assert_frame_equal(
        parse_cohort(content if isinstance(content, bytes) else content.encode(), "t.csv").table, EXPECTED
    )


def test_a_rare_sign_in_utf_8_is_not_taken_for_another_encoding():
    text = "id,bun,aki\np0,≤13,no\n" + "".join(f"p{n},{n},no\n" for n in range(1, 24))
    assert parse_cohort(text.encode(), "t.csv").table["bun"][0] == 13


@pytest.mark.slow
def test_every_format_gives_the_same_cohort(tmp_path):
    plain = EXPECTED.rename(columns={"Créatinine": "creat"})
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(plain.to_csv(index=False).encode()))
    plain.to_excel(tmp_path / "t.xlsx", index=False)
    plain.to_parquet(tmp_path / "t.parquet")
    coded = plain.assign(sex=plain["sex"].map({"F": 1, "M": 2}), age=plain["age"].fillna(999))
    labels = {"sex": {1: "F", 2: "M"}}
    pyreadstat.write_sav(
        coded, tmp_path / "t.sav", variable_value_labels=labels, missing_ranges={"age": [999]}
    )
    pyreadstat.write_dta(coded, tmp_path / "t.dta", variable_value_labels={**labels, "age": {999: "Unknown"}})
    pyreadstat.write_xport(plain, tmp_path / "t.xpt")
    for path in tmp_path.iterdir():
        pd.testing.assert_frame_equal(read_cohort(path), plain, obj=path.name)


def test_a_workbooks_largest_sheet_is_read_unless_another_is_named():
    with pd.ExcelWriter(buffer := io.BytesIO()) as book:
        EXPECTED.head(2).to_excel(book, sheet_name="Pilot", index=False)
        EXPECTED.to_excel(book, sheet_name="Main", index=False, startrow=2, startcol=1)
    cohort = parse_cohort(buffer.getvalue(), "t.xlsx")
    assert len(cohort.table) == 5
    assert "'Main'" in cohort.notes[0]
    assert len(parse_cohort(buffer.getvalue(), "t.xlsx", sheet="Pilot").table) == 2
    with pytest.raises(InputError, match="has Pilot, Main"):
        parse_cohort(buffer.getvalue(), "t.xlsx", sheet="Other")


def test_what_was_left_out_is_said_and_can_be_overruled():
    content = f"{CLEAN}Total,245,,5.35,\n".encode()
    assert "total" in parse_cohort(content, "t.csv").notes[0]
    assert len(parse_cohort(content, "t.csv", every_row=True).table) == 6


def test_markers_and_bounds_leave_a_column_numeric():
    values = column(*range(20, 35), "<0.01", "> 89", "n/a", "?", ".", "5,4")
    assert values[15] < 0.01
    assert values[16] > 89
    assert values[20] == 5.4
    assert values[15:17].tolist() == pytest.approx([0.01, 89])
    assert values[17:20].isna().all()


def test_an_ambiguous_comma_gets_a_message_unless_the_file_or_the_user_settles_it():
    with pytest.raises(InputError, match="'1,234' could mark decimals or thousands"):
        column("1,234", "17")
    assert [column("1,234", other)[0] for other in ("5,4", "5.4")] == [1.234, 1234]
    assert [column("1,234", "17", decimal=mark)[0] for mark in ",."] == [1.234, 1234]


@pytest.mark.parametrize(
    "cells", [("0", "1", "", "1.0"), ("True", "False", "TRUE"), ("Yes", "yes", "YES", "no"), ("M", "m ", "F")]
)
def test_spellings_of_one_level_are_one_state(cells):
    assert column(*cells).nunique() == 2


def test_none_is_a_level_and_na_is_one_on_request():
    cohort = cohort_of("None", "Mild", "Severe", "NA")
    assert cohort.table["x"].dropna().tolist() == ["None", "Mild", "Severe"]
    assert "'NA'" in cohort.notes[0]
    assert column("None", "Mild", "NA", levels=["NA"]).tolist() == ["None", "Mild", "NA"]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "t.csv", "empty"),
        (b"a,b\n", "t.csv", "no patients"),
        (b"a,a\n1,2\n", "t.csv", "Two columns"),
        (b"1,0,1\n2,1,0\n", "t.csv", "Add a header"),
        (b"a,b,c\n1,2,3\n1,2\n4,5,6\n", "t.csv", "Line 3"),
        *(
            (b"a,b\n1,2\n", f"t.{suffix}", "damaged")
            for suffix in ("xlsx", "parquet", "gz", "sav", "dta", "sas7bdat", "xpt")
        ),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(content, name, cause):
    with pytest.raises(InputError, match=cause):
        parse_cohort(content, name)


def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacked"):
        parse_cohort(gzip.compress(b"a,b\n" * 100_000), "t.csv.gz")


@given(st.text('ab1.,;\t"\n\r <-é', max_size=60) | st.binary(max_size=40).map(bytes.hex))
def test_any_text_gives_a_table_or_a_message(text):
    with contextlib.suppress(InputError):
        assert len(parse_cohort(text.encode(), "t.csv").table) > 0


@given(
    st.lists(st.decimals(-9999, 9999, places=2), min_size=2, max_size=20),
    st.sampled_from([",.", ";,", "\t.", "\t,", "|."]),
)
def test_numbers_survive_any_separator_and_decimal_mark(numbers, style):
    lines = [f"x{style[0]}y", *(f"{n}{style[0]}{n + 1}".replace(".", style[1]) for n in numbers)]
    assert parse_cohort("\n".join(lines).encode(), "t.csv").table["x"].tolist() == [float(n) for n in numbers]


def test_a_column_of_lists_is_read_as_text():
    frame = pd.DataFrame({"codes": [["N17"], ["I10", "E11"], None], "age": [68, 41, 77]})
    codes = parse_cohort(frame.to_parquet(), "t.parquet").table["codes"]
    assert "N17" in codes[0]
    assert codes.isna().tolist() == [False, False, True]


def test_a_column_of_binary_data_is_refused_by_name():
    frame = pd.DataFrame({"digest": [b"\xff\xfe", b"\x80"], "age": [68, 41]})
    with pytest.raises(InputError, match="'digest' holds binary data"):
        parse_cohort(frame.to_parquet(), "t.parquet")


def test_damaged_notes_of_pandas_in_a_parquet_file_are_refused():
    content = EXPECTED.to_parquet(store_schema=False)
    table = parquet.read_table(io.BytesIO(content)).replace_schema_metadata({"pandas": '{"columns": 1}'})
    parquet.write_table(table, buffer := io.BytesIO())
    with pytest.raises(InputError, match="damaged"):
        parse_cohort(buffer.getvalue(), "t.parquet")
