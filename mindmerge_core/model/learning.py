"""The whole job, from a planned cohort to a model."""

from dataclasses import replace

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
from mindmerge_core.model.model import Model
from mindmerge_core.model.provenance import Provenance
from mindmerge_core.network.network import Network
from mindmerge_core.preparation import pipeline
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
    order = [names.index(variable.name) for variable in plan.variables if variable.name in names]
    provenance = replace(provenance, fusion=provenance.fusion.reordered(np.array(order)), selection=selection)
    outcome = plan.outcome
    if outcome and not outcome.population:
        outcome = replace(outcome, population=f"the {provenance.n_patients:,} patients it was learned from")
    dropped = ", ".join(variable.name for variable in plan.variables if variable.name not in names)
    notes = (*plan.all_notes(), *[f"Left out by variable selection: {dropped}."] * bool(dropped))
    return Model(
        Network({names[n]: network.nodes[names[n]] for n in order}, outcome),
        provenance=provenance,
        notes=notes,
    )


def prepare(
    cohort: pd.DataFrame, plan: Plan, settings: Settings, knowledge: Knowledge, runner: Runner
) -> tuple[Training, dict[str, list[bool]]]:
    """The rows to learn from, and the tests that each variable passed if they were selected."""
    runner.progress.begin("Banding the measurements")
    is_default = settings.method == "mindmerge"
    selection = dict[str, list[bool]]()
    variables = pipeline.graded(cohort, plan) if is_default else list(plan.variables)
    # Knowledge that can't hold is refused before any work is done.
    clinical_constraints(variables, plan.outcome, knowledge)
    data = pipeline.coded(cohort[plan.rows], variables, settings.seed)
    if plan.outcome and settings.selects_among(len(variables)):
        pinned = plan.pinned.union(*knowledge.required)
        data, selection = pipeline.selected(data, plan.outcome, pinned, settings.seed, runner)
    if not is_default:
        # The published learners break ties by column position.
        data = data.taking(
            [data.variables.index(variable) for variable in variables if variable in data.variables]
        )
    return Training(
        data.variables, data.codes, data.imputed(plan.outcome, settings.seed, runner), plan.outcome
    ), selection


def _learn(
    training: Training, settings: Settings, knowledge: Knowledge, runner: Runner
) -> tuple[Network, Provenance]:
    constraints = clinical_constraints(training.variables, training.outcome, knowledge)
    names = [variable.name for variable in training.variables]
    is_default = settings.method == "mindmerge"
    found = discover(training.copies, training.arity, constraints, settings, runner)
    causal = found.dag
    if is_default:
        causal = drop_unsupported(
            causal, training.copies, training.codes >= 0, training.arity, constraints.required
        )
    models_outcome = bool(
        is_default and training.outcome and training.arity[training.locate_outcome()[0]] == 2
    )
    dag, stability = (
        _with_predictors(training, causal, constraints, settings.seed, runner)
        if models_outcome
        else (causal, {})
    )
    status = direction_status(causal, found.fusion.votes, constraints)
    directions = {
        (names[source], names[target]): str(status[source, target]) for source, target in np.argwhere(causal)
    }
    provenance = Provenance(settings, knowledge, found.fusion, directions, stability, training.codes.shape[1])
    return fit_network(training, dag, models_outcome, settings.seed, runner), provenance


def _with_predictors(
    training: Training, causal: np.ndarray, constraints: Constraints, seed: int, runner: Runner
) -> tuple[np.ndarray, dict[str, float]]:
    """The graph with the outcome's predictive parents, and how often each variable was chosen as one."""
    child, event = training.locate_outcome()
    dag = causal.copy()
    parents, shares = choose_parents(
        training.codes,
        training.arity,
        [v.bands is not None for v in training.variables],
        child,
        event,
        causal,
        constraints,
        seed,
        runner,
    )
    dag[parents, child] = True
    return dag, {v.name: float(shares[n]) for n, v in enumerate(training.variables) if n != child}
