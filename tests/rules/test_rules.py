import json
from fractions import Fraction
from itertools import combinations
from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmerge_core import InputError, LabRules, read_records
from mindmerge_core.records.example import PLANTED
from mindmerge_core.rules.findings import Abnormality, count_findings
from mindmerge_core.rules.past_windows import PastWindows
from mindmerge_core.rules.rule_settings import RuleSettings
from mindmerge_core.rules.rules_evaluation import evaluate_held_out
from mindmerge_core.rules.selection import by_causality
from mindmerge_core.rules.windows import make_windows
from mindmerge_core.runtime.runner import Runner

H = 60


def brute_force(counts, events, patient, times, without):
    """Each supported subset's bits -> its windows, events, patients and exact ratio."""
    present = np.flatnonzero(times)
    rules = {}
    for size in range(1, len(present) + 1):
        for bits in combinations(range(len(present)), size):
            holds = np.all([counts[present[bit]] >= times[present[bit]] for bit in bits], axis=0)
            inside = holds & (patient != without)
            outside = ~holds & (patient != without)
            if hits := int(events[inside].sum()):
                elsewhere = (
                    Fraction(int(events[outside].sum()), int(outside.sum())) if outside.any() else None
                )
                if elsewhere is None:
                    ratio = 0
                elif elsewhere == 0:
                    ratio = inf
                else:
                    ratio = Fraction(hits, int(inside.sum())) / elsewhere
                rules[sum(1 << bit for bit in bits)] = (
                    int(inside.sum()),
                    hits,
                    len(set(patient[inside])),
                    ratio,
                )
    return rules


@given(st.integers(0, 10**6), st.sampled_from([3, 12, 64, 200, 700]), st.sampled_from([1, 4, 150]))
def test_counts_and_ranks_equal_brute_force_with_ties_and_infinite_ratios(seed, n_windows, stay_length):
    random = np.random.default_rng(seed)
    counts = random.choice(4, (6, n_windows), p=[0.4, 0.2, 0.2, 0.2]).astype(np.uint8)
    times = random.integers(3, size=6)
    counts[1] = counts[0]
    events = (counts[2] > 1) & (random.random(n_windows) < 0.5) | (
        random.random(n_windows) < random.choice([0, 0.2])
    )
    patient = np.cumsum(random.random(n_windows) < 1 / stay_length)
    without = int(random.integers(-1, 3))
    evidence = PastWindows(counts, events, patient)
    expected = brute_force(counts, events, patient, times, without)
    rules = evidence.rules(times, without)
    patients = evidence.patients(times, rules.members, without)
    counted = np.transpose([*rules[:3], patients]).tolist()
    assert {bits: tuple(numbers) for bits, *numbers in counted} == {
        bits: numbers[:3] for bits, numbers in expected.items()
    }
    assert (rules.patients.clip(max=20) == patients.clip(max=20)).all()
    kept = {
        bits: (Fraction(hits, size), ratio) for bits, (size, hits, _, ratio) in expected.items() if ratio >= 1
    }
    ranks = {
        bits: [1 + sum(other[k] > numbers[k] for other in kept.values()) for k in (0, 1)]
        for bits, numbers in kept.items()
    }
    order = sorted(kept, key=lambda bits: (sum(ranks[bits]), ranks[bits][0], -expected[bits][1], bits))
    ranked = by_causality(rules)
    assert rules.members[ranked.rules].tolist() == order
    assert np.transpose(ranked[1:]).tolist() == [ranks[bits] for bits in order]


def test_twenty_findings_are_answered_and_more_are_refused():
    random = np.random.default_rng(0)
    evidence = PastWindows(
        (random.random((21, 5000)) < 0.25).astype(np.uint8), random.random(5000) < 0.05, np.arange(5000)
    )
    assert 1000 < len(evidence.rules(np.r_[np.ones(20, int), 0]).members) < 2**20 / 10
    with pytest.raises(InputError, match="limit is 20"):
        evidence.rules(np.ones(21, int))


