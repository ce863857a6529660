"""A recovery experiment's graphs and tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from mindmerge_core.discovery.discovery import Discovery
from mindmerge_core.discovery.method_names import LEARNER_NAMES
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.views.graph import DrawnArc, matrix_arcs


class Stage(NamedTuple):
    text: str
    arcs: list[DrawnArc]


def over_truth(names: Sequence[str], learned: np.ndarray, truth: np.ndarray) -> list[DrawnArc]:
    kinds = {
        "right": learned & truth,
        "reversed": learned & truth.T,
        "extra": learned & ~truth & ~truth.T,
        "missed": truth & ~learned & ~learned.T,
    }
    return [arc for style, flags in kinds.items() for arc in matrix_arcs(names, flags, style)]


def stages(names: Sequence[str], run: Discovery, method: str) -> dict[str, Stage]:
    """One run, from the five graphs to the DAG."""
    settings = Settings(method)
    fusion = run.fusion
    strength = fusion.weights / max(fusion.weights.max(), 1e-9)
    found = fusion.weights > 0
    _, component = connected_components(run.kept, connection="strong")
    on_cycle = run.kept & (component[:, None] == component)

    def weighted(arcs: np.ndarray, style: str = "settled") -> list[DrawnArc]:
        return matrix_arcs(names, np.where(arcs, strength, 0), style)

    steps = {}
    for learner, graph in zip(fusion.learners, run.first_graphs, strict=True):
        text = f"{graph.sum()} arcs, found by this learner on the first resample."
        steps[LEARNER_NAMES[learner]] = Stage(text, matrix_arcs(names, graph))
    fused = "An arc weighs more when more learners agree on it, and when those learners draw few arcs."
    steps["Fusion"] = Stage(f"{found.sum()} arcs were found at least once. {fused}", weighted(found))
    what = "pair's credibility" if settings.thresholds_credibility else "arc's weight"
    dropped = [replace(arc, strength=0) for arc in matrix_arcs(names, found & ~run.kept, "cut")]
    steps["Threshold"] = Stage(
        f"{run.kept.sum()} arcs stay: the {what} must reach {settings.cutoff:g}.",
        weighted(run.kept) + dropped,
    )
    steps["Cycles"] = Stage(
        f"{on_cycle.sum()} of them lie on cycles, mostly as the two directions of one link.",
        weighted(run.kept & ~on_cycle) + weighted(on_cycle, "cycle"),
    )
    how = "CBAMN breaks the cycles"
    if settings.searches_orders:
        how += ", and a search over orders on all rows picks the best graph among the links kept"
    steps["DAG"] = Stage(f"{how}. {run.dag.sum()} arcs are left.", matrix_arcs(names, run.dag))
    return steps


def results_table(
    summary: pd.DataFrame, labels: Sequence[str], printed: pd.DataFrame | None = None
) -> pd.DataFrame:
    def with_sd(table: pd.DataFrame, measure: str, digits: int = 3) -> pd.Series:
        cells = [
            f"{mean:.{digits}f}" if pd.isna(sd) else f"{mean:.{digits}f} ({sd:.{digits}f})"
            for mean, sd in zip(table[measure], table[f"{measure}_sd"], strict=True)
        ]
        return pd.Series(cells, table.index)

    columns = {"Method": pd.Series(labels, summary.index)}
    for measure, name in (("f1", "F1"), ("recall", "Recall")):
        columns |= {
            f"{name} (SD)": with_sd(summary, measure),
            f"{name} rank": summary[f"{measure}_rank"].astype(str),
        }
        if printed is not None and len(printed):
            columns[f"{name} as printed"] = with_sd(printed, measure)
    columns["CPDAG distance (SD)"] = with_sd(summary, "cpdag_distance", 1)
    return pd.DataFrame(columns, summary.index).fillna("")
