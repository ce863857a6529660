"""Whatever a caller passes either works or raises InputError."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

from mindmerge_core import InputError, LabRules, MINDMerge, read_cohort, read_records

OPTIONAL = ("tiers", "forbidden", "required", "include", "exclude", "pinned", "window", "population")
ODD_VALUES = (
    None,
    3,
    -1.5,
    1e308,
    np.nan,
    "bun",
    [],
    [None],
    [[1, 2, 3]],
    {"bun": None},
    {"bun": [[]]},
    object(),
)


@pytest.fixture(scope="module")
def small(patients):
    return patients[["age", "bun", "xray", "aki"]].head(300)


@pytest.fixture(scope="module")
def records():
    return read_records("example:rules")


def test_none_means_the_default(small):
    plain = MINDMerge("aki", n_resamples=2).fit(small)
    with_none = MINDMerge("aki", n_resamples=2, **dict.fromkeys(OPTIONAL)).fit(small)
    assert with_none.arcs_.equals(plain.arcs_)
    assert with_none.risk() == plain.risk()


def test_one_name_stands_for_a_list_of_one(small):
    model = MINDMerge("aki", n_resamples=2, exclude="xray", select=True, pinned="bun").fit(small)
    assert set(model.network_) == {"age", "bun", "aki"}


@pytest.mark.parametrize("setting", MINDMerge().get_params())
@pytest.mark.slow
def test_an_odd_setting_gives_a_model_that_can_be_saved_or_an_input_error(small, setting, tmp_path):
    # Any text is an address, and would be tried.
    values = [value for value in ODD_VALUES if setting != "scheduler" or not isinstance(value, str)]
    for value in values:
        estimator = MINDMerge("aki", n_resamples=1).set_params(**{setting: value})
        try:
            estimator.fit(small).save(tmp_path / "m.mindmerge")
        except InputError as error:
            assert "\n" not in str(error)
        else:
            assert MINDMerge.load(tmp_path / "m.mindmerge").arcs_.equals(estimator.arcs_)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"required": ("age", "bun")}, "list of .source, target. pairs"),
        ({"forbidden": [("age", "bun", "aki")]}, "list of .source, target. pairs"),
        ({"tiers": ["age", "bun"]}, "list of lists"),
        ({"required": [("age", "urea")]}, "names 'urea'"),
        ({"band_limits": {"bun": 20}}, "band limits of bun as a list"),
        ({"units": ["mg/dL"]}, "units as a dict"),
        ({"threshold": "high"}, "threshold must be a number"),
        ({"max_parents": 2.5}, "whole number"),
        ({"n_jobs": 0}, "number of jobs"),
        ({"event": ["no", "yes"]}, "one state of aki"),
    ],
)
def test_a_mistaken_setting_is_named(small, settings, cause):
    with pytest.raises(InputError, match=cause):
        MINDMerge("aki", **settings).fit(small)


@pytest.mark.parametrize("value", ODD_VALUES, ids=range(len(ODD_VALUES)))
def test_no_method_raises_another_error_for_an_odd_argument(fitted, small, value, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small.to_csv("cohort.csv", index=False)
    Path("events.csv").write_text("stay,minute,variable,value\na,0,bun,9\n")
    calls = [
        lambda: MINDMerge("aki").fit(value),
        lambda: MINDMerge(n_resamples=1).fit(small, value),
        lambda: MINDMerge.load(value),
        lambda: fitted.save(value),
        lambda: fitted.risk(see=value),
        lambda: fitted.risk(do=value),
        lambda: fitted.risk(target=value),
        lambda: fitted.risk({"bun": value}),
        lambda: fitted.predict(value),
        lambda: fitted.score(small, value),
        lambda: fitted.score_patients(value),
        lambda: read_cohort(value),
        lambda: read_records(value),
    ]
    for option in ("sheet", "encoding", "decimal", "levels"):
        calls.append(partial(read_cohort, "cohort.csv", **{option: value}))
    for option in ("sheet", "encoding", "decimal", "time_unit", "date_order"):
        calls.append(partial(read_records, "events.csv", **{option: value}))
    assert {outcome_of(call) for call in calls} <= {"worked", "InputError"}


def outcome_of(call):
    try:
        call()
    except InputError:
        return "InputError"
    return "worked"


@pytest.mark.parametrize("method", ["risk", "predict", "predict_proba", "score_patients", "save"])
def test_a_model_that_is_not_fitted_says_so(method):
    with pytest.raises(InputError, match="not fitted"):
        getattr(MINDMerge("aki"), method)({})


def test_lab_rules_take_their_settings_in_the_documented_order(records):
    by_position = LabRules("death", 12, 18, ["lactate", "ph"], 3, "all").fit(records)
    by_name = LabRules(outcome="death", horizon=12, look_back=18, tests=["lactate", "ph"], n_top=3).fit(
        records
    )
    findings = {"lactate high": 2, "pH low": 1}
    assert by_position.explain(findings).risk == by_name.explain(findings).risk
    assert by_position.base_rate_ > LabRules("death", 6, tests="lactate").fit(records).base_rate_


def test_lab_rules_that_are_not_fitted_say_so(records):
    rules = LabRules()
    for call in (
        partial(rules.explain, {}),
        partial(rules.explain_stay, "S0001", 6),
        partial(rules.evaluate, records),
    ):
        with pytest.raises(InputError, match="not fitted"):
            call()


def test_lab_rules_raise_no_other_error_for_an_odd_argument(long_file):
    events = ((60, "lactate", 9), (120, "bun", 9), (480, "death", ""))
    records = long_file(
        [(stay, *event) for stay in range(9) for event in events[stay % 2 :]] + [("x", 900, "discharge", "")]
    )
    rules = LabRules().fit(records)

    def fit_with(**settings):
        LabRules(**settings).fit(records)

    calls = []
    for value in ODD_VALUES:
        for setting in ("outcome", "horizon", "look_back", "tests", "n_top", "criteria"):
            calls.append(partial(fit_with, **{setting: value}))
        calls += [
            partial(LabRules().fit, value),
            partial(rules.explain, value),
            partial(rules.explain, {"lactate high": value}),
            partial(rules.explain_stay, value, 6),
            partial(rules.explain_stay, "0", value),
            partial(rules.explain_stay, "0", 6, value),
            partial(rules.evaluate, value),
        ]
    assert {outcome_of(call) for call in calls} == {"worked", "InputError"}


def test_an_outcome_of_dates_is_refused(small):
    with pytest.raises(InputError, match="holds dates"):
        MINDMerge().fit(small, np.resize(np.array(["2024-01-01", "2024-01-02"], "datetime64[s]"), len(small)))


def test_a_results_value_is_not_taken_for_a_count(records):
    with pytest.raises(InputError, match="whole number of times"):
        LabRules(tests="lactate").fit(records).explain({"lactate high": 4.6})
