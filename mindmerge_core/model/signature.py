"""The columns that a model takes and the classes that it predicts, as a Python caller knows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.model.scoring import predictors_of
from mindmerge_core.network.network import Network
from mindmerge_core.preparation.alignment import match_columns
from mindmerge_core.preparation.roles import is_id_name
from mindmerge_core.variables.cells import format_number
from mindmerge_core.variables.names import shortlist
from mindmerge_core.variables.variable import Variable


@dataclass(frozen=True)
class Signature:
    """What the caller gave to `fit`. It is saved, so that a loaded model takes and predicts the same."""

    columns: tuple[str, ...]  # those of X, in order, with the outcome's if X held it
    has_names: bool  # an array has none, and its columns are called 0, 1 and so on
    classes: tuple[Any, ...]  # [state of the outcome] -> its value as the caller wrote it

    def features(self, network: Network) -> list[str]:
        return _without_outcome(self.columns, network)

    def name_columns(self, array: pd.DataFrame, network: Network) -> pd.DataFrame:
        """An array's columns are known only by their positions, so it must have all of them."""
        features = self.features(network)
        for names in (features, self.columns):
            if array.shape[1] == len(names):
                return array.set_axis(list(names), axis=1)
        raise InputError(
            f"X has {array.shape[1]} features, but MINDMerge is expecting {len(features)} features as input. "
            "To give only some of them, use a DataFrame with their names."
        )

    def check_names(self, headers: Sequence[str], network: Network, target: str) -> str:
        """Refuses a column that was plainly renamed. Where one may have been, returns a warning.

        A variable without a column is unknown, so under another name its values would be lost in silence.
        """
        variables = predictors_of(network, target)
        matched = match_columns(variables, headers)
        absent = [variable.name for variable in variables if variable.name not in matched]
        expected = {*self.columns, *network.nodes, *matched.values()}
        unused = [header for header in headers if header not in expected and not is_id_name(header)]
        if not absent or not unused:
            return ""
        given = _without_outcome(headers, network)
        features = self.features(network)
        if len(given) == len(features):
            for header, name in zip(given, features, strict=True):
                if header in unused and name in absent:
                    raise InputError(
                        f"X has {header!r} where the model has {name!r}. "
                        f"Rename it, or drop it to take {name} as unknown."
                    )
        return (
            f"Not in X, so unknown for everyone: {shortlist(absent)}. "
            f"Not in the model, so not used: {shortlist(unused)}."
        )


def _without_outcome(names: Sequence[str], network: Network) -> list[str]:
    return [name for name in names if network.outcome is None or name != network.outcome.name]


def implied_signature(network: Network) -> Signature:
    """For a model that was saved without one: its variables, and its states as `read_cohort` gives them."""
    states = network.nodes[network.outcome.name].variable.states if network.outcome else ()
    numbers = pd.to_numeric(pd.Series(states, dtype="str"), errors="coerce").tolist()
    are_numbers = all(format_number(number) == state for number, state in zip(numbers, states, strict=True))
    return Signature(tuple(network.nodes), has_names=True, classes=tuple(numbers) if are_numbers else states)


def written_classes(outcome: Variable, written: pd.Series, typed: pd.Series) -> tuple[Any, ...]:
    """The first value written for each of the outcome's states. `typed` is the same column once typed."""
    codes = outcome.read(typed)[0]
    first_rows = [np.argmax(codes == state) for state in range(len(outcome.states))]
    return tuple(map(_storable, written.iloc[first_rows].tolist()))


def _storable(value: Any) -> Any:
    plain = value.item() if isinstance(value, np.generic) else value
    if isinstance(plain, Decimal):
        return float(plain)
    return plain if isinstance(plain, bool | int | float | str) else str(plain)
