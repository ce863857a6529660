"""A scored file has a row for each of the file's, under the file's own labels."""

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from mindmerge_core import MINDMerge, read_cohort


@pytest.fixture(scope="module")
def risks():
    model = MINDMerge.load("example:icu")
    return lambda name, *findings: pytest.approx([model.risk({name: each}).value for each in findings])


@pytest.fixture
def score(command, tmp_path):
    """Scores a path, or the text of a CSV file. The notes are in `attrs`."""

    def run(source):
        if isinstance(source, str):
            (tmp_path / "new.csv").write_bytes(source.encode())
            source = tmp_path / "new.csv"
        status, out, err = command("score", "example:icu", source)
        assert status == 0, err
        table = pd.read_csv(io.StringIO(out), dtype="str", keep_default_na=False)
        table.attrs["notes"] = err
        return table.assign(risk=pd.to_numeric(table["risk"]))

    return run


@pytest.mark.parametrize(
    "text",
    [
        "bun\n\n50\n\n5\n",
        'bun\r\n""\r\n50\r\n \r\n5',
        "bed,bun\nNA,-\n1,50\n\n2,5\n\n\n",
        "bed,bun\r\r\n,\r\r\n1,50\r\r\n,\r\r\n2,5\r\r\n",
        "Ward 4\n\nbed;x;bun\n  \n1;;50\n;\n2;;5\n\nExported on Monday\n",
        "bed,bun\n,mg/dL\n,\n1,50\n,\n2,5\n,\nTotal,55\n",
    ],
)
def test_a_blank_row_keeps_its_place(score, risks, text):
    scores = score(text)
    assert scores["risk"].tolist() == risks("bun", None, 50, None, 5)
    assert scores["row"].tolist() == ["1", "2", "3", "4"]
    assert scores["note"].str.startswith("the row is empty").tolist() == [True, False, True, False]


def test_read_cohort_keeps_the_blank_cells_of_a_single_column(tmp_path):
    (tmp_path / "new.csv").write_text("bun\n\n50\n\n5\n")
    assert read_cohort(tmp_path / "new.csv")["bun"].fillna(0).tolist() == [0, 50, 0, 5]


WRITERS = {
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "parquet": lambda table, path: table.set_index("id").to_parquet(path),
    "sav": pyreadstat.write_sav,
}


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.slow
def test_every_format_keeps_its_rows_and_labels(score, risks, tmp_path, suffix):
    table = pd.DataFrame({"id": ["007", None, "009"], "bed": [4, np.nan, 12], "bun": ["<60", None, "high"]})
    WRITERS[suffix](table, path := tmp_path / f"new.{suffix}")
    scores = score(path)
    assert scores["risk"].tolist() == risks("bun", "<60", None, "high")
    assert scores[["id", "bed"]].to_numpy().tolist() == [["007", "4"], ["", ""], ["009", "12"]]


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        ("lactate\n1,2\n3,6\n\n", [1.2, 3.6, None]),
        ("lactate\nhigh\n1\n2\n3\n", ["high", 1, 2, 3]),
        ("lactate\n-\n1\n", [None, 1]),
        ("x,lactate\nlost,clotted\n1,1\n2,2\n,high (>2 to 3.5)\n", [None, 1, 2, 3]),
        ("name,lactate\nAnn Lee,1\nJo Ann Smith,\n", [1, None]),
    ],
)
def test_a_patient_is_not_taken_for_a_header_units_or_a_footnote(score, risks, text, findings):
    assert score(text)["risk"].tolist() == risks("lactate", *findings)


def test_a_row_of_units_above_one_patient_is_used(score, risks):
    assert score("id,bun\n,mmol/L\n1,10\n")["risk"].tolist() == risks("bun", 28)


def test_a_short_list_in_another_unit_is_refused_by_name(command, tmp_path):
    (path := tmp_path / "ward.csv").write_text("bed,glucose\n1,5.4\n2,11.4\n3,6.1\n4,10.9\n5,7.2\n")
    status, _, err = command("score", "example:icu", path)
    assert status == 2
    assert "these values look like mmol/L" in err


def test_a_repeated_header_keeps_its_place_and_gets_no_risk(score):
    scores = score("age,bun\n50,10\nage,bun\n60,30\n")
    assert scores["risk"].isna().tolist() == [False, True, False]


def test_labels_follow_the_risk_as_they_were_written_and_unused_columns_are_named(score):
    scores = score("Name,id,bed,risk,bun,bnu,aki\nNA,1.10,07,low,34,1.5,0\nann,1.1,7,LOW,12,2.5,1\n")
    assert list(scores) == ["id", "risk", "note", "row", "Name", "bed", "risk (file)"]
    assert scores.drop(columns=["risk", "note"]).to_numpy().tolist() == [
        ["1.10", "1", "NA", "07", "low"],
        ["1.1", "2", "ann", "7", "LOW"],
    ]
    assert "not used for the risk: Name, id, bed, risk, bnu, aki." in scores.attrs["notes"]


def test_without_an_id_the_risk_is_the_first_column(score):
    assert list(score("bed,bun\n4,34\n")) == ["risk", "note", "row", "bed"]
