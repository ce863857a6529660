"""`example:rules`: synthetic stays in which two planted rules decide who dies."""

from functools import cache

import numpy as np
import pandas as pd

from mindmerge_core.records.records import HOUR, Records
from mindmerge_core.records.track import Track
from mindmerge_core.variables.catalogue import concepts

EXAMPLE = "example:rules"
# Each rule's findings over 24 hours, and the chance of death in the next 6 that they give.
PLANTED = (({"lactate high": 3, "ph low": 1}, 0.35), ({"potassium high": 2, "bun high": 1}, 0.2))
BASE_CHANCE = 0.005
CREDIT = (
    "Illustrative: synthetic stays, not patients. Two rules are planted in them: "
    "three high lactates with a low pH, and two high potassiums with a high BUN."
)
# test -> the side on which it strays, and by how much at most
_TESTS = {
    "lactate": ("high", 6),
    "ph": ("low", 0.3),
    "potassium": ("high", 1.6),
    "bun": ("high", 50),
    "sodium": ("low", 12),
    "glucose": ("high", 160),
    "hco3": ("low", 10),
    "platelets": ("low", 110),
    "wbc": ("high", 14),
    "hematocrit": ("low", 14),
}
_N_STAYS = 2500
_PERIODS = 12
_PERIOD = 6 * HOUR


@cache
def example_records() -> Records:
    """Each test is drawn at most once in each six hours."""
    random = np.random.default_rng(0)
    shape = (_N_STAYS, _PERIODS)
    drawn = {test: random.random(shape) < 0.8 for test in _TESTS}
    strays = {
        test: drawn[test] & (random.random(shape) < random.beta(0.35, 1.3, (_N_STAYS, 1))) for test in _TESTS
    }
    chance = np.full(shape, BASE_CHANCE)
    for findings, planted_chance in PLANTED:
        holds = [
            pd.DataFrame(strays[name.split()[0]].T).rolling(4, 1).sum().T.to_numpy() >= times
            for name, times in findings.items()
        ]
        chance = np.where(np.all(holds, axis=0), np.maximum(chance, planted_chance), chance)
    periods = np.arange(1, _PERIODS + 1)
    discharge = random.integers(4, _PERIODS + 1, _N_STAYS) * _PERIOD + 1
    death = np.where(
        random.random(shape) < chance, periods * _PERIOD + random.integers(1, _PERIOD, shape), np.inf
    )
    death = np.where(periods * _PERIOD < discharge[:, None], death, np.inf).min(axis=1)
    end = np.where(np.isfinite(death), death, discharge)
    stays = pd.DataFrame(
        {
            "stay_id": [f"S{n + 1:04d}" for n in range(_N_STAYS)],
            "end": end,
            "length": end,
            "death": np.where(np.isfinite(death), death, np.nan),
        }
    )
    tracks = {}
    for test in _TESTS:
        minute = periods * _PERIOD - random.integers(0, _PERIOD, shape)
        kept = drawn[test] & (minute <= end[:, None])
        tracks[test] = Track(
            np.nonzero(kept)[0].astype(np.int32),
            minute[kept].astype(np.int32),
            _values(test, strays[test][kept], random),
        )
    return Records("Synthetic example (illustrative)", stays, tracks, credit=CREDIT, synthetic=True)


def _values(test: str, strays: np.ndarray, random: np.random.Generator) -> np.ndarray:
    concept = concepts()[test]
    side, reach = _TESTS[test]
    low = max(concept.normal[0], concept.typical[0])
    high = concept.normal[1]
    beyond = reach * random.uniform(0.1, 1, len(strays))
    return np.where(
        strays, high + beyond if side == "high" else low - beyond, random.uniform(low, high, len(strays))
    ).round(2)
