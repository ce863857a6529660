"""Log-gamma terms of the Dirichlet scores, from tables for small counts and a series for large ones."""

from functools import lru_cache
from math import lgamma, log
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from mindmerge_core.runtime.compilation import inlined, kernel

# BDla's imaginary sample sizes. The middle one is BDeu's.
SIZES = (0.25, 0.5, 1.0, 2.0, 4.0)
N_SIZES = 5
UNIT_SIZE = 2
# From here on the series below is good to 1e-8 absolute for the largest size.
TABULATED = 256
N_SLOTS = 509


class GammaTables(NamedTuple):
    by_count: np.ndarray  # [n] -> ln n, ln Γ(n), 1/n
    n_log_n: np.ndarray  # [n]
    slot_cells: np.ndarray  # [slot] -> the number of cells that its prior is spread over
    rising: np.ndarray  # [slot, n, size] -> ln Γ(a + n) − ln Γ(a), for a = size / cells
    priors: np.ndarray  # [slot, size] -> a
    log_gamma_prior: np.ndarray  # [slot, size] -> ln Γ(a)


LOG, LOG_GAMMA, INVERSE = range(3)


@lru_cache(maxsize=2)
def _by_count(largest: int) -> tuple[np.ndarray, np.ndarray]:
    n = np.arange(largest + 1, dtype=float).clip(1)
    return np.column_stack([np.log(n), gammaln(n), 1 / n]), n * np.log(n)


def make_gamma_tables(largest_count: int) -> GammaTables:
    return GammaTables(
        *_by_count(largest_count),
        slot_cells=np.zeros(2 * N_SLOTS),
        rising=np.empty((2 * N_SLOTS, TABULATED, N_SIZES)),
        priors=np.empty((2 * N_SLOTS, N_SIZES)),
        log_gamma_prior=np.empty((2 * N_SLOTS, N_SIZES)),
    )


@kernel
def prior_slot(tables: GammaTables, cells: float, bank: int) -> int:
    """The slot for priors spread over `cells` cells. Slots of banks 0 and 1 never evict each other."""
    slot = bank * N_SLOTS + int(min(10 * cells, 1e18) + 0.5) % N_SLOTS
    if tables.slot_cells[slot] != cells:
        _fill(tables, slot, cells)
    return slot


@kernel
def _fill(tables: GammaTables, slot: int, cells: float) -> None:
    tables.slot_cells[slot] = cells
    for size in range(N_SIZES):
        prior = SIZES[size] / cells
        tables.priors[slot, size] = prior
        tables.log_gamma_prior[slot, size] = lgamma(prior)
        total = 0.0
        for n in range(TABULATED):
            tables.rising[slot, n, size] = total
            total += log(prior + n)


@inlined
def log_rising(tables: GammaTables, slot: int, n: int, size: int) -> float:
    """ln Γ(a + n) − ln Γ(a)."""
    if n < TABULATED:
        return tables.rising[slot, n, size]
    a = tables.priors[slot, size]
    inverse = tables.by_count[n, INVERSE]
    # ln Γ(n + a) − ln Γ(n) = a ln n + b/2n − b(2a − 1)/12n² + b²/12n³ − …, with b = a(a − 1)
    b = a * (a - 1) * inverse
    series = b * (0.5 + inverse * (b - 2 * a + 1) * (1 / 12))
    leading = tables.by_count[n, LOG_GAMMA] + a * tables.by_count[n, LOG]
    return leading + series - tables.log_gamma_prior[slot, size]
