"""A finding means the same to `risk`, to the methods that take a table, and to the commands."""

import io
import json
import warnings

import numpy as np
import pandas as pd
import pytest

from mindmerge_core import InputError, MINDMerge, read_cohort

NUMBERS = [str(number) for number in range(8, 28)]


@pytest.fixture(scope="module")
def icu_model():
    return MINDMerge.load("example:icu")


def allowed(model, name, finding, is_male=None):
    return np.flatnonzero(model.model_.network.variable(name).states_of(finding, is_male)).tolist()


# BUN's bands are <7, 7 to <13, 13–20, >20 to 38 and >38; lactate's <1.4, 1.4–2, >2 to 3.5 and >3.5.
@pytest.mark.parametrize(
    ("name", "findings", "states"),
    [
        ("bun", ["<60", "n/a", " Not  Done", "", None, np.nan, pd.NA, "abnormal or normal"], [0, 1, 2, 3, 4]),
        ("bun", ["<13", "< 13", "≤12,5", "low; 8"], [0, 1]),
        ("bun", ["<=13", "≤ 13", "low or normal", "['low', 'normal']", "LOW, Normal"], [0, 1, 2]),
        ("bun", [">20", "high", " HIGH ", [21, "40"], "[21, 40]", np.array([21, 40])], [3, 4]),
        ("bun", ["abnormal", "low|high", ("low", ">20"), {"low", "high"}], [0, 3, 4]),
        ("bun", [20, "20,0", "normal (13–20)", "Normal(13-20)", np.int8(13)], [2]),
        ("lactate", ["1,5", 1.5, "normal (1,4 - 2)"], [1]),
        ("lactate", ["1,2; 3,6"], [0, 3]),
        ("age", ["≥81", ">=81"], [4]),
        ("mech_vent", ["YES", True, 1, 1.0, "1,0", "y"], [1]),
        ("icu_type", ["cardiac  SURGERY", "CardiacSurgery"], [0]),
        ("icu_type", ["Medical; surgical", ["medical", "Surgical"]], [2, 3]),
    ],
)
def test_a_finding_allows_the_states_that_it_reaches(icu_model, name, findings, states):
    assert [allowed(icu_model, name, finding) for finding in findings] == [states] * len(findings)


def test_a_band_that_depends_on_sex_follows_it(icu_model):
    """Haematocrit is normal from 37 in women and from 45 in men."""
    by_sex = [allowed(icu_model, "hematocrit", ">40", is_male) for is_male in (False, True, None)]
    assert by_sex == [[1, 2], [0, 1, 2], [0, 1, 2]]


@pytest.mark.parametrize(
    ("name", "finding"),
    [("bun", cell) for cell in ("1, 2", "high; hgih", [], [[]], True, np.inf, 10**400, "<9000", {"a": 1})]
    + [("mech_vent", cell) for cell in ("high", ">0", 2)],
)
def test_what_one_question_refuses_a_table_names(icu_model, name, finding):
    with pytest.raises(InputError):
        icu_model.risk({name: finding})
    scores = icu_model.score_patients(pd.DataFrame({name: pd.Series([finding], dtype=object)}))
    assert scores["risk"][0] == pytest.approx(icu_model.risk().value)
    assert scores["note"][0].endswith("so taken as unknown")


def random_finding(variable, random):
    options = [*variable.states, *variable.state_sets()]
    if variable.bands:
        cut = random.choice([cut.at(male) for cut in variable.bands.cuts for male in (False, True)])
        number = f"{random.choice([cut, cut * 0.99, cut * 1.01]):.2f}"
        options += [sign + number for sign in ("", "", "<", "<= ", "≤", ">", ">=", "≥ ")]
        options += [number.replace(".", ",")]
    finding = str(random.choice(options))
    spellings = [finding, finding.upper(), f" {finding} ", f"{finding} or {random.choice(options)}"]
    return str(random.choice([*spellings, random.choice(["", "NA", "?", "unknown"])]))


