import json
import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mindmerge_core.cohort.frames import cohort_from_frame
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.evaluation.external import validate_external
from mindmerge_core.evaluation.internal import validate
from mindmerge_core.evaluation.protocol import FoldSize
from mindmerge_core.evaluation.validation import Transfer
from mindmerge_core.measures.estimate import Estimate
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.study.validation_file import parse_validation, validation_bytes
from mindmerge_core.views import performance
from mindmerge_core.views.report import report

# The checklist's items: how many parts each has.
PARTS = {3: 3, 5: 2, 6: 3, 8: 3, 9: 3, 12: 7, 18: 6, 20: 3, 23: 2, 27: 3}
STEPS = (
    "imputed",
    "summed over",
    "median of the learning rows",
    "SVM",
    "5,000",
    "fold",
    "fifth",
    "sites was held out",
    "frozen",
    "Recalibration",
    "share a",
    "exact copies",
    "resample",
    "Threshold",
    "Cycle breaker",
    "CBAMN",
    "λ",
    "Boruta",
    "Forward selection",
    "unbanded",
    "are banded",
    "Scott-Knott",
    "scikit-learn",
    "xgboost",
    "c50py",
    "point into",
    "missing at random",
)


def cohort(n_rows=300, seed=0):
    """No blanks, ids or measurements."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.random((n_rows, 2)) < 0.5, columns=["fever", "cough"])
    return table.assign(aki=random.random(n_rows) < 0.1 + 0.3 * table.sum(axis=1)).astype(int)


def validated(table, scheme, compare=(), **settings):
    settings = Settings(**{"method": "bic", "resamples": 2, "select": False, **settings})
    recipe = Recipe(cohort_from_frame(table, "here"), Choices("aki"), settings)
    model = recipe.learn(Runner())
    if scheme == "external":
        there = cohort_from_frame(cohort(200, 1), "there")
        return recipe, model, [validate_external(recipe, model, there, list(compare), Runner())[0]]
    return recipe, model, [validate(recipe, scheme, compare, Runner())]


def text_of(*subject):
    return unescape(re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", report(*subject)))


def steps_in(*subject):
    text = text_of(*subject)
    return {step for step in STEPS if step in text}


@pytest.fixture(scope="module")
def split():
    return validated(cohort(), "split")


def test_the_items_are_those_of_the_checklist_in_its_order(split):
    expected = [f"{item}{part}" for item in range(1, 28) for part in "abcdefg"[: PARTS.get(item, 0)] or [""]]
    assert re.findall(r"<h3>(\w+)\. ", report(*split)) == expected


@pytest.mark.parametrize(
    ("scheme", "settings", "steps"),
    [
        ("split", {}, {"fifth"}),
        ("cv", {}, {"fold"}),
        ("external", {}, {"frozen", "Recalibration"}),
        ("split", {"method": "voting"}, {"fifth", "resample", "Cycle breaker"}),
        ("split", {"method": "het-en", "cycle_breaker": "dfs"}, {"fifth", "Threshold", "Cycle breaker"}),
        (
            "split",
            {"method": "paper", "select": None},
            {"fifth", "resample", "Threshold", "Cycle breaker", "CBAMN", "λ", "Boruta"},
        ),
        (
            "split",
            {"method": "mindmerge"},
            {"fifth", "resample", "Threshold", "Cycle breaker", "CBAMN", "λ", "Forward selection"},
        ),
    ],
)
def test_the_report_names_the_steps_that_ran_and_no_others(scheme, settings, steps):
    assert steps_in(*validated(cohort(), scheme, **settings)) == steps


def test_blanks_bands_ids_sites_and_a_comparator_are_described_where_there_are_some():
    rows = np.arange(300)
    table = cohort().assign(
        patient_id=rows // 2, site=np.repeat(list("ABC"), 100), age=np.where(rows % 9, 20 + rows % 61, np.nan)
    )
    subject = validated(table, "sites", ["naive-bayes"])
    assert set(STEPS) - steps_in(*subject) == {
        *("SVM", "5,000", "fold", "fifth", "frozen", "Recalibration", "exact copies", "resample"),
        *("Threshold", "Cycle breaker", "CBAMN", "λ", "Boruta", "Forward selection", "xgboost", "c50py"),
    }
    assert "300 rows of 150 patients tested" in text_of(*subject)
    assert "150 row(s) share a patient_id" in text_of(*subject)


def test_the_svm_is_said_to_be_subsampled_only_if_it_was():
    recipe, model, [result] = validated(cohort(), "split", ["svm"])
    large = replace(result, protocol=replace(result.protocol, folds=[FoldSize(5001, 500, 60, 24)]))
    assert "The SVM weighted the two classes" in text_of(recipe, model, [result])
    assert "5,000" not in text_of(recipe, model, [result])
    assert "at most 5,000 rows" in text_of(recipe, model, [large])


def test_two_results_of_one_description_are_numbered_and_their_method_is_told_once(split):
    recipe, model, results = split
    text = text_of(recipe, model, results * 2)
    assert "By an 80/20 split, run 1 (60 patients" in text
    assert "By an 80/20 split, run 2 (60 patients" in text
    assert text.count("a random fifth") == 1


def test_a_stored_result_names_the_software_that_it_ran_with(split):
    recipe, model, [result] = split
    stored = json.loads(validation_bytes(result))
    assert parse_validation(validation_bytes(result)).protocol == result.protocol
    stored["protocol"]["software"]["numpy"] = "0.9"
    assert "numpy 0.9," in text_of(recipe, model, [parse_validation(json.dumps(stored).encode())])


def test_results_that_the_release_stored_claim_nothing_that_they_did_not_note(split):
    files = sorted((Path(__file__).parents[1] / "data" / "studies_1_full").glob("*/????????*.json"))
    results = sorted((parse_validation(path.read_bytes()) for path in files), key=lambda each: each.scheme)
    folded, external = (performance.measures_table(each)["Hosmer–Lemeshow p"] for each in results)
    text = text_of(*split[:2], results)
    assert set(folded) == {"validate again"}
    assert float(external[0]) == pytest.approx(results[1].models["mindmerge"].hosmer_lemeshow[1], abs=0.01)
    assert "noted no versions" in text
    assert "It left the other tables alone" in text
    assert "tenths within each part" not in text


def test_a_model_that_ranks_backwards_is_said_to_be_worse_than_chance(split):
    [result] = split[2]
    ours = result.models["bic"]
    backwards = replace(ours, measures={**ours.measures, "auc": Estimate(0.3, 0.2, 0.4)})
    assert performance.verdict(replace(result, models={"bic": backwards}))[1] == "It does worse than chance."


def test_no_links_are_counted_where_no_graph_was_learned():
    assert "0 of" not in performance.recurrence_summary(Transfer("there", shifts=[], notes=[]))


@pytest.mark.slow
def test_rows_without_a_site_are_not_counted_as_one():
    table = cohort().assign(site=["A", "B", None] * 100)
    text = text_of(*validated(table, "sites", method="bic"))
    assert (
        "Each of the 2 sites was held out in turn. The 100 row(s) with no site were taken as one more."
        in text
    )
