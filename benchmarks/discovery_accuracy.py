"""How often discovery is right. No seed from FIRST_SEED on was used in choosing the defaults."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np
import pandas as pd

from benchmarks import peers
from benchmarks.harness import Rows, run_r, standard
from mindmerge_core.discovery.directions import BY_DATA, direction_status
from mindmerge_core.discovery.learners import SKELETONS
from mindmerge_core.discovery.statistics import make_statistics
from mindmerge_core.evaluation.known_networks import random_network
from mindmerge_core.evaluation.sample import Sample, draw_sample
from mindmerge_core.measures.graphs import recovery
from mindmerge_core.runtime.runner import Runner

FIRST_SEED = 5000
SIZES = (500, 1000, 2000, 5000)


def samples(name: str, n_rows: int, count: int) -> Iterator[Sample]:
    """Each "random" sample has its own network of 30 to 80 variables, with up to 3 to 6 states."""
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        network = (
            random_network(30 + seed * 17 % 51, seed, 3 + seed % 4) if name == "random" else standard(name)
        )
        yield draw_sample(network, n_rows, seed)


def recovery_rates() -> Rows:
    """F1 / CPDAG distance over 30 samples, and the default's smallest lead in paired SEs"""
    for name, n_rows in product(("alarm", "child", "cancer", "asia", "sachs", "insurance", "random"), SIZES):
        # The published method is very slow on these.
        if (name, n_rows) == ("random", 5000):
            continue
        scores = []
        for sample in samples(name, n_rows, 30):
            dags = [
                *(sample.discover(method, Runner()).dag for method in ("mindmerge", "paper")),
                peers.miic(sample),
            ]
            scores.append([recovery(dag, sample.truth)[2:] for dag in dags])
        table = np.array(scores)  # [sample, method, measure]
        leads = (table[:, :1] - table[:, 1:]) * [1, -1]
        smallest = (leads.mean(axis=0) / (leads.std(axis=0, ddof=1) / np.sqrt(len(leads)) + 1e-12)).min()
        means = (f"{f1:.3f} / {distance:.1f}" for f1, distance in table.mean(axis=0))
        yield {
            "Network": name,
            "Rows": n_rows,
            **dict(zip(("Default", "`paper`", "MIIC"), means, strict=True)),
            "Lead": f"{smallest:+.1f}",
        }


def credibility() -> Rows:
    """The share of real links at credibility 0.9 or more, and of right directions among the settled"""
    for name in ("alarm", "child", "insurance", "sachs", "asia", "random"):
        counts = []
        for sample in (sample for n_rows in SIZES for sample in samples(name, n_rows, 8)):
            run = sample.discover("mindmerge", Runner())
            real = sample.truth | sample.truth.T
            credible = run.dag & (run.fusion.credibility >= 0.9)
            settled = (
                run.dag & real & (direction_status(run.dag, run.fusion.votes, sample.constraints) == BY_DATA)
            )
            counts.append(
                [m.sum() for m in (credible, credible & real, settled, settled & sample.truth, run.dag)]
            )
        credible, real, settled, right, arcs = np.sum(counts, axis=0)
        yield {
            "Network": name,
            "Credible links that are real": f"{real / credible:.1%}",
            "Arcs called settled": f"{settled / arcs:.0%}",
            "Of those, right": f"{right / max(settled, 1):.1%}",
        }


def _all_vary(sample: Sample) -> bool:
    """bnlearn refuses a constant column."""
    return all(len(np.unique(codes)) > 1 for codes in sample.codes)


def skeletons() -> Rows:
    """Pairs found by both us and bnlearn, as a share of those found by either, over 3 samples"""
    for name, n_rows in product(("alarm", "child", "insurance"), (500, 5000)):
        counts = {"mmpc": np.zeros(2), "hpc": np.zeros(2)}
        for sample in islice(filter(_all_vary, samples(name, n_rows, 1000)), 3):
            theirs = run_r("bnlearn_reference.R", peers.as_table(sample))
            # bnlearn knows only the states that occur, and their number sets a test's degrees of freedom.
            codes = np.array([np.unique(column, return_inverse=True)[1] for column in sample.codes], np.uint8)
            for key, find in zip(counts, SKELETONS.values(), strict=True):
                found = find(make_statistics(codes, codes.max(axis=1) + 1), sample.constraints.allowed)
                ours = set(map(tuple, np.argwhere(np.triu(found)).tolist()))
                other = set(map(tuple, theirs[key]))
                counts[key] += len(ours & other), len(ours | other)
        yield {
            "Network": name,
            "Rows": n_rows,
            **{key.upper(): f"{both / either:.1%}" for key, (both, either) in counts.items()},
        }


def fidelity() -> Rows:
    """Mean F1 of `paper`, and of the same pipeline on bnlearn's learners, on the same samples"""
    for (name, count), n_rows in product((("cancer", 10), ("child", 3), ("alarm", 3)), (500, 5000)):
        scores = pd.DataFrame(
            [
                recovery(dag, sample.truth).f1
                for dag in (sample.discover("paper", Runner(1)).dag, peers.bnlearn_ensemble(sample)[0])
            ]
            for sample in samples(name, n_rows, count)
        ).mean()
        yield {"Network": name, "Rows": n_rows, "Samples": count, "`paper`": scores[0], "bnlearn": scores[1]}


BENCHMARKS = (recovery_rates, credibility, skeletons, fidelity)