def test_one_question_and_every_kind_of_table_give_the_same_risk(icu_model, command, tmp_path):
    random = np.random.default_rng(0)
    names = ["age", "sex", "bun", "hematocrit", "lactate", "icu_type", "mech_vent"]
    variables = [icu_model.model_.network.variable(name) for name in names]
    rows = [{each.name: random_finding(each, random) for each in variables} for _ in range(40)]
    expected = pytest.approx([icu_model.risk(row).value for row in rows], abs=1e-12)
    table = pd.DataFrame(rows)
    table.to_csv(path := tmp_path / "new.csv", index=False)
    for patients in (
        table,
        table.astype(object),
        table.astype("category"),
        read_cohort(path, as_written=True),
    ):
        assert icu_model.predict_proba(patients)[:, 1] == expected
    assert icu_model.score_patients(read_cohort(path))["risk"].tolist() == expected
    assert pd.read_csv(io.StringIO(command("score", "example:icu", path)[1]))["risk"].tolist() == expected
    findings = [f"--see={name}={finding or 'NA'}" for name, finding in rows[0].items()]
    answer = json.loads(command("risk", "example:icu", *findings, "--json")[1])
    assert answer["risk"] == icu_model.risk(rows[0]).value


def test_numbers_texts_and_lists_can_share_a_column(icu_model):
    findings = [1.234, "3,6", ["high", 1.2], None, 2]
    risks = icu_model.predict_proba(pd.DataFrame({"lactate": findings}))[:, 1]
    assert risks == pytest.approx([icu_model.risk({"lactate": finding}).value for finding in findings])


def test_bounds_and_lists_in_another_unit_are_converted(icu_model):
    """Normal is from 36 to 38 °C, which is 96.8 to 100.4 °F."""
    table = pd.DataFrame({"temperature (°F)": ["<96.8", "100.4", "95; 104", "high"]})
    expected = [icu_model.risk({"temperature": band}).value for band in ("low", "normal", "abnormal", "high")]
    assert icu_model.predict_proba(table)[:, 1] == pytest.approx(expected)
    assert len(set(expected)) == 4


@pytest.fixture
def mostly_numbers(tmp_path):
    cells = ["high", "<60", "≤13", "", *NUMBERS]
    lines = [f"p{row},{cell},no" for row, cell in enumerate(cells)]
    (tmp_path / "new.csv").write_text("\n".join(["id,bun,aki", *lines]), encoding="utf-8")
    return read_cohort(tmp_path / "new.csv"), dict(enumerate(cells))


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table,
        lambda table: table.iloc[::-1],
        lambda table: table.iloc[[3, 1, 1]][["id", "bun"]],
        lambda table: table.set_index("id", drop=False).assign(aki=0),
    ],
)
def test_a_column_that_read_cohort_made_numeric_is_scored_as_written(icu_model, mostly_numbers, change):
    table, cells = mostly_numbers
    patients = change(table)
    with warnings.catch_warnings(action="error"):
        risks = icu_model.predict_proba(patients)[:, 1]
    assert table["bun"].dtype == float
    assert risks == pytest.approx(
        [icu_model.risk({"bun": cells[int(id[1:])]}).value for id in patients["id"]]
    )


def test_a_word_never_goes_to_another_patient_or_into_a_saved_table(icu_model, mostly_numbers):
    table, _ = mostly_numbers
    with pytest.warns(UserWarning, match="bounds and words that its file had in bun"):
        risks = icu_model.predict_proba(table.iloc[[3]].reset_index(drop=True))[:, 1]
    assert risks == pytest.approx([icu_model.risk().value])
    assert b"high" not in table.to_parquet(compression=None)


@pytest.mark.slow
def test_a_category_with_a_comma_in_its_name_is_no_ambiguous_number(command, tmp_path):
    income = ["<1,000", "1,000-5,000", ">5,000"]
    table = pd.DataFrame({"income": income * 40, "x": [0.5, 1.5] * 60, "aki": [1, 0, 0] * 39 + [0, 1, 1]})
    table.to_csv(path := tmp_path / "here.csv", index=False)
    saved = tmp_path / "m.mindmerge"
    options = ("--outcome", "aki", "--method", "bic", "--include", "income", "--compare", "none")
    assert command("validate", path, *options, "-o", saved)[0] == 0
    model = MINDMerge.load(saved)
    expected = [model.risk({"income": each}).value for each in income]
    assert model.predict_proba(pd.DataFrame({"income": income}))[:, 1] == pytest.approx(expected)
    table[["income"]].to_csv(path, index=False)
    assert command("score", saved, path)[0] == 0
