"""What a page has computed and can compute again."""

from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Cache:
    """It holds one result for each name. Emptying it costs time and changes nothing else."""

    def __init__(self) -> None:
        self._last: dict[str, tuple[Any, Any]] = {}

    def get(self, name: str, inputs: Any, compute: Callable[[], Result]) -> Result:
        """The last result of this name, unless its inputs have changed."""
        if name not in self._last or self._last[name][0] != inputs:
            self._last[name] = (inputs, compute())
        return self._last[name][1]
