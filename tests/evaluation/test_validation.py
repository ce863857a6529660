import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from mindmerge_core import InputError, MINDMerge, read_cohort
from mindmerge_core.cohort.frames import cohort_from_frame
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.evaluation import comparators
from mindmerge_core.evaluation.external import validate_external
from mindmerge_core.evaluation.folds import make_folds
from mindmerge_core.evaluation.internal import validate
from mindmerge_core.evaluation.schemes import COMPARATORS
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.scoring import outcome_risks
from mindmerge_core.model.teaching import teaching_cohort
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.views.performance import verdict


def recipe_of(table, method="mindmerge", resamples=6):
    return Recipe(cohort_from_frame(table, "here"), Choices("aki"), Settings(method, resamples))


@pytest.mark.parametrize(("method", "n_noise"), [("mindmerge", 0), ("mindmerge", 200), ("paper", 200)])
@pytest.mark.slow
def test_a_shuffled_outcome_gives_an_auc_of_a_half(patients, method, n_noise):
    # One shuffle's AUC has an SD of about 0.03, so four are averaged.
    random = np.random.default_rng(1)
    table = patients.head(600)
    aucs = []
    for _ in range(4):
        noise = pd.DataFrame(random.normal(size=(600, n_noise))).add_prefix("noise")
        shuffled = table.assign(aki=random.permutation(table["aki"])).join(
            noise.mask(random.random(noise.shape) < 0.3)
        )
        aucs.append(validate(recipe_of(shuffled, method, 2), "cv", [], Runner()).measures["auc"].value)
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.035)


@pytest.mark.parametrize(("name", "least"), [("icu2012", 0.705), ("hospital_a", 0.715), ("hospital_b", 0.68)])
@pytest.mark.slow
def test_the_real_cohorts_are_predicted_well_and_calibrated(data, name, least):
    recipe = recipe_of(read_cohort(data / "cohorts" / f"{name}.csv"), resamples=50)
    measures = validate(recipe, "cv", [], Runner()).measures
    assert measures["auc"].value >= least
    assert 0.85 <= measures["calibration_slope"].value <= 1.15


def test_every_comparator_runs_on_raw_values_and_a_loss_is_said():
    random = np.random.default_rng(0)
    first, second = random.normal(size=(2, 500))
    # Bands hide most of a signal that lies in a small difference between two large values.
    table = pd.DataFrame(
        {"first": first, "second": first + 0.3 * second, "aki": second + 0.3 * random.normal(size=500) > 0}
    )
    result = validate(recipe_of(table), "split", [*COMPARATORS, "bic"], Runner())
    assert len(COMPARATORS) == 8
    assert list(result.models) == ["mindmerge", *COMPARATORS, "bic"]
    assert result.n_patients == 100
    assert result.models["logistic"].measures["auc"].value > 0.9
    assert result.ranks["logistic"] < result.ranks["mindmerge"]
    assert any("MINDMerge loses to" in line and "Logistic regression" in line for line in verdict(result))


@pytest.mark.parametrize("scheme", ["cv", "split", "sites"])
def test_no_patient_is_on_both_sides_of_a_fold(scheme):
    rows = np.arange(900)
    table = pd.DataFrame({"stay_id": rows, "patient_id": rows // 3, "site": rows // 200})
    events = rows % 7 == 0
    folds = make_folds(scheme, table, events, 0)
    assert np.sum([fold.testing for fold in folds]) == (180 if scheme == "split" else 900)
    for training, testing in folds:
        assert not set(table["patient_id"][training]) & set(table["patient_id"][testing])
        assert scheme != "sites" or not set(table["site"][training]) & set(table["site"][testing])


def test_subgroups_divide_the_tested_patients_by_sex_age_and_site(patients):
    result = validate(
        recipe_of(patients.assign(hospital=np.resize(["North", "South", "West"], 2000))),
        "sites",
        [],
        Runner(),
    )
    groups = {(each.variable, each.group): each for each in result.subgroups}
    assert groups["Sex", "F"].n_events == len(patients.query("sex == 'F' and aki == 'yes'"))
    assert groups["Age", "66–80"].n_patients == patients["age"].between(66, 80).sum()
    assert groups["Site", "West"].n_patients == 666


@pytest.mark.parametrize(
    ("change", "scheme", "cause"),
    [
        (lambda t: t.assign(aki=t.index < 12), "cv", "12 patient.* at least 20"),
        (
            lambda t: t.assign(site=(t["aki"] == "yes") & (t.index > 5)),
            "sites",
            "left to learn from in one fold",
        ),
        (lambda t: t, "sites", "needs a column called site"),
    ],
)
def test_what_cannot_be_validated_gets_a_message(patients, change, scheme, cause):
    with pytest.raises(InputError, match=cause):
        validate(recipe_of(change(patients)), scheme, [], Runner())


@pytest.fixture(scope="module")
def frozen(patients):
    recipe = recipe_of(patients)
    model = recipe.learn(Runner())
    return lambda table: validate_external(recipe, model, cohort_from_frame(table, "there"), [], Runner())


def test_another_hospitals_names_units_and_gaps_are_found_and_its_risks_recalibrated(frozen):
    there = teaching_cohort(3000, seed=5).query("age > 55")
    there = there[(there["aki"] == "no") | (there.index % 2 == 0)]
    plain = frozen(there.drop(columns="asthma"))[0]
    odd = there.drop(columns=["asthma", "bun", "aki"]).assign(
        **{"Urea nitrogen (mmol/L)": there["bun"] / 2.801, "AKI": (there["aki"] == "yes").astype(int)}
    )
    result, updated = frozen(odd)
    findings = {row["Variable"]: row["Finding"] for row in result.transfer.shifts}
    assert result.measures["auc"].value == pytest.approx(plain.measures["auc"].value, abs=0.02)
    assert findings["Age"] == "shifted"
    assert findings["Asthma"].startswith("absent")
    assert findings["Sex"] == ""
    assert result.measures["calibration_intercept"].value == pytest.approx(np.log(0.5), abs=0.2)
    assert outcome_risks(updated.network, there).mean() == pytest.approx(
        (there["aki"] == "yes").mean(), abs=0.01
    )
    assert updated.risk().value == pytest.approx((there["aki"] == "yes").mean(), abs=0.001)
    assert updated.notes[-1].endswith("their tables are unchanged: Asthma.")
    assert result.transfer.recalibrated["calibration_slope"].value == pytest.approx(1, abs=0.01)
    assert {"Arc": "X-ray → Acute kidney injury", "Learned afresh": "recurs"} in result.transfer.arcs


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t.drop(columns="aki"), "no column for the outcome"),
        (lambda t: t.assign(aki="no"), "0 patient"),
        (lambda t: t.assign(aki=1 + (t["aki"] == "yes")), "Code it the same"),
    ],
)
def test_an_unusable_external_file_gets_a_message(frozen, change, cause):
    with pytest.raises(InputError, match=cause):
        frozen(change(teaching_cohort(300, seed=9)))


