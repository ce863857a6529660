"""How fast cohorts are read and prepared, and how our KDIGO stages compare."""

import io
import json
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from benchmarks.harness import Rows, data, in_fresh_process, run_r, seconds
from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.reading import load_cohort
from mindmerge_core.discovery.ensemble import discover
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.fitting.training import Training
from mindmerge_core.model.knowledge import Knowledge, clinical_constraints
from mindmerge_core.model.learning import prepare
from mindmerge_core.preparation import pipeline
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.coded_cohort import coded
from mindmerge_core.preparation.imputation import make_imputation_model
from mindmerge_core.preparation.plan import make_plan
from mindmerge_core.records.design import Design
from mindmerge_core.records.extraction import extract
from mindmerge_core.records.kdigo import find_injury
from mindmerge_core.records.sources import read_records
from mindmerge_core.runtime.runner import Runner


def _prepared(cohort: Cohort, runner: Runner) -> Training:
    return prepare(cohort.table, make_plan(cohort, Choices("aki")), Settings(), Knowledge(), runner)[0]


def _row(step: str, peer: str, theirs: float, ours: float) -> dict[str, object]:
    return {"Step": step, "Peer": peer, "Theirs": theirs, "Ours": ours, "Ratio": theirs / ours}


def preparation() -> Rows:
    """Preparing icu2012 against the peers, in seconds on one core"""
    from boruta import BorutaPy
    from sklearn.ensemble import RandomForestClassifier

    cohort = load_cohort(data("cohorts", "icu2012.csv"))
    runner = Runner(1)
    plan = make_plan(cohort, Choices("aki"))
    assert plan.outcome
    states = coded(cohort.table, plan.variables, 0)

    design = make_imputation_model(states.codes, states.measured, states.position(plan.outcome))
    target = states.position(plan.outcome) or 0
    uses = [[int(span.start in features) for span in design.spans] for features in design.predictors]
    theirs = run_r("mice.R", cohort.table[[variable.name for variable in states.variables]], json.dumps(uses))
    yield _row(
        "Imputation",
        "mice, same predictors",
        theirs,
        seconds(partial(states.imputed, plan.outcome, 0, runner)),
    )

    training = _prepared(cohort, runner)
    constraints = clinical_constraints(training.variables, plan.outcome, Knowledge())
    ensemble = seconds(partial(discover, training.copies, training.arity, constraints, Settings(), runner))
    yield _row(
        "All default preparation", "our ensemble", ensemble, seconds(partial(_prepared, cohort, runner))
    )

    filled = states.imputed(plan.outcome, 0, runner)[0]
    boruta = BorutaPy(RandomForestClassifier(max_depth=5), random_state=0)
    theirs = seconds(partial(boruta.fit, np.delete(filled, target, axis=0).T, filled[target]), 1)
    yield _row(
        "Selection",
        "BorutaPy",
        theirs,
        seconds(partial(pipeline.selected, states, plan.outcome, (), 0, runner)),
    )


def _time_flat(path: Path) -> tuple[float, float]:
    start = time.perf_counter()
    cohort = load_cohort(path)
    return time.perf_counter() - start, seconds(partial(_prepared, cohort, Runner()), 1)


def flat_scaling() -> Rows:
    """Reading and preparing hospital_a's rows, drawn again and again, in seconds"""
    for n_rows in (10_000, 100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "c.csv")
            drawn = pd.read_csv(data("cohorts", "hospital_a.csv")).sample(
                n_rows, replace=True, random_state=0
            )
            drawn.to_csv(path, index=False)
            (reading, preparing), peak = in_fresh_process(_time_flat, path)
        yield {"Rows": f"{n_rows:,}", "Reading": reading, "Preparing": preparing, "Peak MiB": peak}


def write_events(path: Path, n_rows: int) -> None:
    """A synthetic long file of 100 lab results for each stay, in no order."""
    duckdb.execute(
        f"""copy (select (hash(n) % {n_rows // 100})::int as stay,
            (hash(n + 1e9::bigint) % 5000)::int as minute,
            ['creatinine', 'bun', 'lactate', 'potassium', 'wbc'][1 + n % 5] as variable,
            round([1, 15, 1.6, 4, 8][1 + n % 5] * (0.85 + 0.32 * random()), 2) as value
            from range({n_rows}) as t(n)) to ?""",
        [str(path)],
    )


def _time_long(path: Path) -> float:
    return seconds(lambda: extract(read_records(path), Design()), 1)


def long_scaling() -> Rows:
    """From a long file to a cohort"""
    for n_rows in (1_000_000, 10_000_000):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "events.csv")
            write_events(path, n_rows)
            taken, peak = in_fresh_process(_time_long, path)
        yield {"Rows": f"{n_rows:,}", "Seconds": taken, "Peak MiB": peak}


def kdigo() -> Rows:
    """Stays with AKI by us and by pyAKI, among 1,000 of set-a with creatinine, urine and a weight"""
    records = read_records(data("physionet2012", "set-a.tar.gz"))
    names = ("creatinine", "urine", "weight")
    stays = sorted(set.intersection(*(set(records.tracks[name].stay.tolist()) for name in names)))[:1000]
    events = pd.concat(
        pd.DataFrame({"stay_id": track.stay, "minute": track.minute, "variable": name, "value": track.value})
        for name, track in records.tracks.items()
        if name in names
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "events.csv")
        events[events["stay_id"].isin(stays)].to_csv(path, index=False)
        peer = [
            "uv",
            "run",
            "--quiet",
            "--isolated",
            "--no-project",
            "--python=3.11",
            "--with=pyaki==0.0.2",
            "python",
            "-W",
            "ignore",
        ]
        printed = subprocess.run(
            [*peer, str(Path(__file__).with_name("pyaki_stages.py")), str(path)],
            stdout=subprocess.PIPE,
            check=True,
        ).stdout
    stages = pd.read_csv(io.BytesIO(printed), index_col="stay_id").reindex(stays)
    for criteria in ("creatinine", "urine"):
        ours = find_injury(records, criteria).stage[stays]
        theirs = stages.filter(like=criteria).max(axis=1).to_numpy()
        counts = {
            "Both": (ours > 0) & (theirs > 0),
            "Only we": (ours > 0) & (theirs == 0),
            "Only pyAKI": (ours == 0) & (theirs > 0),
            "Same stage": ours == theirs,
        }
        yield {"Criteria": criteria, **{name: int(flags.sum()) for name, flags in counts.items()}}


BENCHMARKS = (preparation, flat_scaling, long_scaling, kdigo)
