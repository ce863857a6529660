"""The whole job, from a planned cohort to a model."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mindmerge_core.discovery.constraints import Constraints
from mindmerge_core.discovery.directions import direction_status
from mindmerge_core.discovery.ensemble import discover
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.discovery.support import drop_unsupported
from mindmerge_core.fitting.predictors import choose_parents
from mindmerge_core.fitting.tables import fit_network
from mindmerge_core.fitting.training import Training
from mindmerge_core.model.knowledge import Knowledge, about, clinical_constraints
from mindmerge_core.model.missing_arcs import why_no_arcs
from mindmerge_core.model.model import Model
from mindmerge_core.model.provenance import Provenance
from mindmerge_core.model.relabelling import default_population
from mindmerge_core.network.limits import MAX_NETWORK_CELLS, table_shapes
from mindmerge_core.network.network import Network
from mindmerge_core.preparation import pipeline
from mindmerge_core.preparation.coded_cohort import coded
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.runtime.runner import Runner


def learn(
    cohort: pd.DataFrame, plan: Plan, settings: Settings, knowledge: Knowledge, runner: Runner
) -> Model:
    # BLAS threads would fight the runner's for the cores, and change the rounding with their number.
    with threadpool_limits(1, "blas"):
        training, selection = prepare(cohort, plan, settings, knowledge, runner)
        names = [variable.name for variable in training.variables]
        network, provenance = _learn(training, settings, about(knowledge, names), runner)
    # Back in the cohort's order of columns.
    kept = [name for name in plan.names if name in names]
    fusion = provenance.fusion.reordered(np.array([names.index(name) for name in kept]))
    outcome = plan.outcome
    if outcome and not outcome.population:
        outcome = replace(outcome, population=default_population(provenance.n_patients))
    notes = list(plan.all_notes())
    if dropped := [name for name in plan.names if name not in names]:
        notes.append(f"Left out by variable selection: {', '.join(dropped)}.")
    model = Model(
        Network({name: network.nodes[name] for name in kept}, outcome),
        provenance=replace(provenance, fusion=fusion, selection=selection),
    )
    if reason := why_no_arcs(model):
        notes.append(reason)
    return replace(model, notes=tuple(notes))


def prepare(
    cohort: pd.DataFrame, plan: Plan, settings: Settings, knowledge: Knowledge, runner: Runner
) -> tuple[Training, dict[str, list[bool]]]:
    """The rows to learn from, and the tests that each variable passed if they were selected."""
    runner.progress.begin("Banding the measurements")
    variables = pipeline.graded(cohort, plan) if settings.grades_bands else list(plan.variables)
    # Knowledge that can't hold is refused before any work is done.
    clinical_constraints(variables, plan.outcome, knowledge)
    data = coded(cohort[plan.rows], variables, settings.seed)
    selection: dict[str, list[bool]] = {}
    if plan.outcome and settings.selects_among(len(variables)):
        pinned = plan.pinned.union(*knowledge.required)
        data, selection = pipeline.selected(data, plan.outcome, pinned, settings.seed, runner)
    if not settings.ignores_column_order:
        in_file_order = [
            data.variables.index(variable) for variable in variables if variable in data.variables
        ]
        data = data.taking(in_file_order)
    copies = data.imputed(plan.outcome, settings.seed, runner)
    return Training(data.variables, data.codes, copies, plan.outcome), selection


def _learn(
    training: Training, settings: Settings, knowledge: Knowledge, runner: Runner
) -> tuple[Network, Provenance]:
    constraints = clinical_constraints(training.variables, training.outcome, knowledge)
    found = discover(training.copies, training.arity, constraints, settings, runner)
    causal = found.dag
    if settings.drops_unsupported_arcs:
        observed = training.codes >= 0
        causal = drop_unsupported(causal, training.copies, observed, training.arity, constraints.required)
    models_outcome = settings.models_outcome and training.has_binary_outcome
    dag = causal
    stability: dict[str, float] = {}
    if models_outcome:
        dag, stability = _with_predictors(training, causal, constraints, settings.seed, runner)
    names = [variable.name for variable in training.variables]
    # A model past the limits could be exported, but never opened again.
    table_shapes(
        states={variable.name: variable.states for variable in training.variables},
        parents={name: list(compress(names, column)) for name, column in zip(names, dag.T, strict=True)},
        most_cells=MAX_NETWORK_CELLS,
    )
    status = direction_status(causal, found.fusion.votes, constraints)
    directions = {
        (names[source], names[target]): str(status[source, target]) for source, target in np.argwhere(causal)
    }
    provenance = Provenance(
        settings=settings,
        knowledge=knowledge,
        fusion=found.fusion,
        directions=directions,
        stability=stability,
        n_patients=training.codes.shape[1],
    )
    return fit_network(training, dag, models_outcome, settings.seed, runner), provenance


def _with_predictors(
    training: Training, causal: np.ndarray, constraints: Constraints, seed: int, runner: Runner
) -> tuple[np.ndarray, dict[str, float]]:
    """The graph with the outcome's predictive parents, and how often each variable was chosen as one."""
    outcome, _ = training.locate_outcome()
    parents, shares = choose_parents(training, causal, constraints, seed, runner)
    dag = causal.copy()
    dag[parents, outcome] = True
    stability = {
        variable.name: float(shares[n]) for n, variable in enumerate(training.variables) if n != outcome
    }
    return dag, stability