def test_validate_writes_json_a_report_and_a_model_that_carries_the_result(command, patients, tmp_path):
    patients.rename(columns={"xray": "<script>x</script>"}).to_csv(cohort := tmp_path / "c.csv", index=False)
    page = tmp_path / "r.html"
    saved = tmp_path / "m.mindmerge"
    out = command(
        "validate",
        cohort,
        "--outcome",
        "aki",
        "--compare",
        "naive-bayes",
        "--resamples",
        6,
        "--json",
        "--report",
        page,
        "-o",
        saved,
    )[1]
    models = json.loads(out)["models"]
    report = page.read_text()
    auc = models["mindmerge"]["auc"]
    assert list(models) == ["mindmerge", "naive-bayes"]
    assert models["mindmerge"]["auc_low"] < auc
    assert MINDMerge.load(saved).model_.validated[0].auc == auc
    assert f"AUC {auc:.2f}" in command("risk", saved)[1]
    assert len(re.findall("<h3", report)) == 52
    assert f"{auc:.3f}" in report
    assert "For the author to complete" in report
    assert "<script" not in report
    assert "S00001" not in report
    assert not re.search(r'(src|href)="', report)


def test_exact_copies_of_a_row_stay_in_one_fold_and_are_no_external_test(frozen, patients):
    thrice = pd.concat([patients.drop(columns="patient_id").dropna().head(200)] * 3, ignore_index=True)
    for fold in make_folds("cv", thrice, (thrice["aki"] == "yes").to_numpy(), 0):
        assert (fold.testing.reshape(3, 200) == fold.testing[:200]).all()
    with pytest.raises(InputError, match="no test"):
        frozen(patients)


@pytest.fixture
def broken_xgboost(tmp_path, monkeypatch):
    """As on a Mac without libomp, where importing it raises its own kind of ValueError."""
    (tmp_path / "xgboost.py").write_text("raise ValueError('libxgboost.dylib could not be loaded')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xgboost", raising=False)


@pytest.mark.usefixtures("broken_xgboost")
@pytest.mark.parametrize("scheme", [["--scheme", "split"], ["--external", "other.csv"]])
def test_a_comparator_that_cannot_load_is_reported_and_the_others_run(command, scheme, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "c50py", None)
    teaching_cohort(400).to_csv("cohort.csv", index=False)
    teaching_cohort(200, seed=1).to_csv("other.csv", index=False)
    arguments = "validate cohort.csv --outcome aki --resamples 2 --compare xgboost,c50,naive-bayes"
    status, out, err = command(*arguments.split(), *scheme, "--json", "--report", "report.html")
    result = json.loads(out)
    assert status == 0
    assert list(result["models"]) == ["mindmerge", "naive-bayes"]
    assert list(result["unavailable"]) == ["xgboost", "c50"]
    assert "c50py, or one that it needs, is not installed" in err
    assert "XGBoost was not run" in err
    assert "XGBoost was not run" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("broken_xgboost")
def test_a_mac_is_told_how_to_get_libomp(monkeypatch):
    monkeypatch.setattr(comparators, "sys", SimpleNamespace(platform="darwin"))
    with pytest.raises(InputError, match="brew install libomp"):
        comparators.fit_and_predict("xgboost", np.ones((4, 1)), np.arange(4) < 2, np.ones((1, 1)), 0, 1)
