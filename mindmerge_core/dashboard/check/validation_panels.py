"""A validation's results."""

from functools import partial

import pandas as pd
import streamlit as st

from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import chart, frame_as_text, notes, quiet, show, show_tabs
from mindmerge_core.evaluation.validation import Transfer, Validation
from mindmerge_core.study.entry import Entry, Validated
from mindmerge_core.views import performance


def summary(result: Validation) -> None:
    left, right = st.columns([1, 1.3], gap="large")
    with left:
        notes(performance.verdict(result))
    with right:
        show(performance.forest_plot(result))


def validation_title(entry: Entry, validated: Validated) -> str:
    result = validated.result
    number = entry.validations.index(validated) + 1
    return f"{entry.name}, run {number}: {result.description}, {len(result.models) - 1} comparator(s)"


def validation_panels(validated: Validated) -> None:
    result = validated.result
    summary(result)
    panels = {
        "Measures": partial(_measures, result),
        "Curves": partial(_curves, result),
        "Subgroups": partial(_subgroups, result),
    }
    if transfer := result.transfer:
        panels["What differs there"] = partial(_shifts, transfer)
        panels["Recalibration"] = partial(_recalibration, validated, transfer)
        panels["Arcs that recur"] = partial(_arcs, transfer)
    show_tabs(panels, f"validation {result.scheme}")


def _measures(result: Validation) -> None:
    frame_as_text(performance.measures_table(result))
    quiet(performance.READING)


def _curves(result: Validation) -> None:
    for number, each in enumerate(performance.charts(result)):
        if number % 2 == 0:
            columns = st.columns(2, gap="large")
        with columns[number % 2]:
            chart(each.figure(), each.title)


def _subgroups(result: Validation) -> None:
    frame_as_text(performance.subgroup_table(result))
    quiet(
        "A group needs 10 patients with the outcome and 10 without."
        if result.subgroups
        else "No column was recognised as sex, age or site."
    )


def _shifts(transfer: Transfer) -> None:
    notes(transfer.notes)
    frame_as_text(pd.DataFrame(sorted(transfer.shifts, key=lambda row: not row["Finding"])))


def _recalibration(validated: Validated, transfer: Transfer) -> None:
    frame_as_text(performance.recalibration_table(validated.result, transfer))
    if transfer.recalibrated:
        quiet(f"{performance.recalibration_method(validated.result)} {performance.APPARENT}")
    study = work().study
    key = validated.recalibrated
    if key and key in study.entries and st.button("Use the recalibrated model", type="primary"):
        study.current = key
        st.switch_page("pages/what_if.py")


def _arcs(transfer: Transfer) -> None:
    quiet(performance.recurrence_summary(transfer))
    frame_as_text(pd.DataFrame(transfer.arcs))
