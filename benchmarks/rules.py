"""How fast and how right the lab rules are."""

import numpy as np
import pandas as pd

from benchmarks.harness import Rows, data, in_fresh_process, seconds
from mindmerge_core.records.sources import read_records
from mindmerge_core.rules.lab_rules import LabRules
from mindmerge_core.rules.past_windows import PastWindows
from mindmerge_core.rules.rule_settings import RuleSettings
from mindmerge_core.rules.rules import Rules
from mindmerge_core.rules.rules_evaluation import METHODS, evaluate_held_out
from mindmerge_core.rules.selection import by_causality
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.views.wording import estimate

N_WINDOWS = 1_000_000


def _windows(n_findings: int) -> tuple[np.ndarray, np.ndarray]:
    """Findings that go together, as a sick patient's do, and an outcome in about 2% of the windows."""
    random = np.random.default_rng(0)
    sickness = random.beta(1.5, 4, N_WINDOWS)
    flags = np.array([random.random(N_WINDOWS) < sickness for _ in range(n_findings)])
    events = random.random(N_WINDOWS) < 0.2 * sickness**2
    return flags, events


def _ours(n_findings: int) -> tuple[float, dict[int, tuple[int, int]]]:
    flags, events = _windows(n_findings)

    def answer() -> Rules:
        evidence = PastWindows(flags.view(np.uint8), events, np.arange(N_WINDOWS) // 20)
        times = np.ones(n_findings, int)
        rules = evidence.rules(times)
        evidence.patients(times, rules.members[by_causality(rules).rules[:10]])
        return rules

    # No peer can count this many, so there is nothing to compare the rules with.
    if n_findings >= 20:
        return seconds(answer, 1), {}
    taken = seconds(answer, 2)
    return taken, {bits: (size, hits) for bits, size, hits in np.transpose(answer()[:3]).tolist()}


def rules_speed() -> Rows:
    """One patient's rules from a table of a million windows, against FP-growth, in seconds"""
    from mlxtend.frequent_patterns import fpgrowth

    (ours, rules), peak = in_fresh_process(_ours, 12)
    flags, events = _windows(12)
    table = pd.DataFrame(np.column_stack([*flags, events]))
    found = []
    theirs = seconds(lambda: found.append(fpgrowth(table, min_support=0.5 / N_WINDOWS)), 1)
    counts = {
        sum(1 << item for item in items): round(share * N_WINDOWS) for share, items in found[0].to_numpy()
    }
    same = rules == {
        bits: (size, counts[bits | 1 << 12])
        for bits, size in counts.items()
        if bits < 1 << 12 and bits | 1 << 12 in counts
    }
    yield {
        "Findings": 12,
        "Ours": ours,
        "Peak MiB": peak,
        "mlxtend": theirs,
        "Ratio": theirs / ours,
        "Same rules": same,
    }
    (ours, _), peak = in_fresh_process(_ours, 20)
    yield {"Findings": 20, "Ours": ours, "Peak MiB": peak, "mlxtend": "", "Ratio": "", "Same rules": ""}


def rules_accuracy() -> Rows:
    """Brier score / AUC on held-out stays, with N_top 10"""
    first, second = (read_records(data("physionet2012", f"set-{name}.tar.gz")) for name in "ab")
    results = {
        "AKI in 12 hours, set-b": LabRules("aki", horizon=12).fit(first).evaluate(second),
        "Hospital death, set-b": LabRules("hospital-death").fit(first).evaluate(second),
        **{
            f"Death in 6 hours, {name}": evaluate_held_out(read_records(data(name)), RuleSettings(), Runner())
            for name in ("eicu-demo", "mimic3-demo", "mimic4-demo")
        },
    }
    for name, result in results.items():
        rows = result.methods[
            (result.methods["n_top"] == 10) | (result.methods["method"] == "cba")
        ].set_index("method")
        yield {
            "Outcome": name,
            "Events": result.n_events,
            "Base rate": f"{result.base_rate_brier:.4f}",
            **{
                label: f"{rows['brier'][method]:.4f} / {rows['auc'][method]:.3f}"
                for method, label in METHODS.items()
            },
            "Slope of the risk shown": estimate(result.measures["calibration_slope"], 2),
        }


BENCHMARKS = (rules_speed, rules_accuracy)
