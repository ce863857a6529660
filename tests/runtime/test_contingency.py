from collections import Counter

import numba
import numpy as np
import pytest

from mindmerge_core.runtime.contingency import make_counter, tabulate


@numba.njit
def table_of(counter, given, variable):
    return tabulate(counter, given, variable)


@pytest.mark.parametrize("n_rows", [1, 63, 64, 513, 3000])
def test_successive_tables_equal_a_plain_count(n_rows):
    random = np.random.default_rng(n_rows)
    arity = random.integers(1, 7, 9)
    codes = np.array([random.integers(size, size=n_rows) for size in arity], np.uint8)
    counter = make_counter(codes, arity)
    order = np.arange(9)
    for _ in range(40):
        # Keeping the first variables exercises the reuse of splits; long lists reach the row scan.
        random.shuffle(order[random.integers(6) :])
        given = order[: random.integers(8)]
        variable = order[-1]
        n_groups = table_of(counter, given.copy(), variable)
        counts = Counter(map(tuple, codes[[*given, variable]].T.tolist()))
        groups = sorted({key[:-1] for key in counts})
        expected = [counts[(*group, state)] for group in groups for state in range(arity[variable])]
        assert counter.cells[: n_groups * arity[variable]].tolist() == expected
