"""Patients' raw values as the states that learning counts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mindmerge_core.variables.cells import level_key
from mindmerge_core.variables.variable import BLANK, Variable


def encode(variables: Sequence[Variable], table: pd.DataFrame) -> np.ndarray:
    """`codes[variable, row]`: the state where it is certain, and BLANK elsewhere.

    `table` has the variables' own names and units. An absent column is blank, and so is a value whose band
    needs an unknown sex.
    """
    readings = np.full((2, len(variables), len(table)), BLANK, np.int8)
    for position, variable in enumerate(variables):
        if variable.name in table:
            readings[:, position] = variable.read(table[variable.name])
    as_female, as_male = readings
    sex = next((position for position, variable in enumerate(variables) if variable.gives_sex), None)
    if sex is not None:
        keys = [level_key(state) for state in variables[sex].states]
        is_female = as_female[sex] == keys.index("f")
        is_male = as_female[sex] == keys.index("m")
        # Where the sex is known, only its reading counts.
        as_female = np.where(is_male, as_male, as_female)
        as_male = np.where(is_female, as_female, as_male)
    is_certain = (as_female == as_male) & (as_female >= 0)
    return np.where(is_certain, as_female, BLANK).astype(np.int8)
