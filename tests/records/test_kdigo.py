import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmerge_core.records.kdigo import creatinine_stages, onset_table, staging_notes, urine_stages
from mindmerge_core.records.track import Track

H = 60


def outcome(records, criteria="all"):
    row = onset_table(records, criteria).iloc[0]
    return None if pd.isna(row["onset_minute"]) else row["onset_minute"] / H, row["stage"]


@pytest.mark.parametrize(
    ("first", "second", "hours", "stage"),
    [
        (1.1, 1.4, 24, 1),
        (0.9, 1.2, 24, 1),
        (0.8, 1.2, 168, 1),
        (0.8, 1.2, 169, 0),
        (0.8, 1.6, 100, 2),
        (0.8, 2.4, 100, 3),
        (1.0, 1.3, 48, 1),
        (1.0, 1.3, 50, 0),
        (1.0, 1.29, 24, 0),
        (4.5, 4.5, 24, 0),
        (3.7, 4.0, 24, 3),
        (88, 114.5, 24, 1),
    ],
)
def test_creatinine_rises_get_their_stage(long_file, first, second, hours, stage):
    assert outcome(long_file([(1, 0, "creatinine", first), (1, hours * H, "creatinine", second)])) == (
        hours if stage else None,
        stage,
    )


@pytest.mark.parametrize(
    ("hours", "volume", "expected"),
    [
        (range(1, 6), 20, (None, 0)),
        (range(1, 7), 39, (6, 1)),
        (range(1, 30), 40, (None, 0)),
        (range(1, 13), 30, (6, 2)),
        (range(1, 25), 30, (6, 2)),
        (range(1, 25), 20, (6, 3)),
        (range(1, 13), 0, (6, 3)),
        ((1, 2, 3, 5, 6, 7, 8), 10, (None, 0)),
        ((1, 9, 30), 10, (None, 0)),
    ],
)
def test_urine_counts_only_over_charted_hours(long_file, hours, volume, expected):
    assert (
        outcome(long_file([(1, 0, "weight", 80), *((1, hour * H, "urine", volume) for hour in hours)]))
        == expected
    )


def test_new_dialysis_is_stage_three_and_earlier_dialysis_excludes(long_file):
    rows = [(stay, 0, "creatinine", 1) for stay in "abc"] + [
        ("a", 600, "dialysis", ""),
        ("b", -60, "dialysis", 1),
        ("c", 0, "ESRD", "yes"),
    ]
    assert onset_table(long_file(rows)).to_numpy().tolist() == [["a", 600, 3]]
    assert outcome(long_file(rows), "creatinine") == (None, 0)


def as_track(rows):
    stay, minute, value = np.array(sorted(rows)).T
    return Track(stay.astype(np.int32), minute.astype(np.int32), value)


@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.integers(0, 20).map(lambda n: 720 * n), st.integers(5, 45)),
        min_size=1,
        max_size=14,
    )
)
def test_creatinine_stages_equal_a_comparison_of_every_pair_in_whole_tenths(rows):
    expected = []
    for stay, minute, value in sorted(rows):
        week = [(minute - m, v) for s, m, v in rows if s == stay and 0 < minute - m <= 10080]
        acute = any(2 * value >= 3 * v or (value - v >= 3 and age <= 2880) for age, v in week)
        times = max((value // v for _, v in week), default=0)
        expected.append(3 if times >= 3 or (acute and value >= 40) else 2 if times == 2 else int(acute))
    assert creatinine_stages(as_track([(s, m, v / 10) for s, m, v in rows])).value.tolist() == expected


@given(
    st.lists(st.sampled_from([None, *[0] * 6, *[15] * 8, 30, 30, 90]), min_size=1, max_size=40).filter(any)
)
def test_urine_stages_equal_a_count_over_hourly_windows(hourly):
    def is_low(end, hours, limit):
        window = hourly[max(end + 1 - hours, 0) : end + 1]
        return len(window) == hours and None not in window and sum(window) < max(limit * 70 * hours, 1)

    rules = ((1, 6, 0.5), (2, 12, 0.5), (3, 24, 0.3), (3, 12, 0))
    charted = [end for end, volume in enumerate(hourly) if volume is not None]
    expected = [max((stage for stage, *rule in rules if is_low(end, *rule)), default=0) for end in charted]
    assert (
        urine_stages(
            as_track([(0, end * H, hourly[end]) for end in charted]), np.array([70.0])
        ).value.tolist()
        == expected
    )


def test_creatinine_onsets_equal_the_reference_for_all_4000_stays(command, data):
    ours = pd.read_csv(
        io.StringIO(command("kdigo", data / "physionet2012" / "set-a.tar.gz", "--criteria", "creatinine")[1])
    )
    expected = pd.read_csv(data / "expected" / "physionet2012_set_a_creatinine_onset.csv")
    assert list(ours) == ["stay_id", "onset_minute", "stage"]
    assert len(ours) == 4000
    assert ours["stay_id"].equals(expected["record_id"])
    assert ours["onset_minute"].equals(expected["onset_minute"])


def test_rare_units_and_refused_dialysis_raise_no_stage_and_a_missing_weight_is_said(long_file):
    rows = [
        (1, 0, "creatinine", 9, "mg/L"),
        (1, H, "creatinine", 1, "mg/dL"),
        (1, H, "Haemodialysis", "declined", ""),
    ]
    rows += [(1, hour * H, "urine", 0.1, "L") for hour in range(13)]
    header = "stay,minute,variable,value,unit"
    assert outcome(long_file([*rows, (1, 0, "weight", 70, "kg")], header)) == (None, 0)
    assert "no weight" in staging_notes(long_file(rows, header), "all")[0]
