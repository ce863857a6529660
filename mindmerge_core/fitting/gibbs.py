"""Redrawing the blank cells from the network itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mindmerge_core.runtime.compilation import compiled


class Layout(NamedTuple):
    """All tables in one flat array, and where each variable's state leads in it."""

    arity: np.ndarray
    starts: np.ndarray  # [variable] -> its table's first cell; one more entry marks the end
    first_family: np.ndarray  # [variable] -> its first entry in `families` and `strides`
    families: np.ndarray  # the variables whose tables it appears in: itself and its children
    strides: np.ndarray  # how far one of its states moves in that table


def make_layout(parents: Sequence[Sequence[int]], arity: np.ndarray) -> Layout:
    appearances: list[list[tuple[int, int]]] = [[] for _ in arity]
    sizes = []
    for child in range(len(parents)):
        stride = 1
        for member in reversed([*parents[child], child]):
            appearances[member].append((child, stride))
            stride *= int(arity[member])
        sizes.append(stride)
    families, strides = np.array([entry for entries in appearances for entry in entries]).T.copy()
    first_family = np.cumsum([0, *map(len, appearances)])
    return Layout(
        arity=arity.astype(np.int64),
        starts=np.cumsum([0, *sizes]),
        first_family=first_family,
        families=families,
        strides=strides,
    )


def split_tables(layout: Layout, flat: np.ndarray, like: Sequence[np.ndarray]) -> list[np.ndarray]:
    """A flat array as a table for each variable, shaped as in `like`."""
    parts = np.split(flat, layout.starts[1:-1])
    return [part.reshape(table.shape) for part, table in zip(parts, like, strict=True)]


@compiled
def sweep(
    layout: Layout, tables: np.ndarray, codes: np.ndarray, blank: np.ndarray, draws: np.ndarray
) -> np.ndarray:
    """Redraw each blank of `codes[row, variable]` given the rest of its row, and count the tables' cells.

    `draws` has a uniform number for each blank.
    """
    counts = np.zeros(len(tables), np.int32)
    cells = np.empty(len(layout.arity), np.int64)
    weights = np.empty(256)
    used = 0
    for row in range(len(codes)):
        for variable in range(len(cells)):
            cells[variable] = layout.starts[variable]
        for variable in range(len(cells)):
            for entry in range(layout.first_family[variable], layout.first_family[variable + 1]):
                cells[layout.families[entry]] += codes[row, variable] * layout.strides[entry]
        for variable in range(len(cells)):
            if not blank[row, variable]:
                continue
            first = layout.first_family[variable]
            last = layout.first_family[variable + 1]
            old = np.int64(codes[row, variable])
            total = 0.0
            for state in range(layout.arity[variable]):
                weight = 1.0
                for entry in range(first, last):
                    weight *= tables[cells[layout.families[entry]] + (state - old) * layout.strides[entry]]
                total += weight
                weights[state] = total
            new = 0
            for state in range(layout.arity[variable] - 1):
                new += weights[state] < draws[used] * total
            codes[row, variable] = new
            used += 1
            for entry in range(first, last):
                cells[layout.families[entry]] += (new - old) * layout.strides[entry]
        for cell in cells:
            counts[cell] += 1
    return counts
