import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pgmpy.inference import VariableElimination
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from mindmerge_core import InputError, MINDMerge


def quick(*arguments, **settings):
    return MINDMerge(*arguments, n_resamples=8, **settings)


def links(model):
    return set(zip(model.arcs_["source"], model.arcs_["target"], strict=True))


def test_the_graph_shown_is_the_pgmpy_network_that_answers(fitted):
    theirs = VariableElimination(fitted.network_).query(["aki"], {"age": "66–80"}, show_progress=False)
    assert fitted.network_.check_model()
    assert set(fitted.network_.edges) == links(fitted)
    assert fitted.risk(see={"age": 68}).value == pytest.approx(theirs.get_value(aki="yes"), abs=1e-9)


def test_nothing_leaves_the_outcome_or_points_into_age_or_sex(fitted):
    assert "aki" not in set(fitted.arcs_["source"])
    assert not {"age", "sex"} & set(fitted.arcs_["target"])
    assert {("bun", "aki"), ("xray", "aki"), ("age", "bun")} <= links(fitted)
    assert fitted.arcs_["credibility"].between(0, 1).all()


def test_it_follows_scikit_learns_conventions(patients):
    estimator = clone(quick(threshold=0.1))
    scores = cross_val_score(
        estimator, patients.drop(columns="aki"), patients["aki"], cv=2, scoring="roc_auc"
    )
    assert estimator.get_params()["threshold"] == 0.1
    assert scores.min() > 0.72


@pytest.mark.parametrize(("no", "yes"), [(0, 1), ("no", "YES"), (False, True), (1, 2), ("FALSE", "TRUE")])
def test_the_event_is_the_right_state_however_it_is_coded(patients, no, yes):
    events = patients["aki"] == "yes"
    model = quick("aki").fit(patients[["bun", "xray"]].assign(aki=events.map({False: no, True: yes})))
    assert model.classes_.tolist() == sorted([no, yes])
    assert model.predict_proba(patients)[:, list(model.classes_).index(yes)][events].mean() > events.mean()
    assert model.risk().value == pytest.approx(events.mean(), abs=0.01)


def test_a_blank_outcome_is_left_out_and_never_imputed(patients):
    holey = patients.assign(aki=patients["aki"].mask(patients.index < 500))
    assert quick("aki").fit(holey).risk().value == quick("aki").fit(patients[500:]).risk().value


def test_an_unseen_category_is_scored_as_unknown_and_named(patients):
    model = quick("aki").fit(patients.assign(race=np.where(patients["aki"] == "yes", "A", ["A", "B"] * 1000)))
    scores = model.score_patients(pd.DataFrame({"race": ["C", None, "B"], "age": 68}))
    assert scores["risk"][0] == scores["risk"][1] > scores["risk"][2]
    assert scores["note"].tolist() == ["race C is not a known state, so taken as unknown", "", ""]


@pytest.mark.parametrize("method", ["mindmerge", "paper"])
def test_a_state_seen_once_gives_no_certain_risk(patients, method):
    rare = patients.assign(ward=["annex"] + ["main", "side"] * 999 + ["main"])
    answer = quick("aki", method=method, required=[("ward", "aki")]).fit(rare).risk({"ward": "annex"})
    assert 0 < answer.low < answer.value < answer.high < 1


def test_twin_columns_are_linked_and_noise_stays_a_lone_node(patients):
    noise = np.random.default_rng(0).choice(["a", "b"], len(patients))
    model = quick().fit(patients[["xray", "ct", "aki"]].assign(twin=patients["ct"], noise=noise))
    assert model.network_.degree("noise") == 0
    assert {("ct", "twin"), ("twin", "ct")} & links(model)


@pytest.mark.slow
def test_layout_names_and_hash_seed_do_not_change_the_graph(patients, tmp_path):
    banded = patients.select_dtypes(exclude="number").drop(columns=["patient_id", "sex"])
    renamed = {name: f"z{99 - number}" for number, name in enumerate(banded)}
    banded.iloc[:, ::-1].sample(frac=1, random_state=0).rename(columns=renamed).to_csv(
        tmp_path / "t.csv", index=False
    )
    learn = [sys.executable, "-m", "mindmerge_core.cli", "learn", "t.csv", "-o", "m.mindmerge", "--jobs", "1"]
    subprocess.run(learn, cwd=tmp_path, env={**os.environ, "PYTHONHASHSEED": "7"}, check=True)
    expected = {(renamed[source], renamed[target]) for source, target in links(MINDMerge().fit(banded))}
    assert links(MINDMerge.load(tmp_path / "m.mindmerge")) == expected


def test_imputation_invents_no_arcs_among_independent_columns_half_blank():
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(2000, 30))).add_prefix("x")
    assert len(MINDMerge().fit(noise.mask(random.random(noise.shape) < 0.5)).arcs_) <= 1


def test_a_required_arc_is_kept_against_the_data_but_none_leaves_the_outcome(patients):
    assert ("xray", "ct") in links(quick("aki", required=[("xray", "ct")]).fit(patients))
    with pytest.raises(InputError, match="leave the outcome"):
        quick("aki", required=[("aki", "ct")]).fit(patients)


def test_the_icu_example_is_what_the_product_learns_today(icu):
    learned = MINDMerge("aki").fit(icu)
    example = MINDMerge.load("example:icu")
    # Another processor rounds the imputation differently, which can move a weak arc.
    assert len(links(learned) & links(example)) >= 0.85 * len(links(example))
    for see in ({}, {"age": 68, "bun": 34}):
        assert learned.risk(see).value == pytest.approx(example.risk(see).value, abs=0.01)
    assert example.risk().value == pytest.approx(icu["aki"].mean(), abs=0.005)


def test_an_event_that_is_not_yes_is_named_in_the_heading(patients):
    table = patients[["bun", "xray", "aki"]]
    labels = [quick("aki", event=event).fit(table).model_.network.outcome.label for event in ("yes", "no")]
    assert labels == ["Acute kidney injury", "Acute kidney injury = no"]


def test_scikit_learns_scorers_are_right_when_the_event_sorts_first(patients):
    fate = patients["aki"].map({"yes": "died", "no": "survived"})
    assert cross_val_score(quick(), patients[["bun", "xray"]], fate, cv=2, scoring="roc_auc").min() > 0.7


def test_an_unusable_value_is_not_scored_in_silence(fitted):
    with pytest.warns(UserWarning, match="1 row"):
        fitted.predict_proba(pd.DataFrame({"bun": ["34 mg", "12"]}))
