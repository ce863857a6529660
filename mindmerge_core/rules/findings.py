"""Findings: how often a test was low or high in the hours before a moment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.records.records import HOUR, Records
from mindmerge_core.records.track import Track
from mindmerge_core.rules.rule_settings import MOST_TIMES, USUAL_TESTS
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.variables.cells import level_key
from mindmerge_core.variables.names import find_name

SIDES = ("low", "high")


class Abnormality(NamedTuple):
    test: str
    side: str

    def in_words(self, times: int) -> str:
        words = f"{concepts()[self.test].label} {self.side}"
        return f"{words} at least {times} times" if times > 1 else words


def usable_tests(records: Records) -> list[str]:
    """Those with a reference range: the labs first, and the most frequent first."""
    ranged = [
        name
        for name, track in records.tracks.items()
        if name in concepts() and concepts()[name].normal and len(track.stay)
    ]
    return sorted(
        ranged, key=lambda name: (concepts()[name].kind != "lab", -len(records.tracks[name].stay), name)
    )


def abnormalities(records: Records, wanted: Sequence[str]) -> list[Abnormality]:
    usable = usable_tests(records)
    labs = [name for name in usable if concepts()[name].kind == "lab"]
    if not (usable and (wanted or labs)):
        raise InputError(
            f"{records.name} has no lab test with a known reference range, such as lactate or BUN."
        )
    named = [find_name(name, usable, "test with a reference range called") for name in wanted]
    tests = dict.fromkeys(named or labs[:USUAL_TESTS])
    return [
        Abnormality(test, side)
        for test in tests
        for side, end in zip(SIDES, concepts()[test].normal, strict=True)
        if np.isfinite(end)
    ]


def abnormal_results(records: Records, abnormality: Abnormality) -> Track:
    """Where ranges differ by sex and it is unknown, a result must be abnormal for either."""
    track = records.track(abnormality.test)
    concept = concepts()[abnormality.test]
    is_high = abnormality.side == "high"
    end = SIDES.index(abnormality.side)
    limits = np.full(len(records.stays), concept.normal[end], float)
    if concept.normal_male:
        female = concept.normal[end]
        male = concept.normal_male[end]
        either = max(female, male) if is_high else min(female, male)
        sexes = pd.Series(records.column("sex")).map(level_key)
        limits = np.select([sexes == "f", sexes == "m"], [female, male], either)
    return track.where(track.value > limits[track.stay] if is_high else track.value < limits[track.stay])


def count_findings(
    records: Records, wanted: Sequence[Abnormality], look_back: float, stay: np.ndarray, minute: np.ndarray
) -> np.ndarray:
    """`[abnormality, moment]`: its results in the look-back, the moment itself included."""
    counts = np.empty((len(wanted), len(stay)), np.uint8)
    for row, abnormality in enumerate(wanted):
        results = abnormal_results(records, abnormality)
        counts[row] = results.count(stay, minute - look_back * HOUR, minute).clip(max=MOST_TIMES)
    return counts
