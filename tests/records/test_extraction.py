from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mindmerge_core import InputError, read_cohort
from mindmerge_core.records.design import Design
from mindmerge_core.records.extraction import NOT_PREDICTORS, extract
from mindmerge_core.records.kdigo import find_injury

H = 60


def stay(name, creatinines, *others, age=60):
    return [
        (name, 0, "age", age),
        *((name, h * H, "creatinine", v) for h, v in creatinines.items()),
        *((name, h * H, *rest) for h, *rest in others),
    ]


def test_the_landmark_design_counts_every_exclusion_and_death(long_file):
    rows = [
        *stay("injured", {0: 1, 60: 1.5}, (10, "bun", 12), (24, "bun", 20), (25, "bun", 50), (30, "ct", "")),
        *stay("late", {0: 1, 40: 1, 80: 2}, (2, "ct", "")),
        *stay("dies", {0: 1, 30: 1}, (40, "death", "")),
        *stay("child", {0: 1, 60: 1}, age=9),
        *stay("short", {0: 1, 20: 1}),
        *stay("unmeasured", {30: 1, 60: 1}),
        *stay("early", {0: 1, 24: 1.4, 60: 1}),
        *stay("unfollowed", {0: 1, 90: 1}),
    ]
    made = extract(long_file(rows), Design())
    assert [count for _, count in made.flow] == [8, 1, 0, 1, 1, 1, 1]
    assert "1 patient(s) died" in made.notes[-1]
    assert made.table[["stay_id", "bun", "ct", "aki"]].fillna(0).to_numpy().tolist() == [
        ["dies", 0, "no", 0],
        ["injured", 20, "no", 1],
        ["late", 0, "yes", 0],
    ]


def test_the_papers_design_looks_back_48_hours_from_48_hours_before(long_file):
    labs = [(1, "sodium", 130), (10, "bun", 11), (52, "bun", 22), (53, "bun", 33), (72, "bun", 44)]
    rows = [
        *stay("a", {0: 1, 100: 2, 130: 3}, *labs),
        *stay("b", {0: 1, 120: 1}, *labs),
        *stay("c", {0: 1, 40: 1}),
    ]
    assert extract(long_file(rows), Design("paper")).table.to_numpy().tolist() == [
        ["a", 60, 22, 1],
        ["b", 60, 44, 0],
    ]


@pytest.mark.parametrize("name", ["eicu-demo", "mimic3-demo", "mimic4-demo"])
@pytest.mark.parametrize("design", [Design(criteria="creatinine"), Design("paper", criteria="creatinine")])
def test_nothing_after_the_prediction_point_reaches_a_predictor(source, name, design):
    records = source(name)
    point = np.full(len(source(name).stays), 24.0 * H)
    if design.design == "paper":
        creatinine = records.tracks["creatinine"]
        onset = find_injury(records, "creatinine").onset
        last = pd.Series(creatinine.minute).groupby(creatinine.stay).max().reindex(range(len(point)))
        point = np.where(np.isfinite(onset), onset, last) - 48 * H
    erased = {
        key: t if key in NOT_PREDICTORS else t.where(t.minute <= point[t.stay])
        for key, t in records.tracks.items()
    }
    before = extract(records, design).table
    after = extract(replace(records, tracks=erased), design).table
    assert replace(records, tracks=erased).n_events < 0.8 * records.n_events
    pd.testing.assert_frame_equal(before, after)
    assert not set(before) & {"creatinine", "egfr", "urine", "dialysis", "death", "length", "end"}


@pytest.mark.slow
def test_physionet_gives_the_patients_and_outcomes_of_the_reference_cohort(command, data, icu, tmp_path):
    status, _, err = command(
        "extract", data / "physionet2012", "-o", tmp_path / "c.csv", "--criteria", "creatinine"
    )
    ours = read_cohort(tmp_path / "c.csv")
    assert status == 0
    assert "949 excluded: AKI by hour 24" in err
    assert ours["stay_id"].tolist() == icu["record_id"].tolist()
    assert ours[["age", "sex", "gcs", "lactate", "aki"]].equals(icu[["age", "sex", "gcs", "lactate", "aki"]])


def test_a_design_that_leaves_nobody_says_why(long_file):
    with pytest.raises(InputError, match="record ended by hour 24"):
        extract(long_file(stay("a", {0: 1, 20: 1})), Design())
