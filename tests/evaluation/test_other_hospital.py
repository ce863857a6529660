"""Another hospital's cells mean what they do in a scored file."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from mindmerge_core.model.teaching import teaching_cohort

pytestmark = pytest.mark.slow
WRITINGS = {
    "bounds": lambda bun: bun.astype(str).mask(bun < 22, "<22").rename("bun"),
    "converted": lambda bun: (bun / 2.8).round(2).astype(str).mask(bun < 28, "<10").rename("bun (mmol/L)"),
    "some words": lambda bun: bun.astype(str).mask(bun.index % 8 == 0, "high"),
    "words": lambda bun: pd.Series(np.where(bun > 20, "high", "normal"), name="bun"),
}


@pytest.mark.parametrize("writing", WRITINGS)
def test_the_auc_there_is_that_of_the_scored_file(command, tmp_path, monkeypatch, writing):
    monkeypatch.chdir(tmp_path)
    teaching_cohort(1500)[["age", "bun", "aki"]].to_csv("here.csv", index=False)
    there = teaching_cohort(600, seed=1)
    there[["age", "aki"]].join(WRITINGS[writing](there["bun"])).to_csv("there.csv", index=False)
    _, out, notes = command(
        *("validate", "here.csv", "--outcome", "aki", "--resamples", 3, "--external", "there.csv"),
        *("--compare", "naive-bayes", "--json", "-o", "m.mindmerge"),
    )
    risks = pd.read_csv(io.StringIO(command("score", "m.mindmerge", "there.csv")[1]))["risk"]
    events = there["aki"].astype(str).isin(["yes", "1"])
    assert json.loads(out)["models"]["mindmerge"]["auc"] == pytest.approx(roc_auc_score(events, risks))
    assert "taken as unknown" not in notes
    assert ("which favours the network" in notes) == ("words" in writing)
