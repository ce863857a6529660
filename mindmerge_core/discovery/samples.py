"""The data that discovery works on, its resamples, and each thread's workspace for them."""

import threading
from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from mindmerge_core.discovery.constraints import Constraints
from mindmerge_core.discovery.learners import run_learners
from mindmerge_core.discovery.statistics import Statistics, load_rows, make_statistics

# With more rows the hybrids test given ever larger sets, and their time grows far faster than the data.
MOST_TESTED = 20_000
# The default method's resamples only nominate arcs. Its last search sees every row.
MOST_RESAMPLED = 50_000
# The share of the rows that a bootstrap resample holds.
DISTINCT = 0.632


class Samples:
    """One or more completed copies of a table, as `codes[copy, variable, row]`."""

    def __init__(self, codes: np.ndarray, arity: np.ndarray) -> None:
        self.codes = np.ascontiguousarray(codes, np.uint8)
        self.arity = arity
        self._thread = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker gets the data, and makes its own workspaces."""
        return Samples, (self.codes, self.arity)

    def whole(self) -> list[Statistics]:
        """This thread's statistics of each copy."""
        if not hasattr(self._thread, "whole"):
            self._thread.whole = [make_statistics(copy, self.arity) for copy in self.codes]
        return self._thread.whole

    def learn_once(self, learners: Sequence[str], constraints: Constraints, subsample: bool) -> np.ndarray:
        """The learners' graphs on the first copy."""
        scored = self.whole()[0]
        tested = scored
        n_rows = self.codes.shape[2]
        if subsample and n_rows > MOST_TESTED:
            rows = np.random.default_rng(0).permutation(n_rows)[:MOST_TESTED]
            tested = self._workspace("pilot", 0, rows)
        return run_learners(scored, tested, learners, constraints, constraints.required)

    def learn_resampled(
        self,
        learners: Sequence[str],
        constraints: Constraints,
        start: np.ndarray,
        resample: tuple[int, int],
        subsample: bool,
    ) -> np.ndarray:
        """The learners' graphs on the bootstrap resample (seed, number).

        The resamples take the copies in turn, so that the fusion also averages over the imputations.
        """
        n_copies, _, n_rows = self.codes.shape
        random = np.random.default_rng(resample)
        copy = resample[1] % n_copies
        rows = random.integers(n_rows, size=min(n_rows, MOST_RESAMPLED) if subsample else n_rows)
        scored = self._workspace("scored", copy, rows)
        tested = scored
        if subsample:
            # Repeated rows double G², so that any large table looks dependent. These tests see each row once.
            distinct = random.choice(
                n_rows, min(ceil(DISTINCT * n_rows), MOST_TESTED), replace=False, shuffle=False
            )
            tested = self._workspace("tested", copy, distinct)
        elif n_rows > MOST_TESTED:
            tested = self._workspace("tested", copy, rows[:MOST_TESTED])
        return run_learners(scored, tested, learners, constraints, start)

    def _workspace(self, name: str, copy: int, rows: np.ndarray) -> Statistics:
        if not hasattr(self._thread, name):
            setattr(self._thread, name, make_statistics(self.codes[0, :, : len(rows)], self.arity))
        statistics = getattr(self._thread, name)
        # Sorted rows are read in memory order.
        load_rows(statistics, self.codes[copy], np.sort(rows))
        return statistics
