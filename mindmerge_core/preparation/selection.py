"""Keeping the variables that pass chi-square, Boruta (Kursa and Rudnicki 2010) and forest importance."""

from collections.abc import Sequence

import numpy as np
from scipy.special import bdtr, chdtrc

from mindmerge_core.preparation.forest import Splits, importances, make_splits
from mindmerge_core.runtime.runner import Runner

ALPHA = 0.05
TREES = 300
ROUNDS = 100
ROUNDS_AT_ONCE = 10
MOST_ROWS = 50_000


def select(
    codes: np.ndarray, ordered: Sequence[bool], events: np.ndarray, seed: int, runner: Runner
) -> np.ndarray:
    """`[variable, test]`: whether it passes each test. `codes[variable, row]` are negative if blank."""
    random = np.random.default_rng([seed, 5])
    by_chi_square = np.array([chi_square_p(column, events) < ALPHA for column in codes])
    rows = random.permutation(len(events))[:MOST_ROWS]
    columns = [
        _sides(_filled(column[rows], random), is_ordered)
        for column, is_ordered in zip(codes, ordered, strict=True)
    ]
    importance = importances(make_splits(columns), events[rows], 3 * TREES, random)
    return np.column_stack(
        [by_chi_square, _boruta(columns, events[rows], seed, runner), importance >= importance.mean()]
    )


def chi_square_p(codes: np.ndarray, events: np.ndarray) -> float:
    """Pearson's test on the rows in which the variable was observed."""
    observed = codes >= 0
    codes = codes[observed]
    events = events[observed]
    sizes = np.bincount(codes)
    hits = np.bincount(codes, events)
    if np.count_nonzero(sizes) < 2 or events.all() or not events.any():
        return 1.0
    statistic = ((hits - sizes * events.mean()) ** 2 / sizes.clip(1)).sum() / events.var()
    return float(chdtrc(np.count_nonzero(sizes) - 1, statistic))


def _filled(codes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Blanks take random patients' values, so that being blank can't make a variable look important."""
    known = codes[codes >= 0]
    return np.where(codes >= 0, codes, random.choice(known, len(codes)) if len(known) else 0)


def _sides(codes: np.ndarray, is_ordered: bool) -> np.ndarray:
    states = np.unique(codes)[:, None]
    if is_ordered or len(states) < 3:
        return codes <= states[: max(len(states) - 1, 1)]
    return codes == states


def _boruta(columns: list[np.ndarray], events: np.ndarray, seed: int, runner: Runner) -> np.ndarray:
    """A variable scores a hit when it beats every shadow, which is a variable with its rows shuffled."""
    d = len(columns)
    real = make_splits(columns)
    hits = np.zeros(d, int)
    verdict = np.zeros(d, int)

    def play(number: int) -> np.ndarray:
        random = np.random.default_rng([seed, 6, number])
        shuffled = random.permutation(len(events))
        shadows = make_splits([column.take(shuffled, axis=1) for column in columns])
        both = Splits(
            np.r_[real.first[:-1], real.first[-1] + shadows.first],
            np.concatenate([real.sides, shadows.sides]),
        )
        importance = importances(both, events, TREES, random)
        return importance[:d] > importance[d:].max()

    for played in range(ROUNDS_AT_ONCE, ROUNDS + 1, ROUNDS_AT_ONCE):
        runner.progress.begin("Selecting variables", ROUNDS, played - ROUNDS_AT_ONCE)
        hits += np.sum(runner.quietly().map("", play, range(played - ROUNDS_AT_ONCE, played)), axis=0)
        is_decided = bdtr(np.minimum(hits, played - hits), played, 0.5) < ALPHA / d
        verdict = np.where((verdict == 0) & is_decided, np.sign(2 * hits - played), verdict)
        if verdict.all():
            break
    # What is still undecided passes if it beat the shadows in most rounds.
    return np.where(verdict == 0, 2 * hits > played, verdict > 0)
