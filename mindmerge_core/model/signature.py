"""The columns that a model takes and the classes that it predicts, as a Python caller knows them."""

from collections.abc import Sequence
from dataclasses import dataclass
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
        """An outcome inside an array still takes up its position."""
        return _without_outcome(self.columns, network) if self.has_names else list(self.columns)

    def name_columns(self, array: pd.DataFrame, network: Network) -> pd.DataFrame:
        """An array's columns are known only by their positions, so it must have all of them."""
        features = self.features(network)
        if array.shape[1] != len(features):
            raise InputError(
                f"X has {array.shape[1]} features, but MINDMerge is expecting {len(features)} features as "
                "input. To give only some of them, use a DataFrame with their names."
            )
        return array.set_axis(features, axis=1)

    def check_names(self, headers: Sequence[str], network: Network, target: str) -> str:
        """Refuses a column that was plainly renamed. Where one may have been, returns a warning.

        A variable without a column is unknown, so under another name its values would be lost in silence.
        """
        variables = predictors_of(network, target)
        matched = match_columns(variables, headers)
        absent = [variable.name for variable in variables if variable.name not in matched]
        expected = {*self.columns, *network.nodes, *matched.values()}
        given = _without_outcome(headers, network)
        features = self.features(network)
        if self.has_names and len(given) == len(features):
            for header, name in zip(given, features, strict=True):
                if header not in expected and name in absent:
                    raise InputError(
                        f"X has {header!r} where the model has {name!r}. "
                        f"Rename it, or drop it to take {name} as unknown."
                    )
        unused = [header for header in headers if header not in expected and not is_id_name(header)]
        if not absent or not unused:
            return ""
        return (
            f"Not in X, so unknown for everyone: {shortlist(absent)}. "
            f"Not in the model, so not used: {shortlist(unused)}."
        )


def _without_outcome(names: Sequence[str], network: Network) -> list[str]:
    return [name for name in names if network.outcome is None or name != network.outcome.name]


class ImpliedSignature(Signature):
    """For a model that was saved without one. It lacks the columns that were set aside, so positions among
    its own say nothing about an array's."""

    def features(self, network: Network) -> list[str]:
        return _without_outcome(self.columns, network)

    def name_columns(self, array: pd.DataFrame, network: Network) -> pd.DataFrame:
        if self.has_names:
            raise InputError(
                "This model does not record the order of its columns. Give a DataFrame with their names."
            )
        needed = 1 + max(map(int, self.features(network)))
        if array.shape[1] < needed:
            raise InputError(f"X has {array.shape[1]} features, but this model needs at least {needed}.")
        # Each variable is named for its position.
        return array


def implied_signature(network: Network) -> Signature:
    """The network's variables, and its outcome's states as `read_cohort` would give them."""
    states = network.outcome_states
    numbers = pd.to_numeric(pd.Series(states, dtype="str"), errors="coerce").tolist()
    are_numbers = all(format_number(number) == state for number, state in zip(numbers, states, strict=True))
    is_from_array = all(name.isdecimal() for name in _without_outcome(list(network.nodes), network))
    classes = tuple(numbers) if are_numbers else states
    return ImpliedSignature(tuple(network.nodes), has_names=not is_from_array, classes=classes)


def written_classes(outcome: Variable, written: pd.Series, typed: pd.Series) -> tuple[Any, ...]:
    """The first value written for each of the outcome's states. `typed` is the same column once typed."""
    codes = outcome.read(typed)[0]
    first_rows = [np.argmax(codes == state) for state in range(len(outcome.states))]
    return tuple(written.iloc[first_rows].tolist())