def test_windows_stop_at_the_outcome_and_an_unknown_end_is_no_negative(long_file):
    rows = [
        ("died", 20 * H, "death", ""),
        ("home", 14 * H, "discharge", ""),
        ("lost", 14 * H, "bun", 9),
        ("child", 0, "age", 7),
        ("child", 30 * H, "death", ""),
    ]
    records = long_file(rows)
    windows = make_windows(records, RuleSettings())
    listed = zip(records.stays["stay_id"][windows.stay], windows.minute // H, windows.events, strict=True)
    assert list(listed) == [
        ("died", 6, 0),
        ("died", 12, 0),
        ("died", 18, 1),
        ("home", 6, 0),
        ("home", 12, 0),
        ("lost", 6, 0),
    ]


def test_a_finding_counts_results_in_the_look_back_by_the_patients_own_range(long_file):
    results = [(stay, hour * H, "Hb", 12.5) for stay in "fmu" for hour in (30, 0, 6, 6, 24)]
    records = long_file([("f", 0, "sex", "F"), ("m", 0, "sex", "M"), *results])
    assert count_findings(
        records, [Abnormality("hemoglobin", "low")], 24, np.arange(3), np.full(3, 24 * H)
    ).tolist() == [[0, 3, 0]]


@pytest.fixture(scope="module")
def example():
    return LabRules("death").fit(read_records("example:rules"))


@pytest.mark.parametrize(("findings", "chance"), PLANTED)
def test_a_planted_rule_is_recovered_among_other_findings(example, findings, chance):
    answer = example.explain({**findings, "sodium low": 1, "glucose high": 1})
    words = set(example.explain(findings).findings)
    assert set(answer.rules["rule"][0].split(" and ")) >= words
    planted = answer.rules[[set(rule.split(" and ")) == words for rule in answer.rules["rule"]]]
    assert planted["confidence"].item() == pytest.approx(chance, abs=0.05)
    assert planted["ratio"].item() > 5
    assert len(answer.rules) + sum(answer.drop_counts.values()) == 15
    assert answer.risk.low > chance / 3


def test_with_no_rule_the_answer_is_the_base_rate(example, command):
    assert (
        example.explain({}).risk.value
        == make_windows(read_records("example:rules"), RuleSettings()).events.mean()
    )
    answer = json.loads(
        command("rules", "example:rules", "--outcome", "death", "--finding", "sodium high=2", "--json")[1]
    )
    assert answer["risk"] == answer["base_rate"]
    assert "No rule applies" in answer["basis"]


def test_a_stay_is_no_evidence_for_itself(long_file):
    others = [
        (n, *event)
        for n in range(30)
        for event in ((H, "lactate", 1), (8 * H, ("death", "discharge")[n % 2], ""))
    ]
    rules = LabRules().fit(long_file([*others, ("only", H, "lactate", 9), ("only", 8 * H, "death", "")]))
    assert rules.explain({"lactate high": 1}).uncalibrated["cba"] == 1
    answer = rules.explain_stay("only", 6)
    assert answer.findings == ["Lactate high"]
    assert np.isnan(answer.uncalibrated["cba"])


def test_the_recalibrated_risk_beats_the_base_rate_on_held_out_stays():
    result = evaluate_held_out(read_records("example:rules"), RuleSettings(), Runner())
    assert result.measures["brier"].value < result.base_rate_brier
    assert result.measures["auc"].value > 0.8
    assert set(result.methods["method"]) == {"shown", "causality", "confidence", "cba"}


@pytest.mark.parametrize("settings", [{"outcome": "aki", "horizon": 12}, {"outcome": "hospital-death"}])
@pytest.mark.slow
def test_rules_from_set_a_are_calibrated_on_set_b(source, settings):
    result = (
        LabRules(**settings)
        .fit(source("physionet2012/set-a.tar.gz"))
        .evaluate(source("physionet2012/set-b.tar.gz"))
        .as_json()
    )
    assert result["brier"] < result["base_rate_brier"]
    assert 0.8 <= result["calibration_slope"] <= 1.2


def test_a_six_hour_death_horizon_is_refused_where_deaths_are_known_to_the_day(source):
    with pytest.raises(InputError, match="only to the day"):
        LabRules("death").fit(source("physionet2012/set-a.tar.gz"))


@pytest.mark.parametrize("name", ["eicu-demo", "mimic3-demo", "mimic4-demo"])
def test_the_demos_few_deaths_are_only_reported(command, data, name):
    status, out, _ = command("rules", data / name, "--outcome", "death")
    assert status == 0
    assert "too few to judge by" in out
