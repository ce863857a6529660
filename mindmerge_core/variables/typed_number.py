"""A number that a person has typed into a field."""

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.variables.cells import is_bound, parse_numbers, tidy


def plain_number(text: str, decimal: str | None = None) -> float | None:
    """With either decimal mark. None for anything else: words, a bound, or a comma that could mean either."""
    texts = pd.Series([tidy(text)], dtype="str")
    try:
        (value,) = parse_numbers(texts, "", decimal or ())
    except InputError:
        return None
    return None if np.isnan(value) or is_bound(texts)[0] else float(value)
