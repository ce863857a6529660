"""Tables for users to read or take away."""

import numpy as np
import pandas as pd

from mindmerge_core.model.model import Model
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.views.kinds import KINDS

MOST_TABLE_ROWS = 500


def inert_csv(table: pd.DataFrame) -> str:
    """CSV in which no text starts a spreadsheet formula: such a cell gets an apostrophe in front."""

    def inert(column: pd.Series) -> pd.Series:
        if column.dtype.kind in "iufb":
            return column
        return column.astype("str").str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)

    safe = table.apply(inert) if len(table) else table
    header = inert(table.columns.to_series().astype("str"))
    return safe.to_csv(index=False, header=list(header), lineterminator="\n")


def outcome_summary(cohort: pd.DataFrame, plan: Plan) -> str:
    n_patients = int(plan.rows.sum())
    if plan.outcome is None:
        return f"{n_patients:,} rows. With no outcome, any arc is allowed."
    events = int(plan.events(cohort).sum())
    return (
        f"{events:,} of {n_patients:,} patients ({events / n_patients:.1%}) have {plan.outcome.name} = "
        f"{plan.outcome.event}."
    )


def column_roles(cohort: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    variables = {variable.name: variable for variable in plan.variables}

    def role(name: str) -> str:
        if name in plan.set_aside:
            return f"Set aside: {plan.set_aside[name]}"
        variable = variables[name]
        kind = {"demographic": "Demographic", "vital": "Vital sign"}.get(
            variable.kind, KINDS[variable.kind].name
        )
        if variable.bands is None:
            return f"{kind}: {', '.join(variable.states)}"
        if variable.bands.unit:
            return f"{kind}: {variable.label} in {variable.bands.unit}"
        return f"{kind}: {variable.label}"

    return pd.DataFrame(
        {
            "Use": [name in variables for name in cohort],
            "Column": list(cohort),
            "Read as": [role(name) for name in cohort],
            "Missing": cohort.isna().mean().to_numpy(),
            "Implausible": [plan.implausible.get(name, 0) for name in cohort],
        }
    )


def selection_table(model: Model) -> pd.DataFrame:
    """The tests that each variable passed, the most passes first."""
    assert model.provenance
    tests = ["Chi-square", "Boruta", "Random forest"]
    passes = pd.DataFrame.from_dict(model.provenance.selection, orient="index", columns=tests).sort_index()
    passes = passes.iloc[np.argsort(-passes.sum(axis=1), kind="stable")]
    kept = np.select(
        [passes.all(axis=1), passes.index.isin(model.network.nodes)], ["yes", "yes, in any case"], "no"
    )
    return passes.map({True: "✓", False: ""}.get).assign(Kept=kept).reset_index(names="Variable")


def selection_overlap(selection: pd.DataFrame) -> pd.DataFrame:
    tests = selection.iloc[:, 1:4].eq("✓")
    passed = tests.apply(lambda row: " and ".join(tests.columns[row]) or "None", axis=1)
    return passed.value_counts(sort=False).rename_axis("Tests passed").reset_index(name="Variables")
