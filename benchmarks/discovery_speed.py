"""How fast discovery is, with the compiled code warm."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.harness import Rows, data, in_fresh_process, seconds, standard
from mindmerge_core.cohort.reading import load_cohort
from mindmerge_core.discovery.constraints import Constraints
from mindmerge_core.discovery.samples import Samples
from mindmerge_core.evaluation.known_networks import random_network
from mindmerge_core.evaluation.sample import Sample, draw_sample
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.encoding import encode
from mindmerge_core.preparation.imputation import impute
from mindmerge_core.preparation.plan import make_plan
from mindmerge_core.runtime.runner import Runner

SEED = 7000


def real_sample(name: str) -> Sample:
    """A cohort in clinical bands, imputed once. Its truth is unknown."""
    cohort = load_cohort(data("cohorts", f"{name}.csv"))
    variables = make_plan(cohort, Choices()).variables
    codes = impute(encode(variables, cohort.table), {}, None, SEED, Runner())[0]
    arity = np.array([len(variable.states) for variable in variables])
    return Sample(
        names=[variable.name for variable in variables],
        codes=codes,
        arity=arity,
        truth=np.zeros((len(arity),) * 2, bool),
        seed=SEED,
    )


def _seconds(sample: Sample, method: str, jobs: int, repeats: int = 3) -> float:
    return seconds(partial(sample.discover, method, Runner(jobs)), repeats)


def ensemble() -> Rows:
    """The whole ensemble of 50 resamples against bnlearn's, in seconds on one core"""
    cases = [(name, n_rows) for name in ("alarm", "child") for n_rows in (5000, 500)] + [("insurance", 5000)]
    for name, sample in [
        *((n, draw_sample(standard(n), rows, SEED)) for n, rows in cases),
        ("icu2012", real_sample("icu2012")),
    ]:
        # On the dense real cohort bnlearn is timed on a tenth of the resamples.
        share = 10 if name == "icu2012" else 1
        theirs = share * peers.bnlearn_ensemble(sample, 50 // share)[1]
        paper, default = (_seconds(sample, method, 1) for method in ("paper", "mindmerge"))
        yield {
            "Data": name,
            "Rows": f"{sample.codes.shape[1]:,}",
            "bnlearn": theirs,
            "`paper`": paper,
            "Ratio": theirs / paper,
            "Default": default,
            "Its ratio": theirs / default,
        }


def _one_search(sample: Sample, constraints: Constraints) -> None:
    Samples(sample.codes[None], sample.arity).learn_once(["bic"], constraints, subsample=False)


def tabu() -> Rows:
    """One tabu search with BIC against pyAgrum's, at 5,000 rows, in milliseconds on one core"""
    for name in ("alarm", "child", "insurance"):
        sample = draw_sample(standard(name), 5000, SEED)
        learner = peers.agrum_learner(sample)
        learner.useLocalSearchWithTabuList(10, 10)
        learner.useScoreBIC()
        theirs = seconds(learner.learnDAG, 7)
        ours = seconds(partial(_one_search, sample, sample.constraints), 7)
        yield {"Network": name, "pyAgrum": 1000 * theirs, "Ours": 1000 * ours, "Ratio": theirs / ours}


def cores() -> Rows:
    """The ensemble on one core and on two, at 5,000 rows, in seconds"""
    for name in ("alarm", "child"):
        sample = draw_sample(standard(name), 5000, SEED)
        for method in ("paper", "mindmerge"):
            one, two = (_seconds(sample, method, jobs, 9) for jobs in (1, 2))
            yield {"Network": name, "Method": method, "One": one, "Two": two, "Ratio": one / two}


def _time_alone(name: str, n_rows: int) -> float:
    sample = draw_sample(
        random_network(100, SEED) if name == "random, 100 variables" else standard(name), n_rows, SEED
    )
    replace(sample, codes=sample.codes[:, :50]).discover("mindmerge", Runner())
    return _seconds(sample, "mindmerge", -1, 1)


def scaling() -> Rows:
    """The default method on all cores as the data grow"""
    for name, sizes in {
        "alarm": (5000, 50_000, 500_000),
        "random, 100 variables": (10_000, 100_000),
        "andes": (5000,),
    }.items():
        for n_rows in sizes:
            taken, peak = in_fresh_process(_time_alone, name, n_rows)
            yield {"Network": name, "Rows": f"{n_rows:,}", "Seconds": taken, "Peak MiB": peak}


BENCHMARKS = (ensemble, tabu, cores, scaling)
